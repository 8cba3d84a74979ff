"""Exercises of chapter 17: From flattenings to trees."""

from .. import datasets, phylo
from ..core.formatting import format_list
from ..phylo.patterns.taxa import as_four_taxa
from ..phylo.trees.tree import as_tree
from .answers import read_items, read_numbers
from .feedback import Exercise, require
from .validators import expect_numbers


def _check_flattening_shape(answer: object) -> None:
    *shape, rank = read_numbers(answer, (3,))
    require(sorted(shape) == [16, 64], "A side with k taxa has 4ᵏ patterns. Check both sides.")
    require(rank == 4, "It is one branch, so one hidden base separates the sides.")


def _check_tree_displays_quartets(answer: object) -> None:
    if not isinstance(answer, str | phylo.Tree):
        raise ValueError("Give Newick text, such as '(a,b,(c,d));'.")
    tree = as_tree(answer)
    require(
        sorted(tree.leaves) == list("abcde"),
        f"The leaves are a to e, not {format_list(tree.leaves)}.",
    )
    sides = [side for split in tree.splits() for side in (split, set("abcde") - split)]
    for near_side, far_side in ("ab", "ce"), ("ae", "cd"):
        is_displayed = any(set(near_side) <= side and not side & set(far_side) for side in sides)
        require(is_displayed, f"No branch of your tree separates {near_side} from {far_side}.")


def _check_split_score_failure(answer: object) -> None:
    yeasts = datasets.yeasts()
    # The accepted tree is a caterpillar in the alignment's order, so its split is always 12|34.
    taxa = sorted(as_four_taxa(read_items(answer)), key=yeasts.index)
    require(
        phylo.split_scores(yeasts, taxa).split != "12|34", "The plain score gets that one right."
    )


EXERCISES = [
    Exercise(
        _check_flattening_shape,
        (16, 64, 4),
        "Rows are the patterns of two taxa, and columns those of three.",
        "However large the sides are, they communicate through four states.",
    ),
    Exercise(
        expect_numbers(
            0.2, {0.04: "Take the square root.", 1: "Divide by the norm of the whole matrix."}
        ),
        0.2,
        "The squares of the singular values add up to the squared norm.",
        "The squared norm is 16 + 4 + 2·2 + 1 = 25, and the part beyond rank 4 is 1.",
    ),
    Exercise(
        expect_numbers(
            3, {4: "With four classes the bound is 16, which every 16×16 matrix meets."}
        ),
        3,
        "k classes have rank at most 4k.",
        "Rank 12 is still a condition, and rank 16 is none.",
    ),
    Exercise(
        _check_tree_displays_quartets,
        "((a,b),e,(c,d));",
        "Draw ab|ce first. On which of its branches can d be attached?",
        "Two quartets that overlap in three taxa can decide a tree on five.",
    ),
    Exercise(
        _check_split_score_failure,
        ["Smik", "Skud", "Sbay", "Scas"],
        "Take one taxon from each subtree around the weakest edge, and try aw.phylo.split_scores.",
        "More sites would not help: the data are not from one Markov process on one tree.",
    ),
]
