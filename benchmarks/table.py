"""The one table of measured figures, in docs/speed.md."""

import re
from pathlib import Path
from typing import NamedTuple

PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
INTRODUCTION = """# Speed

`python -m benchmarks` writes this table; [Benchmarks](benchmarks.md) gives the method and the
machine. A ratio above 1 is in our favour.

| Job | Size | Ours | Peer | Ratio | Memory |
|---|---|--:|---|--:|--:|
"""


class Row(NamedTuple):
    job: str
    size: str = ""
    ours: str = ""
    peer: str = ""
    ratio: str = ""
    memory: str = ""

    def __str__(self):
        return f"| {' | '.join(self)} |"


def _format_rounded(number):
    return f"{float(f'{number:.2g}'):,g}"


def format_duration(seconds):
    return (
        f"{_format_rounded(seconds)} s"
        if seconds >= 0.995
        else f"{_format_rounded(1000 * seconds)} ms"
    )


def format_ratio(number):
    return f"{_format_rounded(number)}×"


def format_megabytes(size):
    return f"{size / 2**20:,.0f} MB" if size >= 2**20 else "< 1 MB"


def store_part(part, rows, order):
    """Replace one part of the table. A job's name stands in its first row only."""
    text = PAGE.read_text(encoding="utf-8") if PAGE.exists() else ""
    pieces = re.split(r"^\| \*\*(.+?)\*\* \|.*\n", text, flags=re.MULTILINE)
    parts = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    parts[part] = "".join(
        f"{row._replace(job='') if row.job == above.job else row}\n"
        for above, row in zip([Row(""), *rows], rows, strict=False)
    )
    body = "".join(f"{Row(f'**{name}**')}\n{parts[name]}" for name in order if name in parts)
    PAGE.write_text(INTRODUCTION + body, encoding="utf-8")
