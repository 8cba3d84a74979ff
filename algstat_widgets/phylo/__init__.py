"""Markov models on trees, and their invariants."""

from ..likelihood import flattening
from .inference import (
    InferredTree,
    SymmetryTest,
    TreeFit,
    compute_log_likelihood,
    fit_tree,
    infer_tree,
    run_symmetry_test,
)
from .invariants.all_quartets import QuartetScores, all_quartet_scores
from .invariants.cavender_felsenstein import agreement_invariants, determinant_invariants
from .invariants.embedding import is_embeddable, k81_eigenvalues, k81_rates, k81_row
from .invariants.eriksson import SvdTree, svd_tree
from .invariants.flattenings import SplitScores, quartet_scores, split_scores
from .invariants.fourier import Invariants, fourier_transform, monomial_map, tree_invariants
from .invariants.identifiability import model_dimension, recover_parameters
from .invariants.lake import LakeResult, lake_classes, lake_invariants, lake_test
from .invariants.large_splits import WindowScores, split_score
from .invariants.parsimony import parsimony_support
from .invariants.selection import ModelChoice, mixture_dimension, select_model
from .invariants.simulation_study import RecoveryRates, recovery_rates
from .invariants.tree_likelihood import critical_points
from .patterns.counts import pattern_counts
from .populations.hybrids import HybridResult, HybridScan, hybrid_test, scan_hybrids
from .substitution.coalescent import simulate_coalescent
from .substitution.general_models import (
    GTR,
    GeneralMarkov,
    Mixture,
    RateMatrix,
    StrandSymmetric,
    with_gamma,
)
from .substitution.models import CFN, JC69, K80, K81, Model
from .substitution.probabilities import pattern_probabilities
from .substitution.simulation import simulate
from .substitution.symmetry import random_model, symbolic_model
from .trees.quartets import SPLITS, quartet
from .trees.tree import Tree

__all__ = [
    "CFN",
    "GTR",
    "JC69",
    "K80",
    "K81",
    "SPLITS",
    "GeneralMarkov",
    "HybridResult",
    "HybridScan",
    "InferredTree",
    "Invariants",
    "LakeResult",
    "Mixture",
    "Model",
    "ModelChoice",
    "QuartetScores",
    "RateMatrix",
    "RecoveryRates",
    "SplitScores",
    "StrandSymmetric",
    "SvdTree",
    "SymmetryTest",
    "Tree",
    "TreeFit",
    "WindowScores",
    "agreement_invariants",
    "all_quartet_scores",
    "compute_log_likelihood",
    "critical_points",
    "determinant_invariants",
    "fit_tree",
    "flattening",
    "fourier_transform",
    "hybrid_test",
    "infer_tree",
    "is_embeddable",
    "k81_eigenvalues",
    "k81_rates",
    "k81_row",
    "lake_classes",
    "lake_invariants",
    "lake_test",
    "mixture_dimension",
    "model_dimension",
    "monomial_map",
    "parsimony_support",
    "pattern_counts",
    "pattern_probabilities",
    "quartet",
    "quartet_scores",
    "random_model",
    "recover_parameters",
    "recovery_rates",
    "run_symmetry_test",
    "scan_hybrids",
    "select_model",
    "simulate",
    "simulate_coalescent",
    "split_score",
    "split_scores",
    "svd_tree",
    "symbolic_model",
    "tree_invariants",
    "with_gamma",
]
