from .algebra.varieties import Varieties
from .causal.associahedron import Associahedron
from .causal.cause_or_effect import CauseOrEffect
from .causal.dag_editor import DagEditor
from .causal.faithfulness import Faithfulness
from .causal.hidden_nodes import HiddenNodes
from .causal.identification import Identification
from .causal.orientation_game import OrientationGame
from .causal.possible_effects import PossibleEffects
from .causal.search_replay import SearchReplay
from .causal.seeing_and_doing import SeeingAndDoing
from .causal.sparsest_permutation import SparsestPermutation
from .causal.unfaithful_growth import UnfaithfulGrowth
from .explorer_catalog import catalog
from .likelihood.latent_classes import LatentClasses
from .likelihood.likelihood_equations import LikelihoodEquations
from .mixtures.defective_fiber import DefectiveFiber
from .mixtures.moments_against_em import MomentsAgainstEM
from .mixtures.pearson_mixture import PearsonMixture
from .mixtures.three_gaussians import ThreeGaussians
from .networks.beta_model import BetaModel
from .networks.network_test import NetworkTest
from .networks.swaps import Swaps
from .phylo.embeddability import Embeddability
from .phylo.flattenings import Flattenings
from .phylo.fourier_coordinates import FourierCoordinates
from .phylo.lake_invariants import LakeInvariants
from .phylo.method_map import MethodMap
from .phylo.model_selection import ModelSelection
from .phylo.quartet_tree import QuartetTree
from .tables.exact_test import ExactTest
from .tables.fiber_walk import FiberWalk
from .tables.hardy_weinberg import HardyWeinberg
from .tables.independence import Independence
from .tables.model_builder import ModelBuilder
from .tables.move_kinds import MoveKinds

__all__ = [
    "Associahedron",
    "BetaModel",
    "CauseOrEffect",
    "DagEditor",
    "DefectiveFiber",
    "Embeddability",
    "ExactTest",
    "Faithfulness",
    "FiberWalk",
    "Flattenings",
    "FourierCoordinates",
    "HardyWeinberg",
    "HiddenNodes",
    "Identification",
    "Independence",
    "LakeInvariants",
    "LatentClasses",
    "LikelihoodEquations",
    "MethodMap",
    "ModelBuilder",
    "ModelSelection",
    "MomentsAgainstEM",
    "MoveKinds",
    "NetworkTest",
    "OrientationGame",
    "PearsonMixture",
    "PossibleEffects",
    "QuartetTree",
    "SearchReplay",
    "SeeingAndDoing",
    "SparsestPermutation",
    "Swaps",
    "ThreeGaussians",
    "UnfaithfulGrowth",
    "Varieties",
    "catalog",
]
