"""An inferred tree, with the evidence of likelihood and of flattenings for each edge."""

from collections.abc import Mapping
from typing import override

import numpy as np

from ... import datasets, phylo
from ...core.errors import TooLarge
from ...core.formatting import format_list, format_number
from ...data.alignment import AlignmentLike
from ...io import Alignment, as_alignment
from ...phylo.inference import EdgeEvidence
from ...phylo.invariants.simulation_study import simulate_drifting_example
from ...view import (
    Choice,
    Data,
    Explorer,
    Integer,
    Panel,
    Picture,
    Slider,
    Switch,
    format_target_id,
    remembered,
)

MAX_TAXA, _TIMEOUT_SECONDS = 100, 120
_METHODS = {
    "automatic": ("auto", None),
    "likelihood, GTR": ("likelihood", None),
    "likelihood, general Markov": ("nonstationary", None),
    "log-det distances": ("logdet", None),
    "Erik+2, two classes": ("erik+2", 2),
    "Erik+2, one class": ("erik+2", 1),
    "split score": ("split", 1),
    "SVDquartets": ("svdquartets", None),
}
_ARRANGEMENTS = "AB|CD", "AC|BD", "AD|BC"
_CORNERS = np.array([(0.5, 1), (0, 0), (1, 0)])
_MIN_ROW_HEIGHT, _NAME_SIZE = 19, 14
_TREE_AREA_WIDTH, _MAX_NAME_WIDTH = 590, 330
_CHARACTER_WIDTH = 0.58  # relative to the font size
_DRIFTING_ALIGNMENT = simulate_drifting_example()


def _as_drawable_alignment(data: AlignmentLike) -> Alignment:
    alignment = as_alignment(data)
    if len(alignment) > MAX_TAXA:
        raise ValueError(
            f"data must have at most {MAX_TAXA} taxa, got {len(alignment)}. "
            "Use aw.phylo.infer_tree."
        )
    return alignment


class QuartetTree(Explorer):
    """A tree from an alignment, and what likelihood and flattenings say about each of its edges.

    Click an edge for its evidence. Play adds the edges in order of decreasing support.

    Attributes
    ----------
    assembled : float
        The fraction of the internal edges that is drawn.
    method : str
        The method of `infer_tree`, by the label in the menu.
    to_scale : bool
        Whether branches are drawn in proportion to their lengths.
    data : Alignment, path or dict
        Up to 100 taxa; by default the primates.
    edge : int
        The selected edge, as an index into the drawn edges in order of decreasing support.
    """

    height = 430

    assembled = Slider(1, 0, 1, "share of edges")
    method = Choice(list(_METHODS), "method")
    to_scale = Switch(False, "lengths to scale")
    data = Data(datasets.primates, _as_drawable_alignment)
    edge = Integer(MAX_TAXA, 0, MAX_TAXA)

    presets = {
        "Primates, from a star": {"assembled": 0},
        "Yeasts": {"data": datasets.yeasts()},
        "Yeasts, with one class": {"data": datasets.yeasts(), "method": "Erik+2, one class"},
        "Drift, with GTR": {"data": _DRIFTING_ALIGNMENT, "method": "likelihood, GTR"},
        "Drift, automatic": {"data": _DRIFTING_ALIGNMENT},
    }
    file_defaults = {"assembled": 1, "method": "automatic", "edge": MAX_TAXA}
    seconds_per_step = 1.0

    @override
    def advance(self) -> Mapping[str, object] | None:
        edge_count, shown_count = (
            len(self.compute().edges),
            len(self._list_shown_edges(self.compute())),
        )
        if (
            shown_count == edge_count and self.edge == edge_count - 1
        ):  # the last step of an assembly
            return None
        return {
            "assembled": (shown_count % edge_count + 1) / edge_count,
            "edge": shown_count % edge_count,
        }

    def _infer_tree(self, method_label: str) -> phylo.InferredTree:
        method, classes = _METHODS[method_label]
        try:
            return phylo.infer_tree(
                self.data, method=method, classes=classes, seconds=_TIMEOUT_SECONDS, rng=0
            )
        except TooLarge:
            raise TooLarge(
                f"The tree took more than {_TIMEOUT_SECONDS} seconds. Use aw.phylo.infer_tree."
            ) from None

    @remembered("data")
    def _infer_automatically(self) -> phylo.InferredTree:
        return self._infer_tree("automatic")

    @remembered("data", "method")
    def _infer_by_method(self) -> phylo.InferredTree:
        return self._infer_tree(self.method)

    @override
    def compute(self) -> phylo.InferredTree:
        is_automatic = self.method == "automatic"
        return self._infer_automatically() if is_automatic else self._infer_by_method()

    def _list_shown_edges(self, result: phylo.InferredTree) -> list[EdgeEvidence]:
        ranked = sorted(
            result.edges, key=lambda edge: (not edge.decided, -edge.support, -(edge.length or 0))
        )
        return ranked[: round(self.assembled * len(ranked))]

    @override
    def draw(self, picture: Picture, result: phylo.InferredTree) -> None:
        shown = self._list_shown_edges(result)
        selected = shown[min(self.edge, len(shown) - 1)] if shown else None
        self._draw_tree(picture, result.tree, shown, selected)
        if selected is None:
            picture.readouts["edges to come"] = str(len(result.edges))
            picture.caption = "With no edge, the tree is a star. Press Play."
            return
        self._draw_likelihood(picture, selected)
        _draw_quartet_weights(picture, selected)
        picture.readouts = {
            "support": f"{selected.support:.0%}",
            "length": format_number(round(selected.length or 0, 6), 3),
            "quartets that prefer it": f"{selected.agreement:.0%} of {len(selected.quartets)}",
        }
        verdict = "is weak" if selected.weak else "is well supported"
        sentences = [f"The edge AB|CD {verdict if selected.decided else 'cannot be decided'}."]
        if result.omitted_taxa:
            sentences.append(f"No data, so not drawn: {format_list(result.omitted_taxa)}.")
        picture.caption = " ".join([*sentences, *result.notes])

    def _draw_tree(
        self,
        picture: Picture,
        tree: phylo.Tree,
        shown: list[EdgeEvidence],
        selected: EdgeEvidence | None,
    ) -> None:
        names = tree.leaves
        indices = {
            frozenset(side): index
            for index, edge in enumerate(shown)
            for side in edge.sides
            if edge.decided and names[0] not in side
        }
        # The nodes that are drawn, each after its parent, with their horizontal positions.
        nodes, parents, xs = [tree], [0], [0.0]
        pending = [(child, 0) for child in reversed(tree.children)]
        while pending:
            node, parent = pending.pop()
            if not node.children or frozenset(node.leaves) in indices:
                nodes.append(node)
                parents.append(parent)
                xs.append(xs[parent] + (node.length if self.to_scale else 1))
                parent = len(nodes) - 1
            pending += [(child, parent) for child in reversed(node.children)]

        name_length = max(map(len, names)) * _CHARACTER_WIDTH
        size = min(_NAME_SIZE, _MAX_NAME_WIDTH / name_length)
        picture.height = max(self.height, _MIN_ROW_HEIGHT * len(names) + 24)
        box = 20, 12, _TREE_AREA_WIDTH - 30 - size * name_length, picture.height - 24
        right = max(xs) or 1.0
        panel = picture.panel(box, (0, right), (len(names) - 0.5, -0.5))
        child_rows: list[list[float]] = [[] for _ in nodes]
        for position in reversed(range(len(nodes))):
            node, x, rows = nodes[position], xs[position], child_rows[position]
            row = (min(rows) + max(rows)) / 2 if rows else names.index(node.name)
            span = [xs[parents[position]], x]
            child_rows[parents[position]].append(row)
            if not node.children:
                panel.line([x, right], row, *(("faint", 1) if self.to_scale else ("ink", 2)))
                panel.line(span, row, "ink", 2)
                panel.text(right, row, node.name, size=size, anchor="left", offset=(26, 0))
                continue
            panel.line(x, [min(rows), max(rows)], "ink", 2)
            if position:
                index = indices[frozenset(node.leaves)]
                _draw_edge(panel, span, row, shown[index], shown[index] is selected)
                target = format_target_id("edge", sorted(node.leaves))
                panel.button(target, sum(span) / 2, row, {"edge": index})
        for letter, taxa in zip("ABCD", selected.subtrees if selected else (), strict=False):
            for taxon in taxa:
                panel.text(right, names.index(taxon), letter, "data", offset=(13, 0), bold=True)

    def _draw_likelihood(self, picture: Picture, edge: EdgeEvidence) -> None:
        panel = picture.panel((700, 42, 170, 72), (0, 1), (2.5, -0.5))
        panel.text(0.3, -0.5, "Log-likelihood below the best", size=14.5, offset=(0, 18), bold=True)
        if edge.log_likelihood_leads is None:
            side, references = set(edge.sides[0]), self._infer_automatically().edges
            matches = [other for other in references if side in map(set, other.sides)]
            text = "The most likely tree lacks this edge."
            if matches:
                lead = min(matches[0].log_likelihood_leads or ())
                text = f"The best rival is {_format_lead(lead)} below this edge."
            panel.text(0.3, 1, text, "ink" if matches else "warning")
            return
        deficits = np.array([0, *edge.log_likelihood_leads]) - min(0, *edge.log_likelihood_leads)
        widths, rows = deficits / max(deficits.max(), 5), np.arange(3)
        panel.rectangles(0, rows - 0.32, widths, rows + 0.32, "muted", 0.6)
        panel.line(0, [-0.5, 2.5], "muted", 1)
        for row, name in enumerate(_ARRANGEMENTS):
            panel.text(0, row, name, anchor="right", offset=(-8, 0), bold=True)
            panel.text(widths[row], row, _format_lead(deficits[row]), anchor="left", offset=(6, 0))


def _format_lead(lead: float) -> str:
    return f"{lead:,.0f}" if lead >= 100 else f"{lead:.1f}"


def _draw_edge(
    panel: Panel, span: list[float], row: float, edge: EdgeEvidence, is_selected: bool
) -> None:
    color = "warning" if edge.weak else "fit"
    if is_selected:
        panel.line(span, row, "data", 14, opacity=0.5)
    panel.line(span, row, color, 4)
    label = f"{100 * edge.support:.0f}"
    panel.text(span[1], row, label, color, size=12, anchor="right", offset=(-4, 13), bold=True)


def _draw_quartet_weights(picture: Picture, edge: EdgeEvidence) -> None:
    panel = picture.panel((645, 195, 215, 186))
    panel.text(0.5, 1, "Flattenings of its quartets", size=14.5, offset=(0, 38), bold=True)
    panel.polygons([[(0.5, 1), (0.25, 0.5), (0.5, 1 / 3), (0.75, 0.5)]], "fit", 0.15)
    panel.polygons([_CORNERS], None, outline="muted")
    panel.lines([[(0.5, 1 / 3), end] for end in [(0.25, 0.5), (0.75, 0.5), (0.5, 0)]], "faint", 1)
    for (x, y), name, offset in zip(_CORNERS, _ARRANGEMENTS, (12, -13, -13), strict=True):
        panel.text(x, y, name, offset=(0, offset), bold=True)
    has_vote = edge.weights.any(axis=1)
    x, y = (edge.weights[has_vote] @ _CORNERS).T
    panel.dots(x, y, "data", 4.5, opacity=0.8)
    if not has_vote.any():
        panel.text(0.5, 0.15, "too few patterns", "muted")
