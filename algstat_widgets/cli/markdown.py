"""Markdown to HTML, with formulas as MathML.

This is the only module that uses nbconvert's undocumented Markdown classes.
"""

import re
from html import escape
from typing import override

from latex2mathml.converter import convert
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


def _convert_to_mathml(latex: str, display: str) -> str:
    try:
        return convert(latex, display=display)
    except Exception:  # latex2mathml has no common base class for its errors
        return f'<code class="latex">{escape(latex)}</code>'


class _MathMLRenderer(IPythonRenderer):
    @override
    def block_math(self, body: str) -> str:
        return _convert_to_mathml(body, "block")

    @override
    def inline_math(self, body: str) -> str:
        return _convert_to_mathml(body, "inline")

    @override
    def latex_environment(self, name: str, body: str) -> str:
        return _convert_to_mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")

    @override
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, re.sub(r"^([^/:]+)\.ipynb\b", r"\1.html", url), title)


def render_markdown(source: str) -> str:
    """Render a Markdown cell as HTML, with links to sibling notebooks pointing to their pages."""
    return MarkdownWithMath(renderer=_MathMLRenderer(escape=False)).render(source)
