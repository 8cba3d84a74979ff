"""Phylogenetic invariants, and the tests and scores that use them."""
