# The public API. `lazy_loader` reads this file to import each name on first use.
from .enhancer.command import train_enhancer as train_enhancer
from .measuring import Measured as Measured
from .measuring import measure as measure
from .training.evaluate_command import evaluate as evaluate
from .training.train_command import train as train
