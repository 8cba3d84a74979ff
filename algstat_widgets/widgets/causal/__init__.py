"""Explorers for causal models."""
