"""The three unrooted trees on four taxa."""

from collections.abc import Sequence

from ...core.validation import as_choice
from .tree import LengthLike, Tree, as_length

SPLITS = ("12|34", "13|24", "14|23")
SPLIT_ORDERS = ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2))
LEAVES = ("1", "2", "3", "4")


def quartet(lengths: Sequence[LengthLike | None], split: str = "12|34") -> Tree:
    """Build an unrooted tree on the leaves "1" to "4".

    Parameters
    ----------
    lengths : sequence
        The branch lengths of leaves 1 to 4, and then of the internal branch. Each is a number, an
        array, a sympy expression or None.
    split : {"12|34", "13|24", "14|23"}
        The topology.

    Returns
    -------
    Tree

    Examples
    --------
    >>> quartet([0.1, 0.2, 0.3, 0.4, 0.05]).newick
    '(1:0.1,2:0.2,(3:0.3,4:0.4):0.05);'
    """
    if len(lengths) != 5:
        raise ValueError(f"lengths must have 5 entries, one per branch, got {len(lengths)}.")
    as_choice(split, "split", SPLITS)
    for length in lengths:
        as_length(0 if length is None else length)
    a, b, c, d = (Tree(LEAVES[i], lengths[i]) for i in SPLIT_ORDERS[SPLITS.index(split)])
    return Tree(children=(a, b, Tree(length=lengths[4], children=(c, d))))


def format_splits(taxa: Sequence[str]) -> list[str]:
    """Format the three `SPLITS` with the names of four `taxa`."""
    if tuple(taxa) == LEAVES:
        return list(SPLITS)
    return ["{}, {} | {}, {}".format(*(taxa[i] for i in order)) for order in SPLIT_ORDERS]
