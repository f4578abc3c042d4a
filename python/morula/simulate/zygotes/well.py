"""The well: a flat floor, a rim that glares on one side and shades the other, and a ribbed wall."""

import numpy as np

from morula.simulate.zygotes.canvas import FAR_UM, Ball, Canvas, step
from morula.simulate.zygotes.random_stream import RandomStream, Raster

RADIUS_UM = (112.0, 150.0)
"""The range of a well's radius. An EmbryoSlide's is 125."""
RIB_STEPS = 1000
"""The length of the wall's profile of ribs, in quarters of a micrometre."""


def light_well(canvas: Canvas, well: Ball | None, passed: Raster, look: RandomStream) -> tuple[Raster, Raster]:
    """The light that reaches the camera, about 1 on the floor, and the depth inside the clear part of the floor."""
    tilt = look.direction() * look.log_uniform(0.0002, 0.003)
    light = np.exp(canvas.axis[:, None] * tilt.imag) * np.exp(canvas.axis * tilt.real)
    if well is None:
        return passed * light, np.full(canvas.shape, FAR_UM, np.float32)
    floor = canvas.patch(well, 4 * len(canvas.axis) * canvas.pixel_um)
    depth, bright_side = floor.depth, floor.facing * (-1 if look.happens(0.8) else 1)
    band = look.uniform(6, 20)
    within = floor.inside(look.log_uniform(1.2, 5)) ** look.uniform(0.7, 1.3)
    shadow = look.uniform(0, 0.8) * (0.6 - 0.4 * bright_side)
    light *= 1 - shadow * np.exp(-np.maximum(depth, 0) / look.log_uniform(5, 28))

    strength = look.log_uniform(0.3, 2.6) if look.happens(0.8) else 0.0
    side = np.maximum(0.5 + 0.5 * bright_side, 0) ** look.uniform(1.2, 2.5) + look.uniform(0, 0.15)
    glare = step((band - depth) / look.log_uniform(1.5, 5)) + 0.25 * np.exp(
        -np.maximum(depth - band, 0) / look.log_uniform(5, 15)
    )
    ring = (
        look.uniform(0.1, 0.7) * floor.line(look.log_uniform(1, 4), look.uniform(0, band)) if look.happens(0.4) else 0
    )

    ribs = look.texture((1, RIB_STEPS), look.log_uniform(3, 14))[0] + 0.4 * look.texture((1, RIB_STEPS), 2.5)[0]
    outwards = np.clip((10 - depth + 1.2 * canvas.texture(look, floor, 25)) * 4, 0, RIB_STEPS - 1).astype(np.intp)
    wall = look.log_uniform(0.1, 1.1) * step((bright_side + look.uniform(-0.3, 0.9)) / look.uniform(0.2, 0.9))
    wall *= np.exp(look.log_uniform(0.03, 0.25) * ribs[outwards] * (1 + 0.4 * canvas.texture(look, floor, 16)))
    seen = within * (passed * light + strength * side * glare * (0.7 + 0.3 * passed)) * (1 - ring)
    return seen + (1 - within) * wall * (0.6 + 0.4 * passed), depth - band * 0.7


def draw_dirt(canvas: Canvas, look: RandomStream) -> None:
    """Dust, loose cells, scratches and bubbles, anywhere."""
    reach = float(canvas.axis[-1])
    for _ in range(look.integer(0, 6)):
        ball = Ball.uneven(look, look.in_disc(1.3 * reach), look.log_uniform(1, 7), by=0.2, waves=2)
        canvas.bead(
            ball,
            relief=look.uniform(0, 0.3),
            ring=look.uniform(0, 0.5),
            lens=-look.uniform(0, 0.2),
            blur_um=look.log_uniform(0.3, 3),
        )
    if look.happens(0.2):
        way, bend = look.direction(), look.log_uniform(100, 1000)
        arc = canvas.patch(Ball(way * (bend + look.uniform(0.6, 1.3) * reach), bend), margin_um=5)
        width = look.log_uniform(0.6, 2)
        canvas.shade[arc.box] += look.log_uniform(0.1, 0.8) * (0.6 * arc.line(width, 2 * width) - arc.line(width))
    if look.happens(0.06):
        radius = look.uniform(8, 35)
        bubble = canvas.patch(Ball(look.direction() * (look.uniform(85, 120) + radius), radius), margin_um=4)
        canvas.shade[bubble.box] += bubble.slope(3) * (0.3 * bubble.facing - look.uniform(0.2, 0.9))
