"""Causal graphs and structural equation models, and ways to learn them from data."""

from .cases import Cases, as_cases
from .effects.backdoor import BackdoorSets, backdoor_sets
from .effects.calculus import RuleCheck, do_rule
from .effects.formula import Formula
from .effects.identification import Hedge, IdentificationResult, identify
from .effects.possible_effects import IDARanking, IDAResult, ida, ida_ranking
from .effects.stability import StabilityRanking, ida_stability
from .effects.verma import VermaConstraint, verma_constraints
from .experiments.classes import interventional_cpdag, interventionally_equivalent
from .experiments.designs import identifying_experiments, identifying_targets, verifying_targets
from .experiments.feedback import FeedbackResult, linear_cyclic
from .experiments.greedy import gies
from .experiments.orders import igsp
from .experiments.simulation import run_experiments
from .experiments.strategies import BestTarget, Strategy, best_target, optimal_strategy
from .graph import Graph, as_admg, as_dag, as_graph
from .hidden.ancestral import as_mag, m_separated
from .hidden.classes import pag
from .hidden.instruments import InstrumentalInequality, instrumental_inequality
from .hidden.projection import latent_projection, mag
from .hidden.searches import FCIResult, fci, fci_plus, rfci
from .learning.additive import CauseAndEffect, Regression, additive_noise, cause_or_effect
from .learning.constraint_based import PCResult, pc
from .learning.exact import exact_search
from .learning.greedy_equivalence import ges
from .learning.greedy_permutation import greedy_sparsest_permutation
from .learning.hybrid import mmhc
from .learning.identifiable import equal_variances, lingam
from .learning.independence import (
    FisherZ,
    GSquare,
    IndependenceResult,
    IndependenceTest,
    Oracle,
    RankTest,
    RegressionTest,
    independence_test,
)
from .learning.knowledge import Knowledge
from .learning.minimal_maps import PermutationResult, minimal_imap
from .learning.orientation import Conflict
from .learning.polytopes import Polytope, associahedron, permutohedron
from .learning.results import OrderResult, ScoreResult, SearchResult, Step
from .learning.scores import bic
from .learning.sparsest import sparsest_permutation
from .models.cyclic import CyclicModel
from .models.discrete import DiscreteModel
from .models.faithfulness import Dependences, almost_principal_minor, dependences, hypersurfaces
from .models.linear import covariance, partial_correlation
from .models.noises import blended_noise
from .models.structural import LinearModel, StructuralModel, random_dag
from .models.trek_sums import Trek, trek_rule, treks
from .models.volumes import UnfaithfulFraction, random_unfaithful_fraction, unfaithful_fraction
from .notation import Edge
from .roles import Roles
from .samples import Covariance
from .structure.clique_picking import class_size
from .structure.counting import Census, census, count_classes, count_dags, count_singletons
from .structure.distances import shd, sid, sid_bounds
from .structure.equivalence import as_cpdag, colliders, cpdag, equivalent, meek, member, members
from .structure.open_paths import Path, Paths, paths
from .structure.separation import Statement, d_connected, d_separated

__all__ = [
    "BackdoorSets",
    "BestTarget",
    "Cases",
    "CauseAndEffect",
    "Census",
    "Conflict",
    "Covariance",
    "CyclicModel",
    "Dependences",
    "DiscreteModel",
    "Edge",
    "FCIResult",
    "FeedbackResult",
    "FisherZ",
    "Formula",
    "GSquare",
    "Graph",
    "Hedge",
    "IDARanking",
    "IDAResult",
    "IdentificationResult",
    "IndependenceResult",
    "IndependenceTest",
    "InstrumentalInequality",
    "Knowledge",
    "LinearModel",
    "Oracle",
    "OrderResult",
    "PCResult",
    "Path",
    "Paths",
    "PermutationResult",
    "Polytope",
    "RankTest",
    "Regression",
    "RegressionTest",
    "Roles",
    "RuleCheck",
    "ScoreResult",
    "SearchResult",
    "StabilityRanking",
    "Statement",
    "Step",
    "Strategy",
    "StructuralModel",
    "Trek",
    "UnfaithfulFraction",
    "VermaConstraint",
    "additive_noise",
    "almost_principal_minor",
    "as_admg",
    "as_cases",
    "as_cpdag",
    "as_dag",
    "as_graph",
    "as_mag",
    "associahedron",
    "backdoor_sets",
    "best_target",
    "bic",
    "blended_noise",
    "cause_or_effect",
    "census",
    "class_size",
    "colliders",
    "count_classes",
    "count_dags",
    "count_singletons",
    "covariance",
    "cpdag",
    "d_connected",
    "d_separated",
    "dependences",
    "do_rule",
    "equal_variances",
    "equivalent",
    "exact_search",
    "fci",
    "fci_plus",
    "ges",
    "gies",
    "greedy_sparsest_permutation",
    "hypersurfaces",
    "ida",
    "ida_ranking",
    "ida_stability",
    "identify",
    "identifying_experiments",
    "identifying_targets",
    "igsp",
    "independence_test",
    "instrumental_inequality",
    "interventional_cpdag",
    "interventionally_equivalent",
    "latent_projection",
    "linear_cyclic",
    "lingam",
    "m_separated",
    "mag",
    "meek",
    "member",
    "members",
    "minimal_imap",
    "mmhc",
    "optimal_strategy",
    "pag",
    "partial_correlation",
    "paths",
    "pc",
    "permutohedron",
    "random_dag",
    "random_unfaithful_fraction",
    "rfci",
    "run_experiments",
    "shd",
    "sid",
    "sid_bounds",
    "sparsest_permutation",
    "trek_rule",
    "treks",
    "unfaithful_fraction",
    "verifying_targets",
    "verma_constraints",
]
