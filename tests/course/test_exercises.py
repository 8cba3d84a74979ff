import itertools
from fractions import Fraction
from importlib import import_module

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import sympy as sp

from algstat_widgets import course, tables

EXERCISES = course.exercises()
INVALID_ANSWERS = [..., None, "", "?!", [], [[1], [1, 2]], {"a": 1}, np.nan, 1j, object()]
INVALID_ANSWERS += [
    np.array(77),
    [1e300] * 3,
    sp.Symbol("w"),
    {1.5},
    "((",
    [[]],
    [None, None],
    10**400,
]
INVALID_ANSWERS += [[(1, 2)]]


def load_answers(number):
    """Return alternative correct answers, and incorrect ones with part of the expected reason."""
    return import_module(f"tests.course.answers.chapter{number.split('.')[0]:0>2}").ANSWERS[number]


@pytest.mark.parametrize("number", EXERCISES)
def test_correct_answers_pass_and_incorrect_ones_are_explained(number):
    exercise, (correct, incorrect) = course.exercise(number), load_answers(number)
    for answer in (exercise.answer, *correct):
        assert exercise.check(answer), exercise.check(answer)
    for answer, reason in incorrect.items():
        feedback = exercise.check(answer)
        assert not feedback, answer
        assert reason in feedback.message, answer


@pytest.mark.parametrize("number", EXERCISES)
def test_invalid_answers_are_rejected_without_raising(number):
    exercise = EXERCISES[number]
    for answer in INVALID_ANSWERS:
        assert not exercise.check(answer)
    assert exercise.hint().message
    assert repr(exercise.answer) in exercise.solution().message


def generate_equivalent_forms(answer):
    """Yield a numeric answer in each container and number type that students use."""
    array = np.array(answer)
    yield from (array, array.astype(float), array.astype(complex), str(array.tolist()))
    for convert in Fraction, sp.Rational, str:
        yield np.vectorize(lambda value, convert=convert: convert(str(value)), "O")(array).tolist()
    if array.ndim in (1, 2):
        yield sp.Matrix(array)
    if array.ndim == 1:
        yield from (pd.Series(array), iter(array))


@pytest.mark.parametrize(
    "number",
    [
        number
        for number, exercise in EXERCISES.items()
        if np.array(exercise.answer).dtype.kind in "if"
    ],
)
def test_numeric_answers_pass_in_every_type(number):
    exercise = EXERCISES[number]
    for answer in generate_equivalent_forms(exercise.answer):
        assert exercise.check(answer), (answer, exercise.check(answer))


def test_entries_may_be_separate_arguments():
    assert course.exercise("2.2").check(0.7, 0.524)
    assert not course.exercise("2.2").check(0.7, 0.6)


@pytest.mark.parametrize("arguments", [(...,), (0.5,), (0.7, 0.524)])
def test_hint_and_solution_ignore_the_arguments_of_check(arguments):
    exercise = course.exercise("2.2")
    assert exercise.hint(*arguments) == exercise.hint()
    assert exercise.solution(*arguments) == exercise.solution()


@pytest.mark.parametrize("convert", [bool, np.bool_])
def test_boolean_validator_decides_the_verdict(convert):
    exercise = course.Exercise(lambda answer: convert(answer == 3), 3, "hint", "reason")
    assert exercise.check(3)
    assert not exercise.check(4)


def test_exercise_4_4_agrees_with_enumeration():
    adjacent_moves = [[[1, -1, 0], [-1, 1, 0]], [[0, 1, -1], [0, -1, 1]]]
    for top_row, bottom_row in itertools.product(
        itertools.product(range(3), repeat=3), [(1, 0, 0), (0, 1, 0), (2, 0, 1)]
    ):
        table = [top_row, bottom_row]
        is_connected = nx.is_connected(tables.fiber(table).graph(adjacent_moves))
        assert course.exercise("4.4").check(table).correct != is_connected, table
