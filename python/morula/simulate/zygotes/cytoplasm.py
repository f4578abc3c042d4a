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
    softness = look.scale(0.3, 1.2) * (moment.scale(0.7, 2.5) if share < 1 else 1)
    slope, inside = cell.slope(look.between(1.5, 4), softness), cell.inside(softness)
    shade = relief * slope * cell.facing - relief * look.between(0, 0.2) * slope * slope
    shade -= share * look.between(-0.08, 0.4) * inside
    width = look.scale(0.6, 1.8)
    unevenness = 1 + look.between(0, 0.4) * canvas.texture(look, cell, 12)
    membrane = (
        (moment.scale(0.3, 1.2) if share < 1 else 1)
        * look.scale(0.12, 1.0)
        * unevenness
        * (1 - look.between(0, 0.7) * cell.facing)
    )
    shade -= membrane * cell.line(width, -0.3)
    # Out of focus, a bright fringe runs along one side of an edge.
    shade += look.between(0, 0.35) * cell.line(width * 1.2, width * (1.8 if look.happens(0.7) else -2.2))

    granular = _granular_part(canvas, cell, ball, look)
    shade += look.between(-0.15, 0.08) * granular * inside
    shade += look.scale(0.005, 0.05) * canvas.texture(moment, cell, look.scale(2.5, 8)) * inside
    canvas.shade[cell.box] += shade

    focus = look.around(1.2)
    clumps = np.exp(look.between(0.05, 0.35) * canvas.texture(moment, cell, look.scale(3, 12)))
    fine = canvas.granules(moment, cell, look.scale(0.35, 0.9), focus, look.happens(0.2))
    coarse = canvas.granules(moment, cell, look.scale(0.8, 2.0), focus * 2, look.happens(0.4))
    coarse *= np.exp(look.between(0.1, 0.5) * canvas.texture(moment, cell, look.scale(2, 14)))
    # The middle of a thick cell often looks smoother than its edge, much as a pronucleus does.
    middle = canvas.patch(Ball.uneven(look, ball.centre + look.within(22), look.between(14, 38), 0.25), 30)
    calm = step(canvas.depth_of([middle])[cell.box] / look.between(5, 14)) * look.between(-0.5, 1)
    coarse *= 1 - 0.8 * calm
    fine *= 1 - look.between(0, 0.5) * calm
    canvas.shade[cell.box] -= look.between(-0.03, 0.12) * calm * inside
    broad = canvas.granules(moment, cell, look.scale(1.8, 4.5), focus * 3, look.happens(0.3))
    grain = (fine * clumps + look.scale(0.2, 1.2) * coarse) * granular + look.scale(0.07, 0.5) * broad
    canvas.grain[cell.box] += share * look.scale(0.035, 0.12) * grain * inside
    return cell


def _granular_part(canvas: Canvas, cell: Patch, ball: Ball, look: Chance) -> Field:
    """Granules may draw back from the membrane and leave a clear halo."""
    if not look.happens(0.55):
        return np.ones_like(cell.depth)
    halo = look.between(2, 12)
    core = canvas.patch(Ball(ball.centre + look.within(halo), ball.radius - halo), 3 * MARGIN_UM)
    depth = canvas.depth_of([core])[cell.box]
    depth += look.between(0.5, 2) * canvas.texture(look, cell, 4)
    depth /= look.scale(1, 5)
    part = step(depth)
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
    for _ in range(look.count(0, 2)):
        # A patch with few granules, but with no membrane and no relief.
        gap = canvas.patch(Ball.uneven(look, cell.centre + look.within(32), look.between(7, 18), 0.2), 16)
        soft = gap.inside(look.between(3, 8))
        canvas.grain[gap.box] *= 1 - look.between(0.2, 0.65) * soft
        canvas.shade[gap.box] += (look.around(0.035) - 0.02) * soft
    if look.happens(0.2):
        pit = canvas.patch(Ball.uneven(look, cell.centre + look.within(15), look.between(12, 28), 0.12), 8)
        rough = canvas.granules(look, pit, look.scale(1, 2), 0) * look.between(0.03, 0.12) - look.between(0, 0.15)
        canvas.shade[pit.box] += rough * pit.inside(3)


def draw_pronucleus(canvas: Canvas, one: Pronucleus, middle: complex, look: Chance, relief: float) -> Patch:
    """A clear sphere, less dense than the cytoplasm, with nucleoli that may gather towards `middle`."""
    ball, clarity = one.ball, one.clarity
    patch = canvas.patch(ball, MARGIN_UM)
    blur = look.scale(0.25, 0.7) + (1 - clarity) ** 2 * look.between(0.6, 2.6)
    strength = (0.55 + 0.9 * clarity) * look.between(0.8, 1.3)
    # What an embryologist could not make out among the granules would not be called a pronucleus.
    granularity = float(canvas.grain[patch.box].std())
    bowl = 0.015 + relief * look.between(0.03, 0.2) + granularity * look.between(0.35, 0.9)
    shade = -strength * bowl * patch.slope(look.between(1.5, 3.5)) * patch.facing
    broken = np.maximum(1 + look.between(0.1, 0.6) * canvas.texture(look, patch, 4), 0)
    width, membrane = look.scale(0.5, 1.1), clarity * look.scale(0.4, 3) * (0.03 + granularity / 2) * broken
    shade -= membrane * patch.line(width) * (1 + look.between(-0.3, 0.9) * patch.facing)
    shade += membrane * look.between(0, 1) * patch.line(width, width * (1.8 if look.happens(0.5) else -1.8))
    # Above or below the focus it acts as a lens, and takes light from its rim to its middle or the other way.
    lens = (0.35 + look.around(0.5)) * (0.02 + granularity) * (1.3 - clarity)
    shade += (
        lens * (patch.inside(1, 1) - look.between(0.3, 1.3) * patch.line(2, -0.5)) + look.around(0.025) * patch.inside()
    )
    canvas.shade[patch.box] += canvas.blurred(shade, blur)
    cleared = clarity * look.between(0.3, 0.9)
    canvas.grain[patch.box] *= 1 - cleared * patch.inside(blur + 0.5, 0.5)

    gathered = look.between(0.35, 0.75) if look.happens(0.6) else 0
    towards = (middle - ball.centre) / (abs(middle - ball.centre) + 1e-6)
    count, contrast = look.count(1, 9), look.scale(0.5, 2.2) * (0.05 + granularity)
    for _ in range(count if look.happens(0.4 + clarity) else 0):
        radius = min(look.between(0.7, 1.25) * 3.6 / count**0.4, ball.radius / 4)
        place = ball.centre + (towards * gathered + look.within(1 - gathered)) * (ball.radius - radius - 0.5)
        lens, ring = look.around(contrast * 0.7), contrast * look.between(0.2, 1.5)
        canvas.bead(
            Ball(place, radius),
            contrast * strength * look.between(0.3, 1.2),
            ring * strength,
            lens,
            blur * look.scale(0.3, 1.4),
        )
    return patch
