"""Trees from alignments: by likelihood, log-determinant distances or flattenings."""

from .fitting import TreeFit, compute_log_likelihood, fit_tree
from .infer import infer_tree
from .result import EdgeEvidence, InferredTree
from .stationarity import SymmetryTest, run_symmetry_test

__all__ = [
    "EdgeEvidence",
    "InferredTree",
    "SymmetryTest",
    "TreeFit",
    "compute_log_likelihood",
    "fit_tree",
    "infer_tree",
    "run_symmetry_test",
]
