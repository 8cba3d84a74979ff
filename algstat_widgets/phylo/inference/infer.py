"""The entry point for inferring a tree, and the choice of its method."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...core.formatting import format_list, format_number, format_probability
from ...core.progress import ProgressMonitor
from ...core.types import Seed
from ...core.validation import as_choice, as_integer
from ...data.alignment import Alignment, AlignmentLike
from ...io.alignment import as_alignment
from ...io.populations import PopulationSource
from ..invariants.flattenings import METHODS as FLATTENING_METHODS
from ..invariants.flattenings import resolve_target_rank
from ..patterns.taxa import as_alignment_for_quartets, select_taxa
from .estimator import SATURATED_LENGTH, SYMMETRY_LEVEL, Estimate, TreeEstimator
from .quartet_votes import QuartetVoter
from .result import EdgeEvidence, InferredTree
from .reversible import SUBMODELS
from .site_patterns import ANY_BASE, MASK_OF_LETTER
from .species_tree import infer_species_tree

MAX_TAXA = 500
METHODS = ("auto", "likelihood", "nonstationary", "logdet", *FLATTENING_METHODS)


def _omit_empty_taxa(alignment: Alignment) -> tuple[Alignment, tuple[str, ...]]:
    rows = dict(zip(alignment.names, alignment.letters, strict=True))
    empty = tuple(name for name, row in rows.items() if MASK_OF_LETTER.take(row).min() == ANY_BASE)
    if len(rows) - len(empty) < 4:
        raise ValueError(
            f"alignment must have at least 4 taxa with data, got {len(rows) - len(empty)}. "
            f"These have only gaps or unknown bases: {format_list(empty)}."
        )
    if empty:
        alignment = Alignment({name: row.data for name, row in rows.items() if name not in empty})
    return alignment, empty


def _collect_evidence(estimate: Estimate, voter: QuartetVoter) -> dict[int, EdgeEvidence]:
    topology, names = estimate.topology, voter.alignment.names
    leads = estimate.log_likelihood_leads
    return {
        edge: EdgeEvidence(
            tuple(tuple(names[leaf] for leaf in part) for part in topology.list_subtrees(edge)),
            support=round(float(estimate.supports[row]), 3),
            decided=bool(estimate.is_decided[row]),
            length=float(topology.lengths[edge]),
            log_likelihood_leads=None if leads is None else tuple(leads[row].tolist()),
            _voter=voter,
        )
        for row, edge in enumerate(topology.list_inner_edges())
    }


def _explain_method(estimator: TreeEstimator, method: str, model_name: str) -> tuple[str, ...]:
    if method not in ("auto", "likelihood"):
        return ()
    test = estimator.symmetry
    pvalue = f"p = {format_probability(test.pvalue, 2)}".replace("= <", "<")
    if test.pvalue >= SYMMETRY_LEVEL:
        return (f"The symmetry test does not reject the stationary model {model_name} ({pvalue}).",)
    rejection = (
        f"The symmetry test rejects the stationary model {model_name} "
        f"({pvalue}, for {' and '.join(test.taxa)})."
    )
    if method == "likelihood":
        return rejection, "Lineages with a similar base composition may be joined wrongly."
    difference = format_number(round(abs(estimator.aic_gain)))
    if estimator.aic_gain > 0:
        return rejection, f"Each branch has its own rates, which lowers the AIC by {difference}."
    return rejection, f"It is kept, because rates for each branch raise the AIC by {difference}."


def _describe_saturation(estimate: Estimate, names: Sequence[str]) -> tuple[str, ...]:
    lengths, incident = estimate.topology.lengths, estimate.topology.incident
    taxa = [name for i, name in enumerate(names) if lengths[incident[i][0]] > SATURATED_LENGTH]
    if not taxa:
        return ()
    return (
        f"Saturated, with over {SATURATED_LENGTH:g} substitutions per site: {format_list(taxa)}. "
        "Check for misaligned, reverse-complemented or unrelated sequences.",
    )


def infer_tree(
    alignment: AlignmentLike,
    *,
    method: str = "auto",
    model: str = "GTR",
    gamma: bool = True,
    classes: int | None = None,
    outgroup: str | Iterable[str] | None = None,
    populations: PopulationSource | None = None,
    draws: int = 100,
    seconds: float | None = None,
    rng: Seed = None,
) -> InferredTree:
    """Infer a tree with branch lengths and support.

    Parameters
    ----------
    alignment : Alignment, path or dict
        4 to 500 aligned DNA sequences. Taxa with no data are named and omitted.
    method : {"auto", "likelihood", "nonstationary", "logdet", "erik+2", "split", "svdquartets"}
        "likelihood" maximizes it under a stationary model, and "nonstationary" with separate
        substitution rates on each branch. "auto" takes the latter if the symmetry test rejects
        stationarity and its AIC is lower. "logdet" uses log-determinant distances, and the last
        three join quartets that are weighted by their flattenings; see `split_scores`.
    model : str
        The stationary model; see `fit_tree`.
    gamma : bool
        Whether rates vary across sites, in four gamma classes.
    classes : int, optional
        The classes of sites that a flattening allows, 1 to 3. With "auto", it selects "erik+2".
    outgroup : str or iterable of str, optional
        A taxon or clade on whose branch the tree is rooted.
    populations : dict, Series, DataFrame or path, optional
        {sequence: population}, {population: [sequence, ...]}, or a two-column map file. The
        result is then their species tree under the coalescent, with no branch lengths. Its support
        is 1 − p from a block jackknife, so `model`, `gamma`, `draws` and `rng` have no effect.
    draws : int
        The number of bootstrap resamples.
    seconds : float, optional
        The time limit, past which `TooLarge` is raised.
    rng : int or Generator, optional
        The seed of the bootstrap. The topology does not depend on it.

    Returns
    -------
    InferredTree
        Support is local: it compares an edge with its two nearest-neighbour interchanges, in
        resamples of 200 runs of neighbouring sites.

    Examples
    --------
    >>> from algstat_widgets.phylo import simulate
    >>> alignment = simulate("((a:.1,b:.1):.1,c:.1,d:.1);", 500, rng=0)
    >>> infer_tree(alignment, outgroup="d", rng=0).edges[0].support
    1.0
    """
    if populations is not None:
        if method != "auto" or classes is not None:
            raise ValueError("With populations, method must be 'auto' and classes must be None.")
        return infer_species_tree(as_alignment(alignment), populations, outgroup, seconds)
    alignment, omitted_taxa = _omit_empty_taxa(as_alignment_for_quartets(alignment, MAX_TAXA))
    if as_choice(method, "method", METHODS) == "auto" and classes is not None:
        method = "erik+2"
    if method not in FLATTENING_METHODS and classes is not None:
        raise ValueError(f"classes applies only to flattenings, but method is {method!r}.")
    voter = QuartetVoter(alignment, method if method in FLATTENING_METHODS else "erik+2", classes)
    resolve_target_rank(voter.method, classes)
    model_name = as_choice(str(model).upper(), "model", SUBMODELS)
    draws = as_integer(draws, "draws", 1, 10_000)
    if outgroup is not None:
        outgroup = (
            list(outgroup)
            if np.iterable(outgroup) and not isinstance(outgroup, str)
            else [outgroup]
        )
        if empty := [taxon for taxon in outgroup if taxon in omitted_taxa]:
            raise ValueError(f"outgroup has taxa with no data: {format_list(empty)}.")
        outgroup = select_taxa(alignment, outgroup)

    with ProgressMonitor(
        "Inferring the tree", seconds=seconds, advice="Raise seconds, or use fewer taxa or sites."
    ) as monitor:
        estimator = TreeEstimator(voter, model_name, bool(gamma), draws, rng, monitor.update)
        estimate = estimator.estimate_tree(method)
        notes = _explain_method(estimator, method, model_name + "+G4" * bool(gamma))

    evidence = _collect_evidence(estimate, voter)
    supports = {index: edge.support for index, edge in evidence.items() if edge.decided}
    tree = estimate.topology.to_tree(alignment.names, supports)
    return InferredTree(
        tree=tree if outgroup is None else tree.root_on(outgroup),
        edges=tuple(evidence.values()),
        sites=alignment.sites,
        method=estimate.method,
        notes=notes + _describe_saturation(estimate, alignment.names),
        model=estimate.model,
        log_likelihood=estimate.log_likelihood,
        symmetry=estimator.symmetry,
        omitted_taxa=omitted_taxa,
    )
