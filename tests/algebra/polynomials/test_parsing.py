import contextlib
import random
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from algstat_widgets.algebra import Ideal, implicitize, parse_polynomial
from algstat_widgets.algebra.systems import PolynomialSystem
from algstat_widgets.likelihood import Model

x, y = sp.symbols("x y")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x^2 + y**2 = 1", x**2 + y**2 - 1),
        ("2xy² − x(y + 0.5)", 2 * x * y**2 - x * y - x / 2),
        ("-x^2 - -y/4", -(x**2) + y / 4),
        ("x^0000000002", x**2),
        ("(x - x)^2 + 0*y", 0),
        ("1e-3*x + 2.5E+2y - .5e1", x / 1000 + 250 * y - 5),
        ("x == y", x - y),
        ("1/2x + 3/4(y + 1)", x / 2 + 3 * (y + 1) / 4),
        ("10⁻³x ‐ 2×10^-1y", x / 1000 - y / 5),
        ("𝑥^{2}⋅y^(1 + 2)", x**2 * y**3),
        ("(x^2 - 1)/(x - 1)", x + 1),
        ("(" * 99 + "x" + ")" * 99, x),
    ],
)
def test_parses_common_notation(text, expected):
    assert sp.expand(parse_polynomial(text, "x y") - expected) == 0


@given(
    st.lists(
        st.tuples(st.fractions(-9, 9, max_denominator=9), st.integers(0, 4), st.integers(0, 4))
    )
)
def test_parses_sympy_output(terms):
    polynomial = sum((sp.Rational(c) * x**i * y**j for c, i, j in terms), sp.S.Zero)
    assert sp.expand(parse_polynomial(str(polynomial)) - polynomial) == 0


@settings(max_examples=300)
@given(st.text("xy0129.+-*/^()= ²", max_size=12))
def test_any_text_is_a_polynomial_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        assert parse_polynomial(text, "x y").is_polynomial()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("print('x')", "Unknown variable 'print'"),
        ("x.real", "Unknown variable|expected"),
        ("x +", "found the end"),
        ("1/x", "not a polynomial"),
        ("x/0", "by zero"),
        ("x^y", "exponent"),
        ("((9^99)^99)^99", "too large"),
        ("(x + y + 1)^999999", "too large"),
        ("(" * 999 + "x" + ")" * 999, "nested"),
        ("x^" + "9" * 999, "too large"),
        ("1e999999999", "too large"),
        ("2^-99999999", "too large"),
        ("x^1.5", "exponent must be an integer, got 3/2"),
        ("x^2^3", r"found '\^'"),
        ("xⁿ", "exponents"),
        ("2½x", "fractions"),
        ("x2", "Unknown variable 'x2'"),
        ("2 3", "found '3'"),
        ("2₁", "found '₁'"),
        ("1,5x", "decimals with a point"),
        ("x(1) + y", "an index"),
        ("x^2/2x", "denominator"),
        ("x = y = 1", "found '='"),
    ],
)
def test_invalid_text_is_rejected(text, message):
    with pytest.raises(ValueError, match=message):
        parse_polynomial(text, "x y")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *(
            (text, "function")
            for text in ["sqrt(2)x", "sqrt2", "2sin x", "Exp(x)", "airy(x)", "lnx"]
        ),
        *((f"{name}*x", "constant") for name in ["I", "E", "pi", "π", "nan"]),
        ("ad - bc", "product"),
        ("thetax + theta + x", r"product theta\*x"),
        ("x2 + x + 1", r"power x\^2"),
        ("2e-3 + e", "scientific notation"),
        ("2e1 + e2", "scientific notation"),
    ],
)
def test_ambiguous_undeclared_names(text, message):
    with pytest.raises(ValueError, match=message):
        parse_polynomial(text)


@pytest.mark.parametrize(
    ("text", "variables", "expected"),
    [
        ("I*E + pi", "I E pi", {"I", "E", "pi"}),
        ("ad - bc", "a b c d", set("abcd")),
        ("ad - bc", "ad bc", {"ad", "bc"}),
        ("abc", "a ab bc", {"a", "bc"}),
        ("p₁ + p1", "p₁", {"p₁"}),
        ("mu1(1 - cost) + gamma(x₂ + x) + 2e - 3", None, {"mu1", "cost", "gamma", "x2", "x", "e"}),
    ],
)
def test_variable_names(text, variables, expected):
    assert set(map(str, parse_polynomial(text, variables).free_symbols)) == expected


def test_declared_variables_do_not_hide_ambiguity():
    for text, message in [
        ("sqrt(s)", "function"),
        ("sqr", "several ways"),
        ("1/2s", "denominator"),
        ("1/st", "denominator"),
    ]:
        with pytest.raises(ValueError, match=message):
            parse_polynomial(text, "s q r t sq", rational=True)
    assert parse_polynomial("1/2 x", rational=True) == x / 2


def test_assumptions_do_not_make_another_variable():
    real = sp.Symbol("x", real=True)
    assert real**2 - 1 in Ideal("x - 1")
    assert parse_polynomial("2x", [real]) == 2 * real
    assert Ideal(["x - y", real - 1]).variables == (real, y)
    assert Ideal([real - x + y]) == Ideal([real * y], "x y").saturate(real) == Ideal("y")
    assert (Ideal("x - 1") + Ideal([real - 2])).dimension == -1
    assert implicitize({"u": real, "v": "x^2 + 1"}) == Ideal("v - u^2 - 1")


def test_membership_splits_names_beside_a_new_variable():
    assert "xy*z" in Ideal("x", "x y")


def test_generator_separators():
    assert Ideal("x +\n y\n + 1,\n - y\nx^2,3y").generators == (x + y + 1, -y, x**2, 3 * y)
    for text in ["x - 1,5", "x + y\n - 1"]:
        with pytest.raises(ValueError, match="comma"):
            Ideal(text)


def test_models_and_systems_use_the_parser():
    model = Model(["1e-1mu", "1 - 1e-1mu"], "mu")
    assert model.parameters == ("mu",) and model.distributions([2]) == pytest.approx([0.2, 0.8])
    assert PolynomialSystem.parse(["x1 - mu", "x2"], "x1 x2", "mu").parameters == 1
    with pytest.raises(ValueError, match="function"):
        Model(["sqrt(t)", "1 - t"])


def test_long_sum():
    symbols = sp.symbols("x:3000")
    assert set(parse_polynomial("+".join(map(str, symbols))).args) == set(symbols)


def generate_expression(rng, depth):
    """Return random text, and its value at x = 3/7 and y = -5/11 by plain arithmetic."""
    if not depth:
        leaves = {"x": Fraction(3, 7), "y": Fraction(-5, 11), "2": 2, "2.5e-1": Fraction(1, 4)}
        return rng.choice(list(leaves.items()))
    (left, a), (right, b) = (generate_expression(rng, rng.randrange(depth)) for _ in range(2))
    a, b = Fraction(a), Fraction(b)
    return rng.choice(
        [
            (f"({left} + {right})", a + b),
            (f"({left} − {right})", a - b),
            (f"(({left})({right}))", a * b),
            (f"(-({left})² + {right})", b - a**2),
            *([(f"({left}/{right})", a / b), (f"({left}*({right})^-2)", a / b**2)] if b else []),
        ]
    )


def test_random_expressions_keep_their_value():
    rng, point = random.Random(0), {x: sp.Rational(3, 7), y: sp.Rational(-5, 11)}
    for _ in range(150):
        text, expected = generate_expression(rng, 5)
        value = parse_polynomial(text, rational=True)
        assert value.xreplace(point) == expected, text
        assert parse_polynomial(str(value), rational=True) == value


@pytest.mark.parametrize("token", [*"!$%&',:;<>?@[\\]`{|}~#√∞≤", " z ", " sqrt "])
def test_no_token_is_skipped(token):
    text = "3x^2 - (y + 1.5)*x = 2"
    for index in range(len(text) + 1):
        with pytest.raises(ValueError):
            parse_polynomial(text[:index] + token + text[index:], "x y")


def test_random_text_raises_only_value_errors():
    rng, pieces = random.Random(0), [*"xxye0129.+-*/^^(())= ²⁻₁,\n_{}", "**", "999", "sqrt", "x1"]
    for _ in range(4000):
        with contextlib.suppress(ValueError):
            ideal = Ideal("".join(rng.choices(pieces, k=rng.randrange(10))))
            assert all(generator.is_polynomial() for generator in ideal.generators)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p_00p_11 - p_01p_10", "p_00*p_11 - p_01*p_10"),
        ("p_{00}p_{11}^{2} - p_{ab}x", "p_00*p_11**2 - p_ab*x"),
        ("x_1x_2^2 + mu_1", "x_1*x_2**2 + mu_1"),
        ("θ₁θ₂", "θ1*θ2"),
    ],
)
def test_subscripted_factors(text, expected):
    assert parse_polynomial(text) == sp.sympify(expected)


@pytest.mark.parametrize(
    "text", ["x^2_1", "x^{2}_{1}", "xyzw - 1", "abcd - 1", "A1B2 - A2B1", "x_1y", "a_ib_j"]
)
def test_possible_product_is_not_one_variable(text):
    with pytest.raises(ValueError, match="may be a variable or"):
        parse_polynomial(text)


@pytest.mark.parametrize("template", ["<%s>", "⟨%s⟩", "[%s]", "{%s}", "(%s)", "ideal (%s)"])
def test_bracketed_generator_list(template):
    assert Ideal(template % "(x + 1)y, x(y)").generators == (x * y + y, x * y)


def test_outer_brackets_of_different_generators_are_kept():
    assert Ideal("(x + 1)y, x(y)").generators == (x * y + y, x * y)


def test_leading_minus_starts_a_generator_only_in_a_list_of_lines():
    assert Ideal("x\n-y").generators == (x, -y)
    for text in ["x^2\n+y^2\n-1", "x,\ny^2\n-1"]:
        with pytest.raises(ValueError, match="may continue"):
            Ideal(text)
