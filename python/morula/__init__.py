"""From a light-sheet movie of an embryo to a checked lineage tree.

Each command is one function here. They are imported on first use, so importing the package costs nothing.
"""

import lazy_loader

from morula.numba_cache import provide_cache

__version__ = "0.1.0"

provide_cache()

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
