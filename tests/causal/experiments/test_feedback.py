"""Linear models with feedback and confounding."""

import numpy as np
import pytest

from algstat_widgets import causal

WEIGHTS = {("A", "B"): 0.8, ("B", "C"): 0.6, ("C", "A"): -0.7, ("C", "D"): 0.5, ("D", "C"): 0.4}
MODEL = causal.CyclicModel(WEIGHTS, {("B", "D"): 0.5})


@pytest.mark.parametrize("family", [[None, *"ABCD"], ["AB", "CD", "AC", "BD", ""]])
def test_the_model_is_recovered(family):
    data = causal.run_experiments(
        MODEL, [tuple(targets or ()) for targets in family], 10_000, rng=0
    )
    result = causal.linear_cyclic(data, alpha=1e-4)
    assert result.graph == causal.as_graph("A --> B --> C --> A; C --> D --> C; B <-> D")
    assert result.weights == pytest.approx(dict.fromkeys(result.weights, 0) | WEIGHTS, abs=0.04)
    assert result.confounding["B", "D"] == pytest.approx(0.5, abs=0.06)
    assert "B <-> D" in repr(result)


def test_standard_errors_match_the_spread_of_estimates():
    runs = (causal.run_experiments(MODEL, list("ABCD"), 300, rng=seed) for seed in range(80))
    fits = [causal.linear_cyclic(data.assign(A=100 * data["A"])) for data in runs]
    for values, errors in ("weights", "weight_stderr"), ("confounding", "confounding_stderr"):
        empirical_stderr = np.std([list(getattr(fit, values).values()) for fit in fits], axis=0)
        reported_stderr = np.mean([list(getattr(fit, errors).values()) for fit in fits], axis=0)
        assert reported_stderr == pytest.approx(empirical_stderr, rel=0.25)


def test_unidentified_parameters_get_no_estimate():
    with pytest.raises(ValueError, match="None sets D without A"):
        causal.linear_cyclic(causal.run_experiments(MODEL, list("ABC"), 50, rng=0))
    with pytest.raises(ValueError, match="must vary"):
        causal.linear_cyclic(causal.run_experiments(MODEL, list("ABCD"), 50, variance=0, rng=0))
    pair = causal.CyclicModel({("X", "Y"): 0.5})
    result = causal.linear_cyclic(causal.run_experiments(pair, ["X", "Y"], 50, rng=0))
    assert result.untested == (("X", "Y"),) and not result.confounding


def test_invalid_cyclic_models_raise():
    with pytest.raises(ValueError, match="no single equilibrium"):
        causal.CyclicModel({("X", "Y"): 2, ("Y", "X"): 0.5})
    with pytest.raises(ValueError, match="too strong"):
        causal.CyclicModel({}, {("X", "Y"): 1.5})
