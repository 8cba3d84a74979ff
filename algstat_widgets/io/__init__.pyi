from .alignment import Alignment, as_alignment, read_alignment
from .network_reader import read_network
from .readers import Bins, read_samples, read_table
from .text import AmbiguousInputError, Interpretation, Provenance

__all__ = [
    "Alignment",
    "AmbiguousInputError",
    "Bins",
    "Interpretation",
    "Provenance",
    "as_alignment",
    "read_alignment",
    "read_network",
    "read_samples",
    "read_table",
]
