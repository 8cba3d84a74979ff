"""Discrete Bayesian networks, with exact conditional and interventional probabilities."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, override

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.formatting import format_count, format_list
from ...core.types import Array, Seed
from ...core.validation import as_integer, as_weights, make_read_only
from ..graph import GraphLike, Node, as_dag, remove_incident_edges
from .base import CausalModel

MAX_CELLS = 2**24


def _check_cell_limit(shape: list[int], description: str) -> None:
    if math.prod(shape) > MAX_CELLS or len(shape) > math.log2(MAX_CELLS):
        raise TooLarge(
            f"{description} spans {format_count(len(shape), 'node')} and {math.prod(shape):,} "
            f"cells, and the limit is {MAX_CELLS:,}. "
            "Use fewer nodes or levels, or estimate it with sample()."
        )


class DiscreteModel(CausalModel):
    """A causal Bayesian network in which each node takes the levels 0, 1, ….

    Parameters
    ----------
    dag : GraphLike
        The DAG, which may declare latent nodes.
    tables : Mapping[Node, ArrayLike]
        The conditional probability table of each node. It has one axis for each of
        `dag.parents(node)`, and a last axis that sums to 1.

    Attributes
    ----------
    dag : Graph
        The DAG.
    tables : dict
        The normalized, read-only table of each node.
    levels : dict
        The number of levels of each node.

    Examples
    --------
    >>> model = DiscreteModel("X --> Y", {"X": [0.5, 0.5], "Y": [[0.9, 0.1], [0.1, 0.9]]})
    >>> model.probability({"X": 1}, given={"Y": 1}), model.do({"Y": 1}).probability({"X": 1})
    (0.9, 0.5)
    """

    def __init__(self, dag: GraphLike, tables: Mapping[Node, ArrayLike]) -> None:
        self.dag = as_dag(dag, allow_latent=True)
        self.nodes, self.latent = self.dag.nodes, self.dag.roles.latent
        if not isinstance(tables, Mapping):
            raise ValueError("Give the tables as a dict, such as {'X': [0.5, 0.5]}.")
        self.dag.resolve_nodes(list(tables))
        self.tables: dict[Node, Array] = {}
        self.levels: dict[Node, int] = {}
        for node in self.dag.topological_order():
            if node not in tables:
                raise ValueError(f"{node} needs a table of probabilities.")
            self.tables[node] = self._validate_table(node, tables[node])
            self.levels[node] = self.tables[node].shape[-1]

    def _validate_table(self, node: Node, probabilities: ArrayLike) -> Array:
        table, parents = (
            as_weights(probabilities, f"The probabilities of {node}"),
            self.dag.parents(node),
        )
        rows = [self.levels[parent] for parent in parents]
        if not table.size or not table.ndim or list(table.shape[:-1]) != rows:
            raise ValueError(
                f"The table of {node} needs the axes {format_list([*parents, node])}, and so the "
                f"shape ({format_list([*rows, 'levels'])}), not {table.shape}."
            )
        totals = table.sum(axis=-1, keepdims=True)
        if abs((worst := totals.flat[np.abs(totals - 1).argmax()]) - 1) > 1e-6:
            raise ValueError(f"Each row in the table of {node} must sum to 1, not to {worst:g}.")
        return make_read_only(table / totals)

    @classmethod
    def random(
        cls, dag: GraphLike, levels: int | Mapping[Node, int] = 2, *, rng: Seed = None
    ) -> DiscreteModel:
        """Draw a model in which every table row is uniform on its simplex.

        Parameters
        ----------
        dag : GraphLike
            The DAG.
        levels : int | Mapping[Node, int]
            The number of levels of every node, or of some nodes; the others are then binary.
        rng : Seed
            A seed or a generator.

        Returns
        -------
        DiscreteModel
            The random model.
        """
        dag, generator = as_dag(dag, allow_latent=True), np.random.default_rng(rng)
        counts = levels if isinstance(levels, Mapping) else dict.fromkeys(dag.nodes, levels)
        dag.resolve_nodes(list(counts))
        sizes = {node: as_integer(counts.get(node, 2), "levels", 1) for node in dag.nodes}
        tables = {}
        for node, size in sizes.items():
            rows = [sizes[parent] for parent in dag.parents(node)]
            _check_cell_limit([*rows, size], f"The table of {node}")
            tables[node] = generator.dirichlet(np.ones(size), rows)
        return cls(dag, tables)

    def _compute_joint(self, nodes: list[Node]) -> Array:
        """Return the joint distribution of an ancestral set of nodes."""
        _check_cell_limit([self.levels[node] for node in nodes], "The joint distribution")
        joint, axes = np.ones([self.levels[node] for node in nodes]), list(range(len(nodes)))
        for node in nodes:
            family = [nodes.index(member) for member in (*self.dag.parents(node), node)]
            operands: list[Any] = [joint, axes, self.tables[node], family]
            joint = np.einsum(*operands, axes)
        return joint

    def joint(self) -> Array:
        """Compute the joint distribution.

        Returns
        -------
        Array
            The probability of every cell, with one axis for each of `nodes`.

        Raises
        ------
        TooLarge
            For more than 2²⁴ cells.
        """
        return self._compute_joint(list(self.nodes))

    def _validate_event(self, event: Mapping[Node, int], description: str) -> dict[Node, int]:
        return {
            node: as_integer(level, f"The level of {node}", 0, self.levels[node] - 1)
            for node, level in self._validate_assignment(event, description).items()
        }

    def probability(
        self, event: Mapping[Node, int], given: Mapping[Node, int] | None = None
    ) -> float:
        """Compute the conditional probability of an event.

        Parameters
        ----------
        event : Mapping[Node, int]
            The levels of some nodes.
        given : Mapping[Node, int] | None
            The levels to condition on.

        Returns
        -------
        float
            P(event | given).

        Raises
        ------
        ValueError
            If `given` has probability 0.
        """
        event_levels, given_levels = (
            self._validate_event(event, "node"),
            self._validate_event(given or {}, "node"),
        )
        nodes = sorted(self.dag.ancestors([*event_levels, *given_levels]), key=self.dag.index)
        joint = self._compute_joint(nodes)

        def sum_cells(levels: Mapping[Node, int]) -> float:
            return float(joint[tuple(levels.get(node, slice(None)) for node in nodes)].sum())

        if not sum_cells(given_levels):
            condition = format_list(f"{node} = {level}" for node, level in given_levels.items())
            raise ValueError(f"The condition {condition} has probability 0.")
        return (
            sum_cells(event_levels | given_levels) / sum_cells(given_levels)
            if event_levels | given_levels == given_levels | event_levels
            else 0.0
        )

    def do(self, settings: Mapping[Node, int]) -> DiscreteModel:
        """Intervene on nodes, which removes their incoming edges.

        Parameters
        ----------
        settings : Mapping[Node, int]
            The fixed level of each intervention target.

        Returns
        -------
        DiscreteModel
            The interventional model.
        """
        targets = self._validate_event(settings, "intervention target")
        point_masses = {
            node: np.arange(self.levels[node]) == level for node, level in targets.items()
        }
        return DiscreteModel(remove_incident_edges(self.dag, targets), self.tables | point_masses)

    def randomized(self, targets: Iterable[Node]) -> DiscreteModel:
        """Randomize nodes, which removes their incoming edges.

        Parameters
        ----------
        targets : Iterable[Node]
            The nodes that become uniform on their levels.

        Returns
        -------
        DiscreteModel
            The interventional model.
        """
        target_set = self.dag.resolve_nodes(targets)
        uniform_tables = {
            node: np.full(self.levels[node], 1 / self.levels[node]) for node in target_set
        }
        return DiscreteModel(
            remove_incident_edges(self.dag, target_set), self.tables | uniform_tables
        )

    @override
    def _draw_values(self, size: int, generator: np.random.Generator) -> dict[Node, Array]:
        values: dict[Node, Array] = {}
        for node, table in self.tables.items():
            rows, uniform_draws = (
                tuple(values[x] for x in self.dag.parents(node)),
                generator.random(size),
            )
            thresholds = np.moveaxis(table.cumsum(axis=-1), -1, 0)[:-1]
            values[node] = sum(
                (uniform_draws >= threshold[rows] for threshold in thresholds), np.zeros(size, int)
            )
        return values

    def __repr__(self) -> str:
        return f"DiscreteModel on {self.dag}"
