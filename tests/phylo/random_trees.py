import numpy as np

from algstat_widgets import phylo
from algstat_widgets.data.alignment import Alignment


def generate_random_tree(taxa, rng, mean_length=0.08):
    def draw_length():
        return float(mean_length * rng.uniform(0.3, 1.7))

    parts = [phylo.Tree(f"t{index}", draw_length()) for index in range(taxa)]
    while len(parts) > 3:
        pair = parts.pop(rng.integers(len(parts))), parts.pop(rng.integers(len(parts)))
        parts.append(phylo.Tree(length=draw_length(), children=pair))
    return phylo.Tree(children=tuple(parts))


def generate_drifting_model(tree, rng, strength=9):
    """Each branch pulls the composition towards G and C, or towards A and T."""
    pulls = [
        phylo.StrandSymmetric([strength, strength, 1, 1, 1, 1]),
        phylo.StrandSymmetric([1, 1, 1, strength, 1, strength]),
    ]
    return phylo.GeneralMarkov(
        np.full(4, 0.25), {node.leaves: pulls[rng.integers(2)] for node in tree.nodes()}
    )


def redraw_lengths(node, rng, inner, outer):
    """Draw the inner and outer branch lengths uniformly from these (low, high) ranges."""
    length = rng.uniform(*(inner if node.children else outer))
    children = tuple(redraw_lengths(child, rng, inner, outer) for child in node.children)
    return phylo.Tree(node.name, length, children)


def mask_blocks(alignment, missing_fraction, rng, block_count=10):
    """Replace `missing_fraction` of the blocks of each sequence with gaps, like missing genes."""
    blocks = np.arange(alignment.sites) * block_count // alignment.sites
    sequences = {}
    for name, letters in zip(alignment.names, alignment.letters, strict=True):
        is_missing = rng.permutation(block_count)[blocks] < missing_fraction * block_count
        sequences[name] = np.where(is_missing, np.uint8(ord("-")), letters).tobytes()
    return Alignment(sequences)
