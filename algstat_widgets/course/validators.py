"""Validators for numeric and multiple-choice answers."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.formatting import format_list
from .answers import read_items, read_numbers
from .feedback import AnswerValidator, require

_ROUNDOFF = 1e-9
_NEAR_MISS_RATIO = 0.03


def _is_match(value: float, expected: float, decimals: int | None) -> bool:
    if expected % 1 == 0:
        return abs(value - expected) <= _ROUNDOFF
    if decimals is not None:
        return abs(value - expected) <= 0.5 * 10**-decimals + _ROUNDOFF
    min_decimals = max(1, 1 - math.floor(math.log10(abs(expected))))  # two significant digits
    return any(
        abs(value - round(expected, count)) <= _ROUNDOFF for count in range(min_decimals, 12)
    )


def expect_numbers(
    expected: ArrayLike, mistakes: Mapping[Any, str] | None = None, *, decimals: int | None = None
) -> AnswerValidator:
    """Build a validator for a number or a tuple of numbers.

    Parameters
    ----------
    expected : float or tuple of float
        The exact answer. Integer entries must be matched exactly.
    mistakes : mapping, optional
        Common wrong answers, each with its explanation.
    decimals : int, optional
        The precision that the exercise asks for; the tolerance is half a unit in that decimal.
        By default, an entry must be exact or correctly rounded to two or more significant digits.
    """

    def validate_answer(answer: object) -> None:
        values = read_numbers(answer, np.shape(expected)).ravel()

        def find_mismatches(reference: ArrayLike) -> list[int]:
            pairs = enumerate(zip(values, np.ravel(reference).tolist(), strict=True))
            return [index for index, pair in pairs if not _is_match(*pair, decimals)]

        mismatches = find_mismatches(expected)
        if not mismatches:
            return
        for mistake, reason in (mistakes or {}).items():
            require(find_mismatches(mistake), reason)
        index = mismatches[0]
        target = np.ravel(expected)[index]
        error = values[index] - target
        subject = f"Entry {index + 1}" if np.ndim(expected) else "That"
        message = f"{subject} is too {'large' if error > 0 else 'small'}."
        if target % 1 and abs(error) <= _NEAR_MISS_RATIO * abs(target):
            message = f"Almost. {message} Check the rounding, or give more digits."
        raise ValueError(message)

    return validate_answer


def expect_choice(
    correct: str, mistakes: Mapping[str, str], synonyms: Mapping[str, str] | None = None
) -> AnswerValidator:
    """Build a validator for one option. Letter case, spaces and punctuation are ignored.

    Parameters
    ----------
    correct : str
        The right option.
    mistakes : mapping
        Each other option, with its explanation.
    synonyms : mapping, optional
        Other names, each with the option that it stands for.
    """

    def normalize_name(option: object) -> str:
        name = getattr(option, "__name__", option)  # such as aw.causal.lingam
        return "".join(filter(str.isalnum, str(name).lower()))

    options = {name: name for name in [correct, *mistakes]} | dict(synonyms or {})
    options = {normalize_name(name): option for name, option in options.items()}

    def validate_answer(answer: object) -> None:
        names = [normalize_name(item) for item in read_items(answer)]
        require(
            len(names) == 1 and names[0] in options,
            f"Answer with one of: {format_list(sorted([correct, *mistakes]))}.",
        )
        if (option := options[names[0]]) != correct:
            raise ValueError(mistakes[option])

    return validate_answer
