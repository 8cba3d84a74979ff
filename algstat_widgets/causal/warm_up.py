"""Compile the kernels of the causal searches."""

from .learning.constraint_based import pc
from .learning.greedy_equivalence import ges
from .learning.identifiable import lingam
from .models.structural import LinearModel


def warm_up() -> None:
    """Compile the kernels by running each kind of search on a small sample."""
    data = LinearModel("A --> B --> C --> D; A --> C", 1, noise="uniform").sample(200, rng=0)
    for search in pc, ges, lingam:
        search(data)
    pc(data > 0)
    ges(data > 0)
