"""What lies in or over a cell and can be mistaken for a pronucleus."""

from morula.simulate.zygotes.canvas import Ball, Canvas
from morula.simulate.zygotes.random_stream import RandomStream

# The share of the embryos that have each trait.
VACUOLE_SHARE = 0.15
ROUGH_PATCH_SHARE = 0.3
CLUMP_SHARE = 0.55
BODY_ABOVE_SHARE = 0.4
# The share of the frames that have each. The first two are among the frames with clumps.
DENT_IN_CLUMP_SHARE, STREAK_SHARE = 0.35, 0.3
DENT_SHARE = 0.55

BRIGHT_BODY_SHARE = 0.7
"""The share of the bodies above a cell that gather light."""


def draw_inclusions(canvas: Canvas, cell: Ball, look: RandomStream) -> None:
    """Vacuoles, refractile bodies, and patches with few or coarse granules."""
    for _ in range(look.integer(1, 3) if look.happens(VACUOLE_SHARE) else 0):
        radius = look.log_uniform(2, 8)
        ball = Ball(cell.centre + look.in_disc(cell.radius * 0.9 - radius), radius)
        hole = canvas.bead(
            ball, relief=-look.uniform(0.15, 0.45), ring=look.uniform(0.1, 0.4), blur_um=look.log_uniform(0.2, 1)
        )
        canvas.grain[hole.box] *= 1 - 0.8 * hole.inside()
    for _ in range(look.integer(0, 7)):
        place, radius = cell.centre + look.in_disc(cell.radius * 0.88), look.log_uniform(0.8, 3.5)
        ball = Ball.uneven(look, place, radius, by=0.15, waves=2)
        canvas.bead(
            ball,
            relief=look.uniform(0, 0.3),
            ring=look.uniform(0, 0.45),
            lens=look.normal(0.15),
            blur_um=look.log_uniform(0.2, 1.6),
        )
    for _ in range(look.integer(0, 2)):
        # A patch with few granules, but with no membrane and no relief.
        place, radius = cell.centre + look.in_disc(radius=32), look.uniform(7, 18)
        gap = canvas.patch(Ball.uneven(look, place, radius, by=0.2), margin_um=16)
        soft = gap.inside(softness_um=look.uniform(3, 8))
        canvas.grain[gap.box] *= 1 - look.uniform(0.2, 0.65) * soft
        canvas.shade[gap.box] += (look.normal(0.035) - 0.02) * soft
    if look.happens(ROUGH_PATCH_SHARE):
        place, radius = cell.centre + look.in_disc(radius=15), look.uniform(12, 28)
        pit = canvas.patch(Ball.uneven(look, place, radius, by=0.12), margin_um=8)
        rough = canvas.granules(look, pit, grain_um=look.log_uniform(0.6, 2), focus=look.normal(2))
        contrast, darkness = look.uniform(0.03, 0.12), look.uniform(0, 0.15)
        canvas.shade[pit.box] += (rough * contrast - darkness) * pit.inside(softness_um=look.uniform(3, 7))


def draw_clumps(canvas: Canvas, cell: Ball, look: RandomStream, moment: RandomStream) -> None:
    """Dark clumps and streaks of organelles, which gather around the pronuclei and stay when those have faded."""
    if not look.happens(CLUMP_SHARE):
        return
    middle = cell.centre + look.in_disc(radius=25)
    darkness, dent = look.log_uniform(0.06, 0.3), look.uniform(-0.6, 3)
    if look.happens(0.5):
        # Where the pronuclei were, granules are few for a while.
        place, radius = middle + moment.in_disc(radius=6), look.uniform(9, 18)
        gap = canvas.patch(Ball.uneven(moment, place, radius, by=0.25), margin_um=14)
        soft = gap.inside(softness_um=look.uniform(2.5, 6))
        canvas.grain[gap.box] *= 1 - look.uniform(0.1, 0.6) * soft
        canvas.shade[gap.box] += darkness * (look.uniform(0, 0.35) * soft - dent * canvas.embossed(soft))
    if moment.happens(DENT_IN_CLUMP_SHARE):
        _draw_dent(canvas, middle + moment.in_disc(radius=4), moment)
    beads = moment.integer(3, 7) if moment.happens(STREAK_SHARE) else 1
    radius, way = moment.log_uniform(3.5, 10) / beads**0.3, moment.direction()
    place = middle - way * radius * (beads - 1) * 0.7
    for _ in range(beads):
        clump = canvas.patch(Ball.uneven(moment, place, radius * moment.uniform(0.7, 1.3), by=0.2), margin_um=12)
        ragged = 1 + look.uniform(0, 0.35) * canvas.texture(moment, clump, grain_um=look.log_uniform(1, 3))
        soft = clump.inside(radius * look.uniform(0.3, 0.8))
        canvas.shade[clump.box] -= darkness * moment.uniform(0.3, 1.1) * soft * ragged
        # Most are less dense than the cytoplasm, and so have a pronucleus's relief, but no membrane and no nucleoli.
        canvas.shade[clump.box] -= dent * darkness * radius * canvas.embossed(soft)
        canvas.grain[clump.box] *= 1 - look.uniform(-0.3, 0.6) * soft
        half_turns = moment.normal(0.15)
        way *= (-1) ** half_turns
        place += way * radius * moment.uniform(1, 2.2)


def draw_bodies_above(canvas: Canvas, cell: Ball, look: RandomStream) -> None:
    """Polar bodies and fragments above or below the cell. They are dense, so they gather light or turn it away."""
    if not look.happens(BODY_ABOVE_SHARE):
        return
    middle = cell.centre + look.direction() * cell.radius * look.uniform(0.1, 0.9) ** 0.6
    lens = look.log_uniform(0.06, 0.45) * (1 if look.happens(BRIGHT_BODY_SHARE) else -0.6)
    blur = look.log_uniform(0.6, 2.8)
    for number in range(look.integer(1, 3)):
        place = middle + (look.direction() * look.uniform(7, 20) if number else 0)
        ball = Ball.uneven(look, place, radius=look.uniform(3.5, 10.5), by=0.16)
        ring = abs(lens) * look.uniform(0.3, 2.5) + look.uniform(0, 0.2)
        body = canvas.bead(
            ball, relief=look.uniform(0.06, 0.3), ring=ring, lens=lens * look.uniform(0.4, 1.2), blur_um=blur
        )
        lumps = canvas.granules(look, body, grain_um=look.log_uniform(1, 2.2) + blur / 2, focus=look.normal(4))
        canvas.shade[body.box] += look.log_uniform(0.01, 0.1) * lumps * body.inside(softness_um=1.5)
        canvas.grain[body.box] *= 1 - look.uniform(-0.2, 0.4) * body.inside(softness_um=2)


def draw_dents(canvas: Canvas, cell: Ball, moment: RandomStream) -> None:
    """Draw the spindle and passing gaps among the organelles, which look like one faint pronucleus."""
    for _ in range(moment.integer(1, 3) if moment.happens(DENT_SHARE) else 0):
        _draw_dent(canvas, cell.centre + moment.in_disc(cell.radius * moment.uniform(0.3, 0.8)), moment)


def _draw_dent(canvas: Canvas, place: complex, moment: RandomStream) -> None:
    """A dent has a faint pronucleus's relief, but no membrane, no nucleoli and no partner."""
    radius = moment.uniform(5, 13)
    dent = canvas.patch(Ball.uneven(moment, place, radius, by=moment.uniform(0.05, 0.2)), margin_um=12)
    granularity = float(canvas.grain[dent.box].std())
    relief, lens = -moment.uniform(0.2, 1.2), 0.2 + moment.normal(0.45)
    shade = relief * dent.slope(steepest=2) * dent.facing + lens * dent.inside()
    canvas.shade[dent.box] += canvas.blurred((0.02 + granularity) * shade, blur_um=moment.uniform(1.4, 3.6))
    canvas.grain[dent.box] *= 1 - moment.uniform(0, 0.45) * dent.inside(softness_um=3)
