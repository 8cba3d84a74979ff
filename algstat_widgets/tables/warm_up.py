"""Call each kernel once, to fill the cache."""

from . import exact_test


def warm_up() -> None:
    """Compile the table kernels."""
    for method in ("enumeration", "independent draws"):
        exact_test([[3, 1], [2, 4]], method=method, draws=100, rng=0)
    cube = [[[3, 1], [2, 4]], [[2, 5], [3, 1]]]
    exact_test(cube, [[0, 1], [0, 2], [1, 2]], method="Metropolis walk", draws=1000, rng=0)
