"""The predictions of IDA from untreated cells, compared with the experiments."""

from __future__ import annotations

from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple, override

import numpy as np

from ... import causal, datasets
from ...causal import Edge
from ...causal.effects.parent_sets import UndefinedEffectError
from ...causal.graph import Node
from ...core.formatting import format_count, format_fixed, format_list
from ...core.types import Array
from ...plotting.causal_graphs import EdgeStyle, GraphPanel
from ...view import Choice, Explorer, Integer, Picture, Slider, format_target_id

if TYPE_CHECKING:
    import pandas as pd

_OBSERVATIONAL_CONDITION = "cd3cd28"
_PAGE_SIZE = 4
# Strongly correlated molecules are next to each other, so that their edges pass over no node.
_MOLECULES = ["raf", "mek", "plc", "pip3", "pip2", "erk", "akt", "pka", "p38", "pkc", "jnk"]
_REAGENTS = {
    "cd3cd28_psitect": ("psitectorigenin", "pip2"),
    "cd3cd28_u0126": ("U0126", "mek"),
    "cd3cd28_g0076": ("Gö6976", "pkc"),
    "cd3cd28_aktinhib": ("Akt inhibitor", "akt"),
    "cd3cd28_ly": ("LY294002", "pip3"),
    "pma": ("PMA", "pkc"),
    "b2camp": ("β2cAMP", "pka"),
}


class Comparison(NamedTuple):
    """Shifts in mean log level. `predicted` has one for each of the target's `parent_sets`."""

    graph: causal.Graph
    target: str
    measured: dict[Node, float]
    predicted: dict[Node, Array]
    parent_sets: tuple[tuple[Node, ...], ...]
    conflict: str = ""


@cache
def _load_sachs_statistics() -> tuple[causal.Covariance, pd.DataFrame]:
    """Return the observational covariance of the log levels, and each condition's mean shifts."""
    cells = datasets.sachs()
    levels = np.log(cells[_MOLECULES])
    means = levels.groupby(cells["condition"], observed=True).mean()
    observed = levels[cells["condition"] == _OBSERVATIONAL_CONDITION]
    return causal.Covariance.from_data(observed), means - means.loc[_OBSERVATIONAL_CONDITION]


class PossibleEffects(Explorer):
    """IDA's possible effects in the cells of Sachs and colleagues, beside their experiments.

    PC uses only the observational condition. Each possible effect of a reagent's assumed target,
    times the measured shift of that target, predicts the shift of another molecule.

    Attributes
    ----------
    experiment : str
        The experimental condition, as named in `datasets.sachs`.
    alpha : float
        The significance level of PC.
    parent_set : int
        The index of the highlighted parent set of the target.
    """

    height = 470
    seconds_per_step = 1.0

    experiment = Choice(
        {name: f"{reagent} on {target}" for name, (reagent, target) in _REAGENTS.items()},
        "experiment",
    )
    alpha = Slider(0.05, 0.001, 0.5, "level α of PC", log=True)
    parent_set = Integer(0, 0, 2**10)

    presets = {
        "Removing pip2": {"experiment": "cd3cd28_psitect"},
        "An inhibitor that raises its target": {"experiment": "cd3cd28_u0126"},
        "A reagent that moves everything": {"experiment": "cd3cd28_g0076"},
    }

    @override
    def compute(self) -> Comparison:
        covariance, shifts = _load_sachs_statistics()
        target, measured = _REAGENTS[self.experiment][1], shifts.loc[self.experiment].to_dict()
        learned = causal.pc(covariance, self.alpha)
        others = [node for node in covariance.nodes if node != target]
        try:
            results = [causal.ida(covariance, learned, target, node) for node in others]
        except UndefinedEffectError as conflict:
            return Comparison(learned.graph, target, measured, {}, (), str(conflict))
        predicted = {
            ida_result.effect: ida_result.effects * measured[target] for ida_result in results
        }
        return Comparison(learned.graph, target, measured, predicted, results[0].parent_sets)

    def _get_selected_index(self, result: Comparison) -> int:
        return self.parent_set % max(len(result.parent_sets), 1)

    @override
    def advance(self) -> dict[str, int]:
        return {"parent_set": self._get_selected_index(self.result) + 1}

    @override
    def draw(self, picture: Picture, result: Comparison) -> None:
        self._draw_graph(picture, result)
        self._draw_shifts(picture, result)
        picture.caption = result.conflict or (
            f"Each ring is a possible effect of {result.target}, given the graph, times its shift. "
            "They can miss: a reagent may have other targets, an inhibitor blocks a molecule's "
            "action rather than its level, and IDA assumes no feedback and no hidden cause."
        )

    def _draw_graph(self, picture: Picture, result: Comparison) -> None:
        graph, target, selected = result.graph, result.target, self._get_selected_index(result)
        graph_panel = GraphPanel(
            picture, (30, 40, 320, 320), graph.nodes, 20, "PC on the observed cells"
        )
        edges = [edge for edge in graph.edges if result.conflict or target not in edge[:2]]
        oriented_edges = [
            Edge(node, target) if node in result.parent_sets[selected] else Edge(target, node)
            for node in (() if result.conflict else graph.neighbours(target))
        ]
        edge_styles = dict.fromkeys(oriented_edges, EdgeStyle("model", 2.8))
        graph_panel.draw_graph(causal.Graph(edges, graph.nodes), edge_styles, {target: "data"})
        if result.conflict:
            return
        heading = f"{format_count(len(result.parent_sets), 'possible set')} of parents: click one"
        picture.panel((30, 372, 320, 20)).text(0.5, 0.5, heading, "muted")
        offset = selected - selected % _PAGE_SIZE
        for row, parents in enumerate(result.parent_sets[offset : offset + _PAGE_SIZE]):
            panel = picture.panel((30 + 163 * (row % 2), 398 + 30 * (row // 2), 157, 25))
            panel.rectangles(0, 0, 1, 1, "model" if offset + row == selected else "faint", 0.35)
            panel.text(0.5, 0.5, format_list(parents, 3) or "no parents")
            panel.on_pointer(
                format_target_id("parents", parents), partial(_select_parent_set, offset + row)
            )

    def _draw_shifts(self, picture: Picture, result: Comparison) -> None:
        names = [result.target, *(node for node in result.measured if node != result.target)]
        measured, rows = np.array([result.measured[node] for node in names]), np.arange(len(names))
        values = np.concatenate([measured, *result.predicted.values(), [-0.2, 0.2]])
        margin = 0.06 * np.ptp(values)
        panel = picture.panel(
            (450, 40, 490, 340),
            (values.min() - margin, values.max() + margin),
            (len(names) - 0.4, -0.6),
            title=f"What {_REAGENTS[self.experiment][0]} did, and what IDA allows",
        )
        panel.rectangles(0, -0.32, measured[0], 0.32, "data", 0.6)
        panel.rectangles(0, rows[1:] - 0.32, measured[1:], rows[1:] + 0.32, "data", 0.35)
        panel.text(measured[0] / 2, 0, format_fixed(measured[0], 2), bold=True)
        panel.line(0, panel.y, "muted", 1)
        for node, shifts in result.predicted.items():
            row = names.index(node)
            panel.dots(shifts, row, "model", 5, hollow=True)
            panel.dots(shifts[self._get_selected_index(result)], row, "model", 5.5)
        panel.x_axis("shift in mean log level")
        panel.y_axis(ticks=dict(enumerate(map(str, names))))
        panel.legend(("measured", "data", "patch"), at=(0, 405))
        panel.legend(("possible by IDA", "model", "ring"), at=(125, 405))
        panel.legend(("with the chosen parents", "model", "dot"), at=(280, 405))


def _select_parent_set(parent_set: int, *_: float) -> dict[str, int]:
    return {"parent_set": parent_set}
