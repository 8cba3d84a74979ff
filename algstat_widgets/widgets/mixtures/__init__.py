"""Explorers for mixture models."""
