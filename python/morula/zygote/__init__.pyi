# The public API. `lazy_loader` reads this file to import each name on first use.
from .measuring import Measured as Measured
from .measuring import measure as measure
