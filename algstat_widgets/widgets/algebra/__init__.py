"""Explorers for polynomials and their zeros."""
