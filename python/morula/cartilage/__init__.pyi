# The public API. `lazy_loader` reads this file to import each name on first use.
from .importing import import_model as import_model
from .many_scans import segment_scans as segment_scans
from .morphometry.comparing import compare as compare
from .morphometry.measuring import thickness as thickness
from .segmenting import segment as segment
from .training.command import train as train
