import itertools
from functools import cache

from hypothesis import strategies as st

from algstat_widgets.causal import Graph, LinearModel, random_dag


@st.composite
def dags(draw, max_nodes=6):
    order = draw(st.permutations("ABCDEFGHIJ"[: draw(st.integers(2, max_nodes))]))
    edges = [pair for pair in itertools.combinations(order, 2) if draw(st.booleans())]
    return Graph(edges, sorted(order))


def iter_statements(nodes):
    for x, y in itertools.combinations(nodes, 2):
        other_nodes = [node for node in nodes if node not in (x, y)]
        for size in range(len(other_nodes) + 1):
            yield from ((x, y, given) for given in itertools.combinations(other_nodes, size))


@cache
def list_all_dags(size):
    """Enumerate the DAGs by trying every orientation of every pair."""
    nodes = "ABCDEFG"[:size]
    options = [[(), [pair], [pair[::-1]]] for pair in itertools.combinations(nodes, 2)]
    graphs = (Graph(itertools.chain(*choice), nodes) for choice in itertools.product(*options))
    return [graph for graph in graphs if is_acyclic(graph)]


def is_acyclic(graph):
    try:
        return bool(graph.topological_order())
    except ValueError:
        return False


def simulate_linear_model(size, degree, n, seed, noise="gaussian"):
    model = LinearModel.random(random_dag(size, degree, rng=seed), noise=noise, rng=seed)
    return model, model.sample(n, rng=seed)
