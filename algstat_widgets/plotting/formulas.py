"""Typesetting of formulas with plain text labels, since not every front end renders LaTeX."""

import re

import numpy as np

from ..causal import Formula
from ..causal.effects.terms import Ratio
from ..view import Panel

_FONT_SIZES = (21, 18, 16, 14, 12, 10)
_TOKEN = re.compile(r"Σ_\{[^}]*\}|P\([^)]*\)|\S")
_LINE_HEIGHT = 2.3  # in em, including the subscript of a summation sign


def _estimate_width(token: str) -> float:
    """Return an upper estimate of the width in em, since the browser chooses the font."""
    if token.startswith("Σ_{"):
        return max(1.3, 0.65 * _estimate_width(token[3:-1]))
    return 0.45 + sum(0.33 if letter in " ,|()[]′" else 0.72 for letter in token)


def _wrap_tokens(text: str, max_width: float) -> list[list[str]]:
    lines: list[list[str]] = [[]]
    for token in _TOKEN.findall(text):
        if lines[-1] and sum(map(_estimate_width, [*lines[-1], token])) > max_width:
            lines.append([])
        lines[-1].append(token)
    return lines


def draw_formula(panel: Panel, formula: Formula) -> None:
    """Draw the right-hand side as large as fits `panel`, which is in picture units with y down."""
    term, (panel_width, panel_height) = formula.term, panel.box[2:]
    sides = [term.numerator, term.denominator] if isinstance(term, Ratio) else [term]
    for size in _FONT_SIZES:
        blocks = [
            _wrap_tokens(formula.format_term(side), (panel_width - 16) / size) for side in sides
        ]
        lines = [line for block in blocks for line in block]
        line_widths = [size * sum(map(_estimate_width, line)) for line in lines]
        if len(lines) * _LINE_HEIGHT * size <= panel_height and max(line_widths) <= panel_width:
            break
    else:
        panel.text(
            panel_width / 2, panel_height / 2, "Too long to draw: see .result.identified.formula"
        )
        return
    rows = panel_height / 2 + _LINE_HEIGHT * size * (np.arange(len(lines)) - (len(lines) - 1) / 2)
    for line, line_width, y in zip(lines, line_widths, rows, strict=True):
        cursor = (panel_width - line_width) / 2
        for token in line:
            x, cursor = (
                cursor + size * _estimate_width(token) / 2,
                cursor + size * _estimate_width(token),
            )
            if token.startswith("Σ_{"):
                panel.text(x, y - 0.1 * size, "Σ", size=1.35 * size)
                panel.text(x, y + 0.85 * size, token[3:-1], size=0.62 * size)
            else:
                panel.text(x, y, token, size=size)
    if blocks[1:]:
        bar = rows[len(blocks[0]) - 1] + 1.4 * size
        panel.line(
            [(panel_width - max(line_widths)) / 2, (panel_width + max(line_widths)) / 2],
            bar,
            width=1.3,
        )
