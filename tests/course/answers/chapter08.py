import cmath

import sympy as sp

from algstat_widgets.mixtures import Mixture

ANSWERS = {
    "8.1": (
        ["-3m2 m2 + m4", "m_4 - 3m_2^2"],
        {"m4 - m2^2": "2*m2**2", "2m4 - 6m2^2": "m4 plus", "m4 - 3 m2": "not 0"},
    ),
    "8.2": (
        ["-1", 1j**2, sp.I**2, cmath.exp(1j * cmath.pi), "-1+0j"],
        {1: "four turns", 1j: "real number", -1 + 0.01j: "real number"},
    ),
    "8.3": ([], {(29, 34, 29): "expected dimension", (29, 34, 28): "Entry 3"}),
    "8.4": (
        [
            ([0.3, 0.5, 0.2], [98.4, 99.5, 101], [0.64, 1, 0.49]),
            Mixture([0.2, 0.5, 0.3], [-1, 0.5, 1.6], [0.49, 1, 0.64]),
        ],
        {
            ((0.2, 0.5, 0.3), (-2, 0.5, 3), (0.5, 1, 0.25)): "1 rival",
            ((0.2, 0.5, 0.3), (0, 0, 3), (1, 1, 1)): "three different",
            ((0.2, 0.5, 0.3), (0, 1, 3), (1, -1, 1)): "positive",
            ((0.2, 0.5, 0.4), (-1, 0.5, 1.6), (0.49, 1, 0.64)): "sum to 1",
        },
    ),
    "8.5": ([], {240: "labellings", 15: "too large"}),
}
