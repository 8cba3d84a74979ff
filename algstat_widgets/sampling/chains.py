"""Run Markov chains until they have mixed, and compute their convergence diagnostics."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..core.progress import ProgressMonitor
from ..core.types import Array
from ..core.validation import as_finite
from .parallel import run_batches

CHAIN_COUNT = 4
MAX_R_HAT = 1.05
STEPS_PER_BATCH = 2_000_000

ChainAdvancer = Callable[[int, int, Array], object]
"""(chain_index, thin, output): advance one chain until `output` is full.

`output` has a row for each record: the statistic, then any further series used in the diagnostics.
"""


class NotMixed(ValueError):
    """The chains fail the convergence diagnostics, so no reliable p-value exists."""


def _split_chains(series: ArrayLike) -> Array:
    """Split each chain in two, so that drift within a chain appears as between-chain variance."""
    values = np.atleast_2d(as_finite(series, "The values of series"))
    if values.ndim != 2 or not len(values) or values.shape[1] < 4:
        raise ValueError(
            "series must have a row of at least 4 records for each chain, "
            f"got shape {values.shape}."
        )
    halves = values[:, : values.shape[1] // 2 * 2].reshape(2 * len(values), -1)
    return halves / (np.abs(halves).max() or 1)


def r_hat(series: ArrayLike) -> float:
    """Compute the split R̂ convergence diagnostic.

    Parameters
    ----------
    series : array_like
        The recorded values, with one row of at least 4 records for each chain.

    Returns
    -------
    float
        The ratio of the overall standard deviation to that within a half chain. It is near 1 once
        the chains agree, and infinite if no chain varies.
    """
    halves = _split_chains(series)
    within = halves.var(axis=1, ddof=1).mean()
    return float(np.sqrt(1 + halves.mean(axis=1).var(ddof=1) / within)) if within else np.inf


def effective_size(series: ArrayLike) -> float:
    """Estimate the effective sample size of Markov chains.

    Autocorrelations are summed by Geyer's (1992) initial monotone sequence, and between-chain
    variance counts as autocorrelation.

    Parameters
    ----------
    series : array_like
        The recorded values, with one row of at least 4 records for each chain.

    Returns
    -------
    float
        The number of independent draws that would give as precise a mean; 0 if nothing varies.
    """
    halves = _split_chains(series)
    length = halves.shape[1]
    means = halves.mean(axis=1, keepdims=True)
    size = 1 << (2 * length - 1).bit_length()
    power = (np.abs(np.fft.rfft(halves - means, size)) ** 2).mean(axis=0)
    covariances = np.fft.irfft(power, size)[: length // 2 * 2] / length + means.var(ddof=1)
    if covariances[0] <= (1e-9 * np.abs(means).max()) ** 2:
        return 0.0
    pairs = (covariances[::2] + covariances[1::2]) / covariances[0]
    return halves.size / max(2 * float(np.minimum.accumulate(pairs).clip(0).sum()) - 1, 1)


@dataclass(frozen=True, eq=False)
class ChainOutput:
    """The recorded statistic by chain, the total step count and the effective sample size."""

    series: Array
    steps: int
    effective_size: float


def _record_chains(
    advance_chain: ChainAdvancer, record_count: int, thin: int, series_count: int
) -> Array:
    values = np.empty((CHAIN_COUNT, record_count, series_count))
    batch_size = max(STEPS_PER_BATCH // thin, 1)
    with ProgressMonitor("Random walk", CHAIN_COUNT * record_count * thin) as monitor:
        for start in range(0, record_count, batch_size):
            block = values[:, start : start + batch_size]
            run_batches(lambda job: advance_chain(job[0], thin, job[1]), list(enumerate(block)))
            monitor.update(CHAIN_COUNT * block.shape[1] * thin)
    return np.moveaxis(values, -1, 0)


def run_until_mixed(
    advance_chain: ChainAdvancer,
    draws: int,
    thin: int,
    max_steps: int,
    advice: str,
    series_count: int = 1,
) -> ChainOutput:
    """Run the chains, increasing `thin` until the effective sample size is `draws / 10`.

    Each round first discards a burn-in of a tenth of its length. If the diagnostics still fail
    when a round would exceed `max_steps`, this raises `NotMixed` with `advice`.
    """
    record_count = max(-(-draws // CHAIN_COUNT), 20)
    burn_in, total = record_count // 10, CHAIN_COUNT * record_count
    while True:
        values = _record_chains(advance_chain, burn_in + record_count, thin, series_count)[
            ..., burn_in:
        ]
        diagnostics = [
            (size, r_hat(series)) for series in values if (size := effective_size(series))
        ]
        sample_sizes, r_hats = zip(*diagnostics or [(0.0, np.inf)], strict=True)
        sample_size, max_r_hat = min(sample_sizes), max(r_hats)
        has_converged = sample_size >= min(200, total / 4) and max_r_hat < MAX_R_HAT
        next_thin = min(
            thin * int(np.clip(total / 5 / max(sample_size, 1), 2, 16)), max_steps // total
        )
        if has_converged and (sample_size >= total / 10 or next_thin < 2 * thin):
            return ChainOutput(values[0], total * thin, sample_size)
        if next_thin < 2 * thin:
            diagnosis = f"R̂ = {max_r_hat:.2f}, and the effective sample size is {sample_size:.0f}"
            raise NotMixed(
                f"The chains have not mixed in {total * thin:,} steps: "
                f"{diagnosis if sample_size else 'the statistic never changed'}. {advice}"
            )
        thin = next_thin
