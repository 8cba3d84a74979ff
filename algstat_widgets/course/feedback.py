"""Exercises, and the feedback that they return."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

type AnswerValidator = Callable[[Any], bool | None]
"""Accepts an answer by returning None or True; rejects it by returning False or, to give a
reason, by raising a ValueError."""

_COLORS = {"Right": "#00916a", "Not yet": "#cf4a00"}


def require(condition: object, message: str) -> None:
    """Raise a ValueError with `message` unless `condition` is true."""
    if not condition:
        raise ValueError(message)


@dataclass(frozen=True)
class Feedback:
    """The response of an exercise. It is truthy only for a correct answer.

    Attributes
    ----------
    heading : str
        One of "Right", "Not yet", "Your turn", "Hint" and "Solution".
    message : str
        The explanation, as plain text.
    """

    heading: str
    message: str

    @property
    def correct(self) -> bool:
        """Whether the answer was accepted."""
        return self.heading == "Right"

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return f"{self.heading}. {self.message}"

    def _repr_html_(self) -> str:
        style = f"border-left:4px solid {_COLORS.get(self.heading, '#8a93a0')};padding:.3em .8em"
        message = escape(self.message).replace("$", "<span>$</span>")
        return f'<div style="{style}"><b>{self.heading}.</b> {message}</div>'


@dataclass(frozen=True, repr=False)
class Exercise:
    """An exercise that checks an answer, and gives a hint or a solution.

    Attributes
    ----------
    validator : callable
        Accepts every answer that is equivalent to `answer`. It rejects the others by returning
        False, or by raising a ValueError whose message is shown as the reason.
    answer : object
        One correct answer.
    hint_text : str
        The text of the hint.
    reasoning : str
        The explanation of the correct answer.
    """

    validator: AnswerValidator
    answer: object
    hint_text: str
    reasoning: str

    def check(self, answer: object = ..., *more_entries: object) -> Feedback:
        """Check an answer.

        Parameters
        ----------
        answer : object, optional
            The answer. With `...` or None, the feedback asks for one.
        *more_entries : object
            Further entries of a tuple: `check(a, b)` is the same as `check((a, b))`.

        Returns
        -------
        Feedback
            `reasoning` for a correct answer, and otherwise the reason for the rejection.
        """
        if more_entries:
            answer = (answer, *more_entries)
        if answer is ... or answer is None:
            return Feedback(
                "Your turn", "Put your answer in place of the dots, or ask for .hint()."
            )
        try:
            verdict = self.validator(answer.tolist() if isinstance(answer, np.ndarray) else answer)
        except ValueError as reason:
            return Feedback("Not yet", str(reason))
        if verdict is not None and not verdict:
            return Feedback("Not yet", "That is not the answer. Try again, or ask for .hint().")
        return Feedback("Right", self.reasoning)

    def hint(self, *_answer: object) -> Feedback:
        """Return a hint. Arguments are ignored, so `check` can be renamed in an existing call.

        Returns
        -------
        Feedback
            The text of the hint.
        """
        return Feedback("Hint", self.hint_text)

    def solution(self, *_answer: object) -> Feedback:
        """Return a solution. Arguments are ignored, as in `hint`.

        Returns
        -------
        Feedback
            One correct answer, with its explanation.
        """
        return Feedback("Solution", f"One right answer is {self.answer!r}. {self.reasoning}")

    def __repr__(self) -> str:
        return "An exercise: call .check(answer), .hint() or .solution()."
