"""Round bodies and textures as relief contrast shows them. Places are complex numbers, x + iy, in micrometres."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from morula.simulate.zygotes.random_stream import RandomStream, Raster

FAR_UM = 30.0
"""Depths are not followed further outside a body than this."""
WAVE_DECAY = 1.3
"""The waves of an outline shrink as this power of their order."""
STREAK_GRAIN = 1.3
"""Streaks are made from noise that is this many times as coarse as granules are."""


@dataclass(frozen=True)
class Ball:
    """A roughly round body."""

    centre: complex
    radius: float
    waves: tuple[complex, ...] = ()
    """How the radius varies twice, three times... around the outline, as shares of it."""

    @classmethod
    def uneven(cls, random: RandomStream, centre: complex, radius: float, *, by: float, waves: int = 4) -> "Ball":
        """A ball with a random outline, whose radius varies `by` about that share."""
        swells = (random.direction() * random.normal(by) / (1 + n) ** WAVE_DECAY for n in range(waves))
        return cls(centre, radius, tuple(swells))

    def edge(self, heading: complex) -> complex:
        """The point of the outline in a direction."""
        swell = sum((wave * heading ** (n + 2)).real for n, wave in enumerate(self.waves))
        return self.centre + heading * self.radius * (1 + swell)


@dataclass(frozen=True)
class Patch:
    """The pixels around a ball."""

    box: tuple[slice, slice]
    radius: float
    depth: Raster
    """Micrometres inside the outline; negative outside."""
    facing: Raster
    """1 on the side that relief contrast brightens in a dense body, -1 on the other."""

    def inside(self, softness_um: float = 0.4, inset_um: float = 0.0) -> Raster:
        """A soft mask of the ball, from 0 outside to 1 inside."""
        return step((self.depth - inset_um) / softness_um)

    def slope(self, steepest: float, softness_um: float = 0.4) -> Raster:
        """How fast a sphere thins towards its edge, which is what relief contrast shows."""
        out = np.clip(1 - self.depth / self.radius, 0, 1)
        return np.asarray(out / np.sqrt(1 + steepest**-2 - out * out) * self.inside(softness_um))

    def line(self, width_um: float, inset_um: float = 0.0) -> Raster:
        """A line along the outline."""
        return np.exp(-np.minimum(np.square((self.depth - inset_um) / width_um), 30))


class Canvas:
    """The light that a specimen passes: `exp(shade)`, with `grain` added to it.

    `light` is the direction of the relief. Its length is 1 in relief contrast, and near 0 in plain bright field.
    """

    def __init__(self, size: int, pixel_um: float, light: complex) -> None:
        self.pixel_um, self.light, self.shape = pixel_um, light, (size, size)
        self.axis = (np.arange(size, dtype=np.float32) - (size - 1) / 2) * pixel_um
        self.shade, self.grain = np.zeros(self.shape, np.float32), np.zeros(self.shape, np.float32)

    def patch(self, ball: Ball, margin_um: float) -> Patch:
        """A ball's surroundings; at least a few pixels, even if it lies outside the frame."""
        reach = ball.radius * (1 + sum(map(abs, ball.waves))) + margin_um
        rows, columns = (self._span(middle, reach) for middle in (ball.centre.imag, ball.centre.real))
        y, x = self.axis[rows, None] - ball.centre.imag, self.axis[columns] - ball.centre.real
        distance = np.sqrt(x * x + y * y) + 1e-4
        depth = np.asarray(ball.radius - distance, np.float32)
        if ball.waves:
            heading = (x + 1j * y) * (1 / distance)
            swell = np.zeros_like(heading)
            for wave in reversed(ball.waves):
                swell = (swell + wave) * heading
            # The waves fade towards the centre, where a heading means nothing.
            depth += (swell * heading).real * np.minimum(distance * 1.5, ball.radius)
        facing = np.asarray((x * self.light.real + y * self.light.imag) / distance, np.float32)
        return Patch((rows, columns), ball.radius, depth, facing)

    def depth_of(self, patches: list[Patch]) -> Raster:
        """The depth inside the union of some bodies, over the whole frame."""
        depth = np.full(self.shape, -FAR_UM, np.float32)
        for patch in patches:
            np.maximum(depth[patch.box], patch.depth, out=depth[patch.box])
        return depth

    def blurred(self, values: Raster, blur_um: float) -> Raster:
        """The values as they look out of focus."""
        if blur_um < self.pixel_um / 2:
            return values
        return ndimage.gaussian_filter(values, blur_um / self.pixel_um, truncate=2.5)

    def texture(self, random: RandomStream, patch: Patch, grain_um: float) -> Raster:
        """Smooth noise over a patch, with a standard deviation of 1."""
        return random.texture(patch.depth.shape, grain_um / self.pixel_um)

    def embossed(self, heights: Raster, focus: float = 0.0) -> Raster:
        """The slope towards the light for each pixel; out of focus, bumps also act as lenses."""
        relief = np.zeros_like(heights)
        above, below, left, right = heights[:-2, 1:-1], heights[2:, 1:-1], heights[1:-1, :-2], heights[1:-1, 2:]
        relief[1:-1, 1:-1] = ((left - right) * self.light.real + (above - below) * self.light.imag) / 2
        if focus:
            relief[1:-1, 1:-1] += focus * (heights[1:-1, 1:-1] - (above + below + left + right) / 4)
        return relief

    def granules(
        self, random: RandomStream, patch: Patch, grain_um: float, focus: float, streaky: bool = False
    ) -> Raster:
        """A granular texture in relief, with a standard deviation of about 1. Streaks run across the light."""
        if streaky:
            relief = self.embossed(self.embossed(self.texture(random, patch, grain_um * STREAK_GRAIN), focus / 2))
        else:
            relief = self.embossed(self.texture(random, patch, grain_um), focus)
        return relief / (float(relief[::2, ::2].std()) + 1e-6)

    def bead(self, ball: Ball, *, relief: float, ring: float, lens: float = 0.0, blur_um: float = 0.0) -> Patch:
        """Draw a small clear body: denser than its surroundings if `relief` is positive, with a dark `ring`."""
        patch = self.patch(ball, margin_um=2.5 + 2 * blur_um)
        shade = relief * patch.slope(steepest=2.0) * patch.facing - ring * patch.line(width_um=0.7)
        shade = shade + lens * patch.inside(softness_um=0.6, inset_um=0.7)
        self.shade[patch.box] += self.blurred(shade, blur_um)
        return patch

    def _span(self, middle: float, reach: float) -> slice:
        size = len(self.axis)
        start, stop = ((middle + way * reach) / self.pixel_um + size / 2 for way in (-1, 1))
        start = min(max(math.floor(start), 0), size - 4)
        return slice(start, min(max(math.ceil(stop), start + 4), size))


def step(values: Raster) -> Raster:
    """A smooth step from 0 to 1 around zero."""
    return np.asarray(0.5 + 0.5 * np.tanh(values))
