"""Finding a table in a file as people save it: delimited text or a workbook, with any preamble."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from saccadia.data.cells import LINE, Cells
from saccadia.errors import InputError, InputWarning
from saccadia.files import FilePath
from saccadia.limits import MAX_PREAMBLE_LINES, MAX_TABLE_BYTES, MAX_TABLE_ROWS

SEPARATORS = ",;\t|"

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx or .ods; binary .xls
_LINE = re.compile(r"^.{0,100000}", re.MULTILINE)

# For each column wanted, the names that it may have in a file; the first one found is used.
Columns = Mapping[str, tuple[str, ...]]


def plain(name: str) -> str:
    """A column's name without case, spaces or punctuation.

    >>> plain(" Duration (ms)")
    'durationms'
    """
    return re.sub(r"[\W_]+", "", name).casefold()


def _line_count(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b""))


@dataclass(frozen=True)
class Header:
    """A line that may name a table's columns."""

    page: int
    line: int
    end: int  # offset in the page's text
    separator: str
    names: list[str]

    def positions(self, columns: Columns) -> dict[str, list[int]]:
        """For each of `columns` that is here, where its first matching name stands."""
        names = [plain(name) for name in self.names]
        found = {}
        for column, choices in columns.items():
            if match := next((name for name in map(plain, choices) if name in names), None):
                found[column] = [at for at, name in enumerate(names) if name == match]
        return found


class Document:
    """A file as pages of text: one for a text file, and one of CSV for each sheet of a workbook."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        if not self.path.exists():
            raise InputError(f"{path} does not exist")
        if self.path.is_dir():
            raise InputError(f"{path} is a folder; give a file")
        self._check_size(size := self.path.stat().st_size, MAX_TABLE_BYTES, "bytes")
        if size > MAX_TABLE_ROWS:
            self._check_size(_line_count(self.path) - 1, MAX_TABLE_ROWS, "rows")
        raw = self.path.read_bytes()
        self.pages = (
            self._sheets(raw) if raw.startswith(_WORKBOOK_SIGNATURES) else [self._text(raw)]
        )
        if not any(page and not page.isspace() for page in self.pages):
            raise InputError(f"{path} is empty")

    def _headers(self, *names: str) -> list[Header]:
        """Every way to split a line near the top of a page, if the line has one of `names`."""
        wanted = re.compile("|".join(re.escape(plain(name)) for name in names))
        return [
            Header(number, line, match.end(), separator, fields)
            for number, page in enumerate(self.pages)
            for line, match in enumerate(islice(_LINE.finditer(page), MAX_PREAMBLE_LINES), 1)
            if wanted.search(plain(match[0]))
            for separator in SEPARATORS
            for fields in csv.reader([match[0]], delimiter=separator, skipinitialspace=True)
        ]

    def has(self, columns: Columns) -> bool:
        """Whether some line near the top names all of `columns`."""
        headers = self._headers(*next(iter(columns.values())))
        return any(len(header.positions(columns)) == len(columns) for header in headers)

    def cells(
        self, columns: Columns, required: Collection[str], remedy: str, *, mixed: bool = False
    ) -> Cells:
        """The rows under the first line that names the `required` ones of `columns`.

        A row that is longer than that line is refused, unless rows of several kinds are `mixed`.
        """
        header = self._header({column: columns[column] for column in required}, remedy)
        positions = header.positions(columns)
        for first, *others in positions.values():
            if others:
                raise InputError(f"{self.path} has two columns {header.names[first]!r}; keep one")
        cells = self._rows(header, {column: at for column, (at,) in positions.items()})
        if not mixed:
            cells.refuse(
                cells.frame["extra"].is_not_null(),
                f"more fields than the header's {len(header.names)}; put quotes around any value "
                f"that contains {header.separator!r}",
            )
        return cells

    def _rows(self, header: Header, positions: Mapping[str, int]) -> Cells:
        """The fields at `positions` of each line below `header`, unless they are all empty."""
        page, width = self.pages[header.page], len(header.names)
        # One field more than the header has shows up rows that are too long.
        numbered = header.separator.join(map(str, range(width + 1)))
        body = numbered.encode() + page[header.end :].encode()
        quoted = b'"' in body and re.search(f'[\n{header.separator}]"'.encode(), body)
        try:
            fields = pl.read_csv(
                body,
                separator=header.separator,
                quote_char='"' if quoted else None,
                columns=sorted({*positions.values(), width}),
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError as error:
            raise InputError(
                f"{self.path} has a stray or unclosed quotation mark; save it again as CSV"
            ) from error
        titles = {column: header.names[at].strip() for column, at in positions.items()}
        frame = fields.select(
            pl.col(str(at)).str.strip_chars().replace("", None).alias(column)
            for column, at in {**positions, "extra": width}.items()
        ).with_row_index(LINE, header.line + 1)
        empty = pl.all_horizontal(pl.col(column).is_null() for column in positions)
        repeats_header = pl.all_horizontal(pl.col(c).eq_missing(t) for c, t in titles.items())
        return Cells(self.path, frame.filter(~empty & ~repeats_header), titles, header.separator)

    def _header(self, required: Columns, remedy: str) -> Header:
        headers = self._headers(*(name for names in required.values() for name in names))
        best = max(headers, key=lambda header: len(header.positions(required)), default=None)
        found = best.positions(required) if best else {}
        if best is None or len(found) < len(required):
            lacking = ", ".join(names[0] for c, names in required.items() if c not in found)
            raise InputError(f"{self.path} has no column named {lacking}; {remedy}")
        if any(h.page != best.page and len(h.positions(required)) == len(found) for h in headers):
            message = f"{self.path} has a table on several sheets; only the first is read"
            warnings.warn(message, InputWarning, stacklevel=2)
        return best

    def _text(self, raw: bytes) -> str:
        from charset_normalizer import from_bytes

        # Judged on its first characters only, a file gets the first encoding that can decode it.
        encodings = ["utf_8", "utf_16", "cp1252"]
        match = from_bytes(raw, steps=1, chunk_size=4, threshold=99, cp_isolation=encodings).best()
        if match is None or "\0" in (text := str(match))[:64]:
            raise InputError(f"{self.path} is neither text nor a workbook; save it as UTF-8 CSV")
        return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)

    def _sheets(self, raw: bytes) -> list[str]:
        import fastexcel

        try:
            if raw.startswith(b"PK"):
                unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(raw)).filelist)
                self._check_size(unpacked, MAX_TABLE_BYTES, "bytes when unpacked")
            book = fastexcel.read_excel(raw)
            sheets = [
                book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                for name in book.sheet_names
            ]
        except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
            raise InputError(f"{self.path} is not a readable workbook; save it as CSV") from error
        return [sheet.to_polars().write_csv(include_header=False) for sheet in sheets]

    def _check_size(self, found: int, limit: int, unit: str) -> None:
        if found > limit:
            raise InputError(
                f"{self.path} has {found:,} {unit}, past the limit of {limit:,}; split it up"
            )
