"""What lies in or over a cell and can be mistaken for a pronucleus."""

from morula.simulate.zygotes.canvas import Ball, Canvas
from morula.simulate.zygotes.chance import Chance


def draw_inclusions(canvas: Canvas, cell: Ball, look: Chance) -> None:
    """Vacuoles, refractile bodies, and patches with few or coarse granules."""
    for _ in range(look.count(1, 3) if look.happens(0.15) else 0):
        radius = look.scale(2, 8)
        ball = Ball(cell.centre + look.within(cell.radius * 0.9 - radius), radius)
        hole = canvas.bead(ball, -look.between(0.15, 0.45), look.between(0.1, 0.4), 0, look.scale(0.2, 1))
        canvas.grain[hole.box] *= 1 - 0.8 * hole.inside()
    for _ in range(look.count(0, 7)):
        ball = Ball.uneven(look, cell.centre + look.within(cell.radius * 0.88), look.scale(0.8, 3.5), 0.15, 2)
        canvas.bead(ball, look.between(0, 0.3), look.between(0, 0.45), look.around(0.15), look.scale(0.2, 1.6))
    for _ in range(look.count(0, 2)):
        # A patch with few granules, but with no membrane and no relief.
        gap = canvas.patch(Ball.uneven(look, cell.centre + look.within(32), look.between(7, 18), 0.2), 16)
        soft = gap.inside(look.between(3, 8))
        canvas.grain[gap.box] *= 1 - look.between(0.2, 0.65) * soft
        canvas.shade[gap.box] += (look.around(0.035) - 0.02) * soft
    if look.happens(0.3):
        pit = canvas.patch(Ball.uneven(look, cell.centre + look.within(15), look.between(12, 28), 0.12), 8)
        rough = canvas.granules(look, pit, look.scale(0.6, 2), look.around(2)) * look.between(
            0.03, 0.12
        ) - look.between(0, 0.15)
        canvas.shade[pit.box] += rough * pit.inside(look.between(3, 7))


def draw_clumps(canvas: Canvas, cell: Ball, look: Chance, moment: Chance) -> None:
    """Dark clumps and streaks of organelles, which gather around the pronuclei and stay when those have faded."""
    if not look.happens(0.55):
        return
    middle, darkness, dent = cell.centre + look.within(25), look.scale(0.06, 0.3), look.between(-0.6, 3)
    if look.happens(0.5):
        # Where the pronuclei were, granules are few for a while.
        gap = canvas.patch(Ball.uneven(moment, middle + moment.within(6), look.between(9, 18), 0.25), 14)
        soft = gap.inside(look.between(2.5, 6))
        canvas.grain[gap.box] *= 1 - look.between(0.1, 0.6) * soft
        canvas.shade[gap.box] += darkness * (look.between(0, 0.35) * soft - dent * canvas.embossed(soft))
    beads = moment.count(2, 7) if moment.happens(0.4) else 1
    radius, way = moment.scale(3.5, 10) / beads**0.3, moment.heading()
    place = middle - way * radius * (beads - 1) * 0.7
    for _ in range(beads):
        clump = canvas.patch(Ball.uneven(moment, place, radius * moment.between(0.7, 1.3), 0.2), 12)
        ragged = 1 + look.between(0, 0.35) * canvas.texture(moment, clump, look.scale(1, 3))
        soft = clump.inside(radius * look.between(0.3, 0.8))
        canvas.shade[clump.box] -= darkness * moment.between(0.3, 1.1) * soft * ragged
        # Most are less dense than the cytoplasm, and so have a pronucleus's relief, but no membrane and no nucleoli.
        canvas.shade[clump.box] -= dent * darkness * radius * canvas.embossed(soft)
        canvas.grain[clump.box] *= 1 - look.between(-0.3, 0.6) * soft
        way *= (-1) ** moment.around(0.15)
        place += way * radius * moment.between(1, 2.2)


def draw_bodies_above(canvas: Canvas, cell: Ball, look: Chance) -> None:
    """Polar bodies and fragments above or below the cell. They are dense, so they gather light or turn it away."""
    if not look.happens(0.4):
        return
    middle = cell.centre + look.heading() * cell.radius * look.between(0.1, 0.9) ** 0.6
    lens, blur = look.scale(0.06, 0.45) * (1 if look.happens(0.7) else -0.6), look.scale(0.6, 2.8)
    for number in range(look.count(1, 3)):
        place = middle + (look.heading() * look.between(7, 20) if number else 0)
        ball = Ball.uneven(look, place, look.between(3.5, 10.5), 0.16)
        ring = abs(lens) * look.between(0.3, 2.5) + look.between(0, 0.2)
        body = canvas.bead(ball, look.between(0.06, 0.3), ring, lens * look.between(0.4, 1.2), blur)
        lumps = canvas.granules(look, body, look.scale(1, 2.2) + blur / 2, look.around(4))
        canvas.shade[body.box] += look.scale(0.01, 0.1) * lumps * body.inside(1.5)
        canvas.grain[body.box] *= 1 - look.between(-0.2, 0.4) * body.inside(2)
