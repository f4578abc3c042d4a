"""Morula and ImageJ: the plugin's installation and its Python half, and ImageJ inside Python."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
