"""Direct every edge with as few experiments as the optimal strategy needs."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple, override

import numpy as np

from ... import causal
from ...causal import Graph, Strategy
from ...causal.bitsets import to_indices
from ...causal.graph import Node
from ...causal.structure.pdag import Pdag
from ...core.formatting import format_count, format_list, truncate_text
from ...plotting.causal_graphs import EdgeStyle, GraphPanel, compute_layout
from ...view import Choice, Integer, Picture, Switch, format_target_id
from .editing import GraphExplorer, NodeNames, ParameterChanges, draw_button
from .inputs import GraphParameter

_PUZZLE = "A --- B --- C --- D --- E --- F --- G; C --- E; D --- F --- H --- I"


class Game(NamedTuple):
    """The targets so far, and the position before the first and after each."""

    targets: tuple[Node, ...]
    positions: list[Strategy]


@lru_cache(maxsize=32)
def _draw_random_member(graph: Graph, seed: int) -> Graph:
    """Sample a member of the class; an edge that Meek's rules leave open can point either way."""
    pdag, generator = Pdag.from_graph(graph), np.random.default_rng(seed)
    while choices := [
        (x, y) for x, neighbours in enumerate(pdag.undirected) for y in to_indices(neighbours)
    ]:
        pdag.orient_edge(*choices[generator.integers(len(choices))])
        pdag.close_under_meek_rules()
    return pdag.to_graph(graph.nodes)


@lru_cache(maxsize=256)
def _compute_position(graph: Graph, truth: Graph | None, targets: tuple[Node, ...]) -> Strategy:
    if not targets:
        return causal.optimal_strategy(graph)
    return _compute_position(graph, truth, targets[:-1]).after(targets[-1], truth)


@lru_cache(maxsize=32)
def _compute_optimal_targets(graph: Graph, truth: Graph | None) -> tuple[Node, ...]:
    return _compute_position(graph, truth, ()).play(truth)


class OrientationGame(GraphExplorer):
    """A class of DAGs whose open edges you direct by experiments, against the optimal strategy.

    Click a node to intervene on it. Step makes an optimal move for you.

    Attributes
    ----------
    graph : Graph
        The CPDAG, on 2 to 10 nodes.
    mode : {"adversary", "hidden"}
        Whether each outcome is the worst case, or comes from a fixed random member of the class.
    seed : int
        The seed that chooses that member.
    hints : bool
        Whether to show the worst-case number of experiments for each target.
    moves : tuple of str
        The targets chosen so far.
    """

    height = 420

    graph = GraphParameter(_PUZZLE, "class", range(2, 11), causal.as_cpdag)
    mode = Choice({"adversary": "answers at its worst", "hidden": "has hidden a DAG"}, "nature")
    seed = Integer(0, 0, 99, "which DAG", mode="hidden")
    hints = Switch(False, "hints")
    moves = NodeNames()

    presets = {
        "A path": {"graph": "A --- B --- C --- D --- E --- F --- G"},
        "A tree": {"graph": "A --- B --- C --- D --- E --- F --- G; B --- H; B --- I; B --- J"},
        "A clique": {"graph": "A --- B --- C --- D --- A --- C; B --- D"},
        "With a collider": {"graph": "A --- B --- C --> D <-- E --- F --- G --- E"},
        "Try your luck": {"mode": "hidden"},
    }

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        # A new graph or a new opponent starts a new game.
        reset_values = {"moves": ()} if values.keys() & {"graph", "mode", "seed"} else {}
        return {**super().consequences(values), **reset_values}

    def _get_true_dag(self) -> Graph | None:
        return _draw_random_member(self.graph, self.seed) if self.mode == "hidden" else None

    def _build_game(self, targets: tuple[Node, ...]) -> Game:
        played = (targets[:count] for count in range(len(targets) + 1))
        return Game(
            targets,
            [_compute_position(self.graph, self._get_true_dag(), entry) for entry in played],
        )

    @override
    def compute(self) -> tuple[Game, Game]:
        return self._build_game(self.moves), self._build_game(
            _compute_optimal_targets(self.graph, self._get_true_dag())
        )

    @override
    def advance(self) -> ParameterChanges | None:
        current = self._build_game(self.moves).positions[-1]
        return {"moves": (*self.moves, current.target)} if current.costs else None

    @override
    def draw(self, picture: Picture, result: tuple[Game, Game]) -> None:
        player_game, optimal_game = result
        start, current = player_game.positions[0], player_game.positions[-1]
        ring = self._draw_board(picture, 30, "You", player_game)
        for node, cost in current.costs.items():
            x, y = ring.positions[node]
            ring.panel.button(format_target_id("node", node), x, y, {"moves": (*self.moves, node)})
            if self.hints:
                color = "fit" if cost == current.experiments else "warning"
                ring.panel.dots(x + 15, y + 15, color, 10)
                ring.panel.text(x + 15, y + 15, str(cost), "paper", bold=True)
        if self.moves:
            draw_button(picture, (830, 388, 100, 26), "again", "start again", {"moves": ()})
        shown = Game((), [start]) if current.costs else optimal_game
        optimal_ring = self._draw_board(picture, 510, "The optimal strategy", shown)
        if current.costs:
            optimal_ring.panel.rectangles(-214, -140, 214, 140, "paper", 0.6)
            bound_text = f"Never needs more than {start.experiments}. It plays after you."
            optimal_ring.panel.text(0, -162, bound_text, bold=True)
        picture.caption = self._format_caption(player_game, optimal_game)

    def _draw_board(self, picture: Picture, x_offset: float, name: str, game: Game) -> GraphPanel:
        graph, previous_graph = game.positions[-1].graph, game.positions[-2:][0].graph
        ring = GraphPanel(picture, (x_offset, 50, 420, 270), compute_layout(self.graph), 16)
        ring.panel.text(0, 160, name, size=14.5, bold=True)
        strokes = {edge: EdgeStyle("model", 3) for edge in graph.edges if not edge.is_directed}
        for edge in set(graph.edges) - set(previous_graph.edges):
            is_at_target = game.targets[-1] in edge[:2]
            strokes[edge] = EdgeStyle("data" if is_at_target else "fit", 2.5)
        ordered_strokes = {edge: strokes[edge] for edge in graph.edges if edge in strokes}
        ring.draw_graph(graph, ordered_strokes, dict.fromkeys(game.targets, "data"))
        if game.targets:
            steps = " → ".join(str(_count_undirected_edges(entry)) for entry in game.positions)
            names = truncate_text(format_list(game.targets), 30)
            label = f"{format_count(len(game.targets), 'experiment')}: {names}"
            ring.panel.text(0, -162, label, bold=True)
            ring.panel.text(0, -184, f"open edges: {steps}", "muted")
        if name == "You":
            keys = ("open", "model"), ("just seen", "data"), ("just deduced", "fit")
            for legend_x, key in zip((290, 380, 500), keys, strict=True):
                ring.panel.legend((*key, "line"), at=(legend_x, 352))
        return ring

    def _format_caption(self, player_game: Game, optimal_game: Game) -> str:
        current, experiment_count = player_game.positions[-1], len(player_game.targets)
        if not player_game.positions[0].costs:
            return "Observation alone directs every edge of this class. Type another."
        if current.costs:
            hint = " A number is the most you will need from here if you choose that node."
            return "Click a node to intervene on it, and so direct its edges." + hint * self.hints
        suboptimal_moves = (
            f" At move {move + 1}, {position.target} was safer than {target}."
            for move, (target, position) in enumerate(
                zip(player_game.targets, player_game.positions, strict=False)
            )
            if position.costs and position.costs.get(target) != position.experiments
        )
        excess_count = experiment_count - len(optimal_game.targets)
        outcome = (
            f"{excess_count} more than"
            if excess_count > 0
            else "luckier than"
            if excess_count
            else "as few as"
        )
        advice = next(suboptimal_moves, "")
        return f"Done in {experiment_count}: {outcome} the optimal strategy.{advice}"


def _count_undirected_edges(position: Strategy) -> int:
    return sum(not edge.is_directed for edge in position.graph.edges)
