"""PC and GES, one step at a time."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, override

import numpy as np

from ... import causal, datasets
from ...causal import Edge, Graph
from ...causal.cases import Cases
from ...causal.learning.independence import IndependenceTest, as_test
from ...core.errors import TooLarge
from ...core.formatting import format_count, format_number
from ...plotting.causal_graphs import EdgeStyle, GraphPanel, style_edge_errors
from ...view import Choice, Integer, Picture, Slider
from ...view.messages import remove_python_advice
from .editing import ParameterChanges
from .inputs import CasesData, GraphParameter
from .rewinding import RewindingExplorer

if TYPE_CHECKING:
    from pandas import DataFrame

_NODE_COUNTS = range(2, 15)
_TIMEOUT_SECONDS = 20
_TRUTH = "A --> B --> C --> D --> E; A --> G --> F --> D; G --> C"
_PHASE_COLORS = {
    "colliders": "accent",
    "Meek's rules": "fit",
    "backward": "accent",
    "turning": "fit",
    "confirmation": "accent",
}


class Replay(NamedTuple):
    """A recorded search at one step.

    `reference` is the true class or, on measurements, the result of the other search.
    """

    search: causal.SearchResult
    position: int
    reference: Graph
    cases: int

    @property
    def step(self) -> causal.Step:
        """The step at `position`."""
        return self.search.steps[self.position]


def _get_criterion(replay: Replay) -> str:
    """Return the name of the test or score, which `method` gives first in its parentheses."""
    return re.split(r"[(),]", replay.search.method)[1]


def _load_log_sachs() -> DataFrame:
    return np.log(datasets.sachs().query("condition == 'cd3cd28'").drop(columns="condition"))


@lru_cache(maxsize=8)
def _simulate_covariance(truth: Graph, case_count: int, seed: int) -> causal.Covariance:
    return causal.Covariance.from_data(
        causal.LinearModel.random(truth, rng=17).sample(case_count, rng=seed)
    )


@lru_cache(maxsize=8)
def _take_first_rows(data: Cases, fraction: float) -> Cases | causal.Covariance:
    cases = data.take(slice(max(round(fraction * data.size), len(data.nodes) + 4)))
    # The default for continuous columns needs only their covariance, which is then reused.
    return causal.Covariance.from_data(cases.columns) if cases.is_continuous else cases


@lru_cache(maxsize=4)
def _build_test(cases: Cases) -> IndependenceTest:
    """Build a cached test, so that dragging α reuses its regressions."""
    return as_test(cases)


@lru_cache(maxsize=16)
def _run_search(
    sample: Cases | causal.Covariance, algorithm: str, setting: float
) -> causal.SearchResult:
    try:
        if algorithm == "GES":
            return causal.ges(sample, penalty=setting, record=True, seconds=_TIMEOUT_SECONDS)
        test = _build_test(sample) if isinstance(sample, Cases) else sample
        return causal.pc(test, setting, record=True, seconds=_TIMEOUT_SECONDS)
    except TooLarge as error:
        raise TooLarge(
            f"{algorithm} exceeds this explorer's limit of {_TIMEOUT_SECONDS} seconds on these "
            "data. Use fewer columns or rows. The functions in aw.causal can run longer."
        ) from error


class SearchReplay(RewindingExplorer):
    """PC or GES learning a graph step by step, from a known truth or from measurements.

    Attributes
    ----------
    mode : {"simulation", "data"}
        Whether to learn from a sample of `truth`, or from `data`.
    algorithm : {"PC", "GES"}
        The search.
    progress : float
        The fraction of the steps that have been taken.
    alpha : float
        The significance level of PC.
    penalty : float
        The multiplier of the BIC penalty of GES.
    size : int
        The number of simulated cases.
    seed : int
        The seed of the simulated sample.
    truth : Graph
        The DAG of the simulation, on 2 to 14 nodes.
    share : float
        The fraction of the rows of `data` to use.
    data : Cases
        The measurements. By default, the logarithms of the Sachs proteins in unperturbed cells.
    """

    height = 410
    seconds_per_step = 0.7
    file_defaults = {"share": 1, "progress": 1}
    rewind_values = {"progress": 0}

    mode = Choice({"simulation": "a known truth", "data": "measurements"}, "learn from")
    algorithm = Choice(["PC", "GES"], "search")
    progress = Slider(1, 0, 1, "progress", step=0.005)
    alpha = Slider(0.01, 1e-6, 0.5, "level α of PC", step=0.05, log=True)
    penalty = Slider(1, 0.1, 10, "penalty of GES", step=0.05, log=True)
    size = Integer(1000, 20, 20_000, "cases", log=True, mode="simulation")
    seed = Integer(0, 0, 99, "sample", mode="simulation")
    truth = GraphParameter(_TRUTH, "truth", _NODE_COUNTS, mode="simulation")
    share = Slider(1, 0.05, 1, "share of the rows", mode="data")
    data = CasesData(_load_log_sachs, _NODE_COUNTS, mode="data", categories=True)

    presets = {
        "PC with few cases": {"size": 60},
        "PC with a lax level": {"alpha": 0.4},
        "GES": {"algorithm": "GES"},
        "The Sachs proteins by PC": {"mode": "data"},
        "The Sachs proteins by GES": {"mode": "data", "algorithm": "GES"},
    }

    @override
    def compute(self) -> Replay:
        settings = {"PC": self.alpha, "GES": self.penalty}
        selected_search = self.algorithm, settings.pop(self.algorithm)
        sample: Cases | causal.Covariance
        if self.mode == "simulation":
            sample = _simulate_covariance(self.truth, self.size, self.seed)
            reference = causal.cpdag(self.truth)
        else:
            sample = _take_first_rows(self.data, self.share)
            reference = _run_search(sample, *settings.popitem()).graph
        search = _run_search(sample, *selected_search)
        size = sample.size if isinstance(sample, Cases) else sample.n
        return Replay(search, round(self.progress * (len(search.steps) - 1)), reference, size)

    @override
    def advance(self) -> ParameterChanges | None:
        last, next_position = len(self.result.search.steps) - 1, self.result.position + 1
        return {"progress": round(next_position / last, 4)} if next_position <= last else None

    @override
    def draw(self, picture: Picture, result: Replay) -> None:
        step, last = result.step, len(result.search.steps) - 1
        finished = result.position == last
        self._draw_step(picture, result, f"{self.algorithm}, step {result.position} of {last}")
        other = "GES" if self.algorithm == "PC" else "PC"
        title = "The true class" if self.mode == "simulation" else f"What {other} finds"
        ring = GraphPanel(picture, (370, 45, 300, 300), step.graph.nodes, 15, title)
        ring.draw_graph(result.reference, dict.fromkeys(result.reference.edges, EdgeStyle("model")))
        if finished:
            entries = ("differs", "warning", "line"), ("missing", "warning", "dashes")
        else:
            entries = ("this step", "accent", "line"), ("given", "data", "dot")
        ring.panel.legend(*entries, at=(0, 322))
        self._draw_traces(picture, result)
        picture.readouts["cases"] = f"{result.cases:,}"
        picture.readouts["test" if self.algorithm == "PC" else "score"] = _get_criterion(result)
        picture.readouts["phase"] = step.phase
        picture.readouts["edges"] = str(len(step.graph.edges))
        distance = causal.shd(step.graph, result.reference)
        outcome = (
            f"differs in {format_count(distance, 'pair')}" if distance else "the two graphs agree"
        )
        ending = f" The search ends here, and {outcome}."
        notes = result.search.notes if self.algorithm == "PC" else ()
        summary = remove_python_advice([step.text + ending, *notes[:2]])
        picture.caption = summary if finished else step.text

    def _draw_step(self, picture: Picture, result: Replay, title: str) -> None:
        step = result.step
        ring = GraphPanel(picture, (10, 45, 345, 345), step.graph.nodes, 18, title)
        if step is result.search.steps[-1]:
            ring.draw_graph(step.graph, style_edge_errors(step.graph, result.reference))
            return
        is_dense = len(step.graph.edges) > 2 * len(step.graph.nodes)
        strokes = dict.fromkeys(
            step.graph.edges, EdgeStyle("muted", 1) if is_dense else EdgeStyle()
        )
        if step.pair:
            pair_edges = [edge for edge in step.graph.edges if {*edge[:2]} == {*step.pair}]
            edge = pair_edges[0] if pair_edges else Edge(step.pair[0], step.pair[1], "-", "-")
            strokes[edge] = EdgeStyle("accent", 3.5, dashed=not pair_edges)
        colors = dict.fromkeys(step.pair, "accent") | dict.fromkeys(step.given, "data")
        ring.draw_graph(step.graph, strokes, colors)

    def _draw_traces(self, picture: Picture, result: Replay) -> None:
        steps = result.search.steps
        x, last = np.arange(len(steps)), max(len(steps) - 1, 1)
        distances = [causal.shd(step.graph, result.reference) for step in steps]
        if self.algorithm == "PC":
            upper_trace = "Edges", [float(len(step.graph.edges)) for step in steps]
        else:
            upper_trace = (
                "Score gained",
                [(step.score or 0) - (steps[0].score or 0) for step in steps],
            )
        for top, (title, values) in (45, upper_trace), (235, ("Pairs that differ", distances)):
            y_max = max(*values, 1)
            panel = picture.panel((735, top, 205, 125), (0, last), (0, y_max), title=title)
            panel.line(x, values, "faint", 2)
            colors = np.array([_PHASE_COLORS.get(step.phase, "muted") for step in steps])
            for color in dict.fromkeys(colors.tolist()):
                panel.dots(x[colors == color], np.array(values)[colors == color], color, 3.5)
            panel.x_axis("step" if top > 45 else "", whole=True)
            panel.y_axis(ticks={0: "0", y_max: format_number(y_max, 3)})
            position = result.position
            panel.handle(
                f"step{top}",
                position,
                values[position],
                "accent",
                lambda x, _: {"progress": x / last},
            )
