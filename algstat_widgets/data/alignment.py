"""DNA alignments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import IO, TYPE_CHECKING, Any, Protocol, override

import numpy as np

from ..core.formatting import (
    format_count,
    format_overflow_note,
    format_unknown_name_error,
    truncate_text,
)
from ..core.report import Report, Summary
from ..core.types import Array
from ..core.validation import as_choice, make_read_only
from .provenance import Provenance, build_ambiguity_error

if TYPE_CHECKING:
    import pandas as pd

type SequenceLike = str | bytes | bytearray | memoryview | Iterable[str]
type AlignmentLike = (
    Alignment
    | Mapping[str, SequenceLike]
    | pd.Series
    | Iterable[SequenceRecord]
    | str
    | PathLike[str]
    | IO[Any]
)

BASES = "ACGT"
WHITESPACE = b" \t\r\n"
UNKNOWN = 4  # the code of a gap or an ambiguous base

_SYMBOLS = (BASES + "RYSWKMBDHVNX-?*~.").encode()
_SPELLINGS = dict(zip(_SYMBOLS + _SYMBOLS.lower() + b"Uu", 2 * _SYMBOLS + b"TT", strict=True))
NORMALIZATION_TABLE = bytes(
    _SPELLINGS.get(byte, 0) for byte in range(256)
)  # 0 marks what is not DNA
_CODES = np.full(256, UNKNOWN, np.uint8)
_CODES[list(BASES.encode())] = range(4)
_DOT_MEANINGS = {"match": "the base of the first sequence", "gap": "gaps"}


class SequenceRecord(Protocol):
    """The fields of Biopython's `SeqRecord` that an alignment needs."""

    id: str
    seq: object


def _normalize_sequence(name: str, sequence: SequenceLike) -> bytes:
    if not isinstance(sequence, bytes | bytearray | memoryview):
        try:
            sequence = (sequence if isinstance(sequence, str) else "".join(sequence)).encode()
        except TypeError as error:
            raise ValueError(f"Sequence {name!r} must be text: {error}.") from None
    letters = bytes(sequence).translate(NORMALIZATION_TABLE, WHITESPACE)
    if (site := letters.find(0)) >= 0:
        symbol = bytes(sequence).translate(None, WHITESPACE)[site:].decode(errors="replace")[0]
        cause = "is not a DNA base, an ambiguity code or a gap"
        raise ValueError(f"Sequence {name!r} has {symbol!r} at site {site + 1}, which {cause}.")
    return letters


def _infer_dot_meaning(letters: Array, dotted_rows: list[int]) -> str:
    """Return "match" or "gap". Match notation never repeats a base of the first sequence."""
    is_base = _CODES[letters[0]] != UNKNOWN
    matches = np.array([np.count_nonzero((row == letters[0]) & is_base) for row in letters])
    if not any(dotted_rows) or not matches[1:].any():
        return "match" if any(dotted_rows) else "gap"
    rows = [row for row in dotted_rows if row]
    if 2 * matches[rows].sum() > np.count_nonzero((_CODES[letters[rows]] != UNKNOWN) & is_base):
        return "gap"
    labels = {key: f"Dots are {text}" for key, text in _DOT_MEANINGS.items()}
    raise build_ambiguity_error("The sequences have dots of undeclared meaning.", "dots", labels)


class Alignment(Report):
    """Named DNA sequences of equal length, in upper case and with U read as T.

    Parameters
    ----------
    sequences : mapping, Series or iterable of pairs
        The sequence of each name.
    dots : {"match", "gap"}, optional
        Whether a dot repeats the first sequence or is a gap. Inferred by default.

    Attributes
    ----------
    names : tuple of str
        The names of the taxa, in input order.
    letters : ndarray of uint8, shape (taxa, sites)
        The ASCII symbols, including ambiguity codes and gaps.
    provenance : Provenance
        The size of the alignment, and what was dropped or converted on input.

    Examples
    --------
    >>> Alignment({"a": "acgu", "b": "AC-T"})["a"]
    'ACGT'
    """

    def __init__(
        self,
        sequences: Mapping[str, SequenceLike] | pd.Series | Iterable[tuple[str, SequenceLike]],
        *,
        dots: str | None = None,
    ) -> None:
        dots = dots if dots is None else as_choice(dots, "value of dots", _DOT_MEANINGS)
        if hasattr(sequences, "columns"):
            raise ValueError("A DataFrame may have taxa in rows or columns; pass a Series or dict.")
        pairs = list(sequences.items() if hasattr(sequences, "items") else sequences)
        self.names = tuple(str(name) for name, _ in pairs)
        if duplicates := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(f"The name {duplicates[0]!r} is used for more than one sequence.")
        buffer, site_count, dotted_rows, notes = bytearray(), 0, [], []
        for index, (name, (_, sequence)) in enumerate(zip(self.names, pairs, strict=True)):
            row = _normalize_sequence(name, sequence)
            if index and len(row) != site_count:
                sizes = f"{len(row):,} sites, but the first has {site_count:,}"
                raise ValueError(f"Sequence {name!r} has {sizes}. Are the sequences aligned?")
            buffer += row
            site_count = len(row)
            dotted_rows += [index] if b"." in row else []
        if not buffer:
            raise ValueError("The alignment is empty.")
        letters = np.frombuffer(buffer, np.uint8).reshape(len(pairs), site_count)
        if dotted_rows:
            dots = dots or _infer_dot_meaning(letters, dotted_rows)
            notes.append(f"dots read as {_DOT_MEANINGS[dots]}")
        for index in dotted_rows:
            source = letters[0] if index and dots == "match" else np.uint8(ord("-"))
            np.copyto(letters[index], source, where=letters[index] == ord("."))
        self.letters = make_read_only(letters)
        description = (
            f"{format_count(len(pairs), 'sequence')} with {format_count(site_count, 'site')}"
        )
        self.provenance = Provenance(description, tuple(notes))

    @property
    def sites(self) -> int:
        """The number of sites."""
        return self.letters.shape[1]

    def index(self, taxon: str) -> int:
        """Return the row index of a taxon.

        Parameters
        ----------
        taxon : str
            One of `names`.

        Returns
        -------
        int
            The index into `names` and `letters`.
        """
        if taxon not in self.names:
            raise ValueError(format_unknown_name_error("taxon", taxon, self.names))
        return self.names.index(taxon)

    def to_codes(self, taxa: Sequence[str] | None = None, sites: slice = slice(None)) -> Array:
        """Encode A, C, G and T as 0 to 3, and any other symbol as 4.

        Parameters
        ----------
        taxa : sequence of str, optional
            The rows to encode, by default all.
        sites : slice, optional
            The columns to encode, by default all.

        Returns
        -------
        ndarray of uint8, shape (taxa, sites)
            The codes.
        """
        rows = range(len(self.names)) if taxa is None else map(self.index, taxa)
        return np.stack([_CODES.take(self.letters[row, sites]) for row in rows])

    def __getitem__(self, taxon: str) -> str:
        return self.letters[self.index(taxon)].tobytes().decode()

    def __len__(self) -> int:
        return len(self.names)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Alignment)
            and self.names == other.names
            and np.array_equal(self.letters, other.letters)
        )

    def code(self, longest: int) -> str | None:
        """Return a Python expression that recreates the alignment.

        Parameters
        ----------
        longest : int
            The maximum number of letters to write out.

        Returns
        -------
        str or None
            The expression, or None if there are more.
        """
        if self.letters.size > longest:
            return None
        return repr({name: self[name] for name in self.names})

    @override
    def summary(self) -> Summary:
        displayed_rows = zip(self.names[:20], self.letters, strict=False)
        return Summary(
            f"Alignment of {self.provenance.description}",
            [
                (name, truncate_text(row[:51].tobytes().decode(), 50))
                for name, row in displayed_rows
            ],
            notes=[*format_overflow_note(len(self), 20), *self.provenance.notes],
        )
