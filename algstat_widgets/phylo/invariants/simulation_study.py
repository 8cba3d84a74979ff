"""Simulation studies of how often each method recovers the true quartet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.report import Report, Summary
from ...core.types import Array, Seed
from ...core.validation import MAX_TOTAL, as_choice, as_finite, as_integer
from ...data.alignment import Alignment
from ..patterns.validation import as_pattern_vectors, as_single_table
from ..substitution.general_models import GTR, GeneralMarkov, Mixture, ScaledModel, StrandSymmetric
from ..substitution.models import Model
from ..substitution.probabilities import pattern_probabilities
from ..substitution.simulation import simulate
from ..trees.quartets import SPLIT_ORDERS, quartet
from .flattenings import quartet_scores
from .lake import compute_lake_terms, compute_sign_test_pvalues
from .parsimony import parsimony_support


def sample_patterns(
    probabilities: Array, sites: int, draws: int | None = None, rng: Seed = None
) -> Array:
    """Draw multinomial pattern counts, in a time that does not grow with `sites`."""
    counts = np.random.default_rng(rng).multinomial(sites, as_pattern_vectors(probabilities), draws)
    return counts.reshape(*counts.shape[:-1], 4, 4, 4, 4)


def compute_parsimony_margin(
    long_length: ArrayLike, short_length: ArrayLike, model: Model | str = "JC69"
) -> Array:
    """Return the parsimony support of 12|34 minus that of 13|24, on the tree 12|34.

    Leaves 1 and 3 have `long_length`, and the other branches `short_length`. Where the margin is
    negative, parsimony converges to 13|24: the Felsenstein zone.
    """
    tree = quartet([long_length, short_length, long_length, short_length, short_length])
    support = parsimony_support(pattern_probabilities(tree, model))
    return support[..., 0] - support[..., 1]


@dataclass(frozen=True, repr=False, eq=False)
class RecoveryRates(Report):
    """How often each method ranks the true tree first.

    Attributes
    ----------
    sites : tuple of int
        The alignment lengths.
    rates : dict of str to ndarray
        By method, the fraction of successful draws at each length.
    draws : int
        The number of simulated alignments of each length.
    """

    sites: tuple[int, ...]
    rates: dict[str, Array]
    draws: int

    @override
    def summary(self) -> Summary:
        return Summary(
            f"How often the true tree comes first (sampled, {self.draws:,} runs)",
            [
                [f"{sites:,}", *(f"{rates[row]:.0%}" for rates in self.rates.values())]
                for row, sites in enumerate(self.sites)
            ],
            header=["sites", *self.rates],
        )


def _compute_four_point_sums(counts: Array) -> Array:
    """Return d₁₂ + d₃₄ and so on, in Jukes–Cantor distances. Neighbour joining picks the least."""
    bases = np.indices([4] * 4).reshape(4, 256)[np.array(SPLIT_ORDERS)]
    mismatch_counts = (
        as_pattern_vectors(counts) @ (bases[:, ::2] != bases[:, 1::2]).reshape(6, 256).T
    )
    p_distances = mismatch_counts / as_pattern_vectors(counts).sum(axis=-1, keepdims=True)
    return (
        -np.log(np.maximum(1 - 4 / 3 * p_distances, 1e-9))
        .reshape(*p_distances.shape[:-1], 3, 2)
        .sum(axis=-1)
    )


# Each returns the scores of the three splits; the least is the best.
METHODS: dict[str, Callable[[Array], Array]] = {
    "parsimony": lambda counts: -parsimony_support(counts),
    "Lake": lambda counts: compute_sign_test_pvalues(*compute_lake_terms(counts)),
    "neighbour joining": _compute_four_point_sums,
    "split score": lambda counts: quartet_scores(counts, "split"),
    "Erik+2": lambda counts: quartet_scores(counts, "erik+2", 1),
    "Erik+2, two classes": lambda counts: quartet_scores(counts, "erik+2", 2),
}


def compute_successes(counts: Array, method: str) -> Array:
    """Return 1 where `method` ranks 12|34 first, 1/k if it is among k tied, and otherwise 0."""
    as_choice(method, "method", METHODS)
    scores = METHODS[method](counts)
    is_best = scores == scores.min(axis=-1, keepdims=True)
    return is_best[..., 0] / is_best.sum(axis=-1)


def build_gc_drift_model(strength: float = 20.0) -> Model:
    """Build JC69, but with leaves 1 and 3 drifting to G and C at `strength` times the rate."""
    drifting = StrandSymmetric([strength, strength, 1, 1, 1, 1])
    return GeneralMarkov(np.full(4, 0.25), {"1": drifting, "3": drifting}, "JC69")


def simulate_drifting_example() -> Alignment:
    """Simulate three pairs of sisters. In two of them, one sister drifts towards G and C."""
    drifting = StrandSymmetric([9, 9, 1, 1, 1, 1])
    model = GeneralMarkov(np.full(4, 0.25), {"a_GC": drifting, "b_GC": drifting}, "JC69")
    tree = "(c1:.1,c2:.1,((a:.15,a_GC:.6):.025,(b:.15,b_GC:.6):.025):.1);"
    return simulate(tree, 8000, model, rng=0)


def recovery_rates(
    lengths: Sequence[float],
    sites: ArrayLike,
    model: Model | str = "JC69",
    *,
    methods: Sequence[str] = ("Lake", "parsimony"),
    draws: int = 2000,
    rng: Seed = None,
) -> RecoveryRates:
    """Estimate by simulation how often each method recovers the quartet 12|34.

    Parameters
    ----------
    lengths : sequence of float
        The five branch lengths, as for `quartet`.
    sites : int or sequence of int
        The alignment lengths.
    model : Model or str
        The substitution model, or the name of a group-based one.
    methods : sequence of str
        Any of "parsimony", "Lake", "neighbour joining", "split score", "Erik+2" and
        "Erik+2, two classes".
    draws : int
        The number of alignments of each length, at most 20,000.
    rng : int or Generator, optional
        The seed or generator of the random numbers.

    Returns
    -------
    RecoveryRates
        A tie among k trees that include the true one counts as 1/k.
    """
    sizes = tuple(
        as_integer(size, "sites", 1, MAX_TOTAL) for size in as_finite(sites, "sites").flat
    )
    if not sizes or isinstance(methods, str) or not len(methods):
        raise ValueError(
            f"sites and methods must be nonempty lists, got {list(sizes)} and {methods!r}."
        )
    draws, generator = as_integer(draws, "draws", 1, 20_000), np.random.default_rng(rng)
    tree = quartet(np.atleast_1d(as_finite(lengths, "Branch lengths")).tolist())
    probabilities = as_single_table(pattern_probabilities(tree, model))
    samples = (sample_patterns(probabilities, size, draws, generator) for size in sizes)
    rates = np.array(
        [[compute_successes(counts, method).mean() for method in methods] for counts in samples]
    )
    return RecoveryRates(sizes, dict(zip(methods, rates.T, strict=True)), draws)


def build_gtr_mixture(classes: int) -> Model:
    """Build a fixed mixture of GTR processes, each with its own rate and base frequencies."""
    generator = np.random.default_rng(classes)
    processes = [
        GTR(generator.uniform(0.3, 3, 6), generator.dirichlet([6] * 4)) for _ in range(classes)
    ]
    rates = 2 * np.arange(1, classes + 1) / (classes + 1)
    return Mixture(list(map(ScaledModel, processes, rates, strict=True)))


class RecoveryGrid:
    """The recovery rates of all `METHODS` on a grid of trees with two long branches."""

    def __init__(
        self,
        long_lengths: Array,
        short_lengths: Array,
        sites: int,
        model: Model | str,
        rng: Seed = None,
    ) -> None:
        tree = quartet(
            [
                long_lengths[:, None],
                short_lengths,
                long_lengths[:, None],
                short_lengths,
                short_lengths,
            ]
        )
        self._probabilities, self._sites = pattern_probabilities(tree, model), sites
        self._generator = np.random.default_rng(rng)
        self._totals = [np.zeros((len(METHODS), len(long_lengths), len(short_lengths)))]

    def compute_rates(self, draws: int) -> dict[str, Array]:
        """Return each method's rates over the first `draws` replicates, simulating any missing."""
        while len(self._totals) <= draws:
            counts = sample_patterns(self._probabilities, self._sites, rng=self._generator)
            self._totals.append(
                self._totals[-1] + [compute_successes(counts, method) for method in METHODS]
            )
        return dict(zip(METHODS, self._totals[draws] / draws, strict=True))
