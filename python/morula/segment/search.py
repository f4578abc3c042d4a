"""The search for the size of a frame's nuclei: the network is surest at the zoom that gives them the size it learnt.

It uses the one frame alone, so labels do not depend on which other frames exist or were done first.
"""

import numpy as np
from scipy import ndimage

from morula.segment.detection import Detection, detect
from morula.segment.models import Model
from morula.segment.preparation import Prepared
from morula.segment.resampling import binned
from morula.segment.size import zoom_for
from morula.segment.zooming import Zoomer

ZOOMS = (2.0, 0.5, 4.0, 8.0, 0.25)
"""The zooms that are tried, in this order, after 1. A network bears nuclei of 0.7 to 1.4 times its size, so these leave
no gap."""
SAMPLE_VOXELS = (24, 72, 72)
"""Each zoom is tried on a sample of the frame that is this large on the network's grid."""
LEAST_PIXELS = 4.0
LEAST_PLANES = 1.0
"""No nucleus is looked for that would be narrower, or lie in fewer planes."""
PRIOR_NUCLEI = 0.5
"""A zoom's score is the network's confidence times n / (n + this): one nucleus may be a polar body, or a whole egg."""
SURE = 0.8
BEARABLE = 2.1
"""The search ends at a score of `SURE`, if the nuclei are within this factor of the network's size."""
LEAST_SCORE = 0.5
"""A frame whose score is below this at every zoom is not zoomed."""
REPEAT_BEYOND = 1.15
"""The whole frame is done again if its nuclei ask for a zoom that differs by more than this factor."""


def detect_at_any_size(zoomer: Zoomer, model: Model) -> Detection:
    """The nuclei of the whole frame, at the zoom that suits them."""
    found = detect(zoomer.unzoomed, model)
    size = _find_size(zoomer, found, model)
    # A size that was seen on a sample, or at another zoom, is rough. The second round mends it.
    for _ in range(2):
        zoom = zoomer.allowed(zoom_for(size, model.input))
        is_near = 1 / REPEAT_BEYOND <= zoom / found.frame.zoom <= REPEAT_BEYOND
        if not size or is_near:
            break
        found = detect(zoomer.occupied(zoom), model)
        size = found.size_um
    return found


def _find_size(zoomer: Zoomer, unzoomed: Detection, model: Model) -> float:
    """The nuclei's width in micrometres; 0 where no zoom shows nuclei."""
    own_size = model.input.nucleus_size_um
    assert own_size
    best, frame = unzoomed, unzoomed.frame
    for zoom in ZOOMS:
        if _score(best) >= SURE and 1 / BEARABLE <= best.size_um * best.frame.zoom / own_size <= BEARABLE:
            break
        planes, *pixels = own_size / zoom / np.array(zoomer.voxel_size)
        is_resolved = planes >= LEAST_PLANES and min(pixels) >= LEAST_PIXELS
        if is_resolved and frame.occupied.any() and (zoom > 1 or zoomer.allowed(zoom) == zoom):
            best = max(best, detect(_sample(zoomer, zoom), model), key=_score)
    return best.size_um if _score(best) >= LEAST_SCORE else 0.0


def _score(found: Detection) -> float:
    return found.confidence * len(found.widths_um) / (len(found.widths_um) + PRIOR_NUCLEI)


def _sample(zoomer: Zoomer, zoom: float) -> Prepared:
    """The part of the frame that holds the most light above its local background, zoomed."""
    frame = zoomer.unzoomed
    survey, contrast = frame.survey, frame.levels.foreground - frame.levels.background
    sides_um = np.multiply(SAMPLE_VOXELS, frame.voxel_size) / zoom
    cell_um = np.multiply(survey.cell_um, 2)
    # Capped, so that one polar body does not outweigh many nuclei.
    light = np.clip(binned(survey.smooth, (2, 2, 2)) - survey.floor, 0, contrast) ** 2
    for _ in range(2):
        light = ndimage.uniform_filter(light, np.ceil(sides_um / cell_um / 2).astype(int).tolist(), mode="constant")
    centre_um = (np.array(np.unravel_index(light.argmax(), light.shape)) + 0.5) * cell_um
    return zoomer.part(centre_um, sides_um, zoom)
