"""Correcting labels and lineages: each edit as a function on arrays, and a session that keeps them on disk."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
