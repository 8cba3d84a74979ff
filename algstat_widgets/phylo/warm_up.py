"""Call each kernel once, to fill the cache."""

from . import infer_tree


def warm_up() -> None:
    """Compile the kernels by inferring two small trees."""
    alignment = {f"taxon {i}": "ACGT" for i in range(6)}
    for method in ("nonstationary", "erik+2"):
        infer_tree(alignment, method=method)
