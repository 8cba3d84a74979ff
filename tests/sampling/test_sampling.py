import numpy as np
import pytest
from scipy import signal, stats

from algstat_widgets import tables
from algstat_widgets.sampling import NotMixed, effective_size, pvalues, r_hat
from algstat_widgets.sampling.chains import run_until_mixed


@pytest.mark.parametrize("rho", [0, 0.5, 0.95])
def test_effective_size_of_an_autoregression(rho):
    series = signal.lfilter([1], [1, -rho], np.random.default_rng(0).normal(size=(4, 40_000)))
    assert effective_size(series) == pytest.approx(series.size * (1 - rho) / (1 + rho), rel=0.12)
    assert r_hat(series) < 1.01


@pytest.mark.parametrize(("spread", "cause"), [(1, "R̂ = "), (0, "never changed")])
def test_disagreeing_or_constant_chains_raise_not_mixed(spread, cause):
    rng = np.random.default_rng(0)

    def advance_chain(chain, thin, output):
        output[:] = spread * (chain + rng.normal(size=output.shape))

    with pytest.raises(NotMixed, match=cause):
        run_until_mixed(advance_chain, 1000, 1, 10**5, "")


def test_a_sampled_pvalue_is_never_zero():
    estimate = pvalues.compute_monte_carlo_pvalue(np.zeros(99), 1.0)
    assert (estimate.pvalue, estimate.lower_pvalue) == (0.01, 1)


@pytest.mark.parametrize(
    ("good", "drawn", "total"),
    [
        (9, 12, 30),
        (25, 28, 30),
        (3000, 4000, 9000),
        (30_000, 40_000, 90_000),
        (3, 10**6, 3 * 10**6),
        (10**11, 10**11, 10**12),
    ],
)
def test_one_cell_is_hypergeometric_at_every_size(good, drawn, total):
    corner = max(0, good + drawn - total)
    table = [[corner, drawn - corner], [good - corner, total - good - drawn + corner]]
    values = tables.fiber(table).sample(50_000, rng=0)[:, 0, 0]
    distribution = stats.hypergeom(total, good, drawn)
    if total > 10**9:
        variance = good * drawn * (total - good) * (total - drawn) / total**3
        assert (
            stats.kstest(values, stats.norm(good * drawn / total, variance**0.5).cdf).pvalue > 1e-3
        )
    else:
        support = np.arange(values.min(), values.max() + 1)
        cdf_error = np.bincount(values - values.min()).cumsum() / len(values) - distribution.cdf(
            support
        )
        assert np.abs(cdf_error).max() < 1.95 / len(values) ** 0.5
