"""Data from experiments on a model, in the form that the searches read."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...core.types import Seed
from ..bitsets import to_indices
from ..models.base import CausalModel
from ..models.cyclic import CyclicModel
from ..models.discrete import DiscreteModel
from ..models.structural import StructuralModel
from .targets import ExperimentsLike, as_family

if TYPE_CHECKING:
    from pandas import DataFrame


def run_experiments(
    model: DiscreteModel | StructuralModel | CyclicModel,
    experiments: ExperimentsLike,
    size: int,
    *,
    mean: float = 2,
    variance: float = 1,
    rng: Seed = None,
) -> DataFrame:
    """Simulate randomized experiments on a model.

    Parameters
    ----------
    model : DiscreteModel, StructuralModel or CyclicModel
        The model to intervene on.
    experiments : iterable
        The targets of each experiment: a node, a tuple of nodes, or None for no intervention.
    size : int
        The number of cases in each experiment.
    mean, variance : float
        The moments of a continuous target. A discrete target is uniform on its levels.
    rng : int or numpy.random.Generator, optional
        The seed or generator of random numbers.

    Returns
    -------
    DataFrame
        One row for each case, with its targets in the column "target".
    """
    import pandas as pd

    if not isinstance(model, CausalModel):
        raise ValueError(
            f"model must be a causal model, such as a LinearModel, not {type(model).__name__}."
        )
    nodes = model.nodes
    if "target" in nodes:
        raise ValueError("The name 'target' is needed for the column of targets. Rename that node.")
    generator, frames, labels = np.random.default_rng(rng), [], []
    for targets in as_family(experiments, nodes):
        names = tuple(nodes[node] for node in to_indices(targets))
        if isinstance(model, DiscreteModel):
            frames.append(model.randomized(list(names)).sample(size, rng=generator))
        else:
            intervened_model = model.do(dict.fromkeys(names, mean), variance=variance)
            frames.append(intervened_model.sample(size, rng=generator))
        labels += [names[0] if len(names) == 1 else names or None] * len(frames[-1])
    if not frames:
        raise ValueError("List at least one experiment. None stands for plain observation.")
    return pd.concat(frames, ignore_index=True).assign(target=pd.Series(labels, dtype=object))
