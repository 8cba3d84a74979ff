"""The list of all explorers."""

from ..view import Explorer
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


def catalog() -> list[type[Explorer]]:
    """List every explorer, topic by topic.

    Returns
    -------
    list of type
        The explorer classes. Each can be constructed with no arguments.
    """
    return [
        Varieties,
        HardyWeinberg,
        Independence,
        FiberWalk,
        ExactTest,
        ModelBuilder,
        MoveKinds,
        Swaps,
        NetworkTest,
        BetaModel,
        PearsonMixture,
        ThreeGaussians,
        MomentsAgainstEM,
        DefectiveFiber,
        LikelihoodEquations,
        LatentClasses,
        DagEditor,
        Faithfulness,
        UnfaithfulGrowth,
        SparsestPermutation,
        SearchReplay,
        Associahedron,
        CauseOrEffect,
        SeeingAndDoing,
        OrientationGame,
        HiddenNodes,
        Identification,
        PossibleEffects,
        LakeInvariants,
        FourierCoordinates,
        Flattenings,
        MethodMap,
        QuartetTree,
        ModelSelection,
        Embeddability,
    ]
