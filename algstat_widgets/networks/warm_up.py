"""Call each kernel once, to fill the cache."""

import networkx as nx

from . import exact_test, plausible_blocks


def warm_up() -> None:
    """Compile the network kernels."""
    exact_test(nx.karate_club_graph(), steps=1, rng=0)
    plausible_blocks(nx.karate_club_graph(), 2, draws=1, rng=0)
