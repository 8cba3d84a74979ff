"""Match labels that differ only in their spelling."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from ..core.formatting import format_list
from .columns import Column
from .provenance import build_ambiguity_error

# Alleles and genotypes differ in case on purpose; the initials of male, female, yes and no do not.
_CASE_SENSITIVE = re.compile(r"[^mfyn]|.\d+|((\w)/?\2)+", re.IGNORECASE)
_TYPO_RATIO = 25  # a spelling that is this many times rarer than another is a typing error
SPELLINGS = {"merge": "They are the same", "keep": "They are different"}


def _fold_case(label: object) -> object:
    if not isinstance(label, str) or label.isdigit():
        return label
    plain = unicodedata.normalize("NFKC", label).rstrip(".") or label
    return plain if _CASE_SENSITIVE.fullmatch(plain) else plain.lower()


def merge_spellings(column: Column, spelling: str | None, notes: list[str]) -> Column:
    """Give labels that differ only in case, width or a final period their commonest spelling."""
    codes, levels = column.factors
    if spelling == "keep" or column.declared_type == "category":
        return column
    keys = [_fold_case(level) for level in levels]
    if len(set(keys)) == len(keys):
        return column
    frequencies = np.bincount(codes, minlength=len(levels))
    modal_codes = {keys[code]: code for code in np.argsort(-frequencies, kind="stable")[::-1]}
    pairs = [(code, modal_codes[key]) for code, key in enumerate(keys) if modal_codes[key] != code]
    for rare, common in pairs:
        if spelling is None and frequencies[rare] * _TYPO_RATIO > frequencies[common]:
            question = f"{column.describe_cell(codes == rare)}, and others {levels[common]!r}."
            raise build_ambiguity_error(question, "spelling", SPELLINGS)
    notes.append(f"merged: {format_list((f'{levels[a]} into {levels[b]}' for a, b in pairs), 5)}")
    return column.replace_levels([levels[modal_codes[key]] for key in keys])


def _strip_marks(name: str) -> str:
    """Undo R's changes to a header: "Zoë Li" becomes "Zoë.Li", and "7" becomes "X7"."""
    return re.sub(r"[\W_]|^x(?=\d)", "", unicodedata.normalize("NFKD", name).lower()) or name


def match_names(names: Iterable[str], known: Iterable[str]) -> list[str]:
    """Replace each name by the only unmatched known name that differs just in case or marks."""
    names, exact = list(names), set(known)
    candidates: dict[str, list[str]] = {}
    for name in exact.difference(names) if not exact.issuperset(names) else ():
        candidates.setdefault(_strip_marks(name), []).append(name)
    matches = ([] if name in exact else candidates.get(_strip_marks(name), []) for name in names)
    return [
        match[0] if len(match) == 1 else name for name, match in zip(names, matches, strict=True)
    ]
