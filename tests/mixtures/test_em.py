import numpy as np
import pytest
from scipy import optimize, stats

from algstat_widgets import datasets, mixtures
from algstat_widgets.mixtures import Mixture
from tests.mixtures.random_mixtures import flatten_parameters

TRUTH = Mixture([0.3, 0.7], [-2, 2], [1, 1])


@pytest.mark.parametrize("options", [{}, {"equal_variances": True}, {"weights": [0.4, 0.6]}])
@pytest.mark.filterwarnings("ignore:Values in x were outside")  # from SLSQP in older scipy
def test_em_agrees_with_a_general_optimizer(options):
    waits = datasets.old_faithful()["waiting"].to_numpy()

    def loss(x):
        weight = options.get("weights", x)[0]
        deviations = x[[3, 3 if options.get("equal_variances") else 4]]
        bells = np.exp(-(((waits[:, None] - x[1:3]) / deviations) ** 2) / 2) / deviations
        return -np.log(bells @ [weight, 1 - weight] / np.sqrt(2 * np.pi)).sum()

    bounds = [(0.1, 0.9), *[(4, 99)] * 4]
    peer = optimize.minimize(loss, [0.4, 55, 80, 6, 6], method="SLSQP", bounds=bounds, tol=1e-12)
    fit = mixtures.fit_em(waits, **options)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(-peer.fun, abs=1e-6)
    assert fit.best.means == pytest.approx(peer.x[1:3], abs=1e-3)
    assert fit.trace[0] == pytest.approx(fit.start.log_likelihood(waits))
    assert np.diff(fit.trace).min() > -1e-9


def test_em_takes_counts_in_any_units():
    crabs = datasets.crabs()
    raw = mixtures.fit_em(1e6 + 1e3 * np.repeat(crabs.values, crabs.counts)).best
    binned = mixtures.fit_em(crabs).best
    assert flatten_parameters(raw.rescale(-1e3, 1e-3)) == pytest.approx(
        flatten_parameters(binned), rel=1e-5
    )


def test_em_errors_name_their_cause():
    assert "evenly spread" in repr(mixtures.fit_em(datasets.old_faithful()["eruptions"], 3))
    assert "still moving" in repr(mixtures.fit_em(datasets.crabs(), max_iterations=3))
    with pytest.raises(ValueError, match="collapsed"):
        mixtures.fit_em([0, 0, 0, 0, 5, 6, 7, 9], start=Mixture([0.5, 0.5], [0, 6], [1, 1]))
    with pytest.raises(ValueError, match="start must be"):
        mixtures.fit_em([1, 2, 3], start=[0.5, 0.5])


@pytest.mark.parametrize("method", ["moments", "em"])
def test_the_bootstrap_matches_the_spread_of_independent_samples(method):
    fit = mixtures.fit_em if method == "em" else mixtures.fit_moments
    independent_fits = [fit(TRUTH.sample(1000, rng=seed)).best.means for seed in range(60)]
    result = mixtures.bootstrap(TRUTH.sample(1000, rng=99), method=method, draws=60, rng=0)
    assert result.stderr[1] == pytest.approx(np.std(independent_fits, axis=0), rel=0.35)
    low, high = result.interval()[:, 1]
    assert np.all((low < result.estimate.means) & (result.estimate.means < high))


def test_the_bootstrap_counts_resamples_with_no_fit():
    result = mixtures.bootstrap(datasets.crabs(), draws=50, rng=0)
    assert 0 < result.failures == 50 - len(result.replicates)
    assert "had no fit" in repr(result)
    with pytest.raises(ValueError, match="Unknown method"):
        mixtures.bootstrap([1, 2, 3], method="mle")


def test_moments_of_long_samples_agree_with_scipy():
    values = np.random.default_rng(0).gamma(3, size=20_001)
    mean, std, moments = mixtures.as_sample(values).compute_standard_moments(9)
    assert (mean, std) == pytest.approx((values.mean(), values.std()))
    assert moments == pytest.approx(stats.moment(stats.zscore(values), range(1, 10)), abs=1e-10)
    values[15_000] = np.inf
    with pytest.raises(ValueError, match="position 15000"):
        mixtures.as_sample(values)
