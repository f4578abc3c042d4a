"""Cells: their shading and granules, and the pronuclei in them."""

import numpy as np

from morula.simulate.zygotes.anatomy import Pronucleus
from morula.simulate.zygotes.canvas import Ball, Canvas, Patch, step
from morula.simulate.zygotes.random_stream import RandomStream, Raster

MARGIN_UM = 12.0
"""A body is drawn this far beyond its outline, where its fringes and blur have died away."""

# The share of the embryos that have each trait.
HALO_SHARE = 0.55
GATHERED_NUCLEOLI_SHARE = 0.6
INNER_FRINGE_SHARE = 0.7
BRIGHT_EDGE_SHARE = 0.3
STREAKY_FINE_SHARE, STREAKY_COARSE_SHARE, STREAKY_BROAD_SHARE = 0.3, 0.5, 0.3


def draw_cell(
    canvas: Canvas, ball: Ball, look: RandomStream, moment: RandomStream, relief: float, share: float, blur_um: float
) -> Patch:
    """Draw one cell. `share` is below 1 for one of several, which show through each other and may be blurred."""
    cell = canvas.patch(ball, MARGIN_UM)
    softness = look.log_uniform(0.3, 1.2) * (moment.log_uniform(0.7, 2.5) if share < 1 else 1)
    inside = cell.inside(softness)
    slope, edge_loss = cell.slope(steepest=look.uniform(1.5, 4), softness_um=softness), look.uniform(0, 0.2)
    shade = relief * slope * cell.facing - relief * edge_loss * slope * slope
    thickness = (1 - np.clip(1 - cell.depth / cell.radius, 0, 1) ** 2) ** look.uniform(0.6, 2)
    absorbed, darkness = look.uniform(0, 0.15 + 0.5 * (1 - abs(canvas.light))), look.uniform(-0.08, 0.35)
    shade -= share**2 * (darkness * inside + absorbed * thickness)

    width = look.log_uniform(0.6, 1.8)
    unevenness = 1 + look.uniform(0, 0.4) * canvas.texture(look, cell, grain_um=12)
    contrast = (moment.log_uniform(0.3, 1.2) if share < 1 else 1) * look.log_uniform(0.12, 1.0)
    one_sidedness = look.uniform(0, 0.7)
    membrane = contrast * unevenness * (1 - one_sidedness * cell.facing)
    if blur_um:
        # Beyond the focus an edge is a broad dark band, most of all on the shaded side. Before it, it is a bright line.
        band = cell.line(width_um=moment.uniform(1.5, 4.5), inset_um=moment.uniform(0, 3)) * unevenness
        shade -= moment.log_uniform(0.15, 1.1) * band * (0.6 - moment.uniform(0.2, 0.7) * cell.facing)
        gain_per_um = moment.uniform(0, 0.7)
        membrane *= (1 + blur_um * gain_per_um) * (-0.6 if moment.happens(BRIGHT_EDGE_SHARE) else 1)
    shade -= membrane * cell.line(width, inset_um=-0.3)
    # Out of focus, a bright fringe runs along one side of an edge.
    fringe, inset_widths = look.uniform(0, 0.35), 1.8 if look.happens(INNER_FRINGE_SHARE) else -2.2
    shade += fringe * cell.line(width_um=width * 1.2, inset_um=width * inset_widths)

    granular = _granular_part(canvas, cell, ball, look)
    shade += look.uniform(-0.15, 0.08) * granular * inside
    shade += look.log_uniform(0.005, 0.05) * canvas.texture(moment, cell, grain_um=look.log_uniform(2.5, 8)) * inside
    canvas.shade[cell.box] += canvas.blurred(shade, blur_um)

    focus = look.normal(1.2)

    def granules(*, grain_um: tuple[float, float], defocus: int, streaky_share: float) -> Raster:
        return canvas.granules(
            moment,
            cell,
            grain_um=look.log_uniform(*grain_um),
            focus=focus * defocus,
            streaky=look.happens(streaky_share),
        )

    clumps = np.exp(look.uniform(0.05, 0.35) * canvas.texture(moment, cell, grain_um=look.log_uniform(3, 12)))
    fine = granules(grain_um=(0.35, 0.9), defocus=1, streaky_share=STREAKY_FINE_SHARE)
    coarse = granules(grain_um=(0.8, 2.0), defocus=2, streaky_share=STREAKY_COARSE_SHARE)
    coarse *= np.exp(look.uniform(0.1, 0.5) * canvas.texture(moment, cell, grain_um=look.log_uniform(2, 14)))
    calm = _calm_middle(canvas, cell, ball, look)
    coarse *= 1 - 0.8 * calm
    fine *= 1 - look.uniform(0, 0.5) * calm
    canvas.shade[cell.box] -= look.uniform(-0.03, 0.12) * calm * inside
    broad = granules(grain_um=(1.8, 4.5), defocus=3, streaky_share=STREAKY_BROAD_SHARE)
    grain = (fine * clumps + look.log_uniform(0.2, 1.2) * coarse) * granular + look.log_uniform(0.07, 0.5) * broad
    canvas.grain[cell.box] += share * look.log_uniform(0.04, 0.17) * grain * inside
    return cell


def _calm_middle(canvas: Canvas, cell: Patch, ball: Ball, look: RandomStream) -> Raster:
    """The middle of a thick cell often looks smoother than its edge, much as a pronucleus does."""
    middle = Ball.uneven(look, ball.centre + look.in_disc(radius=22), radius=look.uniform(14, 38), by=0.25)
    softness_um, smoothness = look.uniform(5, 14), look.uniform(-0.5, 1)
    return step(canvas.depth_of([canvas.patch(middle, margin_um=30)])[cell.box] / softness_um) * smoothness


def _granular_part(canvas: Canvas, cell: Patch, ball: Ball, look: RandomStream) -> Raster:
    """Granules may draw back from the membrane and leave a clear halo."""
    if not look.happens(HALO_SHARE):
        return np.ones_like(cell.depth)
    halo = look.uniform(2, 12)
    core = canvas.patch(Ball(ball.centre + look.in_disc(halo), ball.radius - halo), 3 * MARGIN_UM)
    depth = canvas.depth_of([core])[cell.box]
    raggedness_um = look.uniform(0.5, 2)
    depth += raggedness_um * canvas.texture(look, cell, grain_um=4)
    softness_um, relief, cleared = look.log_uniform(1, 5), look.uniform(0, 1.0), look.uniform(0.4, 0.9)
    part = step(depth / softness_um)
    canvas.shade[cell.box] += relief * canvas.embossed(part) * cell.inside()
    return 1 - cleared * (1 - part)


def draw_pronucleus(
    canvas: Canvas, one: Pronucleus, middle: complex, look: RandomStream, own: RandomStream, relief: float
) -> None:
    """A clear sphere, less dense than the cytoplasm, with nucleoli that may gather towards `middle`.

    An embryo's pronuclei share the draws of `look`, and so are alike. They differ in those of `own`.
    """
    ball, clarity = one.ball, one.clarity
    patch = canvas.patch(ball, MARGIN_UM)
    blur = look.log_uniform(0.25, 0.7) + (1 - clarity) ** 2 * look.uniform(0.6, 2.6)
    strength = (0.55 + 0.9 * clarity) * own.uniform(0.7, 1.3)
    # What an embryologist could not make out among the granules would not be called a pronucleus.
    granularity = float(canvas.grain[patch.box].std())
    bowl = 0.015 + relief * look.uniform(0.03, 0.2) + granularity * look.uniform(0.35, 0.9)
    shade = -strength * bowl * patch.slope(steepest=look.uniform(1.5, 3.5)) * patch.facing
    broken = np.maximum(1 + look.uniform(0.1, 0.6) * canvas.texture(own, patch, grain_um=4), 0)
    width, membrane = look.log_uniform(0.5, 1.1), clarity * look.log_uniform(0.4, 3) * (0.03 + granularity / 2) * broken
    one_sidedness = look.uniform(-0.3, 0.9)
    shade -= membrane * patch.line(width) * (1 + one_sidedness * patch.facing)
    fringe, inset_widths = look.uniform(0, 1), 1.8 if look.happens(0.5) else -1.8
    shade += membrane * fringe * patch.line(width, inset_um=width * inset_widths)
    # Above or below the focus it acts as a lens, and takes light from its rim to its middle or the other way.
    lens = (0.25 + look.normal(0.4) + own.normal(0.25)) * (0.02 + granularity) * (1.3 - clarity)
    # With no relief, it shows because it absorbs less than the granules do.
    shade += (1 - abs(canvas.light)) * strength * look.log_uniform(0.012, 0.16) * patch.inside(softness_um=0.8)
    middle_part, rim = patch.inside(softness_um=1, inset_um=1), patch.line(width_um=2, inset_um=-0.5)
    shade += lens * (middle_part - look.uniform(0.3, 1.3) * rim) + look.normal(0.025) * patch.inside()
    canvas.shade[patch.box] += canvas.blurred(shade, blur)
    cleared = clarity * look.uniform(0.1, 0.85)
    canvas.grain[patch.box] *= 1 - cleared * patch.inside(softness_um=blur + 0.5, inset_um=0.5)

    gathered = look.uniform(0.35, 0.85) if look.happens(GATHERED_NUCLEOLI_SHARE) else 0
    towards = (middle - ball.centre) / (abs(middle - ball.centre) + 1e-6)
    count, contrast = own.integer(1, 10), look.log_uniform(0.6, 2.5) * (0.04 + granularity)
    showing_share = 0.7 + clarity / 2
    usual_radius = min(3 / count**0.33, ball.radius / 5)  # However many they are, they share about one volume.
    for _ in range(count if own.happens(showing_share) else 0):
        radius = own.uniform(0.65, 1.25) * usual_radius
        place = ball.centre + (towards * gathered + own.in_disc(1 - gathered)) * (ball.radius - radius - 0.5)
        # Each lies at its own depth, and so is a bright or a dark dot.
        lens, ring = contrast * (0.8 + own.normal(0.9)), contrast * own.uniform(0, 1.2)
        canvas.bead(
            Ball(place, radius),
            relief=contrast * strength * own.uniform(0.3, 1.2),
            ring=ring * strength,
            lens=lens,
            blur_um=blur * own.log_uniform(0.25, 1.2),
        )
