"""Hybrid tests and species trees from sequences pooled by population."""
