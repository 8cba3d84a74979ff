"""Graphs, models and structure learning, against andrey-core, gadjid, cliquepicking and networkx.

Data are 1,000 cases of a random linear model. Both sides get the same array, or the same graph in
their own form.
"""

import itertools
from functools import partial

import numpy as np

from algstat_widgets import causal
from algstat_widgets.causal.structure import counting

from .job import job
from .mixed_graphs import simulate_mixed_data
from .older_python import call_in_older_python

CASES = 1000


def label_sizes(noun, *counts):
    return {f"{count:,} {noun}": count for count in counts}


def simulate_linear_data(rng, nodes, degree=3, noise="gaussian", cases=CASES):
    model = causal.LinearModel.random(
        causal.random_dag(nodes, degree, rng=rng), noise=noise, rng=rng
    )
    return model.sample(cases, rng=rng).to_numpy()


def simulate_categorical_data(rng, nodes):
    model = causal.DiscreteModel.random(causal.random_dag(nodes, 2, rng=rng), 3, rng=rng)
    return model.sample(5 * CASES, rng=rng).to_numpy()


def simulate_wide_data(rng, nodes):
    """Like gene expression: 71 cases, and a few factors that make most pairs correlated."""
    return simulate_linear_data(rng, nodes, 2, cases=71) + rng.normal(size=(71, 3)) @ rng.normal(
        size=(3, nodes)
    )


def draw_chordal_graph(rng, nodes):
    """Each new node joins a clique of up to five earlier ones."""
    cliques, edges = [[0]], []
    for node in range(1, nodes):
        clique = rng.permutation(cliques[rng.integers(len(cliques))])[: rng.integers(1, 6)].tolist()
        edges += [(other, node) for other in clique]
        cliques.append([*clique, node])
    return causal.Graph(edges).skeleton()


def pair_with_andrey(ours, name, data, **options):
    import andrey

    return partial(ours, data), partial(getattr(andrey, name), data, **options)


@job("PC", label_sizes("variables", 10, 100, 1000), of=[causal.pc], peer="andrey-core")
def pc(rng, nodes):
    return pair_with_andrey(causal.pc, "pc", simulate_linear_data(rng, nodes), alpha=0.01)


@job("PC, 6 neighbours", label_sizes("variables", 10, 50, 500), of=[causal.pc], peer="andrey-core")
def denser_pc(rng, nodes):
    return pair_with_andrey(causal.pc, "pc", simulate_linear_data(rng, nodes, 6), alpha=0.01)


@job("PC, 71 cases", label_sizes("genes", 40, 400, 4088), of=[causal.pc], peer="andrey-core")
def wide_pc(rng, nodes):
    ours, theirs = pair_with_andrey(causal.pc, "pc", simulate_wide_data(rng, nodes), alpha=0.01)
    return ours, theirs if nodes < 1000 else None


@job(
    "PC, 5,000 cases of categories",
    label_sizes("variables", 10, 30, 300),
    of=[causal.pc],
    peer="andrey-core",
)
def discrete_pc(rng, nodes):
    ours = partial(causal.pc, test="g2")
    return pair_with_andrey(
        ours, "pc", simulate_categorical_data(rng, nodes), alpha=0.01, indep_test="gsq"
    )


@job(
    "PC, 2,000 mixed cases", label_sizes("variables", 10, 30, 100), of=[causal.pc, causal.as_cases]
)
def mixed_pc(rng, nodes):
    return partial(causal.pc, simulate_mixed_data(rng, nodes)[1])


@job("GES, 2,000 mixed cases", label_sizes("variables", 10, 30, 300), of=[causal.ges])
def mixed_ges(rng, nodes):
    return partial(causal.ges, simulate_mixed_data(rng, nodes)[1])


@job(
    "One regression test",
    label_sizes("cases", 1000, 10_000, 100_000),
    of=[causal.independence_test],
)
def regression_test(rng, cases):
    frame = simulate_mixed_data(rng, 4, cases)[1]
    x, y, *given = frame.columns
    return partial(causal.independence_test, frame, x, y, given, test="regression")


@job("One rank test", label_sizes("cases", 1000, 100_000, 10**6), of=[causal.independence_test])
def rank_test(rng, cases):
    return partial(
        causal.independence_test,
        simulate_linear_data(rng, 4, cases=cases),
        0,
        1,
        [2, 3],
        test="rank",
    )


@job("GES", label_sizes("variables", 10, 30, 300), of=[causal.ges], peer="andrey-core")
def ges(rng, nodes):
    return pair_with_andrey(causal.ges, "ges", simulate_linear_data(rng, nodes))


@job(
    "GES, 6 neighbours", label_sizes("variables", 10, 20, 200), of=[causal.ges], peer="andrey-core"
)
def denser_ges(rng, nodes):
    return pair_with_andrey(causal.ges, "ges", simulate_linear_data(rng, nodes, 6))


@job(
    "GES, 5,000 cases of categories",
    label_sizes("variables", 5, 15, 150),
    of=[causal.ges],
    peer="andrey-core",
)
def discrete_ges(rng, nodes):
    ours, score = partial(causal.ges, score="discrete"), "local_score_BIC_categorical"
    return pair_with_andrey(ours, "ges", simulate_categorical_data(rng, nodes), score_func=score)


@job("BIC of a DAG", label_sizes("variables", 10, 100, 1000), of=[causal.bic])
def bic(rng, nodes):
    dag = causal.random_dag(nodes, 3, rng=rng)
    return partial(causal.bic, causal.LinearModel.random(dag, rng=rng).sample(CASES, rng=rng), dag)


@job(
    "Exact search",
    label_sizes("variables", 8, 14, 17),
    of=[causal.exact_search],
    peer="andrey-core",
)
def exact_search(rng, nodes):
    ours, theirs = pair_with_andrey(
        causal.exact_search, "exact_search", simulate_linear_data(rng, nodes)
    )
    return ours, theirs if nodes < 15 else None


@job("MMHC", label_sizes("variables", 10, 50, 500), of=[causal.mmhc])
def mmhc(rng, nodes):
    return partial(causal.mmhc, simulate_linear_data(rng, nodes))


@job("Sparsest permutation", label_sizes("variables", 5, 12, 15), of=[causal.sparsest_permutation])
def sparsest(rng, nodes):
    return partial(causal.sparsest_permutation, simulate_linear_data(rng, nodes))


@job(
    "Greedy sparsest permutation",
    label_sizes("variables", 5, 10, 100),
    of=[causal.greedy_sparsest_permutation],
)
def greedy_sparsest(rng, nodes):
    return partial(causal.greedy_sparsest_permutation, simulate_linear_data(rng, nodes), rng=rng)


@job("Minimal I-map", label_sizes("variables", 5, 20, 200), of=[causal.minimal_imap])
def minimal_imap(rng, nodes):
    return partial(
        causal.minimal_imap, simulate_linear_data(rng, nodes), rng.permutation(nodes).tolist()
    )


@job("Polytopes", label_sizes("nodes", 4, 5, 6), of=[causal.associahedron, causal.permutohedron])
def polytopes(rng, nodes):
    dag = causal.random_dag(nodes, rng=rng)
    return lambda: (causal.associahedron(dag), causal.permutohedron(nodes))


@job("DirectLiNGAM", label_sizes("variables", 5, 10, 100), of=[causal.lingam], peer="andrey-core")
def lingam(rng, nodes):
    return pair_with_andrey(
        causal.lingam, "direct_lingam", simulate_linear_data(rng, nodes, noise="uniform")
    )


@job("Equal variances", label_sizes("variables", 10, 30, 300), of=[causal.equal_variances])
def equal_variances(rng, nodes):
    return partial(causal.equal_variances, simulate_linear_data(rng, nodes))


@job(
    "Cause or effect",
    label_sizes("cases", 100, 1000, 10_000),
    of=[causal.cause_or_effect],
    peer="andrey-core",
)
def cause_or_effect(rng, cases):
    model = causal.StructuralModel("X --> Y", {"Y": lambda x, noise: np.tanh(2 * x) + noise / 2})
    ours, theirs = pair_with_andrey(
        causal.cause_or_effect, "anm", model.sample(cases, rng=rng).to_numpy()
    )
    return ours, theirs if cases <= 1000 else None


@job("Additive noise", label_sizes("variables", 3, 5, 10), of=[causal.additive_noise])
def additive_noise(rng, nodes):
    dag = causal.random_dag(nodes, rng=rng)
    equations = dict.fromkeys(
        dag.nodes, lambda *inputs: sum(map(np.tanh, inputs[:-1])) + inputs[-1] / 2
    )
    return partial(
        causal.additive_noise, causal.StructuralModel(dag, equations).sample(CASES, rng=rng)
    )


@job(
    "d-separation",
    label_sizes("nodes", 10, 500, 5000),
    of=[causal.d_separated, causal.d_connected, causal.m_separated],
    peer="networkx",
)
def separation(rng, nodes):
    import networkx as nx

    dag = causal.random_dag(nodes, 3, rng=rng)
    x, y, *given = rng.choice(dag.nodes, 2 + nodes // 10, replace=False).tolist()
    theirs = partial(nx.is_d_separator, dag.to_networkx(), x, y, set(given))
    return partial(causal.d_separated, dag, x, y, given), theirs


@job(
    "Paths and treks",
    label_sizes("nodes", 5, 8, 10),
    of=[causal.paths, causal.treks, causal.trek_rule],
)
def paths(rng, nodes):
    dag = causal.random_dag(nodes, 4, rng=rng)
    x, y = dag.topological_order()[-2:]
    return lambda: (causal.paths(dag, x, y), causal.trek_rule(dag, x, y))


@job(
    "CPDAG, a member, and Meek's rules",
    label_sizes("nodes", 10, 500, 5000),
    of=[causal.cpdag, causal.member, causal.meek, causal.colliders, causal.equivalent],
)
def classes(rng, nodes):
    dag = causal.random_dag(nodes, 3, rng=rng)

    def run_job():
        essential = causal.cpdag(dag)
        return causal.equivalent(
            causal.member(essential), causal.meek(essential)
        ), causal.colliders(dag)

    return run_job


def bind_cliquepicking(function, graph):
    both_ways = [pair for x, y, *_ in graph.edges for pair in ((x, y), (y, x))]
    return call_in_older_python("cliquepicking", f"cliquepicking.{function}", both_ways)


@job(
    "Size of a chordal class",
    label_sizes("nodes", 10, 100, 1000),
    of=[causal.class_size],
    peer="cliquepicking",
)
def class_size(rng, nodes):
    graph = draw_chordal_graph(rng, nodes)
    return partial(causal.class_size, graph), bind_cliquepicking("mec_size", graph)


@job(
    "Members of a chordal class",
    label_sizes("nodes", 5, 10, 15),
    of=[causal.members],
    peer="cliquepicking",
)
def members(rng, nodes):
    graph = draw_chordal_graph(rng, nodes)
    while len(graph.edges) == nodes * (nodes - 1) // 2:  # the peer panics on a complete graph
        graph = draw_chordal_graph(rng, nodes)
    return lambda: list(causal.members(graph)), bind_cliquepicking("mec_list_dags", graph)


@job("Census of classes", label_sizes("nodes", 5, 6, 7), of=[causal.census, causal.count_classes])
def census(_, nodes):
    counting._count_classes.cache_clear()
    return partial(causal.census, nodes)


def draw_dag_pair(rng, nodes):
    """Also as sparse matrices, which are the faster of the two forms that gadjid takes."""
    import networkx as nx
    from scipy.sparse import csr_matrix

    dags = [causal.random_dag(nodes, 3, rng=rng) for _ in range(2)]
    arrays = (nx.to_scipy_sparse_array(dag.to_networkx(), dtype=np.int8) for dag in dags)
    return dags, [csr_matrix(array.toarray()) for array in arrays]


@job("SHD", label_sizes("nodes", 10, 500, 5000), of=[causal.shd], peer="gadjid")
def shd(rng, nodes):
    import gadjid

    dags, matrices = draw_dag_pair(rng, nodes)
    return partial(causal.shd, *dags), partial(gadjid.shd, *matrices)


@job("SID", label_sizes("nodes", 10, 500, 5000), of=[causal.sid], peer="gadjid")
def sid(rng, nodes):
    import gadjid

    dags, matrices = draw_dag_pair(rng, nodes)
    return partial(causal.sid, *dags), partial(
        gadjid.sid, *matrices, edge_direction="from row to column"
    )


@job("SID over a class", label_sizes("nodes", 10, 500, 5000), of=[causal.sid_bounds])
def sid_bounds(rng, nodes):
    return partial(causal.sid_bounds, *(causal.random_dag(nodes, 3, rng=rng) for _ in range(2)))


@job(
    "A random model, its covariance and 1,000 cases",
    label_sizes("nodes", 10, 200, 2000),
    of=[causal.random_dag, causal.covariance],
)
def simulation(rng, nodes):
    def run_job():
        model = causal.LinearModel.random(causal.random_dag(nodes, 3, rng=rng), rng=rng)
        return causal.covariance(model.dag, model.weights), model.sample(CASES, rng=rng)

    return run_job


@job("All partial correlations", label_sizes("nodes", 4, 8, 11), of=[causal.dependences])
def dependences(rng, nodes):
    dag = causal.random_dag(nodes, 3, rng=rng)
    return partial(causal.dependences, dag, rng.uniform(-1, 1, len(dag.edges)))


@job("Unfaithful hypersurfaces", label_sizes("nodes", 3, 5, 6), of=[causal.hypersurfaces])
def hypersurfaces(rng, nodes):
    return partial(causal.hypersurfaces, causal.random_dag(nodes, 3, rng=rng))


def compute_fraction_by_inverses(dag, lam, draws, rng):
    """One batched inverse for each set of nodes gives ρ for each pair in it, given the rest."""
    size = len(dag.nodes)
    weights = np.zeros((draws, size, size))
    for edge in dag.edges:
        weights[:, dag.index(edge.source), dag.index(edge.target)] = rng.uniform(-1, 1, draws)
    mixing = np.linalg.inv(np.eye(size) - weights)
    sigma, min_correlations = mixing.transpose(0, 2, 1) @ mixing, np.ones(draws)
    for count in range(2, size + 1):
        x, y = np.triu_indices(count, 1)
        for indices in map(np.array, itertools.combinations(range(size), count)):
            precision = np.linalg.inv(sigma[:, indices[:, None], indices])
            rho = np.abs(precision[:, x, y]) / np.sqrt(precision[:, x, x] * precision[:, y, y])
            connected = rho[:10].max(axis=0) > 1e-10
            min_correlations = np.minimum(
                min_correlations, rho[:, connected].min(axis=1, initial=1)
            )
    return np.mean(min_correlations <= lam)


@job(
    "Unfaithful fraction, λ = 0.001, 10,000 draws",
    label_sizes("nodes", 3, 6, 9),
    of=[causal.unfaithful_fraction],
    peer="NumPy",
)
def fraction(rng, nodes):
    dag = causal.random_dag(nodes, 3, rng=rng)
    ours = partial(causal.unfaithful_fraction, dag, 0.001, draws=10_000, rng=rng)
    return ours, partial(compute_fraction_by_inverses, dag, 0.001, 10_000, rng)


@job(
    "The same on random DAGs",
    label_sizes("nodes", 3, 7, 10),
    of=[causal.random_unfaithful_fraction],
)
def random_fraction(rng, nodes):
    return partial(causal.random_unfaithful_fraction, nodes, 2, 0.001, draws=10_000, rng=rng)
