import _thread
import pickle
import threading

import numpy as np
import pytest
import sympy as sp

from algstat_widgets.algebra import systems
from algstat_widgets.algebra.systems import (
    PolynomialSystem,
    StartSystem,
    find_start_system,
    homotopy,
    paths,
    trace_test,
)
from tests.degenerate import Call, list_untested_functions


def make_univariate_system(degree):
    """p₀ + p₁x + … + p_degree·x^degree."""
    return PolynomialSystem(
        lambda x, p: [sum(c * x[0] ** i for i, c in enumerate(p))], 1, degree + 1
    )


@pytest.fixture(scope="module")
def cubic():
    return find_start_system(make_univariate_system(3), rng=0)


@pytest.fixture(scope="module")
def two_conics():
    def equations(x, p):
        monomials = [1, x[0], x[1], x[0] ** 2, x[0] * x[1], x[1] ** 2]
        return [sum(c * m for c, m in zip(part, monomials, strict=True)) for part in (p[:6], p[6:])]

    return find_start_system(PolynomialSystem(equations, 2, 12), rng=0)


def are_equal_sets(actual, expected):
    distances = np.abs(np.ravel(actual)[:, None] - np.ravel(expected))
    return (
        distances.shape[0] == distances.shape[1]
        and max(*distances.min(axis=0), *distances.min(axis=1)) < 1e-8
    )


def test_values_and_derivatives_agree_with_sympy():
    x, y, a, b = symbols = sp.symbols("x y a b")
    formulas = sp.Matrix([a * x**5 * y - x / (y + b) ** 2 + 3, (x - y) ** 3 * b**2 + x * x - a / 7])
    system = PolynomialSystem.parse(list(formulas), [x, y], [a, b])
    points = paths.draw_complex_normal(
        np.random.default_rng(0), 70, 2
    )  # more than one set of lanes
    parameters = np.array([0.3 - 1j, 2])

    def compute_expected(matrix):
        function = sp.lambdify(symbols, matrix)
        return np.array([function(*point, *parameters) for point in points])

    assert system.compute_residuals(points, parameters) == pytest.approx(
        compute_expected(formulas)[..., 0]
    )
    assert system.compute_jacobians(points, parameters) == pytest.approx(
        compute_expected(formulas.jacobian([x, y]))
    )
    by_parameters = compute_expected(formulas.jacobian([a, b]))[0]
    assert system.linearize(points[0], parameters)[1][:, 2:] == pytest.approx(by_parameters)


@pytest.mark.parametrize("degree", [1, 2, 5, 12])
def test_roots_agree_with_eigenvalues(degree):
    start, rng = (
        find_start_system(make_univariate_system(degree), rng=degree),
        np.random.default_rng(0),
    )
    for coefficients in rng.normal(size=(10, degree + 1)):
        result = start.solve(coefficients)
        assert result.is_complete
        assert are_equal_sets(result.points, np.roots(coefficients[::-1]))


def test_two_conics_meet_in_four_points(two_conics):
    result = two_conics.solve([-5, 0, 0, 1, 0, 1, -2, 0, 0, 0, 1, 0])  # x² + y² = 5, xy = 2
    assert sorted(result.real.round(9).tolist()) == [[-2, -1], [-1, -2], [1, 2], [2, 1]]


def test_two_circles_have_two_diverging_paths(two_conics):
    result = two_conics.solve([-1, 0, 0, 1, 0, 1, 0, -2, 0, 1, 0, 1])
    assert (len(result.points), result.diverged, result.lost) == (2, 2, 0)
    assert "2 paths went to infinity" in repr(result)


@pytest.mark.parametrize(("coefficients", "simple"), [([2, -3, 0, 1], [-2]), ([-1, 3, -3, 1], [])])
def test_multiple_roots_are_reported_as_singular(cubic, coefficients, simple):
    result = cubic.solve(coefficients)
    assert result.real.ravel() == pytest.approx(simple)
    assert result.singular.ravel() == pytest.approx([1] * (3 - len(simple)), abs=1e-3)
    assert "singular" in result.shortfall


def test_close_roots_are_distinguished(cubic):
    roots = [1, 1.0001, -2]
    assert are_equal_sets(cubic.solve(np.poly(roots)[::-1]).points, roots)


def test_from_previous_solutions_across_the_discriminant(cubic):
    result = cubic.solve([0, -3, 0, 1])
    for constant in (1.9, 2.1, 2.1, 5, 1):
        result = cubic.solve([constant, -3, 0, 1], previous=result)
        assert are_equal_sets(result.points, np.roots([1, 0, -3, constant]))


def test_lost_paths_are_retried_and_then_reported(cubic, monkeypatch):
    two_step_options = paths.DEFAULT_OPTIONS._replace(max_steps=2)
    monkeypatch.setattr(homotopy, "DEFAULT_OPTIONS", two_step_options)
    assert cubic.solve([6, -7, 0, 1]).is_complete
    monkeypatch.setattr(homotopy, "SMALL_STEP_OPTIONS", two_step_options)
    assert cubic.solve([6, -7, 0, 1]).is_complete
    monkeypatch.setattr(homotopy, "COMPENSATED_OPTIONS", two_step_options)
    assert "3 paths could not be followed" in cubic.solve([6, -7, 0, 1]).shortfall


def test_path_through_a_double_root_is_retried_on_an_arc():
    system = PolynomialSystem.parse(["x^2 = a"], ["x"], ["a"])
    start = StartSystem(system, np.array([1 + 0j]), np.array([[1], [-1]]))
    assert are_equal_sets(start.solve([-4]).points, [2j, -2j])


def test_identified_solutions_count_once():
    def power_sums(x, p):
        return [sum(unknown**n for unknown in x) - p[n - 1] for n in (1, 2, 3)]

    assert find_start_system(PolynomialSystem(power_sums, 3, 3), rng=0).degree == 6
    unordered = PolynomialSystem(power_sums, 3, 3, identify=np.sort_complex)
    assert find_start_system(unordered, rng=0).degree == 1


def test_parameters_need_not_enter_linearly():
    system = PolynomialSystem.parse(["x^2 + y^2 = r^2", "y = a^3 x + 1"], ["x", "y"], ["r", "a"])
    result = find_start_system(system, rng=0).solve([5, 1])
    assert sorted(result.real.round(9).tolist()) == [[-4, -3], [3, 4]]


def test_the_trace_test_confirms_and_completes(two_conics):
    assert not two_conics.confirmed
    system = PolynomialSystem(two_conics.system.equations, 2, 12, is_irreducible=True)
    part = StartSystem(system, two_conics.parameters, two_conics.points[:3])
    completed = trace_test(part, rng=0)
    assert (completed.degree, completed.confirmed) == (4, True)


def test_the_trace_test_fails_when_one_solution_is_withheld(two_conics):
    withheld = two_conics.points[-1]
    system = PolynomialSystem(
        two_conics.system.equations,
        2,
        12,
        is_wanted=lambda x: np.abs(x - withheld).max(axis=1) > 1e-6,
        is_irreducible=True,
    )
    result = trace_test(StartSystem(system, two_conics.parameters, two_conics.points[:3]), rng=0)
    assert (result.degree, result.confirmed) == (3, False)
    assert "lower bound" in repr(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PolynomialSystem.parse(["x - a"], ["x", "y"], ["a"]), "1 equation and 2 unknowns"),
        (lambda: PolynomialSystem.parse(["x - q"], ["x"], ["a"]), "Formula 1: Unknown variable"),
        (lambda: PolynomialSystem.parse(["x"], ["x"], ["x"]), "twice"),
        (
            lambda: PolynomialSystem.parse([sp.sin(sp.Symbol("x"))], ["x"], ["a"]),
            "not a polynomial",
        ),
        (lambda: PolynomialSystem(lambda x, p: x, 41, 1), "between 1 and 40"),
        (lambda: find_start_system(make_univariate_system(2), rng=0).solve([1, 2]), "3 parameters"),
        (
            lambda: find_start_system(make_univariate_system(1), rng=0).solve([1, np.nan]),
            "Parameter 2",
        ),
        (
            lambda: find_start_system(make_univariate_system(3), degree=4, rng=0),
            "monodromy found 3",
        ),
        (
            lambda: find_start_system(make_univariate_system(9), max_solutions=4, rng=0),
            "limit of 4",
        ),
        (
            lambda: find_start_system(
                PolynomialSystem.parse(["x + y - a", "2x + 2y - 2a"], ["x", "y"], ["a"]), rng=0
            ),
            "no isolated solution",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_long_search_can_be_interrupted():
    system = PolynomialSystem(lambda x, p: [x[0] ** 200 + p[0] * x[0] + p[1]], 1, 2)

    def search_forever():
        threading.Timer(0.1, _thread.interrupt_main).start()
        while True:
            find_start_system(system, rng=0)

    with pytest.raises(KeyboardInterrupt):
        search_forever()


def test_degenerate_input(cubic):
    system = cubic.system
    calls = [
        Call(PolynomialSystem, lambda x, p: [x[0] - p[1], x[1] - p[0]], 2, 2),
        Call(PolynomialSystem.parse, ["x^2 = a", "x y = b"], ["x", "y"], ["a", "b"]),
        Call(system.compute_residuals, [[1], [2]], [1, 2, 3, 4]),
        Call(system.compute_jacobians, [[1], [2]], [1, 2, 3, 4]),
        Call(find_start_system, system, degree=3, rng=0),
        Call(trace_test, cubic, rng=0),
        Call(StartSystem, system, [0, -1, 0, 1], [[-1], [0], [1]]),
        Call(cubic.solve, [6, -7, 0, 1]),
    ]
    for call in calls:
        call.assert_handles_degenerate_input()
    assert list_untested_functions(systems, calls) == []


@pytest.mark.parametrize(
    ("equations", "expected_roots"),
    [
        (["x(x - a)", "y - 1"], [0, 2]),
        (["(x^2 - a)(x - 3)(x + a)", "y - x"], [2**0.5, -(2**0.5), 3, -2]),
        (["x y - a x", "x + y - 7"], [0, 5]),
        (["(x - 1)(x - a)/(x + y) + 1/(x + y) - 1/(x + y)", "y - a"], [1, 2]),
        (["1/x + 1/y - a", "1/x - 1/y"], [1]),
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_all_components_are_found(equations, expected_roots, seed):
    system = PolynomialSystem.parse(equations, ["x", "y"], ["a"])
    result = find_start_system(system, rng=seed).solve([2])
    assert are_equal_sets(result.points[:, 0], expected_roots)
    assert result.is_complete


def test_one_component_is_not_complete():
    system = PolynomialSystem.parse(["x(x - a)"], ["x"], ["a"])
    start = trace_test(StartSystem(system, [1 + 1j], [[1 + 1j]]), rng=0)
    result = start.solve([2])
    assert (start.confirmed, result.has_all_paths, result.is_complete) == (False, True, False)
    assert "may be solutions" in repr(result)


def test_right_hand_sides_make_a_system_irreducible():
    system = PolynomialSystem.parse(["x^2 + y^2 = a", "x y = b"], ["x", "y"], ["a", "b"])
    x, y = 0.9 + 0.3j, -0.4 + 0.7j
    start = trace_test(StartSystem(system, [x * x + y * y, x * y], [[x, y]]), rng=0)
    assert (start.degree, start.confirmed) == (4, True)


def test_start_system_obeys_the_timeout():
    with pytest.raises(ValueError, match="more than 0 seconds"):
        find_start_system(make_univariate_system(12), seconds=0, rng=0)


def test_start_system_can_be_pickled(cubic):
    restored = trace_test(pickle.loads(pickle.dumps(cubic)), rng=0)
    assert are_equal_sets(restored.solve([6, -7, 0, 1]).points, [-3, 1, 2])


@pytest.mark.parametrize(
    "equations",
    [
        ["(x - a)^2 (x - 3)", "y - 1"],
        ["(x - a)(x - 1e-9)x", "y - 1"],
        ["x^2 (x - a)/(x + 1)", "y - 1"],
        ["x(x - a)", "x(y - 1)"],
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_generically_singular_solutions_prevent_completeness(equations, seed):
    system = PolynomialSystem.parse(equations, ["x", "y"], ["a"])
    result = find_start_system(system, rng=seed).solve([2])
    assert len(result.points) == 1 and not result.is_complete


@pytest.mark.parametrize(
    ("equations", "expected_roots"),
    [
        (["(x - a)(x y - 1)", "y - 1e-8"], [2, 1e8]),
        (["(x - a)(x y^3 - 1)", "y - 0.001"], [2, 1e9]),
        (["(x - a)(x - 0.02)/x^8", "y - 1"], [0.02, 2]),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_solutions_near_infinity_or_a_pole_are_found(equations, expected_roots, seed):
    system = PolynomialSystem.parse(equations, ["x", "y"], ["a"])
    result = find_start_system(system, rng=seed).solve([2])
    assert np.sort(result.real[:, 0]) == pytest.approx(expected_roots)
