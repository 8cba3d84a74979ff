from . import (
    algebra,
    causal,
    course,
    datasets,
    io,
    likelihood,
    mixtures,
    networks,
    phylo,
    sampling,
    tables,
    view,
    widgets,
)

__all__ = [
    "algebra",
    "causal",
    "course",
    "datasets",
    "io",
    "likelihood",
    "mixtures",
    "networks",
    "phylo",
    "sampling",
    "tables",
    "view",
    "widgets",
]

__version__: str
