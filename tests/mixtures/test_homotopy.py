from fractions import Fraction

import numpy as np
import pytest

from algstat_widgets import datasets, mixtures
from algstat_widgets.algebra.systems import find_start_system
from algstat_widgets.mixtures import Mixture
from algstat_widgets.mixtures.equations import (
    build_moment_system,
    get_start_system,
    solve_by_homotopy,
)
from algstat_widgets.mixtures.family import Family
from algstat_widgets.mixtures.moments import gaussian_moments
from tests.mixtures.random_mixtures import (
    compute_distance_to_nearest,
    flatten_parameters,
    generate_mixture,
)

THREE = Mixture([0.2, 0.5, 0.3], [-2, 0.5, 3], [0.5, 1, 0.25])


def are_same_solutions(first, second):
    gaps = np.abs(first[:, None] - second) / (1 + np.abs(second))
    return len(first) == len(second) and max(*gaps.min(axis=0), *gaps.min(axis=1)) < 1e-6


def test_the_shipped_start_system_is_what_monodromy_finds():
    shipped = get_start_system(Family(3))
    recomputed = find_start_system(build_moment_system(Family(3)), rng=7)
    assert recomputed.degree == shipped.degree == 225
    tracked = recomputed.solve(shipped.parameters).points
    assert are_same_solutions(tracked[:, 3:6].prod(axis=1), shipped.points[:, 3:6].prod(axis=1))


def test_the_homotopy_finds_the_nine_roots_of_the_nonic():
    nonic = mixtures.fit_moments(datasets.crabs())
    solutions, _ = solve_by_homotopy(Family(2), nonic.standard_moments, [], None)
    assert are_same_solutions(solutions[:, 1].prod(axis=1), nonic.roots / nonic.std**2)
    assert are_same_solutions(nonic.standard_roots, nonic.roots / nonic.std**2)


@pytest.mark.parametrize(
    ("family", "degree"),
    [
        (Family(2, True), 6),
        (Family(3, True), 90),
        (Family(3, False, True), 6),
        (Family(5, False, True), 15),
        (Family(2, True, True), 3),
        (Family(4, True, True), 60),
    ],
)
def test_monodromy_finds_the_degrees_without_a_target_count(family, degree):
    assert find_start_system(build_moment_system(family), rng=1).degree == degree
    assert family.degree == degree


def test_the_truth_is_first_among_225_solutions():
    rng = np.random.default_rng(0)
    for _ in range(60):
        truth = generate_mixture(3, rng)
        result = mixtures.solve_moments(truth.moments(9), 3)
        assert len(result.standard_solutions) == 225
        assert flatten_parameters(result.best) == pytest.approx(flatten_parameters(truth), abs=1e-6)


def test_a_solution_with_huge_weights_that_cancel_is_not_lost():
    truth = Mixture(
        [0.307423, 0.126877, 0.5657], [-3.918748, 0.149372, 3.431023], [1.65795, 1.986996, 1.134722]
    )
    result = mixtures.solve_moments(truth.moments(9), 3)
    assert len(result.standard_solutions) == 225
    far = result.standard_solutions[np.abs(result.standard_solutions[:, 0]).max(axis=1).argmax()]
    assert np.abs(far[0]).max() > 1e7
    # Its conjugate is a solution too, so it must be its own conjugate, relabelled.
    assert np.sort(far[0].imag) == pytest.approx(np.sort(-far[0].imag), abs=1)


def test_every_solution_has_the_moments_and_m9_separates_the_two_admissible():
    result = mixtures.solve_moments(THREE.moments(9), 3)
    for solution in result.solutions:
        size = (
            np.abs(solution.weights)
            @ (np.abs(solution.means) + np.abs(solution.variances) ** 0.5) ** 8
        )
        assert solution.moments(8) == pytest.approx(THREE.moments(8), abs=1e-9 * size)
    assert len(result.admissible) == 2
    assert result.misfits[0] < 1e-9 < 0.01 < result.misfits[1]
    assert "Give m₉" in repr(mixtures.solve_moments(THREE.moments(8), 3))


def test_warm_start_agrees_with_cold_start():
    result = None
    for mean in np.linspace(-2, 1, 12):
        moments = Mixture(THREE.weights, [mean, 0.5, 3], THREE.variances).moments(9)
        result = mixtures.solve_moments(moments, 3, previous=result)
        assert are_same_solutions(
            result.standard_roots, mixtures.solve_moments(moments, 3).standard_roots
        )


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize("perturbation", [0.3, 1e-1, 1e-2, 1e-3, 1e-5])
def test_hard_cases_are_solved_or_flagged(k, perturbation):
    rng = np.random.default_rng(0)
    for _ in range(2):
        easy = generate_mixture(k, rng)
        weights, means, variances = np.array(flatten_parameters(easy)).reshape(3, k)
        faint = Mixture(
            [
                perturbation * weights[0],
                1 - perturbation * weights[0] - weights[2:].sum(),
                *weights[2:],
            ],
            means,
            variances,
        )
        means[0], variances[0] = means[1] - perturbation, variances[1] * (1 + perturbation)
        for truth in (faint, Mixture(weights, means, variances)):
            result = mixtures.solve_moments(truth.moments(3 * k), k)
            if compute_distance_to_nearest(truth, result) > 1e-5:
                fewer = any(len(solution.means) < k for solution in result.admissible)
                assert result.is_ill_conditioned or fewer
                assert result.notes


def test_special_moments_are_explained():
    two = Mixture([0.3, 0.7], [-1, 2], [1, 0.5])
    result = mixtures.solve_moments(two.moments(9), 3)
    assert flatten_parameters(result.best) == pytest.approx(flatten_parameters(two))
    assert "2 Gaussians" in repr(result)
    assert "one Gaussian" in repr(mixtures.solve_moments(Mixture([1], [1], [2]).moments(9), 3))
    symmetric = Mixture([0.3, 0.4, 0.3], [-2, 0, 2], [1, 1, 1])
    result = mixtures.solve_moments(symmetric.moments(9), 3)
    assert compute_distance_to_nearest(symmetric, result) < 1e-8
    assert "went to infinity" in repr(result)
    assert "fit m₉ equally well" in repr(result)
    with pytest.raises(ValueError, match="No solution is a distribution: 225 not real"):
        _ = mixtures.fit_moments(datasets.crabs(), 3).best
    assert not mixtures.fit_moments([0, 1], 2).admissible  # two point masses
    assert mixtures.fit_moments([0, 1], 3).is_ill_conditioned


@pytest.mark.parametrize(
    ("k", "known", "equal"),
    [
        (1, True, True),
        (2, True, False),
        (3, True, False),
        (2, False, True),
        (6, False, True),
        (4, True, True),
    ],
)
def test_known_weights_and_equal_variances(k, known, equal):
    rng = np.random.default_rng(k)
    for _ in range(5):
        truth = generate_mixture(k, rng, equal)
        moments, weights = truth.moments(Family(k, known, equal).order + 1), truth.weights[::-1]
        options = {"weights": weights if known else None, "equal_variances": equal}
        best = mixtures.solve_moments(moments, k, **options).best
        assert flatten_parameters(best) == pytest.approx(flatten_parameters(truth), abs=1e-6)


def test_equal_known_weights_are_not_counted_twice():
    truth = Mixture([1 / 3] * 3, THREE.means, THREE.variances)
    result = mixtures.solve_moments(truth.moments(7), 3, weights=truth.weights)
    assert len(result.solutions) == 90 // 6
    assert flatten_parameters(result.best) == pytest.approx(flatten_parameters(truth))


@pytest.mark.parametrize(("shift", "scale"), [(1e6, 1), (0, 1e-60), (-1e70, 1e66)])
def test_units_and_offset_do_not_matter(shift, scale):
    values = THREE.sample(20_000, rng=0)
    plain, moved = mixtures.fit_moments(values, 3), mixtures.fit_moments(shift + scale * values, 3)
    back = moved.best.rescale(-shift / scale, 1 / scale)
    assert flatten_parameters(back) == pytest.approx(flatten_parameters(plain.best), abs=1e-6)
    assert compute_distance_to_nearest(THREE, plain) < 0.25


def test_exact_or_central_moments_allow_a_large_mean():
    parts = [
        gaussian_moments(Fraction(m) + 10**6, Fraction(v), 9)
        for m, v in zip(THREE.means, THREE.variances, strict=True)
    ]
    exact = [(2 * a + 5 * b + 3 * c) / 10 for a, b, c in zip(*parts, strict=True)][1:]
    for result in (
        mixtures.solve_moments(exact, 3),
        mixtures.solve_moments(THREE.moments(9), 3, about=1e6),
    ):
        assert result.best.means - 1e6 == pytest.approx(THREE.means)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 4}, "The limit is 3"),
        ({"k": 7, "equal_variances": True}, "6 with equal variances"),
        ({"weights": [0.5, 0.6]}, "sum to 1"),
        ({"weights": [0, 1]}, "positive"),
        ({"k": 3, "weights": [0.5, 0.5]}, r"weights must have shape \(3,\)"),
        ({"previous": 3}, "must be a MomentSolutions"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        mixtures.fit_moments([1, 2, 4, 8], **options)
