import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import optimize

from algstat_widgets import likelihood
from algstat_widgets.likelihood import fit_latent_classes, nonnegative_rank


def test_one_class_is_independence():
    counts = np.array([[5, 0, 2], [1, 7, 3]])
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum() ** 2
    assert fit_latent_classes(counts, 1, rng=0).distribution == pytest.approx(expected)


def test_the_hundred_swiss_francs():
    """The maximum is two blocks of 3s among 2s (Zhu, Jiang and Gao), and EM often stops lower."""
    counts = 2 + 2 * np.eye(4)
    fit = fit_latent_classes(counts, 2, starts=40, rng=0)
    proved = (2 + np.kron(np.eye(2), np.ones((2, 2)))) / 40
    assert fit.log_likelihood == pytest.approx((counts * np.log(proved)).sum())
    assert len(fit.ends) == 2
    assert all(np.diff(trace).min() > -1e-10 for trace in fit.traces)


def test_classes_are_recovered_and_bound_flattening_ranks():
    rng = np.random.default_rng(0)
    profiles = [rng.dirichlet(np.ones(n), 2) for n in (2, 3, 2, 4)]
    table = likelihood.mix_classes([0.7, 0.3], profiles)
    fit = fit_latent_classes(1000 * table, 2, starts=5, rng=0)
    assert fit.weights == pytest.approx([0.7, 0.3], abs=1e-5)
    assert fit.profiles[3] == pytest.approx(profiles[3], abs=1e-5)
    flat = likelihood.flattening(table, [3, 0])
    assert flat[2 * 2 + 1, 1 * 2 + 0] == table[1, 1, 0, 2]
    assert np.linalg.matrix_rank(flat) == 2


@given(st.floats(0.01, 1), st.floats(0.01, 1))
def test_the_nested_rectangles(a, b):
    assume(abs((1 + a) * (1 + b) - 2) > 1e-6)
    result = nonnegative_rank(likelihood.rectangle_table(a, b))
    assert result.rank == 3
    assert result.lower == result.upper == (3 if (1 + a) * (1 + b) < 2 else 4)


def test_products_of_nonnegative_factors_are_recognized():
    rng = np.random.default_rng(0)
    for _ in range(60):
        rows, columns = rng.integers(3, 8, 2)
        left_factor = rng.random((rows, 3)) * (rng.random((rows, 3)) < 0.7)
        table = left_factor @ (rng.random((3, columns)) * (rng.random((3, columns)) < 0.7))
        result = nonnegative_rank(table)
        assert result.lower == result.upper == np.linalg.matrix_rank(table)
        if result.rank == 3:
            assert max(optimize.nnls(result.triangle.T, column)[1] for column in table.T) < 1e-7


def test_a_hexagon_is_only_bounded():
    slack = [np.roll([0, 0, 1, 2, 2, 1], shift) for shift in range(6)]
    assert repr(nonnegative_rank(slack)) == "Rank 3, nonnegative rank between 4 and 6"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fit_latent_classes([1, 2, 3]), "two variables"),
        (lambda: fit_latent_classes([[1, -2], [3, 4]]), r"\(0, 1\) is -2"),
        (lambda: likelihood.flattening(np.ones((2, 2, 2)), [0, 0]), "each once"),
        (lambda: likelihood.mix_classes([1], [np.eye(2)]), "Profile 1"),
        (lambda: nonnegative_rank(np.zeros((2, 2))), "not zero"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
