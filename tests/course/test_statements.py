"""Recompute mathematical statements of the chapters, independently of the library if possible."""

import itertools

import numpy as np
import pytest
import sympy as sp
from scipy import signal, stats

import algstat_widgets as aw
from tests.course.stored_notebooks import read_markdown

x, s, t, m3, lambda4, lambda5 = sp.symbols("x s t m3 lambda4 lambda5")
FOURTH_MOMENT_EQUATION = 2 * x**2 * s**2 + 4 * m3 * x * s - 6 * x**3 + lambda4 * x - m3**2
FIFTH_MOMENT_EQUATION = 2 * x**2 * s**3 - (4 * x**3 + 5 * m3**2) * s + 20 * m3 * x**2 + lambda5 * x


def compute_pearson_parameters(moments):
    """Return m₃, λ₄ and λ₅ as a substitution, from the central moments m₂ to m₅."""
    second, third, fourth, fifth = moments
    return {
        m3: third,
        lambda4: 9 * second**2 - 3 * fourth,
        lambda5: 30 * second * third - 3 * fifth,
    }


def solve_two_gaussians(values):
    """Return (μ₁, μ₂, σ₁², σ₂²) for each root of the nonic of the standardized `values`."""
    standardized = stats.zscore(values)
    parameters = compute_pearson_parameters([np.mean(standardized**k) for k in range(2, 6)])
    solutions = []
    for root in np.roots(sp.Poly(aw.mixtures.derive_nonic().subs(parameters), x).all_coeffs()):
        point = parameters | {x: root}
        candidates = sp.Poly(FOURTH_MOMENT_EQUATION.subs(point).expand(), s).nroots()
        (mean_sum,) = (
            complex(candidate)
            for candidate in candidates
            if abs(complex(FIFTH_MOMENT_EQUATION.subs(point | {s: candidate}))) < 1e-7
        )
        means = np.roots([1, -mean_sum, root])
        solutions.append([*means, *(1 + root - means * (parameters[m3] / root + mean_sum) / 3)])
    return np.array(solutions)


def count_admissible(solutions):
    is_real = np.abs(solutions.imag).max(axis=1) < 1e-7
    has_positive_weights = solutions[:, :2].prod(axis=1).real < 0
    return np.sum(is_real & has_positive_weights & (solutions[:, 2:].real.min(axis=1) > 0))


def test_equations_in_the_proof_of_the_nonic():
    assert r"2x^2s^2 + 4m_3xs - 6x^3 + \lambda_4x - m_3^2 = 0" in read_markdown("07")
    assert r"2x^2s^3 - (4x^3 + 5m_3^2)\,s + 20m_3x^2 + \lambda_5x = 0" in read_markdown("07")
    components = [(0.25, stats.norm(-3, 2)), (0.75, stats.norm(1, 0.5))]
    moments = [sum(weight * law.moment(k) for weight, law in components) for k in range(2, 6)]
    point = compute_pearson_parameters(moments) | {x: -3, s: -2}
    for equation in FOURTH_MOMENT_EQUATION, FIFTH_MOMENT_EQUATION:
        assert float(equation.subs(point)) == pytest.approx(0, abs=1e-8)
    resultant = sp.resultant(FOURTH_MOMENT_EQUATION, FIFTH_MOMENT_EQUATION, s)
    assert sp.expand(resultant + 4 * x**4 * aw.mixtures.derive_nonic()) == 0


def test_crab_moments_are_general():
    bin_counts = "1 3 5 2 7 10 13 19 20 25 40 31 60 62 54 74 84 86 96 85 75 47 43 24 19 9 5 0 1"
    solutions = solve_two_gaussians(np.repeat(np.arange(29), list(map(int, bin_counts.split()))))
    roots = solutions[:, :2].prod(axis=1)
    assert min(abs(first - second) for first, second in itertools.combinations(roots, 2)) > 1e-3
    assert np.abs(solutions[:, 0] - solutions[:, 1]).min() > 1e-3
    assert (len(roots), count_admissible(solutions)) == (9, 2)


def test_no_mixture_has_the_moments_of_the_model_answer_to_7_5():
    solutions = solve_two_gaussians(aw.course.exercise("7.5").answer)
    assert (len(solutions), count_admissible(solutions)) == (9, 0)


def test_exercise_7_5_agrees_with_the_roots_of_the_nonic():
    samples = np.random.default_rng(0).standard_t(2, size=(12, 7))
    verdicts = [aw.course.exercise("7.5").check(sample).correct for sample in samples]
    assert verdicts == [count_admissible(solve_two_gaussians(sample)) == 0 for sample in samples]
    assert set(verdicts) == {True, False}


def test_three_component_geyser_fit_has_two_modes():
    assert "The density of this very fit has only two peaks" in read_markdown("08")
    waits = aw.datasets.old_faithful()["waiting"]
    fit = aw.mixtures.fit_moments(waits, k=3, equal_variances=True).best
    grid = np.linspace(30, 110, 801)[:, None]
    density = stats.norm.pdf(grid, fit.means, np.sqrt(fit.variances)) @ fit.weights
    assert len(signal.argrelmax(density)[0]) == 2


def test_planar_mixtures_with_different_directions_share_three_moments():
    assert "the cubic can have three real linear factors" in read_markdown("08")
    # With equal weights, the third cumulant is ¾ (δ·t)(tᵀDt): both of these give ¾ t₁t₂(t₁ + t₂).
    moments = []
    for delta, difference in ([1, 0], [[0, 0.5], [0.5, 1]]), ([0, 1], [[1, 0.5], [0.5, 0]]):
        mean = np.array(delta) / 2
        covariance = 3 * np.eye(2) - np.outer(mean, mean)
        third_moments = np.zeros((2, 2, 2))
        for sign in 1, -1:
            component_covariance = covariance + sign * np.array(difference) / 2
            assert np.linalg.eigvalsh(component_covariance).min() > 0
            term = np.multiply.outer(sign * mean, component_covariance)
            third_moments += (term + term.transpose(1, 0, 2) + term.transpose(1, 2, 0)) / 2
        moments.append(third_moments)
    assert moments[0].any()
    assert moments[0] == pytest.approx(moments[1])


def test_cusp_lowers_the_ml_degree():
    assert "has $r = 8$ but ML degree 6" in read_markdown("09")
    curve = [sp.Rational(1, 3) + term for term in (t**2, t**3, -(t**2) - t**3)]
    assert sp.degree(sp.sqf_part(sp.prod(curve)), t) == 8
    score = sum(count * p.diff(t) / p for count, p in zip((3, 7, 13), curve, strict=True))
    assert sp.degree(sp.sqf_part(sp.numer(sp.cancel(score / t))), t) == 6


def test_alpha_changes_the_skeleton_only_in_a_small_sample():
    assert r"at 100 cases a smaller $\alpha$ loses more" in read_markdown("12")

    def count_edges(size):
        explorers = (aw.widgets.SearchReplay(size=size, alpha=a) for a in (0.05, 0.01, 0.001))
        return [len(explorer.result.search.graph.edges) for explorer in explorers]

    assert count_edges(1000) == [8, 8, 8]
    assert count_edges(100) == [8, 7, 4]


def test_only_one_set_separates_the_distant_pair():
    assert r"only $\{U, V, Z\}$ separates $X$ and $Y$" in read_markdown("14")
    graph = "X <-> U <-- Z --> V <-> Y; U --> Y; V --> X"
    subsets = (subset for size in range(4) for subset in itertools.combinations("UVZ", size))
    separators = [subset for subset in subsets if aw.causal.m_separated(graph, "X", "Y", subset)]
    assert separators == [("U", "V", "Z")]
