"""Polynomials, ideals and implicitization."""
