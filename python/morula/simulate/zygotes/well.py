"""The well: a flat floor, a rim that glares on one side and shades the other, and a ribbed wall."""

import numpy as np

from morula.simulate.zygotes.canvas import FAR_UM, Ball, Canvas, Patch, step
from morula.simulate.zygotes.random_stream import RandomStream, Raster

RADIUS_UM = (112.0, 150.0)
"""The range of a well's radius. An EmbryoSlide's is 125."""
RIB_STEPS = 1000
"""The length of the wall's profile of ribs, in steps."""
STEPS_PER_UM = 4
RIB_INSET_UM = 10
"""The profile starts this far inside the rim."""
CLEAR_FROM = 0.7
"""The floor counts as clear from this share of the glare's width inwards."""

# The share of the wells that have each trait.
OPPOSITE_GLARE_SHARE = 0.8
GLARE_SHARE = 0.8
RING_SHARE = 0.4
SCRATCH_SHARE = 0.2
BUBBLE_SHARE = 0.06


def light_well(canvas: Canvas, well: Ball | None, passed: Raster, look: RandomStream) -> tuple[Raster, Raster]:
    """The light that reaches the camera, about 1 on the floor, and the depth inside the clear part of the floor."""
    tilt_per_um = look.direction() * look.log_uniform(0.0002, 0.003)
    light = np.exp(canvas.axis[:, None] * tilt_per_um.imag) * np.exp(canvas.axis * tilt_per_um.real)
    if well is None:
        return passed * light, np.full(canvas.shape, FAR_UM, np.float32)
    floor = canvas.patch(well, 4 * len(canvas.axis) * canvas.pixel_um)
    depth, bright_side = floor.depth, floor.facing * (-1 if look.happens(OPPOSITE_GLARE_SHARE) else 1)
    glare_um = look.uniform(6, 20)
    within = floor.inside(softness_um=look.log_uniform(1.2, 5)) ** look.uniform(0.7, 1.3)
    shadow, shadow_um = look.uniform(0, 0.8) * (0.6 - 0.4 * bright_side), look.log_uniform(5, 28)
    light *= 1 - shadow * np.exp(-np.maximum(depth, 0) / shadow_um)

    strength = look.log_uniform(0.3, 2.6) if look.happens(GLARE_SHARE) else 0.0
    narrowness, all_round = look.uniform(1.2, 2.5), look.uniform(0, 0.15)
    side = np.maximum(0.5 + 0.5 * bright_side, 0) ** narrowness + all_round
    softness_um, tail_um = look.log_uniform(1.5, 5), look.log_uniform(5, 15)
    glare = step((glare_um - depth) / softness_um) + 0.25 * np.exp(-np.maximum(depth - glare_um, 0) / tail_um)
    ring: Raster | float = 0
    if look.happens(RING_SHARE):
        ring = look.uniform(0.1, 0.7) * floor.line(width_um=look.log_uniform(1, 4), inset_um=look.uniform(0, glare_um))

    wall = _wall(canvas, floor, bright_side, look)
    # The specimen darkens the glare and the wall by only a part of its own shade.
    seen = within * (passed * light + strength * side * glare * (0.7 + 0.3 * passed)) * (1 - ring)
    return seen + (1 - within) * wall * (0.6 + 0.4 * passed), depth - glare_um * CLEAR_FROM


def _wall(canvas: Canvas, floor: Patch, bright_side: Raster, look: RandomStream) -> Raster:
    """The light from the wall, which is lit on one side and has wavering ribs along the rim."""
    ribs = look.texture((1, RIB_STEPS), grain_pixels=look.log_uniform(3, 14))[0]
    ribs = ribs + 0.4 * look.texture((1, RIB_STEPS), grain_pixels=2.5)[0]
    wavering_um = 1.2 * canvas.texture(look, floor, grain_um=25)
    outwards = np.clip((RIB_INSET_UM - floor.depth + wavering_um) * STEPS_PER_UM, 0, RIB_STEPS - 1).astype(np.intp)
    brightness, lit_reach, softness = look.log_uniform(0.1, 1.1), look.uniform(-0.3, 0.9), look.uniform(0.2, 0.9)
    wall = brightness * step((bright_side + lit_reach) / softness)
    contrast, unevenness = look.log_uniform(0.03, 0.25), 1 + 0.4 * canvas.texture(look, floor, grain_um=16)
    wall *= np.exp(contrast * ribs[outwards] * unevenness)
    return wall


def draw_dirt(canvas: Canvas, look: RandomStream) -> None:
    """Dust, loose cells, scratches and bubbles, anywhere."""
    reach = float(canvas.axis[-1])
    for _ in range(look.integer(0, 6)):
        ball = Ball.uneven(look, look.in_disc(1.3 * reach), radius=look.log_uniform(1, 7), by=0.2, waves=2)
        canvas.bead(
            ball,
            relief=look.uniform(0, 0.3),
            ring=look.uniform(0, 0.5),
            lens=-look.uniform(0, 0.2),
            blur_um=look.log_uniform(0.3, 3),
        )
    if look.happens(SCRATCH_SHARE):
        way, bend = look.direction(), look.log_uniform(100, 1000)
        arc = canvas.patch(Ball(way * (bend + look.uniform(0.6, 1.3) * reach), bend), margin_um=5)
        width, contrast = look.log_uniform(0.6, 2), look.log_uniform(0.1, 0.8)
        canvas.shade[arc.box] += contrast * (0.6 * arc.line(width, inset_um=2 * width) - arc.line(width))
    if look.happens(BUBBLE_SHARE):
        radius, way, distance_um = look.uniform(8, 35), look.direction(), look.uniform(85, 120)
        bubble, darkness = canvas.patch(Ball(way * (distance_um + radius), radius), margin_um=4), look.uniform(0.2, 0.9)
        canvas.shade[bubble.box] += bubble.slope(steepest=3) * (0.3 * bubble.facing - darkness)
