"""Simulated nuclei and their images, with true labels and lineage. The bright-field simulator is in `zygotes`.

`embryo` develops a mouse embryo, and `rendering` images its frames. `scenes` makes small stacks to train on, each from
a random crowd, clutter and microscope. The numbers inside a draw are the range of the trait that the draw is assigned
to. Those of `scenes` are meant to be varied, and are not measurements.
"""

from morula.simulate.embryo import SimulatedEmbryo, simulate_embryo
from morula.simulate.microscope import Microscope
from morula.simulate.rendering import Rendering, lineage_in_frame, render

__all__ = [
    "Microscope",
    "Rendering",
    "SimulatedEmbryo",
    "lineage_in_frame",
    "render",
    "simulate_embryo",
]
