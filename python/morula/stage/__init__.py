"""Developmental stages and outcomes from bright-field movies: crop, label, train, run and evaluate."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
