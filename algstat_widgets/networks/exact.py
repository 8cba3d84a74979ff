"""Goodness-of-fit tests for network models."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Unpack

import numpy as np

from ..core.formatting import format_number, format_probability
from ..core.progress import ProgressMonitor
from ..core.types import Array, Seed
from ..core.validation import as_integer
from ..sampling import pvalues
from ..sampling.chains import CHAIN_COUNT, STEPS_PER_BATCH, run_until_mixed
from ..sampling.parallel import draw_seeds
from ..sampling.pvalues import PValueEstimate
from ..sampling.result import TestResult
from .chain import Chain, Statistic
from .fitted import NetworkFit
from .model import ModelOptions, NetworkModel, as_model
from .network import NetworkxGraph

MAX_STEPS = 10**9
MAX_SAMPLED_ELEMENTS = 10**7  # nodes and edges in all the graphs
_TARGET_STEPS = 10**8  # the target for the first round on a large graph
_SINGLETON_NOTE = "Only one graph has these statistics, so the data cannot speak against the model."


def choose_statistic(model: NetworkModel, statistic: Statistic | None) -> Statistic:
    """Return `statistic` or the default; raise ValueError if it is constant on the fiber."""
    has_constant_pearson = (
        not model.degrees and len(model.labels) < 2 and not model.network.multiple
    )
    if statistic is None:
        return "triangles" if has_constant_pearson else "pearson"
    if statistic == "mutual" and not model.network.directed:
        raise ValueError("The statistic 'mutual' requires a directed graph; graph is undirected.")
    is_constant = {
        "pearson": has_constant_pearson,
        "triangles": model.name == "bipartite",
        "mutual": model.reciprocation,
    }
    if isinstance(statistic, str) and is_constant.get(statistic):
        alternative = "pearson" if model.degrees else "triangles"
        raise ValueError(
            f"Under {model}, {statistic!r} is constant on the fiber, so it cannot be a test "
            f"statistic. Use {alternative!r} or your own statistic."
        )
    return statistic


def get_statistic_name(model: NetworkModel, statistic: Statistic) -> str:
    """Return the display name of `statistic`."""
    if callable(statistic):
        return getattr(statistic, "__name__", "statistic").replace("<lambda>", "statistic")
    triangles = "transitive triples" if model.network.directed else "triangles"
    return {"pearson": "Pearson's X²", "triangles": triangles, "mutual": "mutual dyads"}[statistic]


def format_lower_tail_notes(prefix: str, lower_pvalue: float, observed: float) -> list[str]:
    """Report the lower tail after `prefix`, with a warning if it is at most 0.025."""
    notes = [f"{prefix}; the lower tail has p = {format_probability(lower_pvalue, 2)}."]
    if lower_pvalue <= 0.025:
        notes.append(
            f"This is no good fit: {format_number(observed)} is far below what the model gives."
        )
    return notes


def format_tail_notes(estimate: PValueEstimate, observed: float) -> list[str]:
    """Describe the null distribution and the lower tail."""
    null, lower_pvalue = estimate.null, estimate.lower_pvalue
    if min(estimate.pvalue, lower_pvalue) == 1:
        return ["Every graph drawn had the statistic of the data, so it tests nothing here."]
    mean, deviation = format_number(null.mean(), 3), format_number(null.std(), 2)
    prefix = f"Under the model the statistic is {mean} ± {deviation}"
    return format_lower_tail_notes(prefix, lower_pvalue, observed)


def run_mcmc_test(
    fit: NetworkFit, statistic: Statistic, steps: int | None, rng: Seed
) -> TestResult:
    """Run Markov chains on the fiber of `fit` until they mix, and return the test."""
    chains = [
        Chain(fit, statistic, seed) for seed in draw_seeds(np.random.default_rng(rng), CHAIN_COUNT)
    ]
    observed, edge_count = chains[0].value, len(fit.model.network.edges)
    title, name = f"Exact test of {fit.model}", get_statistic_name(fit.model, statistic)
    if fit.is_rigid:
        notes = *fit.model.network.notes, _SINGLETON_NOTE
        estimate = pvalues.compute_singleton_pvalue(observed)
        return estimate.to_result(title, name, observed, notes=notes)
    thin = max(edge_count, 20)  # about one trial for each edge between records
    draws = int(np.clip(_TARGET_STEPS // thin, 800, 2000 if callable(statistic) else 20_000))
    if steps is not None:
        steps = as_integer(steps, "steps", 1, 10**12)
        draws = int(np.clip(steps // thin, 800, 10**6))
        thin = max(steps // draws, thin)
    elif callable(statistic):
        thin *= 5  # steps cost little beside building a graph for each record
    advice = "The statistics may leave only one graph, or only a few. Otherwise raise steps=."
    max_steps = max(min(MAX_STEPS, 500 * draws * thin), 8 * draws * thin)
    chain_output = run_until_mixed(
        lambda index, step_count, output: chains[index].advance(step_count, output),
        draws,
        thin,
        max_steps,
        advice,
        series_count=2,
    )
    estimate = pvalues.compute_mcmc_pvalue(chain_output, observed)
    notes = *fit.notes, *format_tail_notes(estimate, observed)
    return estimate.to_result(title, name, observed, notes=notes)


def exact_test(
    graph: NetworkxGraph,
    model: str = "beta",
    *,
    statistic: Statistic | None = None,
    steps: int | None = None,
    rng: Seed = None,
    **options: Unpack[ModelOptions],
) -> TestResult:
    """Test a network model, conditional on its sufficient statistics.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    statistic : str or callable, optional
        "pearson", "triangles", "mutual" or a function of a graph. The default is "pearson", or
        "triangles" where that is constant.
    steps : int, optional
        The approximate number of steps in the first round. The chains run longer until they have
        mixed.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.
    **options
        `blocks`: a node attribute, {node: label}, a list of labels, or a list of sets of nodes.
        `covariates`: categorical node attributes; the number of edges between any two categories
        is fixed. `reciprocation`: for p₁, "zero", "constant" or "dyad". `weight`: an edge
        attribute that holds counts.

    Returns
    -------
    TestResult
        Its `pvalue` is the upper tail, and its `lower_pvalue` the lower.

    Raises
    ------
    NotMixed
        If the chains fail the convergence diagnostics.

    Examples
    --------
    >>> import networkx as nx
    >>> round(exact_test(nx.karate_club_graph(), statistic="triangles", rng=0).pvalue, 1)
    0.1
    """
    network_model = as_model(graph, model, **options)
    statistic = choose_statistic(network_model, statistic)
    fit = NetworkFit.from_model(network_model)
    return replace(run_mcmc_test(fit, statistic, steps, rng), expected=fit)


def iterate_fiber_samples(
    fit: NetworkFit, statistic: str, thin: int, rng: Seed
) -> Iterator[tuple[float, Array]]:
    """Yield the statistic and the edge list of sampled graphs, `thin` steps apart."""
    chain, output = (
        Chain(fit, statistic, draw_seeds(np.random.default_rng(rng), 1)[0]),
        np.empty((1, 2)),
    )
    while True:
        for completed_steps in range(0, 0 if fit.is_rigid else thin, STEPS_PER_BATCH):
            chain.advance(min(thin - completed_steps, STEPS_PER_BATCH), output)
        yield chain.value, chain.edges


def sample_fiber(
    graph: NetworkxGraph,
    model: str = "beta",
    draws: int = 1,
    *,
    steps: int | None = None,
    rng: Seed = None,
    **options: Unpack[ModelOptions],
) -> list[NetworkxGraph]:
    """Sample graphs with the same sufficient statistics as `graph`.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    draws : int
        The number of graphs.
    steps : int, optional
        The number of steps between two graphs; by default 30 for each edge.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.
    **options
        The model options, as for `exact_test`.

    Returns
    -------
    list[networkx.Graph]
    """
    fit = NetworkFit.from_model(as_model(graph, model, **options))
    network = fit.model.network
    thin = 30 * len(network.edges) if steps is None else as_integer(steps, "steps", 1, MAX_STEPS)
    max_draws = max(MAX_SAMPLED_ELEMENTS // (len(network.nodes) + len(network.edges)), 1)
    samples = islice(
        iterate_fiber_samples(fit, "mutual", thin, rng), as_integer(draws, "draws", 1, max_draws)
    )
    return [network.to_networkx(edges) for _, edges in samples]


def simulation_test(
    graph: NetworkxGraph,
    model: str = "beta",
    *,
    statistic: Statistic = "triangles",
    draws: int = 1000,
    rng: Seed = None,
    **options: Unpack[ModelOptions],
) -> TestResult:
    """Compare the data with graphs simulated from the fitted model.

    This is the usual heuristic, provided for contrast. It treats the estimate as the true
    parameter, so its p-value is not calibrated.

    Parameters
    ----------
    graph : networkx.Graph
        The observed graph, with no self-loops.
    model : str
        "erdos-renyi", "beta", "p1", "block", "degree-corrected" or "bipartite".
    statistic : str or callable
        "pearson", "triangles", "mutual" or a function of a graph.
    draws : int
        The number of graphs.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.
    **options
        The model options, as for `exact_test`.

    Returns
    -------
    TestResult
    """
    fit, generator = (
        NetworkFit.from_model(as_model(graph, model, **options)),
        np.random.default_rng(rng),
    )
    observed, values = Chain(fit, statistic).value, np.empty(as_integer(draws, "draws", 1, 10**6))
    with ProgressMonitor("Simulated graphs", len(values), "graphs") as monitor:
        for index in range(len(values)):
            edges = fit.sample_edges(generator)
            values[index] = Chain(fit, statistic, edges=edges).value
            monitor.update()
    estimate = pvalues.compute_monte_carlo_pvalue(values, observed)
    return replace(estimate, method="simulation from the fit").to_result(
        f"Heuristic check of {fit.model}",
        get_statistic_name(fit.model, statistic),
        observed,
        expected=fit,
        notes=(
            *fit.notes,
            *format_tail_notes(estimate, observed),
            "This p-value is not calibrated.",
        ),
    )
