"""The meaning of node and edge attributes, which DOT, dagitty and networkx graphs share."""

import math
import re
from collections.abc import Hashable, Mapping

from ...core.formatting import format_unknown_name_error
from ..notation import ARROW, CIRCLE, TAIL
from ..roles import ROLE_NAMES
from .description import GraphDescription, MarkPair, Position, quote_excerpt

EDGE_ATTRIBUTES = frozenset({"dir", "arrowhead", "arrowtail", "style"})
ROLE_ATTRIBUTES = frozenset({*ROLE_NAMES, "observed"})  # DoWhy writes observed="no"

_DIRECTIONS = {
    "forward": (TAIL, ARROW),
    "back": (ARROW, TAIL),
    "both": (ARROW, ARROW),
    "none": (TAIL, TAIL),
}
_ARROW_SHAPE = re.compile(r"(?:o?[lr]?(?:normal|vee|tee)|open|halfopen|empty){1,4}")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_BOOLEANS |= {"1.0": True, "0.0": False, "": False, "none": False}


def is_invisible(attributes: Mapping[str, str]) -> bool:
    """Return whether `style` hides the node or edge, which then serves only the layout."""
    style = attributes.get("style", "")
    return "invis" in style and not {"invis", "invisible"}.isdisjoint(re.split(r"[\s,]+", style))


def _get_mark(attribute: str, shape: str) -> str:
    if shape == "none":
        return TAIL
    if shape == "odot":
        return CIRCLE
    if not shape or _ARROW_SHAPE.fullmatch(shape):
        return ARROW
    raise ValueError(
        f"{attribute}={quote_excerpt(shape)} is not an edge mark: expected normal or vee for an "
        "arrowhead, odot for a circle, or none for a tail."
    )


def resolve_marks(default: MarkPair, attributes: Mapping[str, str]) -> MarkPair | None:
    """Return the marks that Graphviz draws on an edge, or None if it is invisible."""
    if is_invisible(attributes):
        return None
    direction = attributes.get("dir", "")
    if direction and direction not in _DIRECTIONS:
        raise ValueError(
            format_unknown_name_error("edge attribute dir", direction[:40], _DIRECTIONS)
        )
    tail, head = marks = _DIRECTIONS.get(direction, default)
    if marks != default and default not in ((TAIL, ARROW), (TAIL, TAIL)):
        raise ValueError(f"dir={direction} contradicts the edge operator. Use it with -> or --.")
    return (
        _get_mark("arrowtail", attributes.get("arrowtail", "")) if tail == ARROW else tail,
        _get_mark("arrowhead", attributes.get("arrowhead", "")) if head == ARROW else head,
    )


def parse_position(text: str) -> Position:
    """Parse "x,y". Graphviz may append a third coordinate or "!", and networkx adds brackets."""
    try:
        x, y, *rest = map(float, text.strip("()[]! ").replace(",", " ").split())
        if len(rest) <= 1 and math.isfinite(x) and math.isfinite(y):
            return x, y
    except ValueError:
        pass
    raise ValueError(f'pos must be two finite numbers, as in "1,2", not {quote_excerpt(text)}.')


def add_roles(graph: GraphDescription, node: Hashable, attributes: Mapping[str, str]) -> None:
    """Record in `graph` the roles that the attributes of `node` declare."""
    for key, value in attributes.items():
        if key not in ROLE_ATTRIBUTES or (key == "observed" and not value):
            continue
        role, flag = ROLE_NAMES.get(key, "latent"), _BOOLEANS.get(value.lower())
        # A value such as exposure=0.7 is the user's own data, and changes no model.
        if flag is None and role in ("latent", "selected"):
            raise ValueError(
                f"The attribute {key} of node {node} must be true or false, "
                f"not {quote_excerpt(value)}."
            )
        if flag == (key != "observed"):
            graph.roles.setdefault(role, []).append(node)
