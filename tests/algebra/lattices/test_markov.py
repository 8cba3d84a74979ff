import _thread
import itertools
import threading
from collections import Counter, defaultdict
from contextlib import nullcontext

import networkx as nx
import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

from algstat_widgets import algebra, tables

NO_THREE_WAY = [[0, 1], [1, 2], [2, 0]]
CYCLE = [[0, 1], [1, 2], [2, 3], [3, 0]]
# Sizes by degree, from 4ti2 1.6.9
HIERARCHICAL = [
    ((4, 4), None, {2: 36}),
    ((2, 2, 2), None, {2: 9}),
    ((2, 2, 2, 2), CYCLE[:3], {2: 20}),
    ((2, 2, 6), NO_THREE_WAY, {4: 15}),
    ((3, 3, 3), NO_THREE_WAY, {4: 27, 6: 54}),
    ((3, 3, 4), NO_THREE_WAY, {4: 54, 6: 180, 8: 216}),
    ((3, 3, 5), NO_THREE_WAY, {4: 90, 6: 420, 8: 1080, 10: 1080}),
    ((3, 4, 4), NO_THREE_WAY, {4: 108, 6: 576, 8: 1944, 9: 576, 10: 864}),
    ((2, 2, 2, 2), CYCLE, {2: 8, 4: 8}),
    ((2, 2, 2, 2), list(itertools.combinations(range(4), 2)), {4: 20, 6: 40}),
]


def count_by_degree(moves):
    return Counter(int(move.clip(0).sum()) for move in moves)


@pytest.mark.parametrize(("shape", "margins", "expected"), HIERARCHICAL)
def test_agrees_with_4ti2(shape, margins, expected):
    model = tables.LogLinearModel(shape, margins)
    moves = algebra.markov_basis(model.design)
    assert not (model.design @ moves.T).any()
    assert count_by_degree(moves) == expected == count_by_degree(model.markov_basis())


def test_other_models_agree_with_4ti2():
    assert count_by_degree(
        algebra.markov_basis(nx.incidence_matrix(nx.complete_graph(5)).toarray())
    ) == {2: 10}
    assert count_by_degree(tables.hardy_weinberg_model(4).markov_basis()) == {2: 20}
    assert count_by_degree(
        tables.LogLinearModel((3, 3), structural_zeros=np.eye(3)).markov_basis()
    ) == {3: 1}


@given(arrays(int, st.tuples(st.integers(1, 2), st.integers(3, 6)), elements=st.integers(-2, 3)))
def test_basis_is_minimal_and_connects_small_fibers(rows):
    matrix = np.vstack([np.ones(rows.shape[1], int), rows])
    moves, size = algebra.markov_basis(matrix), rows.shape[1]
    fibers = defaultdict(list)
    for degree in range(1, 7):
        for cells in itertools.combinations_with_replacement(range(size), degree):
            table = np.bincount(cells, minlength=size)
            fibers[tuple(matrix @ table)].append(tuple(table))
    move_counts = Counter(tuple(matrix @ move.clip(0)) for move in moves)
    for statistics, members in fibers.items():
        steps = ((u, tuple(u + move)) for u in members for move in moves)
        fiber_graph = nx.Graph(
            [(u, v) for u, v in steps if min(v) >= 0] + [(u, u) for u in members]
        )
        assert nx.is_connected(fiber_graph)
        # Tables that share a cell are connected by lower degrees; the rest needs a spanning tree.
        support_graph = nx.Graph((u, cell) for u in members for cell in np.flatnonzero(u))
        assert move_counts[statistics] == nx.number_connected_components(support_graph) - 1


@settings(max_examples=12)
@given(st.lists(st.integers(1, 9), min_size=3, max_size=4))
def test_monomial_curve_agrees_with_elimination(exponents):
    t, p = sp.Symbol("t"), sp.symbols(f"p1:{len(exponents) + 1}")
    graph = algebra.Ideal([x - t**e for x, e in zip(p, exponents, strict=True)])
    assert algebra.toric_ideal([exponents]) == graph.eliminate("t")


def test_a_fiber_too_large_to_search_still_gives_a_minimal_basis():
    moves = algebra.markov_basis([[11] * 5 + [13] * 5])
    assert sorted(np.abs(moves).sum(axis=1)) == [2] * 8 + [24]


@given(arrays(int, st.tuples(st.integers(1, 4), st.integers(2, 7)), elements=st.integers(-2, 3)))
def test_infinite_fibers_are_detected(matrix):
    grading = linprog(
        np.zeros(len(matrix)), -matrix.T, -np.ones(len(matrix.T)), bounds=(None, None)
    )
    with nullcontext() if grading.success else pytest.raises(ValueError, match="infinite"):
        assert not (matrix @ algebra.markov_basis(matrix).T).any()


def test_interrupt_gives_advice():
    timer = threading.Timer(0.1, _thread.interrupt_main)
    design = tables.LogLinearModel((4, 4, 4), NO_THREE_WAY).design
    algebra.markov_basis([[3, 4, 5]])  # so that it is not the compiler that is interrupted
    timer.start()
    with pytest.raises(KeyboardInterrupt, match="fewer levels"):
        algebra.markov_basis(design)


def test_more_than_64_columns():
    assert count_by_degree(algebra.markov_basis(tables.LogLinearModel((9, 9)).design)) == {2: 36**2}


def test_moves_and_binomials_correspond():
    assert algebra.move(algebra.binomial([2, 0, -3, 1], "w x y z"), "w x y z").tolist() == [
        2,
        0,
        -3,
        1,
    ]


def test_lattice_basis_with_intermediate_overflow():
    matrix = np.random.default_rng(0).integers(10**6, size=(2, 5))
    basis = sp.Matrix(algebra.lattice_basis(matrix))
    assert (sp.Matrix(matrix) * basis.T).is_zero_matrix
    minors = [basis[:, list(columns)].det() for columns in itertools.combinations(range(5), 3)]
    assert sp.gcd(minors) == 1


def test_an_invertible_matrix_has_no_moves():
    assert algebra.markov_basis(np.eye(3)).shape == (0, 3)


def test_large_entries_are_exact():
    assert algebra.markov_basis([[10**9 + 7, 10**9 + 9]]).tolist() == [[10**9 + 9, -(10**9) - 7]]


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[1, -1]], {}, "infinite"),
        ([[1, 0, 2]], {}, "infinite"),
        ([[1, 0.5]], {}, r"entry \(0, 1\) is 0.5"),
        ([1, 2, 3], {}, "Expected a matrix"),
        (np.random.default_rng(0).integers(1, 10**9, (4, 5)), {}, "64-bit"),
        (tables.LogLinearModel((4, 4, 4), NO_THREE_WAY).design, {"max_moves": 500}, "500 moves"),
        (tables.LogLinearModel((4, 4, 4), NO_THREE_WAY).design, {"seconds": 0}, "0 seconds. Raise"),
    ],
)
def test_invalid_input_and_limits(matrix, options, message):
    with pytest.raises(ValueError, match=message):
        algebra.markov_basis(matrix, **options)


def test_timeout_is_checked_during_row_reduction(monkeypatch):
    monkeypatch.setattr(
        "algstat_widgets.algebra.lattices.markov._project_and_lift", None
    )  # must not be reached
    with pytest.raises(ValueError, match="more than 0 seconds"):
        algebra.markov_basis(np.ones((1, 600), int), seconds=0)


def test_batch_size_does_not_change_the_basis(monkeypatch):
    design = tables.LogLinearModel((3, 3, 3), NO_THREE_WAY).design
    expected = algebra.markov_basis(design), algebra.lattice_basis(design)
    monkeypatch.setattr("algstat_widgets.core.progress._OPERATIONS_PER_BATCH", 1)
    assert np.array_equal(algebra.markov_basis(design), expected[0])
    assert np.array_equal(algebra.lattice_basis(design), expected[1])
