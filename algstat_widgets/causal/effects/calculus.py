"""Interventions on a causal diagram, and the three rules of do-calculus."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from typing import override

from ...core.formatting import format_list
from ...core.report import Report, Summary
from ..graph import Graph, GraphLike, Node, Nodes, as_admg, remove_incident_edges
from ..structure.separation import d_separated


def resolve_disjoint_sets(
    graph: Graph, required: Collection[str], **node_sets: Nodes
) -> list[tuple[Node, ...]]:
    """Return each keyword's nodes, checked to be disjoint and, if `required`, not empty.

    A list or a tuple keeps its order. Other collections take the order of the graph.
    """
    resolved = {}
    for role, nodes in node_sets.items():
        members = graph.resolve_nodes(nodes)
        if isinstance(nodes, list | tuple) and members == set(nodes):
            resolved[role] = tuple(dict.fromkeys(nodes))
        else:
            resolved[role] = tuple(sorted(members, key=graph.index))
        if role in required and not members:
            raise ValueError(f"{role} needs at least one node.")
    for first, second in itertools.combinations(resolved, 2):
        if shared := [node for node in resolved[first] if node in resolved[second]]:
            raise ValueError(
                f"{first} and {second} must differ, but both hold {format_list(shared)}."
            )
    return list(resolved.values())


def get_query_nodes(graph: Graph, cause: Nodes | None, effect: Nodes | None) -> tuple[Nodes, Nodes]:
    """Return `cause` and `effect`, which default to the graph's exposure and outcome."""
    if cause is None and not (cause := list(graph.roles.exposure)):
        raise ValueError("cause is required, because the graph declares no exposure.")
    if effect is None and not (effect := list(graph.roles.outcome)):
        raise ValueError("effect is required, because the graph declares no outcome.")
    return cause, effect


def write_query(effect: Collection[Node], do: Collection[Node], given: Collection[Node]) -> str:
    """Return the text P(effect | do(…), given)."""
    conditions = [*([f"do({format_list(do)})"] if do else []), *map(str, given)]
    return f"P({format_list(effect)}{' | ' if conditions else ''}{', '.join(conditions)})"


@dataclass(frozen=True, repr=False, eq=False)
class RuleCheck(Report):
    """The result of `do_rule`, which is true if the rule applies.

    Attributes
    ----------
    rule : int
        The number of the rule.
    holds : bool
        Whether `condition` holds in `graph`.
    equation : str
        The equation that the rule gives if it applies.
    condition : str
        The separation statement that the rule requires.
    graph : Graph
        The mutilated graph in which `condition` is evaluated.
    """

    rule: int
    holds: bool
    equation: str
    condition: str
    graph: Graph

    def __bool__(self) -> bool:
        return self.holds

    @override
    def summary(self) -> Summary:
        verb, verdict = ("gives", "holds") if self.holds else ("does not give", "fails")
        note = f"{self.condition} {verdict} in the graph {self.graph}."
        return Summary(f"Rule {self.rule} {verb} {self.equation}", notes=[note])


def do_rule(
    graph: GraphLike, rule: int, y: Nodes, z: Nodes, *, do: Nodes = (), given: Nodes = ()
) -> RuleCheck:
    """Test whether a rule of do-calculus applies to z in P(y | do(…), given).

    Parameters
    ----------
    graph : GraphLike
        A DAG or an ADMG.
    rule : {1, 2, 3}
        Rule 1 deletes the observation of z, rule 2 exchanges do(z) for an observation, and rule 3
        deletes do(z).
    y : Nodes
        The outcomes.
    z : Nodes
        The nodes to which the rule is applied.
    do : Nodes
        Further intervention targets.
    given : Nodes
        Further observed nodes.

    Returns
    -------
    RuleCheck
        True if the rule applies, with its equation and its condition.

    References
    ----------
    Pearl (2009), Causality.

    Examples
    --------
    >>> do_rule("Z --> X --> Y; Z --> Y", 2, "Y", "X", given="Z").summary().title
    'Rule 2 gives P(Y | do(X), Z) = P(Y | X, Z)'
    """
    if rule not in (1, 2, 3):
        raise ValueError(f"rule must be one of 1, 2 and 3, not {rule!r}.")
    graph = as_admg(graph)
    y, z, do, given = resolve_disjoint_sets(graph, ("y", "z"), y=y, z=z, do=do, given=given)
    mutilated = remove_incident_edges(graph, into=do, out_of=z if rule == 2 else ())
    if rule == 3:
        mutilated = remove_incident_edges(mutilated, into=set(z) - mutilated.ancestors(list(given)))
    observational, interventional = write_query(y, do, z + given), write_query(y, do + z, given)
    left_side, right_side = (
        observational if rule == 1 else interventional,
        observational if rule == 2 else write_query(y, do, given),
    )
    condition = (
        f"{format_list(y)} ⊥ {format_list(z)}{' | ' if do + given else ''}{format_list(do + given)}"
    )
    holds = d_separated(mutilated, list(y), list(z), [*do, *given])
    return RuleCheck(rule, holds, f"{left_side} = {right_side}", condition, mutilated)
