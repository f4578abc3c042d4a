"""Cytoplasm, zona pellucida and pronuclei of day-one human embryos (Zhao et al. 2021). For research only."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
