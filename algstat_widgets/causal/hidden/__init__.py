"""Latent variables: projections, ancestral graphs, and the FCI family of searches."""
