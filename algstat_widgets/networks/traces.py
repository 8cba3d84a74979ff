"""Network tests that keep every sampled graph, for explorers."""

from itertools import islice

import numpy as np

from ..core.types import Seed
from ..sampling import effective_size
from ..sampling.running import RunningTest
from .chain import Chain
from .exact import format_tail_notes, get_statistic_name, iterate_fiber_samples
from .fitted import NetworkFit

_STEPS_PER_EDGE = 10


def create_running_test(fit: NetworkFit, statistic: str, draws: int, rng: Seed) -> RunningTest:
    """Sample `draws` edge lists from the fiber of `fit`, with the statistic of each."""
    thin = _STEPS_PER_EDGE * len(fit.model.network.edges)
    samples = islice(iterate_fiber_samples(fit, statistic, thin, rng), draws)
    values, edge_lists = zip(*samples, strict=True)
    return RunningTest(
        title=f"Exact test of {fit.model}",
        statistic_name=get_statistic_name(fit.model, statistic),
        observed=Chain(fit, statistic).value,
        samples=edge_lists,
        values=np.array(values),
        efficiency=(effective_size(values) or draws) / draws,
        format_notes=format_tail_notes,
    )
