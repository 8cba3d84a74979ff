"""Block models with latent block assignments."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from ..core.formatting import format_count, format_number
from ..core.progress import ProgressMonitor
from ..core.types import Array, Seed
from ..core.validation import as_choice, as_integer
from ..sampling.parallel import draw_seeds
from ..sampling.result import TestResult
from .chain import Statistic
from .exact import choose_statistic, format_lower_tail_notes, run_mcmc_test
from .fitted import NetworkFit
from .model import as_model
from .network import NetworkxGraph, as_network

_MODELS = ("degree-corrected", "block")
_INVERSE_TEMPERATURES = np.linspace(1, 0.5, 6).tolist()
_BURN_IN_SWEEPS, _SWEEPS_PER_EXCHANGE, _STEPS_PER_DRAW = 60, 4, 30_000
_STEPS_PER_BATCH = 200_000


def _canonicalize_blocks(blocks: Array) -> tuple[int, ...]:
    """Renumber the blocks in the order of their first nodes."""
    first = np.unique(blocks, return_index=True)[1]
    return tuple(np.argsort(np.argsort(first))[blocks].tolist())


def plausible_blocks(
    graph: NetworkxGraph,
    k: int,
    model: str = "degree-corrected",
    *,
    draws: int = 20,
    rng: Seed = None,
) -> list[tuple[dict[Hashable, int], float]]:
    """Sample block assignments from their posterior distribution.

    A single chain would stay near its first mode, so it exchanges states with chains on flatter
    powers of the posterior (parallel tempering).

    Parameters
    ----------
    graph : networkx.Graph
        An undirected simple graph.
    k : int
        The number of blocks, at most 30.
    model : str
        "degree-corrected" or "block".
    draws : int
        The number of posterior draws of the assignment.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.

    Returns
    -------
    list of (dict, float)
        Each distinct assignment {node: block} with its relative frequency, the most frequent
        first.
    """
    from scipy.sparse import csr_array

    from .latent_kernel import run_block_chain

    network = as_network(graph)
    as_choice(model, "model", _MODELS)
    if network.directed or network.multiple:
        raise ValueError("Latent blocks require graph to be undirected, with no multi-edges.")
    node_count, generator = len(network.nodes), np.random.default_rng(rng)
    k, draws = as_integer(k, "k", 1, min(node_count, 30)), as_integer(draws, "draws", 1, 10**5)
    arcs = np.vstack([network.edges, network.edges[:, ::-1]]).T
    adjacency = csr_array((np.ones(arcs.shape[1]), tuple(arcs)), (node_count, node_count))
    adjacency_lists = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)

    def create_replica() -> tuple[Array, Array]:
        blocks = generator.permutation(node_count) % k
        edge_counts = np.bincount(k * blocks[arcs[0]] + blocks[arcs[1]], minlength=k * k)
        return blocks, edge_counts.reshape(k, k)

    def run_replica(state: tuple[Array, Array], power: float, steps: int) -> float:
        for completed_steps in range(0, steps, _STEPS_PER_BATCH):
            seed, batch = (
                draw_seeds(generator, 1)[0],
                min(steps - completed_steps, _STEPS_PER_BATCH),
            )
            log_posterior = run_block_chain(
                seed, *adjacency_lists, *state, model != "block", power, batch
            )
            monitor.update(batch)
        return log_posterior

    burn_in, exchange_steps = (
        _BURN_IN_SWEEPS * node_count * k,
        _SWEEPS_PER_EXCHANGE * node_count * k,
    )
    # Small graphs tend to have multimodal posteriors, and can afford more exchange rounds.
    exchange_count = max(int(_STEPS_PER_DRAW * min(20 / draws, 1)) // max(exchange_steps, 200), 2)
    rounds, assignment_counts = range(-draws // 4, draws), Counter[tuple[int, ...]]()
    with ProgressMonitor(
        "Blocks",
        len(_INVERSE_TEMPERATURES) * (burn_in + len(rounds) * exchange_count * exchange_steps),
    ) as monitor:
        states = sorted(
            (create_replica() for _ in _INVERSE_TEMPERATURES),
            key=lambda state: -run_replica(state, 1.0, burn_in),
        )
        for draw in rounds:
            for _ in range(exchange_count):
                log_posteriors = [
                    run_replica(*replica, exchange_steps)
                    for replica in zip(states, _INVERSE_TEMPERATURES, strict=True)
                ]
                for hot in reversed(range(1, len(states))):
                    log_ratio = (_INVERSE_TEMPERATURES[hot - 1] - _INVERSE_TEMPERATURES[hot]) * (
                        log_posteriors[hot] - log_posteriors[hot - 1]
                    )
                    if log_ratio > -generator.exponential():
                        states[hot - 1], states[hot] = states[hot], states[hot - 1]
                        log_posteriors[hot - 1] = log_posteriors[hot]
            if draw >= 0:
                assignment_counts[_canonicalize_blocks(states[0][0])] += 1
    return [
        (dict(zip(network.nodes, labels, strict=True)), n / draws)
        for labels, n in assignment_counts.most_common()
    ]


def latent_block_test(
    graph: NetworkxGraph,
    k: int,
    model: str = "degree-corrected",
    *,
    statistic: Statistic | None = None,
    draws: int = 20,
    rng: Seed = None,
) -> TestResult:
    """Average the exact test with known blocks over `plausible_blocks`.

    The blocks are estimated from the same graph, so the test tends to be conservative.

    Parameters
    ----------
    graph : networkx.Graph
        An undirected simple graph.
    k : int
        The number of blocks, at most 30.
    model : str
        "degree-corrected" or "block".
    statistic : str or callable, optional
        The test statistic, as for `exact_test`.
    draws : int
        The number of posterior draws of the assignment.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.

    Returns
    -------
    TestResult

    References
    ----------
    Karwa, Pati, Petrović and others (2016), arXiv:1612.06040.
    """
    generator, tests, weights = np.random.default_rng(rng), [], []
    for blocks, weight in plausible_blocks(graph, k, model, draws=draws, rng=generator):
        network_model = as_model(graph, model, blocks=blocks)
        steps = 2000 * max(len(network_model.network.edges), 20)
        tests.append(
            run_mcmc_test(
                NetworkFit.from_model(network_model),
                choose_statistic(network_model, statistic),
                steps,
                generator,
            )
        )
        weights.append(weight)

    pvalues = np.array([test.pvalue for test in tests])
    errors = np.array([test.stderr for test in tests])
    mean = float(weights @ pvalues)
    variance = weights @ (pvalues - mean) ** 2 / draws + np.square(weights) @ errors**2
    lower = float(weights @ np.array([test.lower_pvalue for test in tests]))
    observed = float(weights @ np.array([test.statistic for test in tests]))
    title = f"Test of {network_model} with {format_count(k, 'unknown block')}"
    name = f"mean {tests[0].statistic_name}"
    draw_count = sum(test.draws or 0 for test in tests)
    if not draw_count:  # the fiber of every assignment contains only the data
        return replace(tests[0], title=title, statistic_name=name, statistic=observed)
    range_text = (
        f"Averaged over {format_count(len(tests), 'assignment')} of the nodes, with p from "
        f"{format_number(pvalues.min(), 2)} to {format_number(pvalues.max(), 2)}"
    )
    return TestResult(
        title=title,
        statistic_name=name,
        statistic=observed,
        pvalue=min(mean, 1.0),
        lower_pvalue=min(lower, 1.0),
        method="Metropolis walk",
        stderr=float(np.sqrt(variance)),
        draws=draw_count,
        notes=(*network_model.network.notes, *format_lower_tail_notes(range_text, lower, observed)),
    )
