import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algstat_widgets import algebra, datasets, tables
from algstat_widgets.tables import LogLinearModel
from algstat_widgets.tables.loglinear.moves import build_basic_moves

PAIRS = [[0, 1], [0, 2], [1, 2]]


@st.composite
def generate_models(draw):
    shape = tuple(
        draw(st.lists(st.integers(1, 3), min_size=2, max_size=4).filter(lambda s: np.prod(s) <= 24))
    )
    margin = st.lists(st.integers(0, len(shape) - 1), min_size=1, max_size=3, unique=True)
    return LogLinearModel(shape, draw(st.lists(margin, min_size=1, max_size=5)))


@pytest.mark.parametrize(
    ("data", "margins", "pearson", "ratio", "df"),
    [  # R's loglin, whose 13 for the last case ignores the boundary
        ("birthdays", None, 115.559632730585, 116.417831869267, 121),
        ("hair_eye_sex", PAIRS, 6.86902723863488, 6.76125041877211, 9),
        ("hair_eye_sex", [["Hair", "Eye"], "Sex"], 19.5671227310065, 19.8565610359708, 15),
        ("berkeley", [[0, 2], [1, 2]], 19.9384133778807, 21.7355067781328, 6),
        ("titanic", None, 1637.44546601916, 1243.6632311919, 25),
        (
            "titanic",
            list(itertools.combinations(range(4), 2)),
            109.646249209654,
            116.588033007158,
            10,
        ),
    ],
)
def test_fits_agree_with_r(data, margins, pearson, ratio, df):
    table = getattr(datasets, data)()
    fit = LogLinearModel(table, margins).fit(table)
    assert (fit.pearson, fit.likelihood_ratio, fit.df) == pytest.approx((pearson, ratio, df))


@given(generate_models(), st.integers(0, 99))
def test_birchs_theorem_and_the_degrees_of_freedom(model, seed):
    counts = np.random.default_rng(seed).poisson(1, model.shape)
    counts.flat[0] += 1
    fit, design = model.fit(counts), model.design
    fitted = fit.expected.counts.ravel()
    support = fitted > 0
    assert design @ fitted == pytest.approx(design @ counts.ravel())
    logs = np.log(fitted[support])
    assert design[:, support].T @ np.linalg.lstsq(design[:, support].T, logs)[0] == pytest.approx(
        logs, abs=1e-7
    )
    assert fit.df == support.sum() - np.linalg.matrix_rank(design[:, support])
    assert LogLinearModel.from_design(design, model.shape).fit(
        counts
    ).expected.counts.ravel() == pytest.approx(fitted)


@given(generate_models())
def test_structured_basis_matches_the_general_algorithm(model):
    def by_fiber(moves):
        return sorted(tuple(model.design @ move.ravel().clip(0)) for move in moves)

    assert by_fiber(model.markov_basis()) == by_fiber(algebra.markov_basis(model.design))


@given(generate_models())
def test_basic_moves_span_the_kernel(model):
    size = np.prod(model.shape)
    moves = [
        np.bincount(row, signs, size)
        for cells, signs in build_basic_moves(model.shape, model.facets)
        for row in cells
    ]
    moves = np.reshape([np.zeros(size), *moves], (-1, size))
    assert not (model.design @ moves.T).any()
    assert np.linalg.matrix_rank(moves) == model.df


def test_a_prime_piece_is_glued_to_an_edge():
    model = LogLinearModel((2,) * 5, [[0, 1], [1, 2], [2, 3], [3, 0], [3, 4]])
    assert len(model.markov_basis()) == len(algebra.markov_basis(model.design))


def test_graphs_on_five_nodes_against_networkx():
    for graph in (candidate for candidate in nx.graph_atlas_g()[:53] if len(candidate) == 5):
        model = LogLinearModel.graphical((2,) * 5, graph)
        assert model.is_graphical
        assert model.is_decomposable == nx.is_chordal(graph)
        assert set(map(frozenset, model.facets)) == set(map(frozenset, nx.find_cliques(graph)))
        for groups, given_ in model.independences():
            rest = graph.subgraph(n for n in graph if f"X{n + 1}" not in given_)
            assert len(groups) == nx.number_connected_components(rest)


def test_boundary_mle_with_positive_margins():
    counts = np.reshape([0, 2, 1, 3, 2, 2, 4, 0], (2, 2, 2))
    fit = LogLinearModel(counts, PAIRS).fit(counts)
    assert (fit.on_boundary, fit.df) == (True, 0)
    assert fit.expected.counts == pytest.approx(counts)
    assert "extended MLE" in repr(fit)


def test_the_ideal_of_conditional_independence():
    expected = algebra.Ideal("p111 p221 - p121 p211, p112 p222 - p122 p212")
    assert LogLinearModel((2, 2, 2), [[0, 2], [1, 2]]).ideal() == expected


def test_3x3xk_gains_no_kind_after_five_slices():
    five, six = (LogLinearModel((3, 3, k), PAIRS) for k in (5, 6))
    by_engine = algebra.markov_basis(six.design).reshape(-1, 3, 3, 6)
    assert len(tables.move_kinds(five.markov_basis())) == len(tables.move_kinds(by_engine)) == 6
    assert np.array_equal(six.markov_basis(), by_engine)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: LogLinearModel(datasets.berkeley(), [["Admit", "dept"]]), "mean 'Dept'"),
        (lambda: LogLinearModel((2, 2), [[0, 2]]), "Unknown axis 2"),
        (lambda: LogLinearModel((2, 2)).fit([[1, 2, 3], [4, 5, 6]]), "shape"),
        (
            lambda: LogLinearModel((2, 2), structural_zeros=np.eye(2)).fit([[1, 2], [3, 0]]),
            "X1 = 1, X2 = 1",
        ),
        (lambda: LogLinearModel.from_design([[1, 0, 1]]), "Column 1"),
        (lambda: LogLinearModel((100,) * 4), "limit"),
        (lambda: LogLinearModel((60, 60)).markov_basis(), "more than"),
    ],
)
def test_invalid_models_raise(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
