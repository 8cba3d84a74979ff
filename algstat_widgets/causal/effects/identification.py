"""The ID algorithm: a formula for an interventional distribution, or a hedge that excludes one."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, override

from ...core.formatting import format_list
from ...core.report import Report, Summary
from ...core.types import Array
from ..graph import (
    Graph,
    GraphLike,
    Node,
    Nodes,
    as_admg,
    find_undirected_components,
    remove_incident_edges,
)
from ..hidden.projection import latent_projection
from ..structure.separation import d_separated
from .calculus import do_rule, get_query_nodes, resolve_disjoint_sets, write_query
from .formula import Formula, JointLike
from .terms import Probability, Term, condition_term, marginalize_term, multiply_terms


class Hedge(NamedTuple):
    """Two nested node sets, each connected by <->, that prove an effect not identifiable.

    Attributes
    ----------
    outer : tuple[Node, ...]
        The larger set. Each of its nodes has a directed path within it to `inner`.
    inner : tuple[Node, ...]
        The smaller set, which contains no cause. Each of its nodes has a directed path to an
        effect, or a given node, that avoids the causes.
    causes : tuple[Node, ...]
        The causes in `outer`.
    """

    outer: tuple[Node, ...]
    inner: tuple[Node, ...]
    causes: tuple[Node, ...]

    def __str__(self) -> str:
        return (
            f"Hidden causes tie {format_list(self.outer)} together, and among these nodes "
            f"{format_list(self.causes)} also acts on {format_list(self.inner)}. Observation "
            "cannot tell that action from the confounding (a hedge)."
        )


@dataclass(frozen=True, repr=False, eq=False)
class IdentificationResult(Report):
    """The result of `identify`. Exactly one of `formula` and `obstruction` is None.

    Attributes
    ----------
    query : str
        The interventional distribution, such as "P(Y | do(X))".
    formula : Formula | None
        Its expression in the observational distribution.
    obstruction : Hedge | None
        A hedge, which proves that there is no formula.
    """

    query: str
    formula: Formula | None
    obstruction: Hedge | None

    @property
    def identifiable(self) -> bool:
        """Whether there is a formula."""
        return self.formula is not None

    def evaluate(self, joint: JointLike, nodes: Sequence[Node] | None = None) -> Array:
        """Compute the interventional distribution from an observational one.

        Parameters
        ----------
        joint, nodes : JointLike
            As for `Formula.evaluate`.

        Returns
        -------
        Array
            The probabilities, indexed by the causes, the given nodes and the effects.

        Raises
        ------
        ValueError
            If the effect is not identifiable. The message describes the hedge.
        """
        if self.formula is None:
            raise ValueError(f"{self.query} is not identifiable. {self.obstruction}")
        return self.formula.evaluate(joint, nodes)

    @override
    def summary(self) -> Summary:
        if self.formula is None:
            return Summary(f"{self.query} is not identifiable", notes=[str(self.obstruction)])
        notes = [str(self.formula)]
        if self.formula.arbitrary:
            notes.append(
                f"Any value of {format_list(self.formula.arbitrary)} gives the same answer."
            )
        return Summary(f"{self.query} is identifiable", notes=notes)


class _HedgeError(Exception):
    def __init__(self, outer: tuple[Node, ...], inner: tuple[Node, ...]) -> None:
        self.outer, self.inner = outer, inner


def _find_district(
    graph: Graph, node: Node, is_included: Callable[[Node], bool]
) -> tuple[Node, ...]:
    """Return the nodes that <-> paths through included nodes connect to `node`."""
    district = graph.find_reachable(
        [node], lambda member: filter(is_included, graph.siblings(member))
    )
    return tuple(sorted(district, key=graph.index))


def _build_observed_factor(graph: Graph, node: Node) -> Term:
    """Return P(node | all earlier nodes), reduced to the Markov blanket among them."""
    district = _find_district(graph, node, lambda member: graph.index(member) < graph.index(node))
    blanket = {*district, *(parent for member in district for parent in graph.parents(member))}
    return Probability(frozenset([node]), frozenset(blanket - {node}))


def _identify_c_factor(graph: Graph, target: tuple[Node, ...]) -> Term:
    """Return P(target | do(all other nodes)) for a <->-connected set of a sorted `graph`."""
    district = _find_district(graph, target[0], lambda _: True)
    term = multiply_terms(_build_observed_factor(graph, node) for node in district)
    while district != target:
        ancestors = graph.subgraph(district).ancestors(list(target))
        order = tuple(node for node in district if node in ancestors)
        if order == district:
            raise _HedgeError(district, target)
        term = marginalize_term(term, [node for node in district[::-1] if node not in ancestors])
        district = _find_district(graph, target[0], ancestors.__contains__)
        if district != order:
            term = multiply_terms(
                condition_term(marginalize_term(term, order[:index:-1]), [node])
                for index, node in enumerate(order)
                if node in district
            )
    return term


def _identify_joint_effect(graph: Graph, cause: Collection[Node], effect: Collection[Node]) -> Term:
    graph = Graph(graph.edges, graph.topological_order())
    graph = graph.subgraph(graph.ancestors(list(effect)))
    effect_ancestors = remove_incident_edges(graph, into=cause).ancestors(list(effect))
    cause = [node for node in cause if node in effect_ancestors]
    if d_separated(remove_incident_edges(graph, out_of=cause), cause, list(effect)):
        return Probability(frozenset(effect), frozenset(cause))  # rules 3 and 2 suffice
    relevant = graph.subgraph(effect_ancestors - set(cause))
    districts = (part.nodes for part in find_undirected_components(relevant))
    term = multiply_terms(_identify_c_factor(graph, district) for district in districts)
    return marginalize_term(term, [node for node in relevant.nodes[::-1] if node not in effect])


def identify(
    graph: GraphLike, cause: Nodes | None = None, effect: Nodes | None = None, given: Nodes = ()
) -> IdentificationResult:
    """Express P(effect | do(cause), given) in terms of the observational distribution.

    Parameters
    ----------
    graph : GraphLike
        An ADMG: --> is a direct cause and <-> a hidden common cause. Latent nodes are projected
        out, so the formula never contains one.
    cause, effect : Nodes | None
        One node or several each; by default the graph's exposure and outcome.
    given : Nodes
        The nodes to condition on.

    Returns
    -------
    IdentificationResult
        A formula if the effect is identifiable, and otherwise a hedge.

    References
    ----------
    Tian and Pearl (2002), AAAI 18:567; Shpitser and Pearl (2008), J. Mach. Learn. Res. 9:1941.

    Examples
    --------
    >>> identify("X --> M --> Y; X <-> Y", "X", "Y").formula
    P(Y | do(X)) = Σ_{M} P(M | X) Σ_{X′} P(X′) P(Y | X′, M)
    >>> identify("X --> Y; X <-> Y", "X", "Y").identifiable
    False
    """
    graph = as_admg(graph)
    cause, effect = get_query_nodes(graph, cause, effect)
    cause, effect, given, latent = resolve_disjoint_sets(
        graph,
        ("cause", "effect"),
        cause=cause,
        effect=effect,
        given=given,
        latent=list(graph.roles.latent),
    )
    graph = latent_projection(graph) if latent else graph
    query, targets, conditions = write_query(effect, cause, given), list(cause), list(given)
    for node in given:
        others = [other for other in conditions if other != node]
        if do_rule(graph, 2, list(effect), [node], do=targets, given=others):
            targets, conditions = [*targets, node], others
    try:
        term = _identify_joint_effect(graph, targets, [*effect, *conditions])
    except _HedgeError as hedge:
        causes = tuple(node for node in hedge.outer if node in targets)
        return IdentificationResult(query, None, Hedge(hedge.outer, hedge.inner, causes))
    term = condition_term(term, effect) if conditions else term
    return IdentificationResult(query, Formula(term, graph.nodes, cause, effect, given), None)
