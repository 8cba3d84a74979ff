from algstat_widgets import algebra
from algstat_widgets.algebra import systems
from tests.degenerate import Call, list_untested_functions, parametrize_calls

MATRIX = [[1, 1, 1, 1], [0, 1, 2, 3]]
CUBIC = algebra.Ideal("y - x^2, z - x^3")
CALLS = [
    Call(algebra.markov_basis, MATRIX, seconds=2),
    Call(algebra.lattice_basis, MATRIX),
    Call(algebra.toric_ideal, MATRIX, "a b c d", seconds=2),
    Call(algebra.binomial, [1, -2, 1], ["x", "y", "z"]),
    Call(algebra.move, "x z - y^2", "x y z"),
    Call(algebra.parse_polynomial, "x^2 = y", ["x", "y"]),
    Call(algebra.implicitize, ["t^2 - 1", "t^3 - t"], "x y"),
    Call(algebra.implicitize, {"x": "t^2", "y": 0.5}),
    Call(algebra.Ideal, ["y - x^2", "x y"], "x y"),
    Call(CUBIC.groebner_basis, "lex"),
    Call(CUBIC.reduce, "x^4"),
    Call(CUBIC.reduce, 2.5),
    Call(CUBIC.eliminate, ["x", "y"]),
    Call(CUBIC.saturate, "x"),
    Call(CUBIC.saturate, 2),
]


@parametrize_calls(CALLS)
def test_degenerate_input(call):
    call.assert_handles_degenerate_input()


def test_every_function_is_covered():
    assert set(list_untested_functions(algebra, CALLS)) <= set(systems.__all__)


def test_ideals_with_no_generators_or_no_variables():
    zero_ideal, unit_ideal = algebra.Ideal([], "x y"), algebra.Ideal([3])
    assert (zero_ideal.dimension, unit_ideal.dimension, algebra.Ideal([]).dimension) == (2, -1, 0)
    assert "x" in unit_ideal
    assert "x" not in zero_ideal
    assert CUBIC.eliminate("x y z") == zero_ideal
    assert CUBIC.saturate(0) == unit_ideal
