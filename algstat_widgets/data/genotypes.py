"""Counts of genotypes, and the meaning of their labels."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import override

from ..core.formatting import format_list
from ..core.report import Report, Summary
from .patterns import MISSING, TOTAL
from .provenance import Provenance, format_input_notes

DEFAULT_LABELS = ("AA", "AB", "BB")
_NO_CALL = re.compile(r"no.?call|unknown|<na>|-[19]|9|[-.?]{2}|[-.?][/|].*|.*[/|][-.?]", re.I)
_ALLELE_PAIR = re.compile(
    r"([^/|]+?) ?[/|] ?([^/|]+)|([^-]|-(?=[-+]))(.)|(\D\d+)(\D\d+)|(\w)[ :_-](\w)"
)
_HETEROZYGOTE = re.compile(r"(?:.*[\W_])?het.*|carriers?", re.I)
_REFERENCE = re.compile(r".*(?:ref|wild|wt|major|common|dominant|normal|1).*", re.I)


@dataclass(frozen=True, repr=False)
class Genotypes(Report):
    """Counts of the three genotypes at a locus with two alleles.

    Attributes
    ----------
    counts : tuple of int
        The counts of the first homozygote, the heterozygote and the second homozygote.
    labels : tuple of str
        The genotypes, in the same order.
    notes : tuple of str
        What was dropped from the input.
    """

    counts: tuple[int, ...]
    labels: tuple[str, ...] = DEFAULT_LABELS
    notes: tuple[str, ...] = ()

    @property
    def provenance(self) -> Provenance:
        """The labels, the number of individuals, and what was dropped from the input."""
        return Provenance(
            f"{format_list(self.labels)}; {sum(self.counts):,} individuals", self.notes
        )

    def code(self, longest: int) -> str:
        """Return a Python expression that recreates the counts.

        Parameters
        ----------
        longest : int
            The length limit of other data types, which three counts never reach.

        Returns
        -------
        str
            A tuple, or a dict if the labels are not the default.
        """
        labelled = dict(zip(self.labels, self.counts, strict=True))
        return repr(self.counts if self.labels == DEFAULT_LABELS else labelled)

    @override
    def summary(self) -> Summary:
        title, counts = f"Genotypes of {sum(self.counts):,} individuals", self.counts
        return Summary(title, [[f"{n:,}" for n in counts]], self.labels, format_input_notes(self))


def split_alleles(label: Hashable) -> tuple[str, ...]:
    """Return the two alleles of a label such as "MN", "0|1", "A1A2" or ("A", "G"), or ()."""
    text = "/".join(map(str, label)) if isinstance(label, tuple) else str(label).strip()
    match = _ALLELE_PAIR.fullmatch(text)
    return tuple(filter(None, match.groups())) if match else ()


def drop_missing_calls(counts: Mapping[Hashable, int], notes: list[str]) -> dict[Hashable, int]:
    """Return `counts` without missing calls or a total, and append what was dropped to `notes`."""
    allele_frequencies = Counter(allele for label in counts for allele in set(split_alleles(label)))
    has_minus_allele = "+" in allele_frequencies  # as in +/+, +/- and -/-
    called = {}
    for label, count in counts.items():
        text = "/".join(map(str, label)) if isinstance(label, tuple) else str(label).strip()
        # NN and 00 are missing beside two other alleles, unless a heterozygote has N or 0.
        is_placeholder = (
            text in ("NN", "N/N", "00", "0/0", "0 0") and allele_frequencies[text[0]] == 1
        )
        is_missing = MISSING.fullmatch(text) or _NO_CALL.fullmatch(text)
        is_knockout = has_minus_allele and {*split_alleles(text)} in ({"-"}, {"+", "-"})
        if (is_missing and not is_knockout) or (
            is_placeholder and len(allele_frequencies.keys() - {"-"}) > 2
        ):
            notes.append(f"left out as missing calls: {text!r} ({count:,})")
        elif TOTAL.fullmatch(text) and 2 * count == sum(counts.values()):
            notes.append(f"left out as totals: {text}")
        else:
            called[label] = count
    return called


def order_genotypes(counts: Mapping[Hashable, int]) -> dict[str, int]:
    """Return three labelled counts with the heterozygote second, as the labels decide."""
    named = {str(label).strip().removesuffix(".0"): count for label, count in counts.items()}
    for codes in ("012", "123"):  # dosages, or the default levels of a table
        if set(named) <= set(codes) and (codes == "012" or len(named) == 3):
            return {code: named.get(code, 0) for code in codes}
    heterozygotes = [  # or MN beside M and N
        name
        for name in named
        if _HETEROZYGOTE.fullmatch(name) or {name, *split_alleles(name)} == set(named)
    ]
    if len(heterozygotes) == 1 and len(named) == 3:
        first, second = sorted(
            (n for n in named if n not in heterozygotes), key=lambda n: not _REFERENCE.fullmatch(n)
        )
        return {name: named[name] for name in (first, *heterozygotes, second)}
    pairs = [split_alleles(label) for label in counts]
    alleles = sorted({allele for pair in pairs for allele in pair})
    if not all(pairs) or not 1 <= len(alleles) <= 2:
        raise ValueError(
            f"The labels {format_list(named)} are not the genotypes of two alleles, such as "
            "AA, AG, GG or 0, 1, 2. Rename them, or give three counts without labels, "
            "the heterozygote second."
        )
    first, second = [*alleles, "?"][:2]
    separator = "" if len(first + second) == 2 and not first.isdigit() else "/"
    labels = [a + separator + b for a, b in ((first, first), (first, second), (second, second))]
    ordered = dict.fromkeys(labels, 0)
    for pair, count in zip(pairs, counts.values(), strict=True):
        ordered[labels[pair.count(second)]] += count
    return ordered
