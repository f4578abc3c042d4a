"""One frame of a scene, and its truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morula.simulate.zygotes.anatomy import Anatomy
from morula.simulate.zygotes.camera import photograph
from morula.simulate.zygotes.canvas import FAR_UM, Ball, Canvas, Patch
from morula.simulate.zygotes.chance import Chance, Field
from morula.simulate.zygotes.cytoplasm import draw_cell, draw_pronucleus
from morula.simulate.zygotes.inclusions import draw_bodies_above, draw_clumps, draw_inclusions
from morula.simulate.zygotes.well import draw_dirt, light_well
from morula.simulate.zygotes.zona import draw_cumulus, draw_space, draw_zona

CENTRE_RADIUS_UM = 4.0
BLURRED_UM = 2.0
"""A frame with more defocus than this cannot be measured."""
RELIEF = (0.13, 0.7)
"""The change in the logarithm of brightness where a cell's surface slopes at 45 degrees."""
BRIGHT_FIELD_SHARE = 0.2
BLUR_PER_HEIGHT = 0.07
"""Of a cell's edge, for each micrometre that the focus is off its equator. Granules are sharp at any height."""
FAINTEST = 0.1
"""A pronucleus with less clarity does not show."""


@dataclass(frozen=True)
class Scene:
    """`seed` decides how everything looks, and is the same in all frames of a movie."""

    seed: int
    embryo: Anatomy | None
    well: Ball | None
    defocus_um: float
    focus_um: float = 0.0
    """The focal plane's height above the cell's equator."""


@dataclass(frozen=True, eq=False)
class Rendering:
    """A frame, and what is truly in it."""

    image: NDArray[np.uint8]
    pixel_um: float
    depths: dict[str, Field]
    """Micrometres inside each of `embryo`, `inside`, `cytoplasm`, `pronuclei`, `centres` and `clear`."""
    pronuclei: NDArray[np.float64]
    """A row for each: y, x and radius, in pixels."""
    cells: int
    blurred: bool

    def mask(self, name: str) -> NDArray[np.bool_]:
        """One of `depths`; or the cytoplasm of a frame that is `cleaved` or `blurred`."""
        if name in self.depths:
            return self.depths[name] > 0
        return self.mask("cytoplasm") & {"cleaved": self.cells > 1, "blurred": self.blurred}[name]


def render(scene: Scene, size: int, pixel_um: float, frame: int = 0) -> Rendering:
    """A square frame, centred on the origin."""
    look, moment = Chance(scene.seed, 0), Chance(scene.seed, 1, frame, round(scene.focus_um) % 1000)
    obliqueness = look.between(0.02, 0.35) if look.happens(BRIGHT_FIELD_SHARE) else 1
    canvas = Canvas(size, pixel_um, look.heading() * obliqueness)
    parts: dict[str, list[Patch]] = {name: [] for name in ("embryo", "inside", "cytoplasm", "pronuclei", "centres")}
    if scene.embryo:
        parts = _draw_embryo(canvas, scene.embryo, scene.seed, scene.focus_um, moment)
    draw_dirt(canvas, Chance(scene.seed, 2))
    # A slope can turn all light away, but cannot add much.
    passed = np.exp(np.minimum(canvas.shade, 0.3 * np.tanh(canvas.shade / 0.6) + canvas.shade / 2))
    passed = np.maximum(passed + canvas.grain * passed ** look.between(0.3, 1), 0.02)
    light, clear = light_well(canvas, scene.well, canvas.blurred(passed, scene.defocus_um), look)

    depths = {name: canvas.depth_of(patches) for name, patches in parts.items()}
    depths["inside"] = np.maximum(depths["inside"], depths["cytoplasm"])
    depths["clear"] = np.clip(clear, -FAR_UM, FAR_UM)
    balls = [one.ball for one in scene.embryo.pronuclei] if scene.embryo else []
    circles = np.reshape([(ball.centre.imag, ball.centre.real, ball.radius) for ball in balls], (-1, 3)) / pixel_um
    circles[:, :2] += (size - 1) / 2
    image = photograph(light, Chance(scene.seed, 3), moment)
    return Rendering(image, pixel_um, depths, circles, len(parts["cytoplasm"]), scene.defocus_um > BLURRED_UM)


def _draw_embryo(canvas: Canvas, embryo: Anatomy, seed: int, focus_um: float, moment: Chance) -> dict[str, list[Patch]]:
    """Each part draws from a stream of its own, so that it keeps its look when another part comes or goes."""
    relief = Chance(seed, 4).scale(*RELIEF)
    outer, inner = draw_zona(canvas, embryo, Chance(seed, 5), relief)
    share = 1.0 if len(embryo.cells) == 1 else 0.75
    focus = Chance(seed, 12)
    blurs = [0.0 if share == 1 or focus.happens(0.4) else focus.scale(0.6, 3) for _ in embryo.cells]
    blurs = [max(blur, BLUR_PER_HEIGHT * abs(focus_um)) for blur in blurs]
    cells = [
        draw_cell(canvas, cell, Chance(seed, 6), moment, relief, share, blur)
        for cell, blur in zip(embryo.cells, blurs, strict=True)
    ]
    draw_inclusions(canvas, embryo.cells[0], Chance(seed, 7))
    draw_clumps(canvas, embryo.cells[0], Chance(seed, 13), moment)
    draw_bodies_above(canvas, embryo.cells[0], Chance(seed, 14))
    if len(cells) > 1:
        _draw_cleavage(canvas, embryo, Chance(seed, 8))
    middle = sum(one.ball.centre for one in embryo.pronuclei) / max(len(embryo.pronuclei), 1)
    for number, one in enumerate(embryo.pronuclei):
        if (seen := one.seen_at(focus_um)).clarity >= FAINTEST:
            draw_pronucleus(canvas, seen, middle, Chance(seed, 9, number), relief)
    draw_space(canvas, embryo, inner, canvas.depth_of(cells), Chance(seed, 10))
    draw_cumulus(canvas, embryo.outer, Chance(seed, 11))
    pronuclei = [canvas.patch(one.ball, 12) for one in embryo.pronuclei]
    centres = [canvas.patch(Ball(one.ball.centre, CENTRE_RADIUS_UM), 12) for one in embryo.pronuclei]
    return {"embryo": [outer], "inside": [inner], "cytoplasm": cells, "pronuclei": pronuclei, "centres": centres}


def _draw_cleavage(canvas: Canvas, embryo: Anatomy, look: Chance) -> None:
    """Fragments above and below the focus, and the daughters' nuclei, which are not pronuclei."""
    heap = embryo.inner.centre + look.within(embryo.inner.radius - 25)
    for _ in range(look.count(3, 14) if look.happens(0.5) else 0):
        fragment = Ball.uneven(look, heap + look.within(20), look.scale(3, 11), 0.15, 2)
        canvas.bead(fragment, look.between(0.1, 0.4), look.between(0.1, 0.6), look.around(0.15), look.scale(0.6, 3))
    if look.happens(0.25):
        crumbs = canvas.patch(Ball.uneven(look, heap + look.within(15), look.between(10, 25), 0.25), 8)
        lumps = canvas.granules(look, crumbs, look.scale(1.2, 2.5), look.around(4))
        canvas.shade[crumbs.box] += look.scale(0.12, 0.45) * lumps * crumbs.inside(2)
    for cell in embryo.cells if look.happens(0.3) else ():
        nucleus = Ball(cell.centre + look.within(10), look.between(8, 12))
        canvas.bead(nucleus, -look.between(0.03, 0.1), look.between(0, 0.1), 0, look.scale(0.5, 2))
