"""The zona pellucida, and what lies under it and sticks to it."""

from dataclasses import replace

import numpy as np

from morula.simulate.zygotes.anatomy import Anatomy
from morula.simulate.zygotes.canvas import Ball, Canvas, Patch, step
from morula.simulate.zygotes.random_stream import RandomStream, Raster

MARGIN_UM = 12.0
"""The zona is drawn this far beyond its outline, where its frayed edge has died away."""
AROUND_STEPS, ACROSS_STEPS = 720, 64
"""The grid of a texture that follows the zona."""
POLAR_BODIES = 3
"""The first so many bodies under the zona have the size of polar bodies. The rest are fragments."""
CUMULUS_CELL_UM2, MOST_CUMULUS_CELLS = 35, 12
"""A clump of cumulus shows one cell for so much of its radius squared, up to so many."""

# The share of the embryos that have each trait.
OUTER_FRINGE_SHARE = 0.7
TWO_LAYER_SHARE = 0.35
FIBRES_ALONG_SHARE = 0.65
CRUMB_SHARE, MOTTLE_SHARE = 0.55, 0.35
ZYGOTE_FRAGMENT_SHARE, CLEAVED_FRAGMENT_SHARE = 0.3, 0.7
CUMULUS_SHARE = 0.4
MANY_SPERM_SHARE = 0.25


def draw_zona(canvas: Canvas, embryo: Anatomy, look: RandomStream, relief: float) -> tuple[Patch, Patch]:
    """A hollow sphere with a spongy outside. Returns its outer and inner outline."""
    outer = canvas.patch(embryo.outer, MARGIN_UM)
    inner = canvas.patch(embryo.inner, margin_um=40)
    inner = Patch(outer.box, inner.radius, canvas.depth_of([inner])[outer.box], outer.facing)
    fray = look.log_uniform(0.15, 1.0) * canvas.texture(look, outer, grain_um=look.log_uniform(0.8, 3))
    frayed = replace(outer, depth=outer.depth + fray)
    rough = replace(inner, depth=inner.depth + fray[::-1] * look.uniform(0.2, 0.9))
    outer_softness, inner_softness = look.log_uniform(0.6, 3), look.log_uniform(0.4, 2)
    body = frayed.inside(outer_softness) * (1 - rough.inside(inner_softness))

    density = relief * look.uniform(0.15, 0.45) + 0.015
    slopes = frayed.slope(steepest=look.uniform(1.8, 4), softness_um=outer_softness)
    slopes -= look.uniform(0.7, 1.5) * rough.slope(steepest=look.uniform(2, 4.5), softness_um=inner_softness)
    shade = density * slopes * outer.facing + (look.normal(0.06) - 0.02) * body
    patchy = np.maximum(1 + look.uniform(0.1, 0.6) * canvas.texture(look, outer, grain_um=look.log_uniform(2, 10)), 0)
    shade -= look.log_uniform(0.01, 0.16) * patchy * frayed.line(width_um=look.log_uniform(0.8, 3), inset_um=0.8)
    width = look.log_uniform(0.6, 1.6)
    shade -= look.log_uniform(0.02, 0.3) * patchy[::-1] * rough.line(width)
    fringe, inset_widths = look.log_uniform(0.01, 0.15), -2 if look.happens(OUTER_FRINGE_SHARE) else 2
    shade += fringe * patchy[::-1] * rough.line(width_um=width * 1.3, inset_um=width * inset_widths)
    if look.happens(TWO_LAYER_SHARE):
        # The inner layer is denser than the outer.
        layer_um, softness_um = look.uniform(0.3, 0.6) * (outer.radius - inner.radius), look.log_uniform(0.8, 2.5)
        layer = step((inner.depth + layer_um) / softness_um)
        shade += (look.normal(0.05) + look.uniform(0, 0.1) * outer.facing) * layer * body
    canvas.shade[outer.box] += shade

    grain = canvas.granules(look, outer, grain_um=look.log_uniform(0.4, 1.1), focus=look.normal(1.5))
    grain += look.log_uniform(0.1, 0.9) * _fibres(canvas, embryo.outer, outer, look)
    over = look.uniform(0.1, 0.7) * rough.inside(inner_softness)
    canvas.grain[outer.box] += look.log_uniform(0.012, 0.07) * grain * (body + over)
    return outer, inner


def _fibres(canvas: Canvas, ball: Ball, outer: Patch, look: RandomStream) -> Raster:
    """Streaks along the zona, or across it."""
    y, x = canvas.axis[outer.box[0], None] - ball.centre.imag, canvas.axis[outer.box[1]] - ball.centre.real
    # `along` is the share of the grid that goes once around the zona, and `across` its steps for each micrometre.
    if look.happens(FIBRES_ALONG_SHARE):
        along, across = look.log_uniform(0.05, 0.3), 1.8
    else:
        along, across = 1.0, look.log_uniform(0.15, 0.6)
    around = ((np.arctan2(y, x) / (2 * np.pi) + 0.5) * along * (AROUND_STEPS - 1)).astype(np.intp)
    inwards = np.clip((outer.depth + 4) * across, 0, ACROSS_STEPS - 1).astype(np.intp)
    return np.asarray(look.texture((ACROSS_STEPS, AROUND_STEPS), grain_pixels=1.2)[inwards, around])


def draw_space(canvas: Canvas, embryo: Anatomy, inner: Patch, cells: Raster, look: RandomStream) -> None:
    """Granules, polar bodies and fragments between the cells and the zona. `cells` is the depth in the cells."""
    if look.happens(CRUMB_SHARE):
        band = inner.line(width_um=look.log_uniform(1.5, 6), inset_um=look.uniform(1, 3))
        near = band * inner.inside(softness_um=0.7)
        noise, coverage = canvas.texture(look, inner, grain_um=look.log_uniform(3, 14)), look.uniform(-0.8, 1)
        where = step(2 * (noise + coverage))
        crumbs = canvas.granules(look, inner, grain_um=look.log_uniform(0.7, 1.5), focus=look.normal(2.5))
        darkness, contrast = look.uniform(0, 0.6), look.log_uniform(0.05, 0.26)
        canvas.shade[inner.box] += contrast * (crumbs - darkness) * near * where * step(-cells[inner.box])
    if look.happens(MOTTLE_SHARE):
        mottle = canvas.granules(look, inner, grain_um=look.log_uniform(1.5, 3.5), focus=look.normal(5))
        darkness, noise, coverage = look.uniform(0, 1), canvas.texture(look, inner, grain_um=18), 0.3
        where = step(noise + coverage) * inner.inside(softness_um=1, inset_um=1) * step(-cells[inner.box])
        canvas.shade[inner.box] += look.log_uniform(0.04, 0.2) * (mottle - darkness) * where
    cell = embryo.cells[0]
    widest = (embryo.inner.centre - cell.centre) + look.in_disc(radius=3)
    heading = widest / abs(widest)
    fragment_share = ZYGOTE_FRAGMENT_SHARE if len(embryo.cells) == 1 else CLEAVED_FRAGMENT_SHARE
    fragments = look.integer(2, 12) if look.happens(fragment_share) else 0
    for number in range(look.integer(1, 3) + fragments):
        half_turns = look.normal(0.16 if number < POLAR_BODIES else 0.4)
        way = heading * (-1) ** half_turns
        wall = embryo.inner.edge(way)
        radius = look.uniform(5, 12) if number < POLAR_BODIES else look.log_uniform(2, 7)
        # A polar body is flattened into the gap, and may lie partly over the cell.
        gap, overlap_um = abs(wall - cell.edge(way)), look.uniform(2, 10)
        squeeze = min(0.3, max(0, 1 - (gap + overlap_um) / (2 * radius)))
        ball = Ball.uneven(look, wall - way * radius * (1 - squeeze) * look.uniform(1, 1.2), radius, by=0.1)
        ball = replace(ball, waves=(ball.waves[0] - squeeze * way.conjugate() ** 2, *ball.waves[1:]))
        blur = look.log_uniform(0.2, 1.8)
        body = canvas.bead(
            ball, relief=look.uniform(0.05, 0.35), ring=look.log_uniform(0.1, 0.7), lens=look.normal(0.1), blur_um=blur
        )
        lumps = canvas.granules(look, body, grain_um=look.log_uniform(0.6, 1.6) + blur / 2, focus=look.normal(2))
        canvas.shade[body.box] += look.log_uniform(0.02, 0.2) * lumps * body.inside(softness_um=1)


def draw_cumulus(canvas: Canvas, outer: Ball, look: RandomStream) -> None:
    """Clumps of small dark cells on the zona, and sperm."""
    for _ in range(look.integer(1, 4) if look.happens(CUMULUS_SHARE) else 0):
        way, size = look.direction(), look.log_uniform(6, 32)
        middle = outer.edge(way) + way * size * look.uniform(-0.3, 1.1)
        clump = canvas.patch(Ball.uneven(look, middle, size, by=0.2), margin_um=8)
        ragged = clump.depth + 3 * canvas.texture(look, clump, grain_um=3)
        cloud = step(ragged / 2) * clump.inside(softness_um=2, inset_um=-5)
        contrast = look.log_uniform(0.06, 0.3)
        lumps = contrast * canvas.granules(look, clump, grain_um=look.log_uniform(0.9, 2.5), focus=look.normal(4))
        darkness = look.log_uniform(0.03, 0.7)
        canvas.shade[clump.box] += cloud * (lumps - darkness)
        for _ in range(min(MOST_CUMULUS_CELLS, round(size**2 / CUMULUS_CELL_UM2))):
            ball = Ball.uneven(look, middle + look.in_disc(size), radius=look.uniform(3, 6.5), by=0.12, waves=2)
            canvas.bead(
                ball,
                relief=look.uniform(0.1, 0.4),
                ring=look.uniform(0.2, 0.7),
                lens=look.normal(0.15),
                blur_um=look.log_uniform(0.2, 2),
            )
    for _ in range(look.integer(3, 20) if look.happens(MANY_SPERM_SHARE) else look.integer(0, 2)):
        way = look.direction()
        height_um, radius = look.uniform(-14, 8), look.uniform(1, 2.2)
        head = Ball(outer.edge(way) + way * height_um, radius, waves=(0.25 * look.direction(),))
        canvas.bead(
            head,
            relief=look.uniform(0.1, 0.5),
            ring=look.uniform(0.1, 0.6),
            lens=look.normal(0.3),
            blur_um=look.log_uniform(0.2, 1.2),
        )
