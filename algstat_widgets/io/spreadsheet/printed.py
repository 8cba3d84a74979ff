"""Contingency tables as R prints them, where the alignment identifies every name and label."""

import re

import pandas as pd

type Cell = tuple[dict[str, str], int]  # the level of each variable, and the count

_SLICE_HEADING = re.compile(r"^, , (.*)\n", re.MULTILINE)
_WORD = re.compile(r"\S+")


def _parse_block(block: str) -> list[Cell]:
    """Return the cells of one block of `print(table)` or `ftable`, or [] for any other text."""
    first, second, *rows = [*block.splitlines(), "", ""]
    rows, name = [row for row in rows if row], _WORD.search(first)
    if not (name and name.start() and rows and second[:1].strip()):
        return []
    if first[name.end() :].strip():  # ftable: the column levels follow their variable
        header, width = first, name.end()
        row_names = {word.start(): word[0].strip('"') for word in _WORD.finditer(second)}
        is_valid = len(second.rstrip()) <= name.start() and not rows[0].startswith(" ")
    else:
        header, width = second, name.start()
        row_names = {0: second[:width].strip()}
        is_valid = all(row.startswith("  ") for row in rows)
    ends = [word.end() for word in _WORD.finditer(rows[0], width)]
    if not is_valid or not ends or ends[-1] != len(header.rstrip()):
        return []
    levels = [header[a:b].strip(' "') for a, b in zip([width, *ends], ends, strict=False)]
    spans = list(zip(row_names, [*row_names, name.start()][1:], strict=True))
    cells: list[Cell] = []
    labels: dict[str, str] = {}
    for row in rows:
        is_aligned = [word.end() for word in _WORD.finditer(row, width)] == ends
        if not (is_aligned and re.fullmatch(r"(?: +\d{1,15})+ *", row[width:])):
            return []
        labels |= {row_names[a]: row[a:b].strip(' "') for a, b in spans if row[a:b].strip()}
        counts = zip(levels, map(int, row[width:].split()), strict=True)
        cells += [(labels | {name[0].strip('"'): level}, count) for level, count in counts]
    return cells if all(levels) and len(cells[0][0]) == len(row_names) + 1 else []


def parse_printed_table(text: str) -> pd.Series | None:
    """Return the labelled counts of a table that R printed, or None for any other text."""
    parts = ["", *_SLICE_HEADING.split(text)]
    cells: list[Cell] = []
    for heading, block in zip(parts[::2], parts[1::2], strict=True):
        if block.strip():
            outer = dict(re.findall(r"(?:^|, )(\S+) = (.*?)(?=, \S+ = |$)", heading))
            if not (inner := _parse_block(block.strip("\n"))):
                return None
            cells += [(labels | outer, count) for labels, count in inner]
    if len({tuple(labels) for labels, _ in cells}) != 1:
        return None
    index = pd.MultiIndex.from_frame(pd.DataFrame([labels for labels, _ in cells]))
    return pd.Series([count for _, count in cells], index)
