"""Substitution models on trees, their pattern probabilities, and simulation."""
