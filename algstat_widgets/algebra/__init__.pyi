from . import systems
from .lattices.lattice import lattice_basis
from .lattices.markov import markov_basis
from .polynomials.ideal import Ideal
from .polynomials.implicitization import implicitize
from .polynomials.parsing import parse_polynomial
from .polynomials.toric import binomial, move, toric_ideal
from .systems import PolynomialSystem, Solutions, StartSystem, find_start_system, trace_test

__all__ = [
    "Ideal",
    "PolynomialSystem",
    "Solutions",
    "StartSystem",
    "binomial",
    "find_start_system",
    "implicitize",
    "lattice_basis",
    "markov_basis",
    "move",
    "parse_polynomial",
    "systems",
    "toric_ideal",
    "trace_test",
]
