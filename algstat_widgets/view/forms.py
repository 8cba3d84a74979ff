"""The fields of the upload form: one for each keyword argument of a reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from io import StringIO
from typing import Literal

from ..core.validation import as_integer
from .parameters import parse_typed_number


@dataclass(frozen=True)
class Option:
    """The form field for one keyword argument of a reader.

    Attributes
    ----------
    label : str
        The text next to the field.
    choices : mapping
        The argument's value for each menu entry, or for each keyword of a text box.
    kind : {"menu", "text", "integer", "names", "pairs", "lines"}
        A menu, or what the text box holds: "names" are separated by commas, "pairs" have the
        form "name: value, name: value", and "lines" are the content of a file.
    placeholder : str
        The text in an empty box.
    """

    label: str
    choices: Mapping[str, object] = field(default_factory=dict)
    kind: Literal["menu", "text", "integer", "names", "pairs", "lines"] = "menu"
    placeholder: str = "auto"

    def parse_entry(self, text: str) -> object:
        """Convert the field's text to the argument's value."""
        if self.kind == "lines":
            return text
        text = text.strip()
        if self.kind == "menu" or text in self.choices:
            return self.choices[text]
        if self.kind == "integer":
            return as_integer(parse_typed_number(text), f"“{self.label}”")
        items = [item.strip() for item in text.split(",") if item.strip()]
        if self.kind == "pairs" and ":" in text:
            pairs = (item.rpartition(":") for item in items)
            return {name.strip(): value.strip() for name, _, value in pairs}
        return items if self.kind == "names" else text

    def format_entry(self, value: object) -> str:
        """Convert the argument's value to the field's text."""
        if isinstance(value, Mapping):
            return ", ".join(f"{name}: {item}" for name, item in value.items())
        if isinstance(value, list | tuple):
            return ", ".join(map(str, value))
        return next((text for text, choice in self.choices.items() if choice == value), str(value))


def build_arguments(
    values: Mapping[str, object], options: Mapping[str, Option]
) -> dict[str, object]:
    """Return the reader's arguments. Pasted lines become files, so they are never paths."""
    file_names = {name for name, option in options.items() if option.kind == "lines"}
    return {
        name: StringIO(str(value)) if name in file_names else value
        for name, value in values.items()
    }


_TOTALS = Option("totals", {"leave out": True, "keep as data": False})
_SPELLING = Option("similar spellings", {"merge": "merge", "keep apart": "keep"})
_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "vertical bar": "|", "space": " "}
_SPREADSHEET = {
    "header": Option("first row", {"labels": True, "data": False}),
    "columns": Option("columns", kind="names"),
    "skip_rows": Option("rows to skip", kind="integer"),
    "delimiter": Option("separator", _DELIMITERS),
    "decimal": Option("decimal mark", {"point": ".", "comma": ","}),
    "sheet": Option("sheet", kind="text"),
}
_TABLE_LAYOUTS = {
    "grid with row labels": "grid",
    "counts only": "counts",
    "one row per cell": "long",
    "one row per case": "cases",
}
_NETWORK_LAYOUTS = {
    "edge list": "edges",
    "adjacency matrix": "matrix",
    "adjacency list": "adjacency",
    "bipartite matrix": "bipartite",
}

OPTIONS_BY_READER = {
    "read_table": {
        "layout": Option("layout", _TABLE_LAYOUTS),
        "missing": Option("missing values", {"leave out": "drop", "keep as a level": "keep"}),
        "totals": _TOTALS,
        "spelling": _SPELLING,
        **_SPREADSHEET,
    },
    "read_samples": {
        "counts": Option("column of counts", {"(none)": False}, "text"),
        "missing": Option("missing values", {"leave out": "drop"}),
        "totals": _TOTALS,
        **_SPREADSHEET,
    },
    "read_network": {
        "layout": Option("layout", _NETWORK_LAYOUTS),
        "directed": Option("edges", {"directed": True, "undirected": False}),
        "repeats": Option("repeated edges", {"count once": "once", "keep": "keep"}),
        "spelling": _SPELLING,
        **_SPREADSHEET,
        "nodes": Option("nodes and groups", kind="lines", placeholder="name,group\nAda,red"),
    },
}
