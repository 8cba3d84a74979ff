"""The exact test of a log-linear model."""

import contextlib
import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...core.errors import TooLarge
from ...core.formatting import format_number
from ...core.types import Array, Seed
from ...core.validation import as_choice, as_integer
from ...data.table import TableLike
from ...sampling import pvalues
from ...sampling.chains import NotMixed, run_until_mixed
from ...sampling.pvalues import PValueEstimate
from ...sampling.result import TestResult
from ..loglinear.fit import compute_chi_squared_tail
from ..loglinear.model import LogLinearModel, MarginsLike, as_model
from ..table import as_table
from .fiber import Fiber
from .line_fiber import find_probable_multiples
from .statistic_kinds import PROBABILITY
from .statistics import STATISTIC_NAMES, TableScorer, parse_statistic_kind
from .walk import MetropolisWalk

DEFAULT_DRAWS = 100_000
MAX_DRAWS = 10**8
MAX_STEPS = 4 * 10**8
_METHODS = ("auto", "enumeration", "independent draws", "Metropolis walk")
_MAX_SEARCH_NODES = {"auto": 2 * 10**6, "enumeration": 10**8}
_LINE_BATCH_SIZE = 2**15
_SINGLETON_NOTE = "The fiber has 1 table, so the data cannot speak against the model."

type Outcome = tuple[PValueEstimate, list[str]]  # with the notes for the result


def _list_tables(fiber: Fiber, max_nodes: int) -> tuple[Iterable[Array], int | None]:
    """Return batches of tables, and the size of the fiber if improbable tables are left out."""
    counts, basis = fiber.counts[fiber.support_indices], fiber.enumerator.basis
    if len(basis) == 1:
        multiples, fiber_size = find_probable_multiples(
            counts, fiber.expected[fiber.support_indices], basis[0]
        )
        if len(multiples) < min(fiber_size, max_nodes):
            slices = (
                multiples[i : i + _LINE_BATCH_SIZE]
                for i in range(0, len(multiples), _LINE_BATCH_SIZE)
            )
            steps = (np.arange(part.start, part.stop)[:, None] * basis for part in slices)
            return (counts + step for step in steps), fiber_size
    if not fiber.enumerator.is_estimated_within(max_nodes):
        raise TooLarge("The fiber is too large to list. Use method='auto'.")
    return fiber.enumerator.iterate_batches(5 * max_nodes), None


def _compute_pvalue_by_enumeration(fiber: Fiber, kind: int, max_nodes: int) -> Outcome:
    batches, fiber_size = _list_tables(fiber, max_nodes)
    scorer, probability_scorer = (
        TableScorer.from_expected(fiber.expected[fiber.support_indices], item)
        for item in (kind, PROBABILITY)
    )
    scorers = [probability_scorer] if kind == PROBABILITY else [scorer, probability_scorer]
    parts = [[item.compute_statistics(tables) for item in scorers] for tables in batches]
    values, negative_log_probabilities = np.concatenate(parts, axis=1)[[0, -1]]
    data, weights = (
        fiber.counts[fiber.support_indices],
        np.exp(negative_log_probabilities.min() - negative_log_probabilities),
    )
    if len(values) == 1:
        return pvalues.compute_singleton_pvalue(values[0]), [_SINGLETON_NOTE]
    note = f"The fiber has {fiber_size or len(values):,} tables"
    if kind == PROBABILITY:
        probability = (
            math.exp(
                negative_log_probabilities.min() - probability_scorer.compute_statistics(data)[0]
            )
            / weights.sum()
        )
        note += f", and this one has probability {format_number(probability)}"
    return pvalues.compute_exact_pvalue(values, weights, scorer.compute_statistics(data)[0]), [
        note + "."
    ]


def _compute_pvalue_by_mcmc(
    fiber: Fiber, scorer: TableScorer, draws: int, generator: np.random.Generator
) -> Outcome:
    moves, is_connected = fiber.walk_moves
    advice = "Merge sparse levels, test a smaller model, or raise draws=."
    if not moves.shape[0]:
        raise NotMixed(f"No available move applies to this table. {advice}")
    walk = MetropolisWalk(fiber.counts, moves, scorer, generator)
    thin = max(min(len(fiber.support_indices), MAX_STEPS // 8 // draws), 1)
    chains = run_until_mixed(walk.advance, draws, thin, max(MAX_STEPS, 400 * draws), advice)
    estimate = pvalues.compute_mcmc_pvalue(chains, scorer.compute_statistics(fiber.counts)[0])
    return estimate, [] if is_connected else [
        "The Markov basis is out of reach, so the walk used the smallest moves. The test is valid, "
        "conditional on the tables that they reach, which may not be the whole fiber."
    ]


def run_fiber_test(
    fiber: Fiber,
    df: int,
    statistic: str,
    method: str,
    draws: int,
    rng: Seed,
    *,
    title: str,
    input_notes: Sequence[str],
    log_weight: float = 0,
) -> TestResult:
    """Run the exact test on `fiber`. `log_weight` is the log of any extra weight of the data."""
    from scipy.special import gammaln

    kind, draws = parse_statistic_kind(statistic), as_integer(draws, "draws", 1, MAX_DRAWS)
    as_choice(method, "method", _METHODS)
    scorer, generator = TableScorer.from_expected(fiber.expected, kind), np.random.default_rng(rng)
    observed = float(scorer.compute_statistics(fiber.counts)[0])
    outcome: Outcome | None = None
    if df == 0:
        observed = observed if kind == PROBABILITY else 0.0
        outcome = pvalues.compute_singleton_pvalue(observed), [_SINGLETON_NOTE]
    elif method in _MAX_SEARCH_NODES:
        with contextlib.suppress(*[TooLarge] * (method == "auto")):
            outcome = _compute_pvalue_by_enumeration(fiber, kind, _MAX_SEARCH_NODES[method])
    if outcome is None:
        if fiber.create_plan and method != "Metropolis walk":
            outcome = (
                pvalues.compute_monte_carlo_pvalue(
                    fiber.create_plan().draw_tables(scorer, draws, generator)[0], observed
                ),
                [],
            )
        elif method == "independent draws":
            raise ValueError(
                "method='independent draws' needs a decomposable model. Use method='auto'."
            )
        else:
            outcome = _compute_pvalue_by_mcmc(fiber, scorer, draws, generator)
        if method == "auto":
            outcome[1].append("The fiber is too large to list, so it was sampled.")
    estimate, notes = outcome
    asymptotic_pvalue = None
    if kind == PROBABILITY:  # report it on a scale that does not depend on the fit
        shift = float(gammaln(fiber.counts + 1).sum()) - log_weight - observed
        estimate.null.values[:] += shift
        observed += shift
    else:
        asymptotic_pvalue = compute_chi_squared_tail(df, observed)
    return estimate.to_result(
        title,
        STATISTIC_NAMES[kind],
        observed,
        df=df,
        asymptotic_pvalue=asymptotic_pvalue,
        expected=fiber.observed.with_values(fiber.expected.reshape(fiber.model.shape)),
        notes=(*input_notes, *notes),
    )


def exact_test(
    table: TableLike,
    margins: MarginsLike | LogLinearModel | None = None,
    *,
    statistic: str = "pearson",
    draws: int = DEFAULT_DRAWS,
    method: str = "auto",
    structural_zeros: ArrayLike | None = None,
    rng: Seed = None,
) -> TestResult:
    """Test a log-linear model, conditional on the margins of the data.

    Small fibers are enumerated, decomposable models get independent draws, and the others a
    Metropolis walk.

    Parameters
    ----------
    table : TableLike
        The observed counts, in any form that `as_table` accepts.
    margins : list or LogLinearModel, optional
        The margins, such as [[0, 1], [2]], by axis index or name. The default is mutual
        independence.
    statistic : str
        "pearson", "likelihood-ratio" or "probability".
    draws : int
        The number of tables, if the fiber is sampled.
    method : str
        "auto", "enumeration", "independent draws" or "Metropolis walk".
    structural_zeros : array_like, optional
        A boolean mask of the impossible cells, in the shape of the table.
    rng : int or numpy.random.Generator, optional
        The seed or random number generator.

    Returns
    -------
    TestResult

    Raises
    ------
    NotMixed
        If a walk fails the convergence diagnostics. This is a ValueError.
    TooLarge
        If `method` is "enumeration" and the fiber is too large.

    References
    ----------
    Diaconis and Sturmfels (1998), Ann. Stat. 26:363.

    Examples
    --------
    >>> result = exact_test([[5, 1, 2], [2, 2, 4], [1, 5, 2]])
    >>> result.method, round(result.pvalue, 5)
    ('enumeration', 0.16763)
    """
    data = as_table(table)
    if margins is None and len(data.shape) < 2:
        raise ValueError("table must have at least two axes to test independence, got one.")
    fit = as_model(data, margins, structural_zeros).fit(data)
    fiber = Fiber(fit.model, fit.observed, fit.expected.counts)
    title = f"Exact test of {fit.model}"
    return run_fiber_test(
        fiber, fit.df, statistic, method, draws, rng, title=title, input_notes=fit.notes
    )
