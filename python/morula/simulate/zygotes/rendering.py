"""One frame of a scene, and its truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morula.simulate.zygotes.anatomy import Anatomy
from morula.simulate.zygotes.camera import photograph
from morula.simulate.zygotes.canvas import FAR_UM, Ball, Canvas, Patch
from morula.simulate.zygotes.cytoplasm import draw_cell, draw_pronucleus
from morula.simulate.zygotes.inclusions import draw_bodies_above, draw_clumps, draw_dents, draw_inclusions
from morula.simulate.zygotes.random_stream import RandomStream, Raster, Stream
from morula.simulate.zygotes.well import draw_dirt, light_well
from morula.simulate.zygotes.zona import draw_cumulus, draw_space, draw_zona

CENTRE_RADIUS_UM = 4.0
"""The radius of the spot that marks a pronucleus's centre. Those of two pronuclei do not touch."""
BLURRED_UM = 2.0
"""A frame with more defocus than this cannot be measured."""
RELIEF = (0.13, 0.7)
"""The change in the logarithm of brightness where a cell's surface slopes at 45 degrees."""
BRIGHT_FIELD_SHARE = 0.2
"""The share of scenes from an ordinary microscope, with almost no relief."""
BLUR_PER_HEIGHT = 0.07
"""A cell's edge blurs by this for each micrometre that the focus is off its equator. Granules stay sharp."""
FAINTEST = 0.1
"""A pronucleus with less clarity does not show."""
LEAST_PASSED = 0.02
"""The least share of the light that passes the specimen."""
DAUGHTER_CONTRAST = 0.75
"""The contrast of one of several cells, which show through each other, as a share of a lone cell's."""
SHARP_DAUGHTER_SHARE = 0.4
"""The share of such cells that are in focus."""
FRAGMENT_SHARE, CRUMB_SHARE, NUCLEUS_SHARE = 0.5, 0.25, 0.3
"""The shares of cleaved embryos that show fragments, a heap of crumbs, and their cells' nuclei."""


@dataclass(frozen=True)
class ZygoteScene:
    """What a frame shows. `seed` decides how everything looks, and is the same in all frames of a movie."""

    seed: int
    embryo: Anatomy | None
    well: Ball | None
    defocus_um: float
    focus_um: float = 0.0
    """The focal plane's height above the cell's equator."""


@dataclass(frozen=True, eq=False)
class SimulatedFrame:
    """A frame, and what is truly in it."""

    image: NDArray[np.uint8]
    pixel_um: float
    depths: dict[str, Raster]
    """Micrometres inside each of `embryo`, `inside`, `cytoplasm`, `pronuclei`, `centres` and `clear`."""
    pronuclei: NDArray[np.float64]
    """A row for each pronucleus: y, x and radius, in pixels."""
    cells: int
    blurred: bool

    def mask(self, name: str) -> NDArray[np.bool_]:
        """The pixels inside one of `depths`."""
        return self.depths[name] > 0


def render(scene: ZygoteScene, size: int, pixel_um: float, frame: int = 0) -> SimulatedFrame:
    """A square frame, centred on the origin."""
    look, moment = (
        RandomStream(scene.seed, Stream.LIGHT),
        RandomStream(scene.seed, Stream.MOMENT, frame, round(scene.focus_um) % 1000),
    )
    obliqueness = look.uniform(0.02, 0.35) if look.happens(BRIGHT_FIELD_SHARE) else 1
    canvas = Canvas(size, pixel_um, look.direction() * obliqueness)
    parts: dict[str, list[Patch]] = {name: [] for name in ("embryo", "inside", "cytoplasm", "pronuclei", "centres")}
    if scene.embryo:
        parts = _draw_embryo(canvas, scene.embryo, scene.seed, scene.focus_um, moment)
    draw_dirt(canvas, RandomStream(scene.seed, Stream.DIRT))
    # A slope can turn all light away, but cannot add much.
    passed = np.exp(np.minimum(canvas.shade, 0.3 * np.tanh(canvas.shade / 0.6) + canvas.shade / 2))
    grain_dimming = look.uniform(0.3, 1)
    passed = np.maximum(passed + canvas.grain * passed**grain_dimming, LEAST_PASSED)
    light, clear = light_well(canvas, scene.well, canvas.blurred(passed, scene.defocus_um), look)

    depths = {name: canvas.depth_of(patches) for name, patches in parts.items()}
    depths["inside"] = np.maximum(depths["inside"], depths["cytoplasm"])
    depths["clear"] = np.clip(clear, -FAR_UM, FAR_UM)
    balls = [one.ball for one in scene.embryo.pronuclei] if scene.embryo else []
    circles = np.reshape([(ball.centre.imag, ball.centre.real, ball.radius) for ball in balls], (-1, 3)) / pixel_um
    circles[:, :2] += (size - 1) / 2
    image = photograph(light, RandomStream(scene.seed, Stream.CAMERA), moment)
    return SimulatedFrame(image, pixel_um, depths, circles, len(parts["cytoplasm"]), scene.defocus_um > BLURRED_UM)


def _draw_embryo(
    canvas: Canvas, embryo: Anatomy, seed: int, focus_um: float, moment: RandomStream
) -> dict[str, list[Patch]]:
    """Draw all parts, and return the patches of those whose outlines are the truth."""
    relief = RandomStream(seed, Stream.RELIEF).log_uniform(*RELIEF)
    outer, inner = draw_zona(canvas, embryo, RandomStream(seed, Stream.ZONA), relief)
    share = 1.0 if len(embryo.cells) == 1 else DAUGHTER_CONTRAST
    focus = RandomStream(seed, Stream.FOCUS)
    blurs = [
        0.0 if share == 1 or focus.happens(SHARP_DAUGHTER_SHARE) else focus.log_uniform(0.6, 3) for _ in embryo.cells
    ]
    blurs = [max(blur, BLUR_PER_HEIGHT * abs(focus_um)) for blur in blurs]
    cells = [
        draw_cell(canvas, cell, RandomStream(seed, Stream.CELL), moment, relief, share, blur)
        for cell, blur in zip(embryo.cells, blurs, strict=True)
    ]
    draw_inclusions(canvas, embryo.cells[0], RandomStream(seed, Stream.INCLUSIONS))
    draw_clumps(canvas, embryo.cells[0], RandomStream(seed, Stream.CLUMPS), moment)
    draw_dents(canvas, embryo.cells[0], moment)
    draw_bodies_above(canvas, embryo.cells[0], RandomStream(seed, Stream.BODIES_ABOVE))
    if len(cells) > 1:
        _draw_cleavage(canvas, embryo, RandomStream(seed, Stream.CLEAVAGE))
    middle = sum(one.ball.centre for one in embryo.pronuclei) / max(len(embryo.pronuclei), 1)
    for number, one in enumerate(embryo.pronuclei):
        if one.clarity >= FAINTEST:
            look, own = RandomStream(seed, Stream.PRONUCLEI), RandomStream(seed, Stream.ONE_PRONUCLEUS, number)
            draw_pronucleus(canvas, one, middle, look, own, relief)
    draw_space(canvas, embryo, inner, canvas.depth_of(cells), RandomStream(seed, Stream.SPACE))
    draw_cumulus(canvas, embryo.outer, RandomStream(seed, Stream.CUMULUS))
    pronuclei = [canvas.patch(one.ball, margin_um=12) for one in embryo.pronuclei]
    centres = [canvas.patch(Ball(one.ball.centre, CENTRE_RADIUS_UM), margin_um=12) for one in embryo.pronuclei]
    return {"embryo": [outer], "inside": [inner], "cytoplasm": cells, "pronuclei": pronuclei, "centres": centres}


def _draw_cleavage(canvas: Canvas, embryo: Anatomy, look: RandomStream) -> None:
    """Fragments above and below the focus, and the daughters' nuclei, which are not pronuclei."""
    heap = embryo.inner.centre + look.in_disc(embryo.inner.radius - 25)
    for _ in range(look.integer(3, 14) if look.happens(FRAGMENT_SHARE) else 0):
        place, radius = heap + look.in_disc(radius=20), look.log_uniform(3, 11)
        fragment = Ball.uneven(look, place, radius, by=0.15, waves=2)
        canvas.bead(
            fragment,
            relief=look.uniform(0.1, 0.4),
            ring=look.uniform(0.1, 0.6),
            lens=look.normal(0.15),
            blur_um=look.log_uniform(0.6, 3),
        )
    if look.happens(CRUMB_SHARE):
        place, radius = heap + look.in_disc(radius=15), look.uniform(10, 25)
        crumbs = canvas.patch(Ball.uneven(look, place, radius, by=0.25), margin_um=8)
        lumps = canvas.granules(look, crumbs, grain_um=look.log_uniform(1.2, 2.5), focus=look.normal(4))
        canvas.shade[crumbs.box] += look.log_uniform(0.12, 0.45) * lumps * crumbs.inside(softness_um=2)
    for cell in embryo.cells if look.happens(NUCLEUS_SHARE) else ():
        nucleus = Ball(cell.centre + look.in_disc(radius=10), radius=look.uniform(8, 12))
        canvas.bead(
            nucleus, relief=-look.uniform(0.03, 0.1), ring=look.uniform(0, 0.1), blur_um=look.log_uniform(0.5, 2)
        )
