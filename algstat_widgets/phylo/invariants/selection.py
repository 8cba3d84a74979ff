"""Choose a model for mixtures by its linear invariants (SPIn)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from ...core.formatting import format_count, format_fixed, format_list, format_probability
from ...core.report import Report, Summary
from ...core.types import Array
from ...core.validation import as_choice, as_counts, as_integer
from ...data.alignment import UNKNOWN, AlignmentLike
from ...io.alignment import as_alignment
from ..patterns.taxa import select_taxa
from ..substitution.symmetry import compute_orbit_labels, get_symmetry_group
from .symmetry_scores import compute_symmetry_pvalues

MODELS = ("JC69", "K80", "K81", "SSM", "GMM")
SIGNIFICANCE_LEVEL = 0.05
MIN_VARIABLE_SITES = 30
_MAX_CRITERION_TAXA = 12


def mixture_dimension(model: str, taxa: int) -> int:
    """Compute the dimension of the linear span of all mixtures of a model on all trees.

    Parameters
    ----------
    model : {"CFN", "JC69", "K80", "K81", "SSM", "GMM"}
        The name of an equivariant model.
    taxa : int
        The number of taxa.

    Returns
    -------
    int
        The number of orbits of site patterns under the model's symmetry group.

    Examples
    --------
    >>> [mixture_dimension(model, 4) for model in MODELS]
    [15, 36, 64, 128, 256]
    """
    group, taxa = get_symmetry_group(model), as_integer(taxa, "taxa", 1, 1000)
    fixed_states = (group == np.arange(group.shape[1])).sum(axis=1).tolist()
    return sum(count**taxa for count in fixed_states) // len(group)


def average_over_orbits(patterns: ArrayLike, model: str) -> Array:
    """Replace each pattern by the mean of its orbit: the MLE on the model's space of mixtures."""
    table = np.asarray(patterns)
    return np.mean(
        [table[np.ix_(*[permutation] * table.ndim)] for permutation in get_symmetry_group(model)],
        axis=0,
    )


def compute_pearson_residuals(counts: Array, model: str) -> Array:
    """Return (observed − expected) / √expected, for the MLE on the model's space of mixtures."""
    expected = average_over_orbits(counts, model)
    return (counts - expected) / np.sqrt(np.maximum(expected, 1e-9))


@dataclass(frozen=True, repr=False, eq=False)
class ModelChoice(Report):
    """A comparison of the five nested models.

    Attributes
    ----------
    sites : int
        The number of sites with a base in every taxon, which the information criteria use.
    log_likelihood : dict
        By model, the maximum on its space of mixtures. Empty for more than 12 taxa.
    parameters : dict
        By model, the number of free parameters of that space.
    pvalues : dict
        For each model but GMM, the test of its linear invariants.
    variable_sites : int
        The number of sites with two or more bases, including those with missing data.
    """

    sites: int
    log_likelihood: dict[str, float]
    parameters: dict[str, int]
    pvalues: dict[str, float]
    variable_sites: int

    @classmethod
    def from_counts(cls, patterns: ArrayLike) -> ModelChoice:
        """Compare the models on pattern counts.

        Parameters
        ----------
        patterns : array_like
            The counts, with one axis of length 4 for each taxon.

        Returns
        -------
        ModelChoice
        """
        table = as_counts(patterns, "Pattern counts")
        if set(table.shape) != {4}:
            raise ValueError(f"patterns must have 4 states on every axis, got shape {table.shape}.")
        return _compare_models(np.array(np.nonzero(table), np.uint8), table[table > 0])

    @property
    def aicc(self) -> dict[str, float]:
        """The corrected AIC by model; infinite unless `sites` exceeds its parameter count + 1."""
        n = self.sites
        return {
            model: 2 * k * n / (n - k - 1) - 2 * self.log_likelihood[model]
            if n > k + 1
            else math.inf
            for model, k in self.parameters.items()
        }

    @property
    def bic(self) -> dict[str, float]:
        """The Bayesian information criterion by model."""
        return {
            model: k * math.log(self.sites) - 2 * self.log_likelihood[model]
            for model, k in self.parameters.items()
        }

    def best(self, criterion: str = "tests") -> str | None:
        """Return the chosen model, or None if the data cannot decide.

        Parameters
        ----------
        criterion : {"tests", "aicc", "bic"}
            "tests" takes the simplest model that is not rejected at the 5% level.
            The information criteria need more sites than GMM has parameters, 4ⁿ − 1 for n taxa.

        Returns
        -------
        str or None
        """
        if as_choice(criterion, "criterion", ("tests", "aicc", "bic")) != "tests":
            scores = getattr(self, criterion)
            return min(scores, key=scores.get) if self._has_criteria else None
        chosen = next(model for model in MODELS if self.pvalues.get(model, 1) > SIGNIFICANCE_LEVEL)
        return chosen if chosen == "GMM" or self.variable_sites >= MIN_VARIABLE_SITES else None

    @property
    def _has_criteria(self) -> bool:
        return self.aicc.get("GMM", math.inf) < math.inf

    @property
    def verdict(self) -> str:
        """The choice of the tests, as a sentence."""
        if not (model := self.best()):
            return (
                f"The data cannot decide: {self.variable_sites} sites vary, and the tests need "
                f"{MIN_VARIABLE_SITES}."
            )
        return f"The tests choose {model}, the simplest model that they do not reject."

    @override
    def summary(self) -> Summary:
        header, notes = ["model", "p-value"], [self.verdict]
        rows = [
            [model, format_probability(self.pvalues[model], 2) if model in self.pvalues else "–"]
            for model in MODELS
        ]
        if not self._has_criteria:
            title = f"Mixture models on {format_count(self.variable_sites, 'variable site')}"
            notes.append("AICc and BIC need more sites than there are patterns.")
            return Summary(title, rows, header, notes)
        header += ["parameters", "log-likelihood", "AICc", "BIC"]
        for row, model in zip(rows, MODELS, strict=True):
            scores = (self.log_likelihood[model], self.aicc[model], self.bic[model])
            row += [f"{self.parameters[model]:,}", *(format_fixed(score, 1) for score in scores)]
        notes.append(f"AICc chooses {self.best('aicc')}, and BIC {self.best('bic')}.")
        return Summary(f"Mixture models on {format_count(self.sites, 'site')}", rows, header, notes)


def _compute_log_likelihood(model: str, patterns: Array, counts: Array) -> float:
    """Return the maximum on the space of mixtures, where each orbit is uniformly distributed."""
    _, first, orbit = np.unique(
        compute_orbit_labels(model, patterns), return_index=True, return_inverse=True
    )
    totals, representatives, group = (
        np.bincount(orbit, counts),
        patterns[:, first],
        get_symmetry_group(model),
    )
    stabilizer_sizes = sum(
        (permutation[representatives] == representatives).all(axis=0) for permutation in group
    )
    return float(totals @ np.log(totals * stabilizer_sizes / len(group) / counts.sum()))


def _compare_models(patterns: Array, counts: Array) -> ModelChoice:
    """Compare on base codes [taxon, pattern], where each pattern occurs `counts` times."""
    is_complete = patterns.max(axis=0) < UNKNOWN
    likelihoods, parameters = {}, {}
    if len(patterns) <= _MAX_CRITERION_TAXA and is_complete.any():
        complete = patterns[:, is_complete], counts[is_complete]
        likelihoods = {model: _compute_log_likelihood(model, *complete) for model in MODELS}
        parameters = {model: mixture_dimension(model, len(patterns)) - 1 for model in MODELS}
    is_variable = sum((patterns == base).any(axis=0) for base in range(4)) > 1
    return ModelChoice(
        int(counts[is_complete].sum()),
        likelihoods,
        parameters,
        compute_symmetry_pvalues(MODELS, patterns, counts),
        int(counts[is_variable].sum()),
    )


def select_model(alignment: AlignmentLike, taxa: Sequence[str] | None = None) -> ModelChoice:
    """Choose among JC69, K80, K81, SSM and GMM by their linear invariants. No tree is needed.

    The invariants hold for any mixture of trees, rates and matrices of the model. GTR with
    unequal base frequencies is a case of GMM, or of SSM if it is strand-symmetric.

    Parameters
    ----------
    alignment : Alignment, path or dict
        The aligned DNA sequences.
    taxa : sequence of str, optional
        The taxa to use; by default all.

    Returns
    -------
    ModelChoice

    References
    ----------
    Kedzierska, Drton, Guigó and Casanellas (2012), Mol. Biol. Evol. 29:929.
    """
    alignment = as_alignment(alignment)
    taxa = select_taxa(alignment, taxa)
    codes = alignment.to_codes(taxa)
    if codes.min() == UNKNOWN:
        raise ValueError(f"No site has A, C, G or T in any of {format_list(taxa)}.")
    if len(taxa) > _MAX_CRITERION_TAXA:
        return _compare_models(codes, np.ones(alignment.sites, np.int64))
    keys = np.zeros(alignment.sites, np.int32)
    for row in codes:
        keys *= 5
        keys += row
    keys, counts = np.unique(keys, return_counts=True)
    return _compare_models(np.array(np.unravel_index(keys, [5] * len(taxa)), np.uint8), counts)
