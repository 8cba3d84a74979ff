"""Phylogenetic trees."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ...core.formatting import format_list, truncate_text
from ...core.validation import as_weights
from .newick import infer_support_scale, parse_nodes, parse_support, quote_label, split_label

if TYPE_CHECKING:
    import sympy as sp


type LengthLike = ArrayLike | sp.Expr


def _iterate_preorder(root: Tree) -> Iterator[Tree]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += reversed(node.children)


def _fold_postorder[T](root: Tree, combine: Callable[[Tree, tuple[T, ...]], T]) -> T:
    """Evaluate `combine(node, child_results)` in postorder, without recursion for deep trees."""
    results: list[T] = []
    for node in reversed(list(_iterate_preorder(root))):
        results.append(combine(node, tuple(results.pop() for _ in node.children)))
    return results[0]


@dataclass(frozen=True, repr=False, eq=False)
class Tree:
    """A node with its subtrees, and the length and support of the branch above it.

    Attributes
    ----------
    name : str
        The taxon of a leaf, or the optional name of an internal node.
    length : float, array, sympy expression or None
        Expected substitutions per site. An array describes many trees at once.
    children : tuple of Tree
        The subtrees; empty for a leaf.
    support : float or None
        A fraction in [0, 1], written to Newick as a percentage.
    support_label : str
        The support as it was parsed, such as "95/100", which Newick output reproduces.

    Examples
    --------
    >>> Tree.parse("((a:0.1,b:0.2):0.05,c:0.3);").leaves
    ('a', 'b', 'c')
    """

    name: str = ""
    length: Any = None
    children: tuple[Tree, ...] = ()
    support: float | None = None
    support_label: str = ""

    def __post_init__(self) -> None:
        if self.support is not None and not 0 <= self.support <= 1:
            raise ValueError(f"support must be a fraction in [0, 1], got {self.support}.")

    @classmethod
    def parse(cls, newick: str) -> Tree:
        """Parse the Newick text of one tree.

        Underscores stay underscores, and bracketed comments (BEAST, NHX) are discarded. The last
        number in an internal node's label is its support: a fraction if none in the tree exceeds
        1, and otherwise a percentage.

        Parameters
        ----------
        newick : str
            The text. The final semicolon is optional.

        Returns
        -------
        Tree

        Raises
        ------
        ValueError
            If any text is not part of the tree, or the leaves lack distinct names.
        """
        if not isinstance(newick, str):
            raise ValueError(f"newick must be a string, got {type(newick).__name__}.")
        records = parse_nodes(newick)
        labels = [
            split_label(record.label)
            if record.child_count and record.label
            else (record.label or "", "")
            for record in records
        ]
        scale = infer_support_scale([label for _, label in labels if label])
        stack: list[Tree] = []
        for record, (name, label) in zip(records, labels, strict=True):
            start = len(stack) - record.child_count
            support = parse_support(label) / scale if label and scale else None
            stack[start:] = [cls(name, record.length, tuple(stack[start:]), support, label)]
        return as_tree(stack[0])

    def nodes(self) -> Iterator[Tree]:
        """Iterate over all nodes in preorder, from left to right.

        Returns
        -------
        iterator of Tree
        """
        return _iterate_preorder(self)

    @property
    def leaves(self) -> tuple[str, ...]:
        """The names of the leaves, from left to right."""
        return tuple(node.name for node in self.nodes() if not node.children)

    def splits(self) -> set[frozenset[str]]:
        """Compute the nontrivial splits, which do not depend on the root.

        Returns
        -------
        set of frozenset of str
            For each internal edge, the side without the lexicographically first leaf.
        """
        all_leaves = frozenset(self.leaves)
        sides = (frozenset(node.leaves) for node in self.nodes())
        nontrivial_sides = (side for side in sides if 1 < len(side) < len(all_leaves) - 1)
        return {all_leaves - side if min(all_leaves) in side else side for side in nontrivial_sides}

    def without_lengths(self) -> Tree:
        """Return a copy with no branch lengths.

        Returns
        -------
        Tree
        """
        return _fold_postorder(
            self, lambda node, children: replace(node, length=None, children=children)
        )

    def root_on(self, outgroup: str | Iterable[str]) -> Tree:
        """Return the tree rooted at the midpoint of the branch that leads to `outgroup`.

        Parameters
        ----------
        outgroup : str or iterable of str
            One taxon, or all taxa on one side of a branch.

        Returns
        -------
        Tree
            Every split keeps its length and support. The outgroup is the root's first child.

        Examples
        --------
        >>> Tree.parse("(a:1,b:1,(c:1,d:4)90:2);").root_on("d").newick
        '(d:2,(c:1,(a:1,b:1)90:2):2);'
        """
        root = as_tree(self)
        while len(root.children) == 1:
            root = root.children[0]
        path, is_below = _find_split(root, outgroup)
        if len(path) == 2 and len(root.children) == 2:
            below, above = path[1], _get_siblings(root, path[1])[0]
        else:
            below, above = _cut_branch(path)
        return Tree(children=(below, above) if is_below else (above, below))

    def _format_label(self, percent_sign: str = "") -> str:
        support = self.support_label
        if self.support is not None:
            number = parse_support(support) if support else None
            if number is None or self.support not in (number, number / 100):
                support = f"{round(100 * self.support, 2):g}{percent_sign}"
        return "/".join(filter(None, (self.name, support))) if self.children else self.name

    @property
    def newick(self) -> str:
        """The Newick text, with branch lengths and with supports as percentages."""
        # Without the sign, percentages that are all at most 1 would parse as fractions.
        largest = max(node.support or 0 for node in self.nodes() if node.children or node is self)
        percent_sign = "%" if 0 < round(100 * largest, 2) <= 1 else ""
        pieces: list[str] = []
        stack: list[Tree | str] = [";", self]
        while stack:
            node = stack.pop()
            if isinstance(node, str):
                pieces.append(node)
                continue
            length = f"{node.length:.10g}" if isinstance(node.length, float) else node.length
            label = quote_label(node._format_label(percent_sign))
            stack.append(label if length is None else f"{label}:{length}")
            if node.children:
                stack.append(")")
                for child in reversed(node.children):
                    stack += (child, ",")
                stack[-1] = "("
        return "".join(pieces)

    def _to_comparison_key(self) -> tuple[tuple[str, object, int], ...]:
        return tuple(
            (
                node._format_label().removesuffix("%") if node.children else node.name,
                node.length,
                len(node.children),
            )
            for node in self.nodes()
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and self._to_comparison_key() == other._to_comparison_key()

    def __hash__(self) -> int:
        return hash(self.leaves)

    def __repr__(self) -> str:
        return f"Tree.parse({self.newick!r})"


def _find_split(root: Tree, outgroup: str | Iterable[str]) -> tuple[list[Tree], bool]:
    """Return the path to the node whose branch separates `outgroup`, and whether it is below."""
    if isinstance(outgroup, str) or not isinstance(outgroup, Iterable):
        outgroup = [outgroup]
    taxa = set(map(str, outgroup))
    leaves = root.leaves
    if missing := sorted(taxa.difference(leaves)):
        raise ValueError(
            f"outgroup has {format_list(missing)}, but the leaves are {format_list(leaves)}."
        )
    if not 0 < len(taxa) < len(leaves):
        raise ValueError(f"outgroup must have 1 to {len(leaves) - 1} taxa, got {len(taxa)}.")
    matches: list[tuple[list[Tree], bool]] = []

    def count_leaves(node: Tree, counts: tuple[tuple[int, int], ...]) -> tuple[int, int]:
        inside = sum(count for count, _ in counts) if counts else int(node.name in taxa)
        outside = sum(count for _, count in counts) if counts else 1 - inside
        if matches:
            path = matches[0][0]
            if any(child is path[-1] for child in node.children):
                path.append(node)
        elif (inside, outside) in ((len(taxa), 0), (0, len(leaves) - len(taxa))):
            matches.append(([node], inside > 0))
        return inside, outside

    _fold_postorder(root, count_leaves)
    if not matches:
        raise ValueError(f"No branch separates outgroup {format_list(sorted(taxa))} from the rest.")
    path, is_below = matches[0]
    return path[::-1], is_below


def _get_siblings(parent: Tree, node: Tree) -> tuple[Tree, ...]:
    return tuple(child for child in parent.children if child is not node)


def _cut_branch(path: list[Tree]) -> tuple[Tree, Tree]:
    """Return the subtrees below and above the midpoint of the last branch of `path`."""
    above: tuple[Tree, ...] = ()
    for parent, node in pairwise(path):
        children = _get_siblings(parent, node) + above
        if parent is path[0] and len(children) == 1:  # The old root lies inside one branch.
            sibling = children[0]
            lengths = [length for length in (sibling.length, node.length) if length is not None]
            labelled = node if sibling.support is None and not sibling.support_label else sibling
            reversed_node = replace(
                labelled if sibling.children else sibling,
                name=sibling.name,
                length=sum(lengths) if lengths else None,
                children=sibling.children,
            )
        else:
            reversed_node = replace(node, name=parent.name, children=children)
        above = (reversed_node,)
    half = None if path[-1].length is None else path[-1].length / 2
    return replace(path[-1], length=half), replace(above[0], length=half)


def as_tree(tree: Tree | str) -> Tree:
    """Convert `tree` to a `Tree` with at least two leaves, all with distinct names."""
    if isinstance(tree, str):
        return Tree.parse(tree)
    if not isinstance(tree, Tree):
        raise ValueError(f"tree must be a Tree or Newick text, got {type(tree).__name__}.")
    leaves = tree.leaves
    if len(leaves) < 2:
        raise ValueError(
            f"tree must have at least 2 leaves, got {truncate_text(tree.newick, 60)!r}."
        )
    for name, count in Counter(leaves).items():
        if not name or count > 1:
            cause = f"{name!r} names {count} leaves" if name else "a leaf has no name"
            raise ValueError(f"The leaves of tree must have distinct names, but {cause}.")
    return tree


def resolve_leaf_order(tree: Tree, taxa: Sequence[str] | None) -> tuple[str, ...]:
    """Return all leaves in the order of `taxa`, or from left to right if it is None."""
    order = tree.leaves if taxa is None else tuple(map(str, taxa))
    if sorted(order) != sorted(tree.leaves):
        raise ValueError(
            f"taxa must be the leaves {format_list(tree.leaves)}, got [{format_list(order)}]."
        )
    return order


def as_length(length: LengthLike) -> Any:
    """Return a sympy expression unchanged, and anything else as a nonnegative float array."""
    return length if hasattr(length, "free_symbols") else as_weights(length, "Branch lengths")
