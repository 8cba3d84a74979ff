"""Readers for users' files. Each takes a path, an open file, or text of several lines."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
