"""Messages and display limits that several results and errors share."""

from collections.abc import Collection, Hashable

from ..core.formatting import format_unknown_name_error

MAX_SHOWN_EDGES = 40
MAX_SHOWN_ROWS = 12


def format_unknown_node_error(description: str, node: Hashable, nodes: Collection[Hashable]) -> str:
    """Return the error message, with quotes only where 1 and "1" could be confused."""
    all_text = all(isinstance(name, str) for name in (node, *nodes))
    return format_unknown_name_error(description, node, nodes if all_text else map(repr, nodes))
