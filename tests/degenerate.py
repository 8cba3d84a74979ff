"""One contract for every public function: on degenerate input, a sound answer or a clear error.

A topic's `test_degenerate.py` lists one small valid `Call` for each of its public functions, and
for the methods that take data:

    CALLS = [Call(tables.exact_test, [[3, 1], [1, 3]], draws=200, rng=0), ...]

    @parametrize_calls(CALLS)
    def test_degenerate_input(call):
        call.assert_handles_degenerate_input()

    def test_no_function_is_left_out():
        assert list_untested_functions(tables, CALLS) == []

Each given argument and each numerical default is then replaced in turn by a degenerate value:
empty, one row, zero, huge, with a NaN or of another shape. `generate_degenerate_values.register`
adds those of a topic's own types. Hypothesis adds small arrays of edge-case numbers.
"""

import _thread
import dataclasses
import dis
import inspect
import itertools
import os
import pickle
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import singledispatch
from math import inf, nan
from numbers import Real
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import algstat_widgets

TIMEOUT_SECONDS = 60  # a call that takes longer counts as a hang
EXAMPLE_COUNT = int(os.environ.get("DEGENERATE_EXAMPLES", 6))
PROBABILITIES = {"pvalue", "pvalues", "lower_pvalue", "midp", "fraction"}
EDGE_VALUES = st.sampled_from([0.0, 0.0, 1.0, 1.0, 2.0, 7.0, 0.5, -1.0, 1e12])


@singledispatch
def generate_degenerate_values(value):
    """Return degenerate variants of a valid argument."""
    return []


@generate_degenerate_values.register
def _(value: Real):
    return [] if isinstance(value, bool) else [0, 1, -1, 0.5, nan, inf, 10**18]


@generate_degenerate_values.register
def _(value: str):
    return ["", "no such name"]


@generate_degenerate_values.register
def _(value: np.ndarray):
    shapes = [value[:0], value[:1], value[..., :1], value[..., :-1], value.ravel(), value[None]]
    if value.dtype.kind not in "iuf":
        return shapes
    first = np.arange(value.size).reshape(value.shape) == 0
    in_one_cell = [np.where(first, number, value) for number in (nan, inf, -1, 0)]
    scaled = [value * factor for factor in (0, 10**12, 1e300, 1e-300)]
    return [*shapes, *in_one_cell, *scaled, np.ones_like(value)]


def _as_numeric_array(value):
    """The value as an array, if it is a regular nest of numbers."""
    try:
        array = np.asarray(value if isinstance(value, list | tuple | np.ndarray) else None)
    except ValueError:
        return None
    return array if array.dtype.kind in "iuf" and array.size else None


@generate_degenerate_values.register
def _(value: list | tuple):
    if (array := _as_numeric_array(value)) is not None:
        return [variant.tolist() for variant in generate_degenerate_values(array)] + [[[1, 2], [3]]]
    return [value[:0], value[:1], value[:1] * len(value), [*value[:-1], "no such name"]]


@generate_degenerate_values.register
def _(value: dict):
    items = list(value.items())
    changed = [
        value | {key: bad} for key, good in items[:1] for bad in generate_degenerate_values(good)
    ]
    extended = [value | {"no such name": good} for _, good in items[:1]]
    return [{}, dict(items[:1]), *extended, *changed]


@generate_degenerate_values.register
def _(value: pd.DataFrame):
    first, second = value.columns[:2]
    numbers = value.select_dtypes("number")
    columns = [{first: 0}, {first: value[second]}, {first: value[first].shift()}]
    columns += [dict((numbers * factor).items()) for factor in (0, 1e12, 1e300, 1e-300)]
    shapes = [value[:0], value[:1], value[:2], value[[first]], value[[]]]
    return shapes + [pd.DataFrame(dict(value.items()) | variant) for variant in columns]


@generate_degenerate_values.register
def _(value: nx.Graph):
    nodes, looped = list(value), value.copy()
    looped.add_edge(nodes[0], nodes[0])
    edgeless, full = nx.create_empty_copy(value), value.copy()
    full.add_edges_from(itertools.permutations(nodes, 2))
    parts = [value.subgraph(nodes[:count]).copy() for count in (0, 1, 2)]
    turned = value.to_undirected() if value.is_directed() else value.to_directed()
    return [*parts, edgeless, full, looped, turned]


def _assert_valid_result(value, name):
    """No NaN anywhere in a result, and every probability is one."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        for field in dataclasses.fields(value):
            _assert_valid_result(getattr(value, field.name), field.name)
    elif isinstance(value, Mapping):
        _assert_valid_result(list(value.values()), name)
    elif isinstance(value, pd.DataFrame):
        _assert_valid_result(value.select_dtypes("number").to_numpy(float), name)
    elif isinstance(value, list | tuple | Iterator):
        for item in itertools.islice(value, 50):
            _assert_valid_result(item, name)
    elif isinstance(value, float | complex | np.ndarray) and np.asarray(value).dtype.kind in "fc":
        assert not np.isnan(value).any(), f"{name} holds NaN"
        assert name not in PROBABILITIES or not np.any((value < 0) | (value > 1)), name


def _is_raised_by_package(error):
    """Whether a `raise` in the package gave the error, and not numpy or Python."""
    trace = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code
    inside = Path(code.co_filename).is_relative_to(Path(algstat_widgets.__file__).parent)
    return inside and dis.opname[code.co_code[trace.tb_lasti]] == "RAISE_VARARGS"


@contextmanager
def _fail_after_timeout():
    timer = threading.Timer(TIMEOUT_SECONDS, _thread.interrupt_main)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if timer.is_alive():
            raise
        raise AssertionError(f"No answer in {TIMEOUT_SECONDS} seconds") from None
    finally:
        timer.cancel()


class Call:
    """A valid call."""

    def __init__(self, function, /, *arguments, **keywords):
        self.function = function
        self.bound = inspect.signature(function).bind(*arguments, **keywords)
        self.bound.apply_defaults()

    def _run(self, changes):
        bound = inspect.BoundArguments(self.bound.signature, self.bound.arguments | changes)
        result = self.function(*bound.args, **bound.kwargs)
        _assert_valid_result(result, "result")
        assert repr(result)
        return result

    def _assert_result_or_clear_error(self, name, value):
        try:
            with _fail_after_timeout():
                self._run({name: value})
        except Exception as error:
            if not (isinstance(error, ValueError) and _is_raised_by_package(error)):
                error.add_note(f"with {name} = {value!r}")
                raise

    def assert_handles_degenerate_input(self):
        result = self._run({})
        if not isinstance(result, Iterator):
            assert type(pickle.loads(pickle.dumps(result))) is type(result)
        arguments = {name: value for name, value in self.bound.arguments.items() if name != "rng"}
        for name, value in arguments.items():
            for bad in generate_degenerate_values(value):
                self._assert_result_or_clear_error(name, bad)
        shapes = {
            name: st.just(array.shape) | array_shapes(min_dims=array.ndim, max_dims=array.ndim)
            for name, value in arguments.items()
            if (array := _as_numeric_array(value)) is not None
        }

        @settings(max_examples=EXAMPLE_COUNT, phases=[Phase.generate])
        @given(st.data())
        def check_edge_case_arrays(data):
            name = data.draw(st.sampled_from(list(shapes)))
            self._assert_result_or_clear_error(
                name, data.draw(arrays(float, shapes[name], elements=EDGE_VALUES))
            )

        if shapes:
            check_edge_case_arrays()


def parametrize_calls(calls):
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.function.__qualname__)


def list_untested_functions(topic, calls):
    """The topic's public functions that no call tries."""
    tried = [call.function for call in calls]
    members = {name: getattr(topic, name) for name in topic.__all__}
    return [
        name
        for name, member in members.items()
        if inspect.isroutine(member) and member not in tried
    ]
