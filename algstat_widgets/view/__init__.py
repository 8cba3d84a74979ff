"""The base class of explorers, its parameters, and pictures in 2D and 3D."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
