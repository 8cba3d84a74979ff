"""The unfaithful weights of the complete DAG on three nodes."""

from functools import cache, lru_cache
from typing import override

import numpy as np

from ... import causal
from ...core.formatting import format_fixed, format_list, format_number, format_subscript
from ...core.types import Array
from ...plotting.charts import CUBE_EDGES, draw_nodes
from ...view import Choice, Explorer, Picture, Slider
from ...view.drawing.level_sets import Contours, triangulate_zero_set

_DAG = causal.Graph.parse("1 --> 2; 1 --> 3; 2 --> 3")
_COLORS = {
    "1 ⊥ 3": "model",
    "2 ⊥ 3": "fit",
    "1 ⊥ 2 | 3": "accent",
    "1 ⊥ 2": "muted",
    "1 ⊥ 3 | 2": "muted",
    "2 ⊥ 3 | 1": "muted",
}
_CURVED = tuple(_COLORS)[:3]
_SLICE = np.linspace(-1, 1, 41)
_LAMBDAS = np.geomspace(0.001, 1, 61)
_NODES = {"1": (0.0, 0.0), "2": (0.5, 1.0), "3": (1.0, 0.0)}


@cache
def _triangulate_surfaces() -> dict[str, tuple[Array, Array]]:
    """Return meshes of the zero sets of the minors, in the coordinates (a₁₂, a₂₃, a₁₃)."""
    meshes = {}
    for statement in causal.dependences(_DAG, [0, 0, 0]).correlations:
        axis = np.linspace(-1, 1, 12 if str(statement) in _CURVED else 8)
        a12, a23, a13 = np.meshgrid(axis, axis, axis, indexing="ij")
        minor = causal.almost_principal_minor(_DAG, [a12, a13, a23], statement)
        meshes[str(statement)] = triangulate_zero_set([axis] * 3, np.asarray(minor))
    return meshes


@lru_cache(maxsize=8)
def _compute_slice_contours(a13: float, lam: float) -> dict[str, tuple[list[Array], list[Array]]]:
    correlations = causal.dependences(_DAG, [_SLICE, a13, _SLICE[:, None]]).correlations
    contours = {
        str(key): Contours(_SLICE, _SLICE, np.asarray(rho)) for key, rho in correlations.items()
    }
    return {
        name: (contour.compute_band(-lam, lam), contour.compute_curves())
        for name, contour in contours.items()
    }


@cache
def _estimate_fractions() -> Array:
    return np.asarray(causal.unfaithful_fraction(_DAG, _LAMBDAS, draws=200_000, rng=0).fraction)


class Faithfulness(Explorer):
    """The six surfaces of edge weights on which a three-node DAG shows a false independence.

    Drag the weights through a slice of the cube. Inside a tube, a partial correlation is at most λ,
    and a test with that threshold removes an edge.

    Attributes
    ----------
    a12 : float
        The weight of 1 --> 2, from −1 to 1.
    a23 : float
        The weight of 2 --> 3, from −1 to 1.
    a13 : float
        The weight of 1 --> 3, from −1 to 1.
    lam : float
        The threshold λ on the partial correlations.
    surfaces : str
        The surfaces in the 3D view: "the three curved", "all six", or one statement.
    """

    height = 430

    a12 = Slider(0.6, -1, 1, "weight a₁₂")
    a23 = Slider(0.7, -1, 1, "weight a₂₃")
    a13 = Slider(-0.3, -1, 1, "weight a₁₃")
    lam = Slider(0.05, 0.001, 0.5, "threshold λ", step=0.02, log=True)
    surfaces = Choice(["the three curved", "all six", *_COLORS], "surfaces in 3D")

    presets = {
        "Two paths cancel": {"a12": 0.5, "a23": 0.5, "a13": -0.25},
        "Conditioning cancels": {"a12": 0.3, "a23": 0.6, "a13": 0.5},
        "Safely faithful": {"a12": 0.9, "a23": 0.5, "a13": 0.5},
        "A test on 100 cases": {"lam": 0.2},
    }

    @override
    def compute(self) -> causal.Dependences:
        return causal.dependences(_DAG, [self.a12, self.a13, self.a23])

    @override
    def draw(self, picture: Picture, result: causal.Dependences) -> None:
        self._draw_cube(picture)
        self._draw_slice(picture)
        self._draw_correlations(picture, result)
        self._draw_graph(picture, result)
        self._draw_fraction(picture)
        accepted, lost_edges = result.violations(self.lam), result.lost_edges(self.lam)
        picture.caption = (
            f"A test with threshold {format_number(self.lam)} accepts "
            f"{' and '.join(map(str, accepted))}, "
            f"and loses {format_list(f'{edge.source} → {edge.target}' for edge in lost_edges)}."
            if lost_edges
            else f"Every |ρ| is above {format_number(self.lam)}, so a test keeps all three edges."
        )

    def _draw_cube(self, picture: Picture) -> None:
        scene = picture.scene((0, 40, 350, 370), (6.1, 3.5, 2.3), title="The cube of weights")
        shown = {"the three curved": _CURVED, "all six": _COLORS}.get(self.surfaces)
        for name in shown or [self.surfaces]:
            opacity = 0.25 if shown and name not in _CURVED else 1.0
            scene.surface(name, *_triangulate_surfaces()[name], _COLORS[name], opacity)
        scene.segments("cube", CUBE_EDGES, "muted", 0.012)
        square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])[[0, 1, 1, 2, 2, 3, 3, 0]]
        scene.segments("slice", np.c_[square, np.full(8, self.a13)], "data", 0.025)
        scene.balls("weights", [self.a12, self.a23, self.a13], "data", 0.09)
        for name, position in {
            "12": (0, 1.25, -1.12),
            "23": (1.2, 0, -1.18),
            "13": (1.1, -1.14, 0),
        }.items():
            scene.tag(name, position, f"a{format_subscript(name)}")

    def _draw_slice(self, picture: Picture) -> None:
        title = f"Where |ρ| ≤ λ, at a₁₃ = {format_fixed(self.a13, 2)}"
        panel = picture.panel((410, 40, 235, 235), (-1, 1), (-1, 1), title=title)
        for name, (tube, curves) in _compute_slice_contours(self.a13, self.lam).items():
            panel.polygons(tube, _COLORS[name], 0.25)
            panel.lines(curves, _COLORS[name], 2 if name in _CURVED else 1)
        panel.rectangles(-1, -1, 1, 1, None, outline="data")
        ticks = {-1: "−1", 0: "0", 1: "1"}
        panel.x_axis("a₁₂", ticks)
        panel.y_axis("a₂₃", ticks)
        panel.handle("weights", self.a12, self.a23, "data", lambda x, y: {"a12": x, "a23": y})

    def _draw_correlations(self, picture: Picture, result: causal.Dependences) -> None:
        panel = picture.panel(
            (740, 40, 165, 150), (-1, 1), (5.5, -0.5), title="Partial correlations"
        )
        panel.rectangles(-self.lam, -0.5, self.lam, 5.5, "warning", 0.2)
        rho = {str(statement): float(value) for statement, value in result.correlations.items()}
        accepted = set(map(str, result.violations(self.lam)))
        for row, (name, color) in enumerate(_COLORS.items()):
            panel.rectangles(0, row - 0.3, rho[name], row + 0.3, color)
            text_color, bold = ("warning", True) if name in accepted else ("ink", False)
            panel.text(-1, row, name, color, anchor="left", offset=(-66, 0), bold=True)
            panel.text(
                1,
                row,
                format_fixed(rho[name], 2),
                text_color,
                anchor="right",
                offset=(48, 0),
                bold=bold,
            )

    def _draw_graph(self, picture: Picture, result: causal.Dependences) -> None:
        panel = picture.panel((440, 345, 175, 52))
        lost_edges = result.lost_edges(self.lam)
        offsets = (-20, 13), (0, -14), (20, 13)
        for edge, weight, offset in zip(
            _DAG.edges, (self.a12, self.a13, self.a23), offsets, strict=True
        ):
            start, end = _NODES[str(edge.source)], _NODES[str(edge.target)]
            color = "warning" if edge in lost_edges else "ink"
            panel.arrow(start, end, color, 1 + 2 * abs(weight), gap=15, dashed=edge in lost_edges)
            x, y = np.mean([start, end], axis=0)
            panel.text(x, y, format_fixed(weight, 2), color, size=12, offset=offset)
        draw_nodes(panel, _NODES, 13)

    def _draw_fraction(self, picture: Picture) -> None:
        panel = picture.panel((730, 245, 210, 135), (-3, 0), title="Share of the cube in a tube")
        x, fractions = np.log10(_LAMBDAS), _estimate_fractions()
        panel.line(x, fractions, "warning", 2.5)
        panel.x_axis("threshold λ", {-3: "0.001", -2: "0.01", -1: "0.1", 0: "1"})
        panel.y_axis(ticks={0: "0", 0.5: "50%", 1: "100%"})
        log_threshold = np.log10(self.lam)
        fraction = float(np.exp(np.interp(log_threshold, x, np.log(fractions))))
        panel.handle("threshold", log_threshold, fraction, "warning", self._move_threshold)
        panel.text(
            -3, 0.9, f"{fraction:.1%}", "warning", size=17, anchor="left", offset=(12, 0), bold=True
        )

    def _move_threshold(self, x: float, _: float) -> dict[str, float]:
        return {"lam": 10 ** min(x, 0)}
