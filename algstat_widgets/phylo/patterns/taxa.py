"""Select and validate the taxa of an analysis."""

from collections.abc import Sequence

from ...core.errors import TooLarge
from ...core.formatting import format_list
from ...data.alignment import Alignment, AlignmentLike
from ...io.alignment import as_alignment


def select_taxa(alignment: Alignment, taxa: Sequence[str] | None) -> tuple[str, ...]:
    """Validate `taxa` as distinct names in `alignment`. None selects all its names."""
    if taxa is None:
        return alignment.names
    if isinstance(taxa, str) or not len(taxa):
        raise ValueError(f"taxa must be a nonempty list of names, got {taxa!r}.")
    if len(set(taxa)) < len(taxa):
        raise ValueError(f"taxa must differ from each other, got {format_list(taxa)}.")
    return tuple(alignment.names[alignment.index(str(taxon))] for taxon in taxa)


def as_four_taxa(taxa: Sequence[str]) -> tuple[str, ...]:
    """Convert `taxa` to a tuple of exactly four names."""
    if isinstance(taxa, str) or len(taxa) != 4:
        actual = repr(taxa) if isinstance(taxa, str) else f"{len(taxa)}: {format_list(taxa)}"
        raise ValueError(f"taxa must be a list of four taxa, got {actual}.")
    return tuple(map(str, taxa))


def as_alignment_for_quartets(
    alignment: AlignmentLike, max_taxa: int, advice: str = ""
) -> Alignment:
    """Convert to an `Alignment` of 4 to `max_taxa` taxa. `advice` ends the `TooLarge` message."""
    alignment = as_alignment(alignment)
    if len(alignment) < 4:
        raise ValueError(f"alignment must have at least 4 taxa, got {len(alignment)}.")
    if len(alignment) > max_taxa:
        raise TooLarge(
            f"alignment has {len(alignment):,} taxa, and the limit is {max_taxa}.{advice}"
        )
    return alignment
