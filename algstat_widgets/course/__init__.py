"""The exercises of the course: `exercise("2.1").check(answer)`, `.hint()` and `.solution()`."""

from importlib import import_module
from pkgutil import iter_modules

from ..core.formatting import format_unknown_name_error
from .feedback import Exercise, Feedback

__all__ = ["Exercise", "Feedback", "exercise", "exercises"]


def _list_chapter_numbers() -> list[int]:
    names = (module.name for module in iter_modules(__path__))
    return sorted(int(name.removeprefix("chapter")) for name in names if name.startswith("chapter"))


def _load_chapter_exercises(chapter: int) -> dict[str, Exercise]:
    chapter_exercises = import_module(f"{__name__}.chapter{chapter:02}").EXERCISES
    return {f"{chapter}.{position}": item for position, item in enumerate(chapter_exercises, 1)}


def exercises() -> dict[str, Exercise]:
    """Return all exercises of the course.

    Returns
    -------
    dict of str to Exercise
        The exercises by number, such as "2.1", in course order.
    """
    return {
        key: item
        for chapter in _list_chapter_numbers()
        for key, item in _load_chapter_exercises(chapter).items()
    }


def exercise(number: str) -> Exercise:
    """Return one exercise of the course.

    Parameters
    ----------
    number : str
        The chapter and the position within it, such as "2.1".

    Returns
    -------
    Exercise
        The exercise.

    Raises
    ------
    ValueError
        If there is no such chapter or exercise.

    Examples
    --------
    >>> exercise("0.1").check("1/2").correct
    True
    """
    chapter = str(number).partition(".")[0]
    if not chapter.isdecimal() or int(chapter) not in _list_chapter_numbers():
        raise ValueError(format_unknown_name_error("chapter", chapter, _list_chapter_numbers()))
    chapter_exercises, key = (
        _load_chapter_exercises(int(chapter)),
        f"{int(chapter)}{str(number)[len(chapter) :]}",
    )
    if key not in chapter_exercises:
        raise ValueError(format_unknown_name_error("exercise", number, chapter_exercises))
    return chapter_exercises[key]
