"""Base frequencies of populations at each site, and the quartet scores that are linear in them.

A score is a sum over sites, and multilinear in the four populations' frequencies. It therefore
equals the mean score of all quartets of individuals, without enumerating them.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ...core.errors import TooLarge
from ...core.formatting import format_count, format_list
from ...core.progress import check_deadlines
from ...core.types import Array
from ...data.alignment import BASES, Alignment
from ...io.populations import Populations
from ..invariants.lake import build_family_contrasts

BLOCK_COUNT = 128
_CHUNK_VALUES = 2**17
_GENOTYPES = {base: base * 2 for base in BASES} | {
    "R": "AG", "Y": "CT", "S": "CG", "W": "AT", "K": "GT", "M": "AC",
}  # fmt: skip
# Per letter: the copies of each base in a diploid genotype, and those bases as a bit mask.
_COPIES = np.array(
    [[_GENOTYPES.get(chr(letter), "").count(base) for base in BASES] for letter in range(256)],
    np.uint8,
)
_MASKS = bytes(((_COPIES > 0) @ [1, 2, 4, 8]).tolist())


def count_base_copies(alignment: Alignment, names: Sequence[str], sites: Array) -> Array:
    """Return the copies of each base as [site, base], counting every sequence as diploid."""
    copies = np.zeros((len(sites), 4), np.min_scalar_type(2 * len(names)))
    for name in names:
        copies += _COPIES.take(alignment.letters[alignment.index(name)].take(sites), axis=0)
    return copies


class PooledSites:
    """The variable sites of an alignment, pooled by population and cut into contiguous blocks.

    A two-base IUPAC code is a heterozygote. Any other ambiguous letter is missing.

    Attributes
    ----------
    names : tuple of str
        The populations.
    sites : int
        The number of sites with data in at least four populations.
    """

    def __init__(self, alignment: Alignment, populations: Populations) -> None:
        self.names = tuple(populations)
        rows = [[alignment.index(name) for name in members] for members in populations.values()]
        union = np.zeros(alignment.sites, np.uint8)
        coverage = np.zeros(alignment.sites, np.uint8)
        for name, members in zip(self.names, rows, strict=True):
            present = np.zeros_like(union)
            for row in members:
                present |= np.frombuffer(alignment.letters[row].tobytes().translate(_MASKS), "u1")
            if not present.any():
                raise ValueError(f"{name!r} has no site with A, C, G or T.")
            union |= present
            coverage += (present > 0) & (coverage < 4)
        self.sites = int(np.count_nonzero(coverage == 4))
        if not self.sites:
            raise ValueError("No site has A, C, G or T in four of the taxa.")
        # A constant site adds the same amount to all three scores of a quartet.
        variable = np.flatnonzero(((union & (union - 1)) > 0) & (coverage == 4))
        self._sizes = np.array([2.0 * len(members) for members in rows])
        dtype = np.min_scalar_type(int(self._sizes.max()))
        self._copies = np.empty((len(rows), len(variable), 4), dtype)
        for copies, names in zip(self._copies, populations.values(), strict=True):
            copies[:] = count_base_copies(alignment, names, variable)
        # Blocks depend on the alignment alone, so a quartet's test does not depend on other taxa.
        starts = np.arange(BLOCK_COUNT + 1) * alignment.sites // BLOCK_COUNT
        self._bounds, self._letters = np.searchsorted(variable, starts), alignment.letters

    @cached_property
    def composition(self) -> Array:
        """The frequencies of A, C, G and T in the whole alignment, with a pseudocount."""
        counts = [
            1 + sum(np.count_nonzero(row == letter) for row in self._letters)
            for letter in BASES.encode()
        ]
        return np.array(counts) / sum(counts)

    def iterate_chunks(self, row_count: int) -> Iterator[tuple[slice, Array]]:
        """Yield a range of blocks and its frequencies, as [base, block, population, site].

        Blocks are padded with zeros to equal length, and a long one comes in several chunks.
        `row_count` is the number of values that the caller holds per site, and bounds the size.
        """
        max_sites = max(_CHUNK_VALUES // row_count, 256)
        lengths = np.diff(self._bounds)
        step = max(max_sites // int(lengths.max(initial=1)), 1)
        for first in range(0, BLOCK_COUNT, step):
            bounds = self._bounds[first : first + step + 1, None]
            block_length = int(lengths[first : first + step].max())
            for offset in range(0, block_length, max_sites):
                check_deadlines()
                sites = bounds[:-1] + np.arange(offset, min(offset + max_sites, block_length))
                copies = self._copies.take(sites, axis=1, mode="clip").transpose(3, 1, 0, 2)
                weights = (sites < bounds[1:])[:, None, :] / self._sizes[:, None]
                yield slice(first, first + step), np.multiply(copies, weights, order="C")

    def compute_contrasts(self, frequencies: Array) -> Array:
        """Apply `build_family_contrasts` along the first axis."""
        return np.tensordot(build_family_contrasts(self.composition), frequencies, 1)


def multiply_pairs(values: Array) -> Array:
    """Return Σ_c values[c, :, i] · values[c, :, j] for the pairs i < j, as [block, pair, site]."""
    _, block_count, count, site_count = values.shape
    products = np.empty((block_count, count * (count - 1) // 2, site_count))
    start = 0
    for index in range(count - 1):
        stop = start + count - 1 - index
        operands = values[:, :, index], values[:, :, index + 1 :]
        np.einsum("cbs,cbjs->bjs", *operands, out=products[:, start:stop])
        start = stop
    return products


def build_pair_index(count: int) -> Array:
    """Return the symmetric matrix of each pair's position in `multiply_pairs`."""
    index = np.zeros((count, count), np.intp)
    index[np.triu_indices(count, 1)] = np.arange(count * (count - 1) // 2)
    return index + index.T


def require_population_count(populations: Populations, limit: int) -> None:
    """Raise a ValueError unless there are 4 to `limit` populations."""
    if len(populations) < 4:
        raise ValueError(
            f"At least four taxa are needed, got {len(populations)}: {format_list(populations)}."
        )
    if len(populations) > limit:
        raise TooLarge(f"There are {len(populations):,} taxa after pooling; the limit is {limit}.")


def describe_pooling(populations: Populations, names: Sequence[str]) -> tuple[str, ...]:
    """Return notes on which of the sequences `names` were pooled, and which left out."""
    assigned = {name for members in populations.values() for name in members}
    notes = []
    if len(assigned) > len(populations):
        sizes = format_list(f"{name} ({len(members)})" for name, members in populations.items())
        notes.append(f"Pooled {format_count(len(assigned), 'sequence')}: {sizes}.")
    if unassigned := [name for name in names if name not in assigned]:
        notes.append(f"Left out, with no population: {format_list(unassigned)}.")
    return tuple(notes)
