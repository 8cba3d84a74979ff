"""Causal effects: identifiability, adjustment sets, and bounds from equivalence classes."""
