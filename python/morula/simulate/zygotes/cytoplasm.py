"""Cells: their shading and granules, and the pronuclei and look-alikes in them.

`look` gives the same draws in every frame of an embryo, and `moment` new ones.
"""

import numpy as np

from morula.simulate.zygotes.anatomy import Pronucleus
from morula.simulate.zygotes.canvas import Ball, Canvas, Patch, step
from morula.simulate.zygotes.chance import Chance, Field

MARGIN_UM = 12.0


def draw_cell(canvas: Canvas, ball: Ball, look: Chance, moment: Chance, relief: float, share: float) -> Patch:
    """`share` is less than 1 for one of several cells, which show through each other."""
    cell = canvas.patch(ball, MARGIN_UM)
    softness = look.scale(0.3, 1.2)
    slope, inside = cell.slope(look.between(1.5, 4), softness), cell.inside(softness)
    shade = relief * slope * cell.facing - relief * look.between(0, 0.2) * slope * slope
    shade -= share * look.between(-0.08, 0.4) * inside
    width = look.scale(0.6, 1.8)
    unevenness = 1 + look.between(0, 0.4) * canvas.texture(look, cell, 12)
    membrane = look.scale(0.12, 1.0) * unevenness * (1 - look.between(0, 0.7) * cell.facing)
    shade -= membrane * cell.line(width, -0.3)
    # Out of focus, a bright fringe runs along one side of an edge.
    shade += look.between(0, 0.35) * cell.line(width * 1.2, width * (1.8 if look.happens(0.7) else -2.2))

    granular = _granular_part(canvas, cell, ball, look)
    shade += look.between(-0.15, 0.08) * granular * inside
    shade += look.scale(0.005, 0.05) * canvas.texture(moment, cell, look.scale(2.5, 8)) * inside
    canvas.shade[cell.box] += shade

    focus = look.around(1.2)
    clumps = np.exp(look.between(0.05, 0.35) * canvas.texture(moment, cell, look.scale(3, 12)))
    fine = canvas.granules(moment, cell, look.scale(0.4, 0.95), focus)
    coarse = canvas.granules(moment, cell, look.scale(0.9, 2.0), focus * 2)
    coarse *= np.exp(look.between(0.1, 0.5) * canvas.texture(moment, cell, look.scale(2, 14)))
    broad = canvas.granules(moment, cell, look.scale(2, 4.5), focus * 3)
    grain = (fine * clumps + look.scale(0.25, 1.3) * coarse) * granular + look.scale(0.08, 0.6) * broad
    canvas.grain[cell.box] += share * look.scale(0.035, 0.12) * grain * inside
    return cell


def _granular_part(canvas: Canvas, cell: Patch, ball: Ball, look: Chance) -> Field:
    """Granules may draw back from the membrane and leave a clear halo."""
    if not look.happens(0.55):
        return np.ones_like(cell.depth)
    halo = look.between(2, 12)
    core = canvas.patch(Ball(ball.centre + look.within(halo), ball.radius - halo), 3 * MARGIN_UM)
    depth = canvas.depth_of([core])[cell.box] + look.between(0.5, 2) * canvas.texture(look, cell, 4)
    part = step(depth / look.scale(1, 5))
    canvas.shade[cell.box] += look.between(0, 1.0) * canvas.embossed(part) * cell.inside()
    return 1 - look.between(0.4, 0.9) * (1 - part)


def draw_inclusions(canvas: Canvas, cell: Ball, look: Chance) -> None:
    """What is not a pronucleus: vacuoles, refractile bodies, and things above the cell and out of focus."""
    for _ in range(look.count(1, 3) if look.happens(0.15) else 0):
        radius = look.scale(2, 8)
        ball = Ball(cell.centre + look.within(cell.radius * 0.9 - radius), radius)
        hole = canvas.bead(ball, -look.between(0.15, 0.45), look.between(0.1, 0.4), 0, look.scale(0.2, 1))
        canvas.grain[hole.box] *= 1 - 0.8 * hole.inside()
    for _ in range(look.count(0, 7)):
        ball = Ball.uneven(look, cell.centre + look.within(cell.radius * 0.88), look.scale(0.8, 3.5), 0.15, 2)
        canvas.bead(ball, look.between(0, 0.3), look.between(0, 0.45), look.around(0.15), look.scale(0.2, 1.6))
    if look.happens(0.25):
        ball = Ball.uneven(look, cell.centre + look.within(cell.radius), look.between(5, 12), 0.15)
        canvas.bead(ball, look.between(0.03, 0.2), look.between(0, 0.35), look.around(0.05), look.between(1.2, 3))
    if look.happens(0.2):
        pit = canvas.patch(Ball.uneven(look, cell.centre + look.within(15), look.between(12, 28), 0.12), 8)
        rough = canvas.granules(look, pit, look.scale(1, 2)) * look.between(0.03, 0.12) - look.between(0, 0.15)
        canvas.shade[pit.box] += rough * pit.inside(3)


def draw_pronucleus(canvas: Canvas, one: Pronucleus, middle: complex, look: Chance, relief: float) -> Patch:
    """A clear sphere, less dense than the cytoplasm, with nucleoli that may gather towards `middle`."""
    ball, clarity = one.ball, one.clarity
    patch = canvas.patch(ball, MARGIN_UM)
    blur = look.scale(0.25, 0.8) + (1 - clarity) * look.between(0.6, 2.4)
    strength = (0.45 + 0.55 * clarity) * look.between(0.7, 1.3)
    # What an embryologist could not make out among the granules would not be called a pronucleus.
    granularity = float(canvas.grain[patch.box].std())
    bowl = 0.015 + relief * look.between(0.03, 0.2) + granularity * look.between(0.35, 0.9)
    shade = -strength * bowl * patch.slope(look.between(1.5, 3.5)) * patch.facing
    broken = np.maximum(1 + look.between(0.1, 0.6) * canvas.texture(look, patch, 4), 0)
    width, membrane = look.scale(0.5, 1.1), clarity * look.scale(0.4, 2.5) * (0.03 + granularity / 2) * broken
    shade -= membrane * patch.line(width) * (1 + look.between(-0.3, 0.9) * patch.facing)
    shade += membrane * look.between(0, 1) * patch.line(width, width * (1.8 if look.happens(0.5) else -1.8))
    shade += (0.015 + look.around(0.04)) * patch.inside()
    canvas.shade[patch.box] += canvas.blurred(shade, blur)
    cleared = min(0.9, clarity * look.between(0.55, 0.95) + 0.08)
    canvas.grain[patch.box] *= 1 - cleared * patch.inside(blur + 0.5, 0.5)

    gathered = look.between(0.3, 0.6) if look.happens(0.55) else 0
    towards = (middle - ball.centre) / (abs(middle - ball.centre) + 1e-6)
    count, contrast = look.count(1, 9), look.scale(0.08, 0.3)
    for _ in range(count):
        radius = min(look.between(0.7, 1.25) * 3.6 / count**0.4, ball.radius / 4)
        place = ball.centre + (towards * gathered + look.within(1 - gathered)) * (ball.radius - radius - 0.5)
        lens, ring = look.around(contrast * 0.7), contrast * look.between(0.2, 1.5)
        canvas.bead(Ball(place, radius), contrast * strength, ring * clarity, lens, blur * look.scale(0.5, 2))
    return patch
