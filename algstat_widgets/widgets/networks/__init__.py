"""Explorers for random graph models."""
