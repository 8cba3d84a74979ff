import pytest

import algstat_widgets as aw
from tests.widgets.frontend_stub import drag_target, send_event


def test_typed_text_is_parsed_and_never_run(tmp_path):
    explorer = aw.widgets.Varieties(equations="x^2 + y^2 = b", b=0.25)
    send_event(explorer, type="set", name="equations", value=f"open({str(tmp_path / 'x')!r}, 'w')")
    assert "Unknown variable 'open'" in explorer.error
    assert not list(tmp_path.iterdir())
    assert explorer.result.ideal == aw.algebra.Ideal("4x^2 + 4y^2 - 1")


def test_a_parametrization_stands_beside_its_equation():
    explorer = aw.widgets.Varieties(parametrization="t^2 + a; t^3 + a t", a=1)
    assert explorer.result.ideal == aw.algebra.Ideal("y^2 - x^3 + x^2")
    assert explorer.result.points == pytest.approx([0], abs=1e-6)


@pytest.mark.parametrize("text", ["t; s", "1; 2", "1/t; 1/(t - a)", "t; t; t", "0; 0; s"])
def test_degenerate_parametrizations_draw(text):
    assert aw.widgets.Varieties(parametrization=text, t=0).export("png", dpi=20)


def test_switching_a_move_off_breaks_the_fiber_and_traps_the_walk():
    explorer = aw.widgets.FiberWalk(steps=3000)
    assert explorer.result.component_count == 1
    assert (explorer.result.visits > 0).sum() > 15
    drag_target(explorer, "move0")
    assert explorer.result.component_count == 5
    assert (explorer.result.visits > 0).sum() == 4


def test_the_live_test_converges_and_uniform_sampling_misleads():
    assert aw.widgets.ExactTest(draws=20_000).result.pvalue == pytest.approx(0.6774, abs=0.012)
    explorer = aw.widgets.ExactTest(data=aw.datasets.hair_eye(), draws=20_000, law="uniform")
    assert explorer.result.pvalue == pytest.approx(0.85, abs=0.02)


def test_clicking_edges_builds_the_model():
    explorer = aw.widgets.ModelBuilder()
    for edge in ("edge01", "edge02", "edge12"):
        drag_target(explorer, edge)
    assert str(explorer.result.model) == "[Admit Dept][Gender Dept]"
    assert (explorer.result.degrees, explorer.result.fit.df) == ({2: 6}, 6)
