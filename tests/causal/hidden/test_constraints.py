import numpy as np
import pytest

from algstat_widgets.causal import instrumental_inequality, mag, random_dag, verma_constraints
from algstat_widgets.causal.models.discrete import DiscreteModel
from algstat_widgets.core.errors import TooLarge

VERMA = "A --> B --> C --> D; B <-- H --> D"


def test_verma_constraint_distinguishes_graphs_with_one_mag():
    alternative = VERMA + "; A --> D"
    (constraint,) = verma_constraints(VERMA, "H")
    assert mag(VERMA, "H") == mag(alternative, "H") and not verma_constraints(alternative, "H")
    assert constraint.axes == ("A", "C", "D")
    for dag, holds in (VERMA, True), (alternative, False):
        model = DiscreteModel.random(dag, 3, rng=0)
        p = model.joint().sum(axis=4)
        b_given_a = p.sum(axis=(2, 3)) / p.sum(axis=(1, 2, 3))[:, None]
        expected = np.einsum("ab,abcd->acd", b_given_a, p / p.sum(axis=3, keepdims=True))
        assert np.allclose(constraint.values(model), expected)
        assert (constraint.gap(model) < 1e-12) == holds


@pytest.mark.parametrize(
    ("text", "latent"),
    [
        ("A --> B --> C --> D; A --> C; B <-- H --> D", "H"),
        ("E --> A --> B --> C --> D; E --> D; B <-- H --> D", "H"),
        ("A --> B --> C --> D --> E; B <-- H --> D; D <-- G --> E", "GH"),
        ("A --> B --> C --> D; B <-- H --> D; H --> E --> D", "H"),
    ],
)
def test_every_derived_constraint_holds_in_the_model(text, latent):
    model = DiscreteModel.random(text, 3, rng=1)
    gaps = [constraint.gap(model) for constraint in verma_constraints(text, list(latent))]
    assert gaps and max(gaps) < 1e-12


def test_independences_are_omitted_and_large_graphs_raise():
    assert verma_constraints("A --> B --> C --> D; A <-> E <-> C") == []
    with pytest.raises(TooLarge, match="latent"):
        verma_constraints(random_dag(11, rng=0))


def test_valid_instruments_obey_the_inequality_and_a_direct_effect_can_break_it():
    valid = "Z --> X --> Y; X <-- H --> Y"
    for seed in range(30):
        assert instrumental_inequality(DiscreteModel.random(valid, 3, rng=seed)).holds
    tables = {"Z": [0.5, 0.5], "X": [0.2, 0.8], "Y": [[0.9, 0.1], [0.1, 0.9]]}
    direct = DiscreteModel("X; Z --> Y", tables)
    result = instrumental_inequality(direct)
    assert result.sums == pytest.approx({0: 0.36, 1: 1.44}) and "fails" in repr(result)
    sample = direct.sample(5000, rng=0)
    assert instrumental_inequality(sample).value == pytest.approx(1.44, abs=0.05)


@pytest.mark.parametrize(
    ("table", "reason"),
    [([[1, 2], [3, 4]], "axes"), ([[[1, 2]], [[0, 0]]], "two levels"), ([[[-1]]], "negative")],
)
def test_invalid_tables_raise(table, reason):
    with pytest.raises(ValueError, match=reason):
        instrumental_inequality(table)
