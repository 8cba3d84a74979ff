"""The likelihood of a given tree."""

from dataclasses import dataclass, replace
from typing import override

import numpy as np

from ...core.formatting import format_count, format_fixed, format_number
from ...core.progress import ProgressMonitor
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_choice, as_finite
from ...data.alignment import AlignmentLike
from ...io.alignment import as_alignment
from ..substitution.models import Model, as_model
from ..trees.tree import Tree, as_tree
from .optimization import fit_topology
from .program import LOG, MESSAGE, ONES
from .reversible import SUBMODELS, create_initial_model
from .site_patterns import SitePatterns
from .topology import Topology

_TOLERANCE = 1e-3
_INITIAL_LENGTH = 0.05


def compute_log_likelihood(
    alignment: AlignmentLike, tree: Tree | str, model: Model | str = "JC69"
) -> float:
    """Compute the log-likelihood of a fixed tree and model by Felsenstein's pruning.

    Parameters
    ----------
    alignment : Alignment, path or dict
        It must contain the leaves of `tree`; other taxa are ignored. An ambiguity code stands for
        each of its bases, and a gap for all four.
    tree : Tree or str
        With branch lengths, and nodes of any degree.
    model : Model or str
        Any model with four states, including mixtures and `GeneralMarkov`.

    Returns
    -------
    float
        The natural logarithm; -inf if a site is impossible.

    Examples
    --------
    >>> round(compute_log_likelihood({"a": "AC", "b": "A-"}, "(a:0,b:0);"), 4)
    -2.7726
    """
    tree, model = as_tree(tree), as_model(model)
    if len(model.root) != 4:
        raise ValueError(f"model must have 4 states, got {len(model.root)}.")
    model.require_tree(tree)
    patterns = SitePatterns.from_alignment(as_alignment(alignment), tree.leaves)
    matrices = [np.tile(np.eye(4), (len(model.classes), 1, 1))]
    rows: list[tuple[int, ...]] = []

    def add_message(matrix: int, first: int, second: int) -> int:
        rows.append((MESSAGE, 1 + len(tree.leaves) + len(rows), matrix, first, second, 0, 0, 0))
        return rows[-1][1]

    stack, leaf_slot = list[int](), len(tree.leaves)
    for node in reversed(list(tree.nodes())):
        inputs = [stack.pop() for _ in node.children] or [leaf_slot]
        leaf_slot -= not node.children
        while len(inputs) > 2:
            inputs.append(add_message(0, inputs.pop(), inputs.pop()))
        first, second, *_ = *inputs, ONES
        if node is tree:
            rows.append((LOG, 0, 0, first, second, ONES, 0, 0))
        else:
            matrices.append(_get_branch_matrices(model, node))
            stack.append(add_message(len(matrices) - 1, first, second))
    root = as_finite(
        [weight * part.root for weight, part in model.classes], "The root's frequencies"
    )
    return float(patterns.run_program(np.array(rows, np.int32), np.array(matrices), root, 1)[0])


def _get_branch_matrices(model: Model, node: Tree) -> Array:
    matrices = as_finite([part.branch(node) for _, part in model.classes], "Transition matrices")
    if matrices.ndim != 3:
        raise ValueError(f"Each branch must have one length, got shape {matrices.shape[1:-2]}.")
    return matrices


@dataclass(frozen=True, repr=False, eq=False)
class TreeFit(Report):
    """Maximum-likelihood branch lengths and substitution model for a given topology.

    Attributes
    ----------
    tree : Tree
        The given tree with fitted lengths. The two branches at a root share their length equally.
    model : Model
        The fitted model, for `simulate` or `compute_log_likelihood`.
    model_name : str
        Such as "GTR+G4".
    log_likelihood : float
        The maximized log-likelihood.
    parameter_count : int
        Branch lengths, exchange rates, base frequencies and gamma shape that are free.
    gamma_shape : float or None
        The fitted shape, or None for equal rates.
    sites : int
        The length of the alignment.
    """

    tree: Tree
    model: Model
    model_name: str
    log_likelihood: float
    parameter_count: int
    gamma_shape: float | None
    sites: int

    @override
    def summary(self) -> Summary:
        rows = [
            ("log-likelihood", format_fixed(self.log_likelihood, 2)),
            ("parameters", str(self.parameter_count)),
        ]
        if self.gamma_shape is not None:
            rows.append(("gamma shape", format_number(self.gamma_shape, 3)))
        title = f"{self.model_name} fitted to {format_count(self.sites, 'site')}"
        return Summary(title, rows, notes=[self.tree.newick])


def _resolve_tree(tree: Tree) -> tuple[Topology, dict[int, int]]:
    """Return a binary unrooted topology, and the edge above each node of `tree` by its `id`."""
    topology, edge_ends = Topology(len(tree.leaves)), dict[int, int]()
    stack, leaf = list[int](), len(tree.leaves)
    for node in reversed(list(tree.nodes())):
        leaf -= not node.children
        below = [stack.pop() for _ in node.children] or [leaf]
        while len(below) > (3 if node is tree and len(node.children) > 2 else 1):
            if node is tree and len(node.children) == 2:
                topology.add_edge(below.pop(), below[0], 0)
            else:
                below.append(topology.join([below.pop(), below.pop()], [0, 0]))
        if len(below) == 3:
            topology.join(below, [0, 0, 0])
        edge_ends[id(node)] = below[0]
        stack.append(below[0])
    del edge_ends[id(tree)]
    return topology, {key: topology.incident[node][-1] for key, node in edge_ends.items()}


def fit_tree(
    alignment: AlignmentLike,
    tree: Tree | str,
    model: str = "GTR",
    *,
    gamma: bool = True,
    seconds: float | None = None,
) -> TreeFit:
    """Fit the branch lengths and substitution model of a given topology by maximum likelihood.

    Parameters
    ----------
    alignment : Alignment, path or dict
        It must contain the leaves of `tree`; other taxa are ignored.
    tree : Tree or str
        At least three leaves. Polytomies are kept, and lengths serve only as starting values.
    model : {"GTR", "TN93", "HKY", "F81", "SYM", "K81", "K80", "JC69"}
        The first four use the observed base frequencies, and the others equal ones.
    gamma : bool
        Whether rates vary across sites, in four gamma classes.
    seconds : float, optional
        The time limit, past which `TooLarge` is raised.

    Returns
    -------
    TreeFit
    """
    tree, name = as_tree(tree), as_choice(str(model).upper(), "model", SUBMODELS)
    while len(tree.children) == 1:
        tree = tree.children[0]
    if len(tree.leaves) < 3:
        raise ValueError(f"tree must have at least 3 leaves, got {len(tree.leaves)}.")
    topology, edges = _resolve_tree(tree)
    node_counts = np.bincount(list(edges.values()), minlength=len(topology.lengths))
    for node in list(tree.nodes())[1:]:
        is_usable = isinstance(node.length, float) and 1e-4 < node.length < 2
        topology.lengths[edges[id(node)]] += node.length if is_usable else _INITIAL_LENGTH
    with ProgressMonitor("Fitting the tree", seconds=seconds, advice="Raise seconds."):
        patterns = SitePatterns.from_alignment(as_alignment(alignment), tree.leaves)
        start = create_initial_model(name, bool(gamma), patterns.count_bases())
        fit = fit_topology(patterns, topology, start, _TOLERANCE, free_edges=node_counts > 0)

    lengths, stack = fit.topology.lengths / np.maximum(node_counts, 1), list[Tree]()
    for node in reversed(list(tree.nodes())):
        length = None if node is tree else float(lengths[edges[id(node)]])
        children = tuple(stack.pop() for _ in node.children)
        stack.append(replace(node, length=length, children=children))
    model_parameter_count = start.count_rate_matrix_parameters() + start.has_gamma
    return TreeFit(
        tree=stack[0],
        model=fit.model.to_model(),
        model_name=name + "+G4" * start.has_gamma,
        log_likelihood=fit.log_likelihood,
        parameter_count=int(np.count_nonzero(node_counts)) + model_parameter_count,
        gamma_shape=fit.model.gamma_shape,
        sites=patterns.site_count,
    )
