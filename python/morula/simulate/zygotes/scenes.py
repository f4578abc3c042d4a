"""Random frames to train on."""

from morula.simulate.zygotes.anatomy import Anatomy, cleaved, random_zygote, with_pronuclei
from morula.simulate.zygotes.canvas import Ball
from morula.simulate.zygotes.random_stream import RandomStream, Stream
from morula.simulate.zygotes.rendering import BLURRED_UM, SimulatedFrame, ZygoteScene, render
from morula.simulate.zygotes.well import RADIUS_UM

EMBRYOSCOPE_PIXEL_UM = 0.572
PRONUCLEUS_COUNTS = (0, 0, 0, 0, 1, 2, 2, 2, 2, 2, 2, 2, 3)
"""A zygote's pronuclei are drawn from these counts, so two are usual and none are common."""
CELL_COUNTS = (2, 2, 2, 2, 2, 3, 3, 4)
"""A cleaved embryo's cells are drawn from these counts."""
EMPTY_SHARE, CLEAVED_SHARE, BLURRED_SHARE, NO_WELL_SHARE = 0.03, 0.28, 0.04, 0.08
"""The shares of frames of each kind. Cleaved embryos vary most, and so need many."""
OFF_EQUATOR_SHARE = 0.3
"""The share of frames whose focal plane is above or below the cell's middle."""
YOUNG_SHARE = 0.4
"""The share of young pronuclei, which are the hardest to find."""
FAINT_SHARE_YOUNG, FAINT_SHARE_GROWN = 0.6, 0.3
"""The shares of young and of grown pronuclei that are faint or out of focus."""
FAINT_CLARITY, PLAIN_CLARITY = (0.2, 0.55), (0.5, 1.0)
"""The ranges of the clarity of those pronuclei, and of the others."""
SHARP_SHARE = 0.8
"""The share of the frames that are not blurred whose focus is also good."""
EMBRYO_RADIUS_UM = 80
"""An embryo's centre stays about this far from the well's rim."""
AT_RIM_SHARE = 0.6
"""The share of embryos that have rolled to the rim."""


def simulate_frame(
    seed: int, size: int = 500, pixel_um: float = EMBRYOSCOPE_PIXEL_UM, cleaved_share: float = CLEAVED_SHARE
) -> SimulatedFrame:
    """Any scene, hard ones too: faint pronuclei, cleaved embryos, blurred frames and empty wells."""
    random = RandomStream(seed, Stream.FRAME)
    embryo, well = place_in_well(random, size * pixel_um)
    if random.happens(cleaved_share):
        embryo = cleaved(random, embryo, CELL_COUNTS[random.integer(0, len(CELL_COUNTS) - 1)])
    else:
        count = PRONUCLEUS_COUNTS[random.integer(0, len(PRONUCLEUS_COUNTS) - 1)]
        young = random.happens(YOUNG_SHARE)
        # One faint spot alone is not called a pronucleus.
        faint = count > 1 and random.happens(FAINT_SHARE_YOUNG if young else FAINT_SHARE_GROWN)
        low, high = FAINT_CLARITY if faint else PLAIN_CLARITY
        clarities = [random.uniform(low, high) for _ in range(count)]
        embryo = with_pronuclei(random, embryo, clarities, young=young)
    defocus_um = random.log_uniform(0.15, 0.6) if random.happens(SHARP_SHARE) else random.log_uniform(0.6, 1.5)
    if random.happens(BLURRED_SHARE):
        defocus_um = BLURRED_UM * random.log_uniform(1.1, 3)
    empty, no_well = random.happens(EMPTY_SHARE), random.happens(NO_WELL_SHARE)
    focus_um = random.uniform(-45, 45) if random.happens(OFF_EQUATOR_SHARE) else 0.0
    scene = ZygoteScene(seed, None if empty else embryo, None if no_well else well, defocus_um, focus_um)
    return render(scene, size, pixel_um)


def place_in_well(random: RandomStream, field_um: float) -> tuple[Anatomy, Ball]:
    """An embryo and its well. Most embryos roll to the rim. A field smaller than the well follows the embryo."""
    radius = random.uniform(*RADIUS_UM)
    play, way = radius - EMBRYO_RADIUS_UM + random.uniform(-8, 8), random.direction()
    rolled = random.uniform(0.75, 1) if random.happens(AT_RIM_SHARE) else random.uniform(0, 0.75)
    offset = way * play * rolled
    centre = offset + random.in_disc(radius=12)
    # The centre stays 75 micrometres inside the field's edge. In a field too small for that, it stays near the middle.
    room = max(field_um / 2 - 75, field_um / 10 - 4)
    centre *= min(1, room * random.uniform(0.7, 1) / abs(centre))
    return random_zygote(random, centre), Ball(centre - offset, radius)
