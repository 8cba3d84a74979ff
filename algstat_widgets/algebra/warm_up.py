"""Call each kernel once, to fill the cache."""

from .lattices.lattice import lattice_basis
from .lattices.markov import markov_basis


def warm_up() -> None:
    """Compile the lattice kernels."""
    markov_basis([[1, 1, 1, 1], [0, 1, 2, 3]])
    lattice_basis([[3, 4, 5]])
