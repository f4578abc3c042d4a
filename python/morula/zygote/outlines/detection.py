"""What the network's maps show in one frame, before other frames have their say."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.special import expit

from morula.arrays import Floats
from morula.zygote.network import Maps
from morula.zygote.outlines.membrane import on_membrane
from morula.zygote.rays import Outline, along_rays, rounded

RAYS = 72
"""Outlines are traced every five degrees, which is far finer than the waves that they keep."""
RAY_UM = np.arange(0.0, 130.0, 1.5)
"""The places along a ray at which the maps are read. They reach beyond the largest zona."""
SMALLEST_CYTOPLASM_UM2 = 2500.0
"""The least area is a quarter of a usual zygote's, and far more than a polar body's."""
LARGEST_CYTOPLASM_UM2 = 30_000.0
"""The greatest area is three times a usual zygote's. In mere noise the network sees cytoplasm everywhere."""
MARGIN_UM = 3.0
"""An outline that comes closer than this to where the picture ends is following that end."""
HARMONICS = {"cytoplasm": 8, "inside": 4, "embryo": 4}
"""The waves that each outline keeps. The cytoplasm is soft; the zona is a stiff shell, so a bump in it is debris."""
OUTLIER_UM = 1.5
"""A ray that ends further than this from the smooth outline has little say in it."""
MEMBRANE_PASSES = 2
"""The second pass learns the membrane's look from a better outline than the first had."""
GRID_UM = np.arange(-60.0, 61.0, 2.0)
"""The grid on which pronuclei are looked for, in y and in x from the cytoplasm's centre."""
SHADOW, GLARE = 0.4, 1.8
"""The zona is hidden where its outer edge is darker or brighter than so many times its median grey."""
DETAIL_UM = (1.0, 4.0)
"""Sharpness is the contrast over the first distance, divided by that over the second."""
NOISE_SHARPNESS = 0.95
"""Above this sharpness, neighbouring pixels differ as much as distant ones do: there is no picture."""


@dataclass(frozen=True, eq=False)
class DetectedZygote:
    """An embryo in one frame. Each outline is seen from its own centre."""

    cytoplasm: Outline
    inside: Outline
    embryo: Outline
    clear: Floats
    """For each ray of `embryo`, the probability that the rim does not hide the zona."""
    pronuclei: NDArray[np.float32]
    """The probability of a pronucleus at each place of `GRID_UM`; `centres` has that of a pronucleus's centre."""
    centres: NDArray[np.float32]
    cleaved: float
    blurred: float
    sharpness: float
    in_picture: bool
    """Whether all of the cytoplasm is in the picture."""


def detect_embryo(maps: Maps, pixel_um: float, image: NDArray[Any] | None = None) -> DetectedZygote | None:
    """The largest embryo, or None. Without the image, all rests on the network."""
    numbered, _ = ndimage.label(maps.coarse("cytoplasm") > 0.5)
    sizes = np.bincount(numbered.ravel(), minlength=2)[1:] * (maps.step * pixel_um) ** 2
    if not SMALLEST_CYTOPLASM_UM2 <= sizes.max() <= LARGEST_CYTOPLASM_UM2:
        return None
    cells = numbered == sizes.argmax() + 1
    centre = (np.argwhere(cells).mean(axis=0) + 0.5) * maps.step - 0.5
    cytoplasm = all_cells = _traced(maps, "cytoplasm", centre, pixel_um)
    if image is not None:
        for _ in range(MEMBRANE_PASSES):
            cytoplasm = _smooth(cytoplasm.centre, on_membrane(cytoplasm, image, pixel_um), "cytoplasm", pixel_um)
    sharpness = 0.0 if image is None else _sharpness(image, cytoplasm, pixel_um)
    if sharpness > NOISE_SHARPNESS:
        return None
    inside = _traced(maps, "inside", cytoplasm.centre, pixel_um)
    embryo = _traced(maps, "embryo", inside.centre, pixel_um)
    grid = cytoplasm.centre[:, None, None] + np.array(np.meshgrid(GRID_UM, GRID_UM, indexing="ij")) / pixel_um
    pronuclei, centres = (expit(maps.sample(name, *grid)).astype(np.float32) for name in ("pronuclei", "centres"))
    return DetectedZygote(
        cytoplasm,
        inside,
        embryo,
        clear=np.minimum(expit(maps.sample("clear", *embryo.points)), 1.0 if image is None else _lit(image, embryo)),
        pronuclei=pronuclei,
        centres=centres,
        cleaved=float(maps.coarse("cleaved")[cells].mean()),
        blurred=float(maps.coarse("blurred")[cells].mean()),
        sharpness=sharpness,
        in_picture=image is None or all(_in_picture(image, each, pixel_um) for each in (all_cells, cytoplasm)),
    )


def _traced(maps: Maps, name: str, centre: Floats, pixel_um: float) -> Outline:
    """On each ray, the place with the most evidence for inside before it and for outside after it."""
    logits = maps.sample(name, *along_rays(centre, RAY_UM / pixel_um, RAYS))
    last = logits.cumsum(axis=1)[:, :-1].argmax(axis=1)
    before, after = logits[np.arange(RAYS), last], logits[np.arange(RAYS), last + 1]
    radii = np.interp(last + np.clip(before / np.maximum(before - after, 1e-6), 0, 1), np.arange(RAY_UM.size), RAY_UM)
    return _smooth(centre, radii / pixel_um, name, pixel_um)


def _smooth(centre: Floats, radii: Floats, name: str, pixel_um: float) -> Outline:
    outline = Outline(centre, rounded(radii, HARMONICS[name], OUTLIER_UM / pixel_um))
    return outline.seen_from(outline.centroid)


def _in_picture(image: NDArray[Any], outline: Outline, pixel_um: float) -> bool:
    """The picture ends at the frame's edge, or at rows or columns of one grey, as in a file that was cut short."""
    margin = MARGIN_UM / pixel_um
    for places, axis in zip(outline.points, (1, 0), strict=True):
        shown = np.flatnonzero(image.min(axis=axis) < image.max(axis=axis))
        if not shown.size or places.min() - margin < shown[0] or places.max() + margin > shown[-1]:
            return False
    return True


def _lit(image: NDArray[Any], outline: Outline) -> Floats:
    """For each ray, below one half where the edge lies in the rim's glare or its shadow."""
    greys = ndimage.map_coordinates(image, outline.points, np.float64, order=1, mode="nearest")
    greys = ndimage.median_filter(greys, size=5, mode="wrap")
    if not np.median(greys) > 0:
        return np.ones(greys.size)
    shares = greys / np.median(greys)
    return np.asarray(np.minimum(shares / SHADOW, GLARE / np.maximum(shares, 1)) / 2)


def _sharpness(image: NDArray[Any], cytoplasm: Outline, pixel_um: float) -> float:
    part = _square(image, cytoplasm.centre, 1.1 * cytoplasm.radii.max())
    fine, coarse = (
        float(((part[gap:] - part[:-gap]) ** 2).sum() + ((part[:, gap:] - part[:, :-gap]) ** 2).sum())
        for gap in (round(distance / min(pixel_um, DETAIL_UM[0])) for distance in DETAIL_UM)
    )
    return fine / coarse if coarse > 0 else 0.0


def _square(image: NDArray[Any], centre: Floats, reach: float) -> NDArray[np.float32]:
    starts = np.clip(centre - reach, 0, np.subtract(image.shape, 1)).astype(int)
    box = tuple(slice(start, max(int(at + reach), start) + 1) for start, at in zip(starts, centre, strict=True))
    return image[box].astype(np.float32)
