"""Simulated day-one human embryos in a time-lapse incubator's well, in relief contrast, with true outlines.

The numbers inside a draw, such as `halo = look.uniform(2, 12)`, are the range of one trait of the picture, and a draw
that multiplies a shape is its contrast. Lengths are micrometres, and contrasts are changes in the logarithm of
brightness. The ranges were matched by eye to real frames and then widened. `look` gives the same draws in every frame
of an embryo, and `moment` gives new ones. A seed's picture depends on the order of the draws.
"""

from morula.simulate.zygotes.rendering import SimulatedFrame
from morula.simulate.zygotes.scenes import simulate_frame

__all__ = ["SimulatedFrame", "simulate_frame"]
