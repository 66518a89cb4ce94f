"""How a result shows itself in a notebook without knowing the layer that draws it."""

from typing import Any


class Renderer:
    """A function that a higher layer supplies, by its `module:name`. It loads when first called."""

    source: str

    def __call__(self, result: object, *context: object) -> Any:
        from pkgutil import resolve_name

        return resolve_name(self.source)(result, *context)


render = Renderer()  # the package's `__init__`, which knows every layer, sets its source
