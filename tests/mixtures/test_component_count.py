import numpy as np
import pytest

from algstat_widgets import datasets
from algstat_widgets.mixtures import Mixture, fit_em, fit_moments

SEPARATED = Mixture([0.4, 0.6], [0, 5], [1, 1])


@pytest.mark.parametrize("size", [50, 2000])
def test_one_gaussian_is_reported_as_sufficient(size):
    results = [fit_moments(np.random.default_rng(seed).normal(size=size)) for seed in range(60)]
    counts = [result.sufficient_components for result in results if result.admissible]
    assert len(counts) > 15
    assert counts.count(1) >= len(counts) - 2
    assert any("One Gaussian fits as well" in repr(result) for result in results)


def test_true_components_are_not_flagged():
    assert fit_moments(datasets.crabs()).sufficient_components is None
    for seed in range(20):
        assert fit_moments(SEPARATED.sample(150, rng=seed)).sufficient_components is None


def test_a_third_component_is_reported_as_unnecessary():
    samples = [SEPARATED.sample(1000, rng=seed) for seed in range(8)]
    results = [fit_moments(sample, 3) for sample in samples]
    assert {result.sufficient_components for result in results if result.admissible} == {2}
    assert "2 Gaussians fit as well" in repr(fit_em(samples[0], 3, tolerance=1e-5))
