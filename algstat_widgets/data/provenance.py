"""The record of how an input was interpreted, and the error for an ambiguous input."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

DIRECTION_LABELS = {True: "Directed", False: "Undirected"}  # for the option `directed`


class Provenance(NamedTuple):  # a tuple, since pandas writes `.attrs` to Parquet as JSON
    """What was read from an input, and what was dropped or merged.

    Attributes
    ----------
    description : str
        The shape and the total, such as "2 × 2, 141 cases".
    notes : tuple of str
        One phrase for each change to the input, such as "left out: Total".
    """

    description: str
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "; ".join([self.description, *self.notes])


@dataclass(frozen=True)
class Interpretation:
    """One way to read an ambiguous input.

    Attributes
    ----------
    label : str
        A short phrase that names no Python argument, such as "One row for each case".
    options : mapping
        The reader's keyword arguments that select this interpretation.
    """

    label: str
    options: Mapping[str, object]


class AmbiguousInputError(ValueError):
    """The input has several plausible interpretations, which give different data.

    Attributes
    ----------
    question : str
        The cause of the ambiguity, without Python arguments.
    interpretations : tuple of Interpretation
        The alternatives.
    usage : str
        How to pass the options, if the failed call does not take them.
    """

    usage = ""  # how to pass the options, if the failed call does not take them

    def __init__(self, question: str, interpretations: Sequence[Interpretation]) -> None:
        super().__init__(question, interpretations)
        self.question, self.interpretations = question, tuple(interpretations)

    def __str__(self) -> str:
        lines = [f"{self.question} Choose one{self.usage}:"]
        for interpretation in self.interpretations:
            keywords = (f"{name}={value!r}" for name, value in interpretation.options.items())
            lines.append(f"  {', '.join(keywords)}: {interpretation.label}")
        return "\n".join(lines)


def build_ambiguity_error(question: str, option: str, labels: Mapping[Any, str]) -> ValueError:
    """Return the error for an ambiguity that `option` resolves. `labels` describes its values."""
    choices = [Interpretation(label, {option: value}) for value, label in labels.items()]
    return AmbiguousInputError(question, choices)


def get_provenance(data: object) -> Provenance | None:
    """Return the record that a reader attached to `data`, or None if there is none.

    pandas objects keep it in `.attrs`, and all other data in `.provenance`.
    """
    attrs = getattr(data, "attrs", None)
    record = attrs.get("provenance") if isinstance(attrs, dict) else getattr(data, "provenance", 0)
    return record if isinstance(record, Provenance) else None


def get_input_notes(data: object) -> tuple[str, ...]:
    """Return the phrases that say what was dropped from `data` or merged in it."""
    return provenance.notes if (provenance := get_provenance(data)) else ()


def format_input_notes(data: object) -> tuple[str, ...]:
    """Return `get_input_notes` as one sentence for a display, or nothing if there are none."""
    return (f"Input: {'; '.join(notes)}.",) if (notes := get_input_notes(data)) else ()
