"""Resample runs of neighbouring sites, so that linked sites do not count as independent."""

import numpy as np

from ...core.types import Array, Seed

BLOCK_COUNT = 200


def draw_block_weights(block_count: int, draws: int, rng: Seed) -> Array:
    """Return how often each of `draws` bootstrap resamples takes each block."""
    blocks = np.random.default_rng(rng).integers(block_count, size=(draws, block_count))
    cells = blocks + block_count * np.arange(draws)[:, None]
    return np.bincount(cells.ravel(), minlength=blocks.size).reshape(blocks.shape).astype(float)


def compute_win_rates(block_leads: Array, block_weights: Array) -> Array:
    """Return the share of resamples in which each edge leads both of its rearrangements.

    `block_leads[edge, rival, block]` is the additive contribution of a block to that lead.
    """
    leads = np.einsum("erb,db->erd", block_leads, block_weights)
    return (leads > 0).all(axis=1).mean(axis=1)
