import sympy as sp

from algstat_widgets.algebra import Ideal

ANSWERS = {
    "1.1": (
        ["2x^3 = 2y^2", "⟨y² − x³⟩", "<y^{2} - x^{3}>", {"x**3 == y**2"}, sp.Poly("y**2 - x**3")],
        {
            "y - x": "does not vanish",
            "x(y^2 - x^3)": "do not generate",
            "(y^2 - x^3)^2": "do not generate",
        },
    ),
    "1.2": (
        [
            ["xy - 1", "y - x"],
            Ideal("x - y, y^2 - 1"),
            "(x - y, (x - 1)(x + 1))",
            "(x - y), (x^2 - 1)",
            sp.groebner(["x - y", "x**2 - 1"]),
        ],
        {"x^2 - 1, y^2 - 1": "do not generate", "x - y": "do not generate"},
    ),
    "1.3": (["x + y^2", ["x + y"]], {"x^2": "in the ideal", "1": "not zero", "y": "in the ideal"}),
    "1.4": (
        ["x^3 = z", "[z - x^3]"],
        {"y - x^2": "Unknown variable", "z^2 - x^6": "do not generate"},
    ),
    "1.5": ([2.0], {1: "x = 0", 2.005: "too large"}),
}
