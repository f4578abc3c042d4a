"""From the detections of a movie to its class masks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from morula.arrays import Bools, Floats
from morula.zygote import classes
from morula.zygote.classes import ClassMask, Regions, paint
from morula.zygote.network import Maps
from morula.zygote.outlines.circles import fit_circles
from morula.zygote.outlines.detection import DetectedZygote, detect_embryo
from morula.zygote.outlines.pronucleus_tracks import track_pronuclei
from morula.zygote.rays import Outline

ZONA_NEIGHBOURS = 4
"""The zona's usual place is its median in so many frames to each side."""
ZONA_TOLERANCE_UM = 1.5
"""How far the zona's edge may stray from its place in the neighbouring frames. Only such outliers are moved:
averaging would make every series look non-stationary."""
THINNEST_ZONA_UM = 3.0
"""The outer edge is kept this far outside the inner one, so that the zona is a closed ring."""


def outline_frame(maps: Maps, pixel_um: float, image: NDArray[Any] | None = None) -> ClassMask:
    """The class mask of a frame that stands alone. With the image, the cytoplasm is laid on its membrane."""
    return next(outline_movie([detect_embryo(maps, pixel_um, image)], maps.shape, pixel_um))


def outline_movie(
    detections: Sequence[DetectedZygote | None], shape: tuple[int, ...], pixel_um: float
) -> Iterator[ClassMask]:
    """A mask for each frame. Give None for a frame to leave out: its mask is empty."""
    seen = [each for each in detections if each]
    masks = _masks(seen, shape, pixel_um)
    return (next(masks) if each else np.zeros(shape, np.uint8) for each in detections)


def _masks(seen: Sequence[DetectedZygote], shape: tuple[int, ...], pixel_um: float) -> Iterator[ClassMask]:
    pronuclei = np.array([each.pronuclei for each in seen])
    circles = fit_circles(track_pronuclei(pronuclei, np.array([each.centres for each in seen])), pronuclei)
    insides = _steadied([each.inside for each in seen], ZONA_TOLERANCE_UM / pixel_um)
    embryos = _steadied([each.embryo for each in seen], ZONA_TOLERANCE_UM / pixel_um)
    for each, inside, embryo, own in zip(seen, insides, embryos, circles, strict=True):
        inside = _around(inside, each.cytoplasm, 0)
        embryo = _around(embryo, inside, THINNEST_ZONA_UM / pixel_um)
        discs = tuple(_disc(own.get(value), each.cytoplasm.centre, shape, pixel_um) for value in classes.PRONUCLEI)
        mask = paint(Regions(embryo.filled(shape), inside.filled(shape), each.cytoplasm.filled(shape), discs))
        _hide(mask, embryo.centre, each.clear)
        yield mask


def _steadied(outlines: Sequence[Outline], tolerance: float) -> list[Outline]:
    """The outlines with their outliers pulled back. Radii are from each one's own centre, so the embryo may move."""
    radii = np.array([each.radii for each in outlines])
    usual = ndimage.median_filter(radii, (2 * ZONA_NEIGHBOURS + 1, 1), mode="mirror")
    steady = np.clip(radii, usual - tolerance, usual + tolerance)
    return [Outline(each.centre, own) for each, own in zip(outlines, steady, strict=True)]


def _around(outer: Outline, inner: Outline, gap: float) -> Outline:
    return Outline(outer.centre, np.maximum(outer.radii, inner.seen_from(outer.centre).radii + gap))


def _disc(circle: Floats | None, origin: Floats, shape: tuple[int, ...], pixel_um: float) -> Bools:
    if circle is None:
        return np.zeros(shape, bool)
    return Outline(origin + circle[:2] / pixel_um, circle[2:] / pixel_um).filled(shape)


def _hide(mask: ClassMask, centre: Floats, clear: Floats) -> None:
    """Mark the zona as hidden in whole sectors: where its outer edge is hidden, its thickness is unknown."""
    if clear.min() >= 0.5:
        return
    box = classes.bounds(mask > 0)
    rows, columns = np.nonzero(mask[box] == classes.ZONA)
    angles = np.arctan2(rows + box[0].start - centre[0], columns + box[1].start - centre[1], dtype=np.float32)
    chosen = (
        np.interp(angles % (2 * np.pi), np.linspace(0, 2 * np.pi, clear.size + 1), np.append(clear, clear[0])) < 0.5
    )
    mask[box][rows[chosen], columns[chosen]] = classes.HIDDEN
