"""Writing CSV files whose text a spreadsheet will not run as a formula."""

import polars as pl
import polars.selectors as cs

from saccadia.files import FilePath, atomic
from saccadia.forks import check_tables_work

# Text that starts like a formula gains an apostrophe. So does text that already starts with
# apostrophes and such a character, which makes the step reversible.
_FORMULA = r"('*[=+\-@\s])"


def write_csv(frame: pl.DataFrame, path: FilePath) -> None:
    """Write `frame` as UTF-8 CSV, completely or not at all."""
    with atomic(path) as partial, partial.open("wb") as file:
        _guarded(frame).write_csv(file)


def csv_text(frame: pl.DataFrame, header: bool = True) -> str:
    """What `write_csv` would write, as text.

    >>> csv_text(pl.DataFrame({"image": ["=1+1.png"], "x": [-2.5]}), header=False)
    "'=1+1.png,-2.5\\n"
    """
    return _guarded(frame).write_csv(include_header=header)


def unguarded(text: pl.Series) -> pl.Series:
    """Text as it was before `write_csv` guarded it."""
    return text.str.replace(f"^'{_FORMULA}", "$1") if text.str.starts_with("'").any() else text


def _guarded(frame: pl.DataFrame) -> pl.DataFrame:
    check_tables_work()
    texts = frame.select(cs.by_dtype(pl.String, pl.Categorical, pl.Enum).cast(pl.String))
    frame = frame.with_columns(map(_guard, texts))
    frame.columns = _guard(pl.Series(frame.columns, dtype=pl.String)).to_list()
    return frame


def _guard(text: pl.Series) -> pl.Series:
    risky = text.unique().str.contains(f"^{_FORMULA}").any()
    return text.str.replace(f"^{_FORMULA}", "'$1") if risky else text
