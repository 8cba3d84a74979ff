import io

import numpy as np
import pytest
from matplotlib.image import imread

from algstat_widgets.view import Picture
from algstat_widgets.view.drawing.level_sets import triangulate_zero_set
from algstat_widgets.view.drawing.marks import Box
from algstat_widgets.view.drawing.theme import PALETTES
from algstat_widgets.view.export.figures import to_figure
from algstat_widgets.view.scene.live_scene import LiveScene
from algstat_widgets.view.scene.projection import project_overlay
from algstat_widgets.view.scene.scene import FIELD_OF_VIEW


def render_pixel(picture, x, y):
    file = io.BytesIO()
    to_figure(picture, PALETTES["light"]).savefig(file, format="png", dpi=96)
    file.seek(0)
    return "#" + bytes((imread(file)[y, x, :3] * 255).round().astype(np.uint8)).hex()


def test_export_and_svg_agree_on_mark_positions():
    picture = Picture(200)
    picture.panel((100, 50, 200, 100), (0, 2), (0, 1)).dots(1.5, 0.2, "fit", 8)
    assert 'cx="250.0" cy="130.0"' in picture.render_layers()[0][0]
    assert render_pixel(picture, 250, 130) == PALETTES["light"]["fit"]


def test_rectangles_have_their_corners_in_the_svg_and_in_an_export():
    picture = Picture(200)
    panel = picture.panel((100, 50, 200, 100), (0, 2), (0, 1))
    panel.rectangles([0, 1.5], 0.1, [0.5, 1], [1, 0.4], "fit")
    path = "M100.0 140.0H150.0V50.0H100.0zM250.0 140.0H200.0V110.0H250.0z"
    assert f'd="{path}"' in picture.render_layers()[0][0]
    assert (
        render_pixel(picture, 225, 125)
        == PALETTES["light"]["fit"]
        != render_pixel(picture, 225, 100)
    )


def test_dollar_signs_are_not_mathtext():
    picture = Picture(100)
    picture.panel((0, 0, 100, 100)).text(0.5, 0.5, r"$\nonsense{$")
    assert render_pixel(picture, 900, 90) == "#ffffff"


@pytest.mark.parametrize(("side", "color"), [(5, "data"), (-5, "model")])
def test_nearer_solid_occludes_the_other(side, color):
    picture = Picture(200)
    scene = picture.scene((0, 0, 200, 200), (side, 0, 0))
    scene.balls("front", (1, 0, 0), "data", 0.2)
    scene.balls("back", (-1, 0, 0), "model", 0.2)
    assert render_pixel(picture, 100, 100) == PALETTES["light"][color]


def test_overlay_of_a_sphere_covers_its_silhouette_once_per_side():
    axis = np.linspace(-1.2, 1.2, 16)
    x, y, z = np.meshgrid(axis, axis, axis, indexing="ij")
    scene = Picture(200).scene(box := Box(0, 0, 200, 200), (50, 0, 0))
    scene.surface("ball", *triangulate_zero_set([axis] * 3, x**2 + y**2 + z**2 - 1), "data", 0.3)
    areas = np.array(
        [
            sum(
                np.linalg.det(np.stack([boundary, np.roll(boundary, 1, 0)], 1)).sum()
                for boundary in mark.pieces
            )
            for mark in project_overlay([*scene.solids.values()], box, scene.camera)
        ]
    )
    radius = 100 / np.tan(np.radians(FIELD_OF_VIEW / 2)) / 50
    for side in areas > 0, areas < 0:
        assert abs(areas[side].sum()) / 2 == pytest.approx(np.pi * radius**2, rel=0.03)


def test_a_sphere_has_its_volume_and_one_orientation():
    axis = np.linspace(-1.2, 1.2, 30)
    x, y, z = np.meshgrid(axis, axis, axis, indexing="ij")
    vertices, triangles = triangulate_zero_set([axis] * 3, x**2 + y**2 + z**2 - 1)
    assert np.linalg.det(vertices[triangles]).sum() / 6 == pytest.approx(4 * np.pi / 3, rel=0.01)
    assert len(vertices) - len(triangles) / 2 == 2  # Euler's formula for a closed surface


def test_closing_a_live_scene_closes_all_its_widgets():
    scene = Picture(200).scene((0, 0, 200, 200), (5, 0, 0))
    scene.balls("point", (0, 0, 0), "data")
    live_scene = LiveScene(scene)
    live_scene.update_plot(scene, PALETTES["light"])
    (mesh,) = live_scene.plot.objects
    widgets = [live_scene.plot, live_scene.plot.layout, mesh, mesh.layout]
    assert all(widget.comm is not None for widget in widgets)
    live_scene.close()
    assert all(widget.comm is None for widget in widgets)
