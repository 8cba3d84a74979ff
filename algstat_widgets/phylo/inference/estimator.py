"""Each method's tree for one alignment, with the work that the methods share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...core.progress import check_deadlines
from ...core.types import Array, Seed
from ...sampling.parallel import run_batches
from ..substitution.models import Model
from .bootstrap import compute_win_rates, draw_block_weights
from .distances import LogDetScorer, build_distance_matrix, compute_f81_distances
from .distant_rivals import MAX_TIE_LOSS, compute_rival_limits
from .moves import MoveBatch
from .nonstationary import RATES_PER_EDGE, NonstationaryFit
from .nonstationary_search import ArrangementBatch, climb_nonstationary
from .optimization import FittedTopology, fit_topology
from .quartet_votes import QuartetVoter
from .reversible import MIN_RATE_VARIANCE, create_initial_model
from .search import TOLERANCE, list_all_interchanges, search_topology
from .site_patterns import SitePatterns
from .stationarity import SymmetryTest
from .topology import Topology

SYMMETRY_LEVEL = 0.05
SATURATED_LENGTH = 3.0  # substitutions per site
_MAX_TAXA_FOR_ALL_QUARTETS = 20
_MAX_ROUNDS = 20
_MAX_FRAGMENT_COVERAGE = 0.55
_MIN_SCORE_LEAD = 1e-9
_MIN_SUBSTITUTIONS = 0.02  # expected on an edge over all sites; a shorter one is numerically 0


@dataclass(frozen=True, eq=False)
class Estimate:
    """A fitted tree. The arrays have a row for each of `topology.list_inner_edges()`."""

    method: str
    topology: Topology
    log_likelihood: float
    model: Model | None
    supports: Array
    is_decided: Array
    log_likelihood_leads: Array | None = None


def improve_by_interchanges(
    topology: Topology, score_arrangements: Callable[[Topology, int], Array]
) -> Topology:
    """Apply NNIs to `topology` until each edge has the greatest of its three scores."""
    for _ in range(_MAX_ROUNDS):
        is_converged = True
        for edge in topology.list_inner_edges():
            check_deadlines()
            scores = score_arrangements(topology, edge)
            if scores.max() > scores[0] + _MIN_SCORE_LEAD:
                topology.apply_interchange(edge, int(scores.argmax()) - 1)
                is_converged = False
        if is_converged:
            break
    return topology


class TreeEstimator:
    """Estimates trees for `voter.alignment`. `on_progress` is called as work proceeds."""

    def __init__(
        self,
        voter: QuartetVoter,
        model_name: str,
        has_gamma: bool,
        draws: int,
        rng: Seed,
        on_progress: Callable[[], object],
    ) -> None:
        self._voter, self._counter, alignment = voter, voter.counter, voter.alignment
        self._patterns = SitePatterns.from_alignment(alignment, alignment.names, on_progress)
        self._initial_model = create_initial_model(
            model_name, has_gamma, self._patterns.count_bases()
        )
        self._block_weights = draw_block_weights(self._counter.block_count, draws, rng)
        self._pair_tables = self._counter.count_all_pairs()
        self.symmetry = SymmetryTest.from_tables(self._pair_tables, alignment.names)

    @cached_property
    def _stationary_fit(self) -> FittedTopology:
        distances = compute_f81_distances(self._pair_tables)
        matrix = build_distance_matrix(distances, self._pair_tables, self._counter.taxon_count)
        return search_topology(self._patterns, Topology.from_distances(matrix), self._initial_model)

    @cached_property
    def _log_det_scorer(self) -> LogDetScorer:
        variance = 1 / (self._stationary_fit.model.gamma_shape or 1 / MIN_RATE_VARIANCE)
        return LogDetScorer(self._counter, self._pair_tables, variance)

    @cached_property
    def _log_det_topology(self) -> Topology:
        scorer = self._log_det_scorer
        topology = Topology.from_distances(scorer.matrix)
        return improve_by_interchanges(topology, scorer.score_arrangements)

    @cached_property
    def _nonstationary_start(self) -> NonstationaryFit:
        return NonstationaryFit.from_stationary(self._stationary_fit).optimize()

    @cached_property
    def aic_gain(self) -> float:
        """How much lower the AIC of the stationary tree is under the nonstationary model."""
        stationary, general = self._stationary_fit, self._nonstationary_start
        extra_parameters = (
            (RATES_PER_EDGE - 1) * len(stationary.topology.lengths)
            + 3 * len(general.frequencies)
            - stationary.model.count_rate_matrix_parameters()
        )
        return 2 * (general.log_likelihood - stationary.log_likelihood - extra_parameters)

    def _is_stationary_model_adequate(self) -> bool:
        return self.symmetry.pvalue >= SYMMETRY_LEVEL or self.aic_gain <= 0

    def _fit_lengths(self, topology: Topology) -> FittedTopology:
        """Fit the stationary model, from the lengths of the splits that its own tree shares."""
        reference, topology = self._stationary_fit, topology.copy()
        lengths = {
            split: reference.topology.lengths[edge]
            for edge, split in reference.topology.compute_splits().items()
        }
        default_length = np.median(reference.topology.lengths) / 4
        for edge, split in topology.compute_splits().items():
            topology.lengths[edge] = lengths.get(split, default_length)
        return fit_topology(self._patterns, topology, reference.model, TOLERANCE)

    def _assess_leads(
        self, topology: Topology, leads: Array, block_leads: Array
    ) -> tuple[Array, Array]:
        """Return the supports and `is_decided` for leads in log-likelihood.

        Support is the lesser of the bootstrap's win rate and the edge's share of the likelihood of
        the three arrangements. The share keeps a lead that is steady but tiny from counting.
        """
        shares = 1 / (1 + np.exp(-leads.clip(0)).sum(axis=1))
        supports = np.minimum(compute_win_rates(block_leads, self._block_weights), shares)
        substitutions = topology.lengths[topology.list_inner_edges()] * self._patterns.site_count
        return supports, (substitutions > _MIN_SUBSTITUTIONS) & (leads.max(axis=1) > TOLERANCE)

    def _assess_stationary(self, fit: FittedTopology) -> tuple[Estimate, Array]:
        """Return the estimate, and whether each edge is tied with some rearrangement."""
        topology, edges = fit.topology, fit.topology.list_inner_edges()
        batch = MoveBatch(fit, list_all_interchanges(topology, edges))
        leads = -batch.optimize(precision=0.05).reshape(-1, 2)
        block_gains = batch.compute_block_gains(self._counter.block_length)
        block_leads = -block_gains.reshape(len(edges), 2, -1)
        supports, is_decided = self._assess_leads(topology, leads, block_leads)
        limits, rival_leads = compute_rival_limits(
            fit, leads, self._block_weights, self._counter.block_length
        )
        assessment, model = (np.minimum(supports, limits), is_decided), fit.model.to_model()
        estimate = Estimate("likelihood", topology, fit.log_likelihood, model, *assessment, leads)
        return estimate, np.abs(np.minimum(leads.min(axis=1), rival_leads)) < MAX_TIE_LOSS

    def _compute_fragment_limits(self, topology: Topology) -> Array:
        """Return upper limits for the nonstationary support of each inner edge.

        A fragment or a saturated sequence splits a branch into two with their own rates, which
        raises the likelihood whatever its data. The stationary model has no such gain, so its
        support is the limit beside these taxa, and at its ties.
        """
        edges = topology.list_inner_edges()
        leaf_edges = np.array(topology.incident[: topology.leaf_count]).ravel()
        is_uninformative = topology.lengths[leaf_edges] > SATURATED_LENGTH
        is_uninformative |= self._patterns.compute_coverages() < _MAX_FRAGMENT_COVERAGE
        if not is_uninformative.any():
            return np.ones(len(edges))
        estimate, is_tied = self._assess_stationary(self._fit_lengths(topology))
        nodes = {node for edge in leaf_edges[is_uninformative] for node in topology.ends[edge]}
        is_adjacent = np.array([not nodes.isdisjoint(topology.ends[edge]) for edge in edges])
        return np.where(is_tied | is_adjacent, estimate.supports, 1)

    def _estimate_nonstationary(self) -> Estimate:
        """Climb from the stationary tree or the log-determinant tree, whichever is more likely."""
        fit, rival = self._nonstationary_start, self._log_det_topology
        if {*rival.compute_splits().values()} != {*fit.topology.compute_splits().values()}:
            rival_fit = NonstationaryFit.from_stationary(self._fit_lengths(rival)).optimize()
            fit = max(fit, rival_fit, key=lambda candidate: candidate.log_likelihood)
        fit = climb_nonstationary(fit)
        batch = ArrangementBatch(fit, fit.topology.list_inner_edges())
        leads, topology = batch.optimize(precision=0.02), fit.topology.copy()
        topology.lengths = fit.compute_lengths()
        block_leads = batch.compute_block_leads(self._counter.block_length)
        supports, is_decided = self._assess_leads(topology, leads, block_leads)
        assessment = np.minimum(supports, self._compute_fragment_limits(topology)), is_decided
        return Estimate("nonstationary", topology, fit.log_likelihood, None, *assessment, leads)

    def _assess_by_log_det(self, topology: Topology) -> tuple[Array, Array]:
        scorer, edges = self._log_det_scorer, topology.list_inner_edges()
        block_leads = np.array([scorer.compute_block_leads(topology, edge) for edge in edges])
        is_decided = block_leads.sum(axis=2).min(axis=1) > _MIN_SCORE_LEAD
        return compute_win_rates(block_leads, self._block_weights), is_decided

    def _search_by_flattenings(self) -> Topology:
        is_small = self._counter.taxon_count <= _MAX_TAXA_FOR_ALL_QUARTETS
        distances = self._voter.compute_distances() if is_small else self._log_det_scorer.matrix
        topology = Topology.from_distances(distances)
        return improve_by_interchanges(topology, self._voter.score_arrangements)

    def _assess_by_flattenings(self, topology: Topology) -> tuple[Array, Array]:
        voter, edges = self._voter, topology.list_inner_edges()
        win_rates = np.empty(len(edges))

        def resample_edge(row: int) -> None:
            win_rates[row] = voter.compute_win_rate(topology, edges[row], self._block_weights)

        run_batches(resample_edge, range(len(edges)))
        scores = np.array([voter.score_arrangements(topology, edge) for edge in edges])
        return win_rates, scores[:, 0] > scores[:, 1:].max(axis=1) + _MIN_SCORE_LEAD

    def _compute_support_limits(self, method: str, topology: Topology) -> Array:
        """Return an independent method's support for each inner edge.

        Sparse flattenings and distances under unequal rates are biased. Every resample repeats the
        bias, so their own bootstrap is overconfident. The check is likelihood, but for SVDquartets
        it is distances, which unlike likelihood stay consistent under the coalescent.
        """
        if method == "svdquartets" and self._is_stationary_model_adequate():
            return self._assess_by_log_det(topology)[0]
        reference = self.estimate_tree("auto")
        reference_splits, splits = reference.topology.compute_splits(), topology.compute_splits()
        inner_splits = (reference_splits[edge] for edge in reference.topology.list_inner_edges())
        supports = dict(zip(inner_splits, reference.supports, strict=True))
        return np.array([supports.get(splits[edge], 0) for edge in topology.list_inner_edges()])

    def estimate_tree(self, method: str) -> Estimate:
        """Return the tree of one of `infer_tree`'s methods."""
        if method == "likelihood" or (method == "auto" and self._is_stationary_model_adequate()):
            return self._assess_stationary(self._stationary_fit)[0]
        if method in ("auto", "nonstationary"):
            return self._estimate_nonstationary()
        if method == "logdet":
            win_rates, is_decided = self._assess_by_log_det(topology := self._log_det_topology)
        else:
            topology = self._search_by_flattenings()
            win_rates, is_decided = self._assess_by_flattenings(topology)
        supports = np.minimum(win_rates, self._compute_support_limits(method, topology))
        fit = self._fit_lengths(topology)
        model = fit.model.to_model()
        return Estimate(method, fit.topology, fit.log_likelihood, model, supports, is_decided)
