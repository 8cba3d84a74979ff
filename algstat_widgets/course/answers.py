"""Convert an answer, in any common type or notation, to the value that a validator compares."""

import ast
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Set
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.types import Array
from .feedback import require

if TYPE_CHECKING:
    import sympy as sp

type NestedText = str | list[NestedText] | None

MAX_MAGNITUDE = 1e15  # float64 represents every integer below this
MAX_EDGES = 50
_IMAGINARY_TOLERANCE = 1e-9


def read_items(answer: object) -> list[Any]:
    """Return the elements of a collection or of comma-separated text, or else `[answer]`."""
    if isinstance(answer, str):
        text = re.sub(r"""^\s*[\[{<⟨](.*)[]}>⟩]\s*$""", r"\1", answer, flags=re.DOTALL)
        if re.fullmatch(r"\s*\(.*,.*\)\s*", text) and _is_enclosed(text.strip()):
            text = text.strip()[1:-1]
        return [item.strip(" '\"") for item in re.split(r"[,;\n]", text) if item.strip()]
    if hasattr(answer, "__array__"):  # a DataFrame or a sympy Matrix does not iterate by row
        return np.atleast_1d(np.asarray(answer).squeeze()).tolist()
    return list(answer) if isinstance(answer, Iterable) else [answer]


def _is_enclosed(text: str) -> bool:
    """Return whether the opening parenthesis of `text` is closed only by its last character."""
    depths = np.cumsum([(character == "(") - (character == ")") for character in text])
    return bool((depths[:-1] > 0).all())


def read_polynomial(answer: Any, variables: Collection[str], rational: bool = False) -> sp.Expr:
    """Return a sympy expression from text, a number, or a sympy expression, equation or Poly."""
    from ..algebra import parse_polynomial

    if isinstance(answer, list | tuple) and len(answer) == 1:
        answer = answer[0]
    if getattr(answer, "is_Equality", False):
        answer = answer.lhs - answer.rhs
    if getattr(answer, "is_Poly", False):
        answer = answer.as_expr()
    # The chapters typeset p11 as p_{11}, and mu as μ.
    text = re.sub(r"\^\{(\d+)\}", r"^\1 ", re.sub(r"_(?:\{(\d+)\}|(\d+))", r"\1\2", str(answer)))
    return parse_polynomial(
        text.replace("μ", " mu ").replace("==", "="), variables, rational=rational
    )


def _split_text(text: str) -> NestedText:
    """Return nested lists of strings for text such as "(1/2, [3, 4])". Nothing is evaluated."""

    def split_node(node: ast.expr) -> NestedText:
        if isinstance(node, ast.Tuple | ast.List):
            return [split_node(element) for element in node.elts]
        return ast.get_source_segment(text, node)

    text = text.strip().replace("−", "-").replace("%", "/100")
    with suppress(SyntaxError, RecursionError, MemoryError):
        return split_node(ast.parse(text, mode="eval").body)
    return text


def _convert_to_lists(answer: object) -> object:
    if isinstance(answer, str):
        return _split_text(answer)
    if isinstance(answer, np.ndarray) or hasattr(answer, "__array__"):
        return np.asarray(answer).tolist()
    require(
        not isinstance(answer, Set | Mapping),
        "Give a number, or a tuple or list of numbers: their order matters.",
    )
    if isinstance(answer, Iterable):
        return [_convert_to_lists(element) for element in answer]
    return answer


def _read_number(item: Any) -> float:
    if isinstance(item, str):
        if match := re.fullmatch(r"(-?)([¼-¾⅐-⅞])", item):
            return (-1 if match[1] else 1) * unicodedata.numeric(match[2])
        if not any(map(str.isalpha, item)):
            item = read_polynomial(item, ())
    try:
        value = complex(item)
    except TypeError, ValueError, OverflowError:
        raise ValueError(f"Expected a number, not {item!r}.") from None
    require(abs(value) < MAX_MAGNITUDE, f"Expected a finite number below 10¹⁵, not {item}.")
    require(abs(value.imag) <= _IMAGINARY_TOLERANCE, f"Expected a real number, not {item}.")
    return value.real


def read_array(answer: object) -> Array:
    """Return a float array of any shape. Numbers may be text, such as "3/8" or "37.5%"."""
    items = np.array(_convert_to_lists(answer), dtype=object)
    require(not any(isinstance(item, list) for item in items.flat), "The rows differ in length.")
    return np.array([_read_number(item) for item in items.flat]).reshape(items.shape)


def read_numbers(answer: object, shape: tuple[int, ...] = ()) -> Array:
    """Return a float array of `shape`. Axes of length 1, as in a column vector, are ignored."""
    values = read_array(answer).squeeze()
    expected = f"{'×'.join(map(str, shape))} numbers" if shape else "one number"
    require(values.shape == shape, f"The answer should be {expected}.")
    return values


def as_integers(values: Array) -> Array:
    """Return `values` as an integer array, or raise a ValueError if one has a fractional part."""
    require((values % 1 == 0).all(), "Use integers.")
    return values.astype(np.int64)


def read_edges(answer: object) -> list[tuple[int | str, int | str]]:
    """Return node pairs from a collection, a networkx graph, or text such as "1–2, 2→3→4"."""
    usage = "Give a short list of edges, such as [(1, 2), (2, 3)]."
    edges = getattr(answer, "edges", answer)
    if isinstance(edges, str):
        paths = re.findall(r"\w+(?:\s*(?:-+>?|[–→])\s*\w+)+", edges)
        if paths:
            require(not re.search("[<←]", edges), "Write each arrow from left to right.")
            edges = [edge for path in paths for edge in pairwise(re.findall(r"\w+", path))]
        else:
            edges = _split_text(edges)
    pairs = [read_items(edge) for edge in read_items(edges)]
    require(0 < len(pairs) <= MAX_EDGES and all(len(pair) == 2 for pair in pairs), usage)
    nodes = [(read_node_label(source), read_node_label(target)) for source, target in pairs]
    require(
        all(source != target for source, target in nodes), "An edge cannot join a node to itself."
    )
    return nodes


def read_node_label(label: object) -> int | str:
    """Return an int for 1, 1.0 and "1", and the label's text otherwise."""
    text = str(label).strip("'\"")
    with suppress(ValueError, OverflowError):
        if (value := complex(text)) == int(value.real):
            return int(value.real)
    return text


def read_pattern(answer: object) -> list[int]:
    """Return the indices in ACGT of four bases, given as "AACC", "q_{AACC}" or a sequence."""
    text = "".join(map(str, read_items(answer))).upper()
    bases = re.sub(r"^[PQ]|[\s_{}]", "", text)
    require(len(bases) == 4 and set(bases) <= set("ACGT"), "Give four bases, such as 'AACC'.")
    return ["ACGT".index(base) for base in bases]
