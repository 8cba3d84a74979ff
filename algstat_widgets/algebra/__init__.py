"""Ideals, Markov bases and polynomial systems. Names load on first access, as sympy is slow."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
