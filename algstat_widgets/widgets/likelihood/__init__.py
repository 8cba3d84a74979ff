"""Explorers for likelihood equations and latent classes."""
