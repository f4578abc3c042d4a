"""Simulated mouse embryos and their images, with true labels and lineage."""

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
