import numpy as np
import pytest

import algstat_widgets as aw
from tests.mixtures.random_mixtures import compute_distance_to_nearest
from tests.widgets.frontend_stub import drag_target, send_event


def test_three_gaussians_keeps_all_solutions_while_a_peak_is_dragged():
    explorer = aw.widgets.ThreeGaussians()
    for _ in range(8):
        drag_target(explorer, "peak1", 7, -3)
        assert len(explorer.result.standard_solutions) == 225
        assert compute_distance_to_nearest(explorer.truth, explorer.result) < 1e-7
    assert explorer.mean1 > -1 and explorer.deviation1 < 0.7
    explorer.preset("Really two")
    assert "2 Gaussians" in explorer.picture.caption


def test_moments_against_em_ends_at_the_fits_of_all_the_data():
    waits = aw.datasets.old_faithful()["waiting"]
    explorer = aw.widgets.MomentsAgainstEM(data="waiting")
    drag_target(explorer, "seen", 500)
    assert explorer.result.moments.means == pytest.approx(aw.mixtures.fit_moments(waits).best.means)
    assert explorer.result.em.log_likelihood == pytest.approx(
        aw.mixtures.fit_em(waits).log_likelihood
    )
    explorer.data = waits[:100]
    assert explorer.result.sample.size == 100
    with pytest.raises(ValueError, match="25 to 5,000"):
        explorer.data = [1, 2, 3]


def test_play_on_the_fiber_moves_only_the_fourth_moments():
    explorer = aw.widgets.DefectiveFiber()
    first = explorer.result
    for _ in range(55):
        explorer.step()
        assert explorer.result.is_admissible
        assert explorer.result.moments(3) == pytest.approx(first.moments(3))
        assert explorer.result.moments(4) != pytest.approx(first.moments(4), abs=0.01)
    for name in explorer.presets:
        explorer.preset(name)
        assert explorer.result.is_admissible == (name != "No distribution")


def test_the_global_maximum_jumps_as_the_data_cross_the_middle():
    explorer = aw.widgets.LikelihoodEquations()
    assert explorer.result.best.parameters[0] < 0.4
    drag_target(explorer, "data", 30)
    assert explorer.result.best.parameters[0] > 0.6
    explorer.mode = "coins"
    drag_target(explorer, "bar2", 0, 60)
    assert explorer.heads2 < 60
    assert len(explorer.result.points) == 12


def test_the_presets_of_the_likelihood_show_what_they_say():
    explorer = aw.widgets.LikelihoodEquations()
    for name, count in zip(explorer.presets, [1, 2, 2, 1], strict=True):
        explorer.preset(name)
        assert sum(each.in_bounds for each in explorer.result.maxima) == count


def test_latent_classes():
    explorer = aw.widgets.LatentClasses()
    assert np.linalg.matrix_rank(explorer.result.table) == 2
    explorer.preset("A chord inside the surface")
    assert explorer.result.ranks.rank == 1
    explorer.preset("A triangle just fits")
    assert explorer.result.ranks.lower == 3
    drag_target(explorer, "corner", 40, -40)
    assert explorer.result.ranks.lower == 4
    assert explorer.result.fit.deviance > 10
    send_event(explorer, type="set", name="mode", value="em")
    assert len(explorer.result.fit.ends) == 2


def test_new_data_are_fitted_without_the_extra_values():
    waits = aw.datasets.old_faithful()["waiting"]
    explorer = aw.widgets.PearsonMixture(extra=30)
    explorer.data = waits
    assert explorer.result.best.means == pytest.approx(aw.mixtures.fit_moments(waits).best.means)


def test_the_caption_says_when_one_gaussian_fits_as_well():
    samples = np.random.default_rng(0).normal(size=(8, 300))
    explorers = [aw.widgets.PearsonMixture(data=values) for values in samples]
    captions = [explorer.picture.caption for explorer in explorers if explorer.result.admissible]
    assert captions and all("One Gaussian fits as well" in caption for caption in captions)
    assert "One Gaussian" not in aw.widgets.PearsonMixture().picture.caption
