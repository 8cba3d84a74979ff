"""The display of results: one summary, as plain text and as HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Summary:
    """A title, a table of strings with an optional header, and notes below it."""

    title: str
    rows: Sequence[Sequence[str]] = ()
    header: Sequence[str] = ()
    notes: Sequence[str] = ()

    def to_text(self) -> str:
        """Format as plain text with aligned columns."""
        rows = [self.header, *self.rows] if self.header else self.rows
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  " + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows
        ]
        return "\n".join([self.title, *lines, *self.notes])

    def to_html(self) -> str:
        """Format as HTML, with all text escaped."""

        def format_row(cells: Sequence[str], tag: str) -> str:
            inner = (f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
            return f"<tr>{''.join(inner)}</tr>"

        head = f"<thead>{format_row(self.header, 'th')}</thead>" if self.header else ""
        body = "".join(format_row(cells, "td") for cells in self.rows)
        table = f'<table style="margin:.4em 0;font-size:inherit">{head}{body}</table>'
        notes = "".join(f"<div>{escape(note)}</div>" for note in self.notes)
        html = f"<b>{escape(self.title)}</b>{table if body else ''}{notes}"
        # MathJax pairs dollar signs only within one element, so each gets its own.
        return f"<div>{html.replace('$', '<span>$</span>')}</div>"


class Report:
    """Base of results. Declare a subclass with `@dataclass(frozen=True, repr=False, eq=False)`."""

    def summary(self) -> Summary:
        """Return the content that the result displays."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.summary().to_text()

    def _repr_html_(self) -> str:
        return self.summary().to_html()
