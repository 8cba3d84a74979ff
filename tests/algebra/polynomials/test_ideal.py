import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets.algebra import Ideal, implicitize
from algstat_widgets.algebra.polynomials.families import parse_equations
from algstat_widgets.algebra.polynomials.groebner import _BlockOrder, _run_sympy_buchberger
from algstat_widgets.core.progress import ProgressMonitor

x, y, z, t = sp.symbols("x y z t")
terms = st.builds(lambda c, i, j: c * x**i * y**j, st.integers(-3, 3), *[st.integers(0, 2)] * 2)
polynomials = st.lists(terms, min_size=1, max_size=3).map(sum)


@settings(max_examples=25)
@given(polynomials, polynomials, polynomials)
def test_combinations_are_members_and_preserve_the_ideal(f, g, h):
    ideal = Ideal([f, g], [x, y])
    assert h * f - x * g in ideal
    assert Ideal([f + h * g, g], [x, y]) == ideal
    assert (h in ideal) == sp.groebner([f, g], x, y, domain="QQ").contains(h)


def test_equality_is_of_ideals_and_not_of_varieties():
    assert Ideal("x^2, y") != Ideal("x, y")
    assert Ideal("x^2, y") <= Ideal("x, y")
    assert "w x" in Ideal("x")


@pytest.mark.parametrize(
    ("text", "dimension"),
    [("x y, x z", 2), ("y - x^2, z - x^3", 1), ("x, y, z", 0), ("x, x - 1", -1), ("0", 3)],
)
def test_dimension(text, dimension):
    assert Ideal(text, "x y z").dimension == dimension


@pytest.mark.parametrize(
    "text", ["t^2 + 1; t^4 - t^2", "3; t^2 + t", "1/(t^2 + 1); t/(t^2 + 1)", "t/(2t - 1); t^3/4"]
)
def test_resultant_agrees_with_elimination(text):
    in_space = implicitize(text + "; 0", "x y z")
    assert implicitize(text, "x y").generators == in_space.eliminate("z").generators


def test_poles_and_base_points_add_no_components():
    assert implicitize("u^2/v, v^2/u, u", "x y z") == Ideal("x^2 y - z^3")


def test_monomial_maps_and_shared_names():
    assert implicitize({"x": "x^2", "y": "2x y", "z": "y^2"}) == Ideal("y^2 - 4x z")
    assert implicitize({"x": "y + 1", "y": "y^2"}) == Ideal("(x - 1)^2 - y")


def test_saturation_removes_a_component():
    assert Ideal("x y, x z").saturate("x") == Ideal("y, z")


def test_macaulay2_text():
    assert Ideal("p11 x^2 - 1/2").macaulay2() == "R = QQ[p11, x];\nI = ideal(p11*x^2 - 1/2)"
    assert "R = QQ[x1, x2]" in Ideal("a_b - θ").macaulay2()


def test_timeout_and_interrupt_give_advice():
    v = sp.symbols("x:7")
    cyclic = [sum(sp.prod((v * 2)[i : i + n]) for i in range(7)) for n in range(1, 7)]
    with pytest.raises(ValueError, match=r"more than 0\.2 seconds.*Macaulay2"):
        Ideal([*cyclic, sp.prod(v) - 1], seconds=0.2).groebner_basis()
    with (
        pytest.raises(KeyboardInterrupt) as exception_info,
        ProgressMonitor("It", seconds=None, advice="Try less."),
    ):
        raise KeyboardInterrupt
    assert "Try less." in exception_info.value.__notes__[0]


@pytest.mark.parametrize("generator", [sp.sin(x), sp.sqrt(2) * x, 1 / x, None, "x +"])
def test_non_polynomial_generator_is_rejected(generator):
    with pytest.raises(ValueError, match="polynomial"):
        Ideal([generator])


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("y^2 = x^3 - x^2", [0]),
        ("y^2 = x^3", [0]),
        ("x^2 + y^2 = 1", []),
        ("x^2 + y^2 = 2; x = y", [-1 - 1j, 1 + 1j]),
        ("x = y; 2x = 2y", []),
    ],
)
def test_special_points_of_plane_curves(text, points):
    actual = parse_equations(text).find_special_points((0, 0, 0), 2.5)
    assert sorted(actual, key=lambda point: point.real) == pytest.approx(points, abs=0.01)


def test_private_sympy_api_reports_steps_and_matches_the_public_one():
    generators, steps = [y - x**2, z - x**3], []
    basis = _run_sympy_buchberger(
        generators, [x, y, z], _BlockOrder("lex", 0), lambda: steps.append(1)
    )
    step_count = len(steps)
    assert step_count > len(basis)
    assert basis == sp.groebner(generators, x, y, z, order="lex").exprs
    assert len(steps) == step_count  # the callback does not leak into sympy's shared rings
