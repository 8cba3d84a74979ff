"""Conditioning compared with intervening, in two small scenarios."""

from collections.abc import Mapping
from typing import NamedTuple, override

import numpy as np

from ...causal import DiscreteModel, Graph
from ...causal.graph import Node
from ...causal.models.examples import create_bernoulli_table, create_biomarker_models
from ...core.formatting import format_fixed, format_number
from ...core.types import Array
from ...plotting.causal_graphs import EdgeStyle, GraphPanel
from ...view import Choice, Explorer, Picture, Slider

_COLUMN_OFFSETS = 70, 370, 670
_WIDTH = 250
_DAY_GRID = np.divmod(np.arange(200), 20)
_STREET_LAYOUT = {"rain": (-80, -10), "wet": (80, -10)}
_BIOMARKER_LAYOUT = {"marker": (-85, -30), "disease": (85, -30), "gene": (0, 30)}
_BIOMARKER_TITLES = (
    "The marker causes the disease",
    "The disease causes the marker",
    "A hidden gene causes both",
)


class ScenarioResult(NamedTuple):
    """The probability of the outcome: marginal, and given or under do() of levels 0 and 1."""

    model: DiscreteModel
    marginal: float
    conditional: list[float]
    interventional: list[float]


def _evaluate_scenario(model: DiscreteModel, target: Node, outcome: Node) -> ScenarioResult:
    event, levels = {outcome: 1}, [{target: 0}, {target: 1}]
    conditional = [model.probability(event, level) for level in levels]
    interventional = [model.do(level).probability(event) for level in levels]
    return ScenarioResult(model, model.probability(event), conditional, interventional)


def _draw_dag(
    picture: Picture,
    left: float,
    title: str,
    dag: Graph,
    positions: Mapping[str, tuple[int, int]],
    colors: Mapping[Node, str],
    intervened: Node | None = None,
) -> None:
    graph_panel = GraphPanel(picture, (left, 40, _WIDTH, 125), dag.nodes, 29, title)
    graph_panel.positions = {node: np.array(positions[str(node)], float) for node in dag.nodes}
    removed_edges = [edge for edge in dag.edges if edge.target == intervened]
    graph_panel.draw_graph(
        dag, dict.fromkeys(removed_edges, EdgeStyle("muted", 1.5, dashed=True)), colors
    )
    for x, y in graph_panel.get_endpoints(removed_edges).mean(axis=1):
        cross = [[(x - 8, y - 8 * sign), (x + 8, y + 8 * sign)] for sign in (1, -1)]
        graph_panel.panel.lines(cross, "warning", 3)


class SeeingAndDoing(Explorer):
    """What seeing a value says about another variable, beside what setting that value does.

    Attributes
    ----------
    mode : {"street", "biomarker"}
        The scenario.
    lever : {"wet", "rain"}
        The variable that is observed or set, in the street scenario.
    rain : float
        P(rain).
    spill : float
        P(wet | no rain).
    share : float
        P(marker high), in the biomarker scenario.
    risk_low : float
        P(disease | marker low).
    risk_high : float
        P(disease | marker high).
    """

    height = 430

    mode = Choice({"street": "a street in the desert", "biomarker": "a biomarker"}, "story")
    lever = Choice({"wet": "the wet street", "rain": "the rain"}, "see or set", mode="street")
    rain = Slider(0.01, 0.001, 0.9, "P(rain)", log=True, mode="street")
    spill = Slider(0.001, 0.0001, 0.9, "P(wet | no rain)", log=True, mode="street")
    share = Slider(0.3, 0.05, 0.95, "P(marker high)", step=0.01, mode="biomarker")
    risk_low = Slider(0.1, 0.02, 0.98, "P(disease | low)", step=0.01, mode="biomarker")
    risk_high = Slider(0.7, 0.02, 0.98, "P(disease | high)", step=0.01, mode="biomarker")

    presets = {
        "Make it rain": {"lever": "rain"},
        "A street with sprinklers": {"spill": 0.1},
        "Three stories, one table": {"mode": "biomarker"},
        "A marker of health": {"risk_low": 0.6, "risk_high": 0.15},
    }

    @override
    def compute(self) -> list[ScenarioResult]:
        if self.mode == "biomarker":
            models = create_biomarker_models(self.share, [self.risk_low, self.risk_high])
            return [_evaluate_scenario(model, "marker", "disease") for model in models]
        tables: dict[Node, Array] = {
            "rain": create_bernoulli_table(self.rain),
            "wet": create_bernoulli_table([self.spill, 1]),
        }
        outcome = "rain" if self.lever == "wet" else "wet"
        return [_evaluate_scenario(DiscreteModel("rain --> wet", tables), self.lever, outcome)]

    @override
    def draw(self, picture: Picture, result: list[ScenarioResult]) -> None:
        if self.mode == "street":
            self._draw_street(picture, result[0])
        else:
            self._draw_biomarker(picture, result)

    def _draw_street(self, picture: Picture, scenario: ScenarioResult) -> None:
        target, is_street_target = self.lever, self.lever == "wet"
        outcome, kind = ("rain", "rainy") if is_street_target else ("wet", "wet")
        columns = [
            ("Any day", "", scenario.marginal, "all days", "muted"),
            (
                "Seeing: the street is wet" if is_street_target else "Seeing: it rains",
                f" | {target})",
                scenario.conditional[1],
                "the wet days" if is_street_target else "the rainy days",
                "data",
            ),
            (
                "Doing: hose the street" if is_street_target else "Doing: make it rain",
                f" | do({target}))",
                scenario.interventional[1],
                "all days, with the hose on" if is_street_target else "all days, with rain made",
                "model",
            ),
        ]
        for left, (title, given, probability, days, color) in zip(
            _COLUMN_OFFSETS, columns, strict=True
        ):
            colors: dict[Node, str] = {target: color} if given else {}
            intervened = target if color == "model" else None
            _draw_dag(picture, left, title, scenario.model.dag, _STREET_LAYOUT, colors, intervened)
            panel = picture.panel((left, 220, _WIDTH, 140), (-0.5, 19.5), (9.5, -0.5))
            (row, column), count = _DAY_GRID, round(probability * len(_DAY_GRID[0]))
            panel.dots(column[count:], row[count:], "faint", 5.5)
            panel.dots(column[:count], row[:count], "sky", 5.5)
            formula = f"P({outcome}{given or ')'} = {format_number(probability, 3)}"
            panel.text(9.5, -2.2, formula, size=16, bold=True)
            panel.text(9.5, 11, f"{count} in 200 are {kind}, among", "muted")
            panel.text(9.5, 12.3, days, "muted")
        picture.caption = (
            "Seeing picks out the wet days, and with them every rainy one. The hose wets all days "
            "alike: it cuts the arrow, and the weather stays as it was."
            if is_street_target
            else "No arrow enters the rain, so there is none to cut, and doing agrees with seeing."
        )

    def _draw_biomarker(self, picture: Picture, scenarios: list[ScenarioResult]) -> None:
        for index, (left, title, scenario) in enumerate(
            zip(_COLUMN_OFFSETS, _BIOMARKER_TITLES, scenarios, strict=True)
        ):
            latent_colors: dict[Node, str] = (
                {"gene": "muted"} if "gene" in scenario.model.nodes else {}
            )
            _draw_dag(picture, left, title, scenario.model.dag, _BIOMARKER_LAYOUT, latent_colors)
            panel = picture.panel((left, 195, _WIDTH, 175), (-0.7, 4.2), (0, 1))
            for first, name, color, risks in [
                (0, "see the marker", "data", scenario.conditional),
                (2.5, "set the marker", "model", scenario.interventional),
            ]:
                panel.bars([first, first + 1], risks, 0.85, color, 0.8)
                panel.text(first + 0.5, 0, name, color, offset=(0, -36), bold=True)
                for x, risk in zip((first, first + 1), risks, strict=True):
                    panel.text(
                        x, risk, format_fixed(risk, 2), offset=(0, 11 if index or first else 21)
                    )
            panel.x_axis("", {0: "low", 1: "high", 2.5: "low", 3.5: "high"})
            if not index:
                panel.y_axis("P(disease)", {0: "0", 0.5: "0.5", 1: "1"})
                panel.handle("low", 0, self.risk_low, "data", lambda _, y: {"risk_low": y})
                panel.handle("high", 1, self.risk_high, "data", lambda _, y: {"risk_high": y})
        picture.caption = (
            "Drag the two risks: all three stories follow, so no amount of observation tells them "
            "apart. Only in the first does a drug that sets the marker change the risk."
        )
