"""The Monte Carlo exact test of a network model."""

from collections.abc import Mapping
from typing import Any, override

import networkx as nx
import numpy as np

from ... import datasets, networks
from ...core.formatting import format_number, format_probability, format_unknown_name_error
from ...core.types import Array
from ...networks.dyads import is_mutual
from ...networks.model import as_model
from ...networks.traces import create_running_test
from ...plotting.charts import draw_sample_histogram
from ...sampling import TestResult
from ...sampling.running import RunningTest
from ...view import Choice, Explorer, Integer, Picture, remembered
from ..verdicts import LEVEL, format_pvalue, is_undecided
from .graph_data import NetworkData, as_simple_graph, compute_spring_layout, get_groups

MAX_DRAWS = 3000
_GROUP_COLORS = ("model", "accent", "fit", "sky", "data", "warning")
_MODELS = {
    "degrees": "degrees (β or p₁)",
    "erdos-renyi": "edges (Erdős–Rényi)",
    "block": "edges between groups",
    "degree-corrected": "degrees and groups",
    "constant": "degrees and mutual dyads",
    "dyad": "degrees and mutual degrees",
}


_STATISTICS = {"triangles": "triangles", "pearson": "Pearson’s X²", "mutual": "mutual dyads"}


def _list_models(graph: nx.Graph) -> list[str]:
    """Return the models that apply to `graph`, the default first."""
    excluded = [] if get_groups(graph) else ["block", "degree-corrected"]
    excluded += [] if graph.is_directed() else ["constant", "dyad"]
    return [name for name in _MODELS if name not in excluded]


def _list_statistics(graph: nx.Graph, model: str) -> list[str]:
    """Return the statistics that vary among the graphs of `model`, the default first."""
    excluded = ["pearson"] if model == "erdos-renyi" else []
    excluded += [] if graph.is_directed() and model not in ("constant", "dyad") else ["mutual"]
    return [name for name in _STATISTICS if name not in excluded]


class _ApplicableChoice(Choice):
    """A menu of only those models, or statistics, that apply to the data."""

    @override
    def control(self, explorer: Explorer) -> dict[str, Any]:
        graph = explorer.data
        names = (
            _list_models(graph) if self.name == "model" else _list_statistics(graph, explorer.model)
        )
        return super().control(explorer) | {"options": [[key, self.options[key]] for key in names]}


def _format_verdict(result: TestResult) -> str:
    """State the outcome for the tail that the observed statistic lies in."""
    name, upper, lower = result.statistic_name, result.pvalue, result.lower_pvalue or 1
    if min(upper, lower) == 1:
        return "Every graph drawn has the data’s value of this statistic, so it tests nothing."
    if is_undecided(result):
        return "These draws are too few to decide at the 5% level."
    if upper <= LEVEL:
        return f"The data reject the model: they are too high in {name} ({format_pvalue(upper)})."
    if lower <= LEVEL / 2:
        return (
            f"The data reject the model: they are too low in {name} "
            f"(lower tail, {format_pvalue(lower)})."
        )
    return f"Judged by {name}, the data do not reject the model ({format_pvalue(upper)})."


class NetworkTest(Explorer):
    """Random graphs with the statistics of a network, and the histogram of a test statistic.

    Play draws more graphs. `result` is a `TestResult`.

    Attributes
    ----------
    draws : int
        The number of random graphs, at most 3,000.
    model : str
        "degrees" (β or p₁), "erdos-renyi", "block" or "degree-corrected"; for a directed graph
        also "constant" or "dyad" reciprocation. Block models use the node attribute "group".
    statistic : str
        "triangles", "pearson" or "mutual". For a directed graph, "triangles" counts transitive
        triples.
    data : networkx.Graph
        A simple graph of up to 150 nodes and 600 edges; by default the karate club.
    seed : int
        The random seed.
    """

    height = 430

    draws = Integer(200, 1, MAX_DRAWS, "random graphs", log=True)
    model = _ApplicableChoice(_MODELS, "keep")
    statistic = _ApplicableChoice(_STATISTICS, "statistic")
    data = NetworkData(datasets.karate_club, lambda data: as_simple_graph(data, 150, 600))
    seed = Integer(0, 0, 10**9)

    presets = {
        "Karate club: Erdős–Rényi": {"model": "erdos-renyi"},
        "Karate club: β, by triangles": {"draws": MAX_DRAWS},
        "Karate club: β, by X²": {"statistic": "pearson", "draws": MAX_DRAWS},
        "Monks: is liking returned?": {"data": datasets.monks(), "statistic": "mutual"},
        "Monks: friends of friends": {"data": datasets.monks(), "model": "constant"},
        "Monks: with their factions": {"data": datasets.monks(), "model": "degree-corrected"},
    }
    seconds_per_step = 0.15

    @override
    def consequences(self, values: Mapping[str, Any]) -> Mapping[str, Any]:
        """Reset the model or the statistic to its default if it no longer applies."""
        if not values.keys() & {"data", "model"}:
            return {}
        graph, model, changes = values.get("data", self.data), values.get("model", self.model), {}
        if model not in (models := _list_models(graph)):
            model = changes["model"] = models[0]
        if self.statistic not in (statistics := _list_statistics(graph, model)):
            changes["statistic"] = statistics[0]
        return changes

    @override
    def advance(self) -> dict[str, Any] | None:
        next_draws = min(self.draws + 1 + self.draws // 25, MAX_DRAWS)
        return {"draws": next_draws} if next_draws > self.draws else None

    @remembered("data", "model", "statistic", "seed", stages=(20, 300, MAX_DRAWS))
    def _sample_fiber(self, draws: int) -> tuple[networks.NetworkFit, RunningTest]:
        name, data, options = self.model, self.data, {}
        if name not in (applicable_models := _list_models(data)):
            raise ValueError(
                format_unknown_name_error("model for this graph", name, applicable_models)
            )
        if name in ("constant", "dyad"):
            name, options = "p1", {"reciprocation": name}
        elif name in ("block", "degree-corrected"):
            options = {"blocks": "group"}
        elif name == "degrees":
            name = "p1" if data.is_directed() else "beta"
        fit = networks.NetworkFit.from_model(as_model(data, name, **options))
        return fit, create_running_test(fit, self.statistic, draws, self.seed)

    @remembered("data")
    def _compute_layout(self) -> Array:
        return compute_spring_layout(self.data)

    @override
    def compute(self) -> TestResult:
        _, running_test = self._sample_fiber()
        return running_test.compute_result(self.draws)

    @override
    def draw(self, picture: Picture, result: TestResult) -> None:
        assert result.null is not None
        (fit, running_test), draws = self._sample_fiber(), len(result.null)
        self._draw_graph(picture, 30, "The data", fit.model.network.edges)
        self._draw_graph(picture, 245, f"Random graph {draws:,}", running_test.samples[draws - 1])
        low, high = (
            min(running_test.values.min(), running_test.observed),
            max(running_test.values.max(), running_test.observed),
        )
        margin = 0.06 * (high - low) + 1
        limits, title = (low - margin, high + margin), f"Under {fit.model}"
        panel = draw_sample_histogram(
            picture, (440, 40, 500, 335), result.null, running_test.observed, limits, 0, title
        )
        panel.legend(("at least as large as the data’s", "warning", "patch"), at=(280, 8))
        panel.x_axis(result.statistic_name, whole=True)
        panel.y_axis("density")
        pvalue, stderr = format_probability(result.pvalue, 2), format_number(result.stderr, 1)
        picture.readouts = {
            "in the data": format_number(round(running_test.observed, 7)),
            "in this graph": format_number(round(running_test.values[draws - 1], 7)),
            "p-value, upper tail": f"{pvalue} ± {stderr}",
            "lower tail": format_probability(result.lower_pvalue or 1, 2),
        }
        mean, deviation = format_number(result.null.mean(), 3), format_number(result.null.std(), 2)
        picture.caption = (
            f"{_format_verdict(result)} Under the model the statistic is {mean} ± {deviation}."
        )

    def _draw_graph(self, picture: Picture, top: float, title: str, edges: Array) -> None:
        panel = picture.panel((20, top, 330, 178), (-1.06, 1.06), (-1.08, 1.08), title=title)
        positions = self._compute_layout()
        if self.data.is_directed():
            mutual = is_mutual(edges, len(positions))
            panel.lines(
                positions[edges[mutual & (edges[:, 0] < edges[:, 1])]], "ink", 2, opacity=0.7
            )
            tails, heads = positions[edges[~mutual].T]
            panel.lines(
                np.stack([(tails + 3 * heads) / 4, heads], axis=1), "muted", 2.5, opacity=0.5
            )
            edges = edges[~mutual]
        panel.lines(positions[edges], "muted", 1, opacity=0.7)
        groups = np.unique(
            list(map(str, get_groups(self.data) or [0] * len(positions))), return_inverse=True
        )[1]
        for index, color in enumerate(_GROUP_COLORS[: groups.max() + 1]):
            x, y = positions[groups % len(_GROUP_COLORS) == index].T
            panel.dots(x, y, color, 6)
