"""Simulated day-one human embryos in a time-lapse incubator's well, in relief contrast, with true outlines."""

from morula.simulate.zygotes.rendering import Rendering
from morula.simulate.zygotes.scenes import simulate_frame, simulate_movie

__all__ = ["Rendering", "simulate_frame", "simulate_movie"]
