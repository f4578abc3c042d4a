"""The paper's labels: outlines drawn on a frame, red for the zona, yellow for the cytoplasm, blue for pronuclei."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.morphology import skeletonize

from morula.arrays import Bools, Floats
from morula.errors import MorulaError
from morula.zygote import classes
from morula.zygote.classes import ClassMask, Regions, fit_circle, paint
from morula.zygote.rays import Outline

LEAST_COLOURFULNESS = 80
"""A pen's channels stand at least so many greys of 255 above the others. JPEG and soft pens leave less than all."""
FEWEST_PIXELS = 20
"""Fewer pixels of a colour are a speck, and no outline."""
RAYS = 72
"""Outlines are read in sectors of five degrees, which bridges small gaps in a line."""
CLOSED_SHARE, SEEN_ZONA_SHARE = 0.8, 0.25
"""The shares of the rays from the cytoplasm's centre that must meet its outline, and both edges of the zona."""
THINNEST_ZONA = 0.09
"""Red that spans less than this share of the cytoplasm's radius along a ray is one line."""
GAP_PIXELS = 2
"""A blue line is widened by this, which closes the gaps that a pen leaves."""


def mask_of_outlines(picture: NDArray[Any]) -> ClassMask:
    """The class mask of a colour picture; empty if nothing is drawn. Zona with only one edge drawn is hidden."""
    to_bytes = 65535 // 255 if picture.dtype == np.uint16 else 1
    red, green, blue = np.moveaxis(picture.astype(np.float32) / to_bytes, -1, 0)
    zona, cytoplasm, pronuclei = (
        line if np.count_nonzero(line := lead > LEAST_COLOURFULNESS) >= FEWEST_PIXELS else None
        for lead in (red - np.maximum(green, blue), np.minimum(red, green) - blue, blue - np.maximum(red, green))
    )
    if cytoplasm is None:
        if zona is None and pronuclei is None:
            return np.zeros(red.shape, np.uint8)
        raise MorulaError("it has no yellow outline. Draw the cytoplasm's in every frame that has others.")
    centre, radius = fit_circle(np.argwhere(cytoplasm))
    rays, radii = _polar(np.argwhere(cytoplasm), centre)
    if len(set(rays)) < CLOSED_SHARE * RAYS:
        raise MorulaError("its yellow outline is not closed. Draw it all around the cytoplasm.")
    cell = _outline(centre, rays, radii).filled(red.shape)
    filled = () if pronuclei is None else (_filled(pronuclei),)
    if zona is None:
        return paint(Regions(cell, cell, cell, filled))
    outer, inner, seen = _zona_edges(zona, centre, THINNEST_ZONA * radius)
    hidden = ~seen[_polar(np.indices(red.shape).reshape(2, -1).T, centre)[0]].reshape(red.shape)
    return paint(Regions(outer.filled(red.shape), inner.filled(red.shape), cell, filled, hidden))


def _zona_edges(line: Bools, centre: Floats, thinnest: float) -> tuple[Outline, Outline, Bools]:
    """The outer and inner edge, and the rays that meet both. Rings, arcs and crescents are all read alike."""
    rays, radii = _polar(np.argwhere(line), centre)
    nearest, farthest = np.full(RAYS, np.inf), np.zeros(RAYS)
    np.minimum.at(nearest, rays, radii)
    np.maximum.at(farthest, rays, radii)
    seen = farthest - nearest > thinnest
    if seen.mean() < SEEN_ZONA_SHARE:
        raise MorulaError("it has only one red outline. Draw the zona's outer and inner edge.")
    is_outer = radii > (nearest + farthest)[rays] / 2
    outer, inner = (
        _outline(centre, rays[part & seen[rays]], radii[part & seen[rays]]) for part in (is_outer, ~is_outer)
    )
    return outer, inner, seen


def _polar(points: NDArray[Any], centre: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each point's nearest ray, and its distance along it."""
    down, across = (points - centre).T
    return np.round(np.arctan2(down, across) / (2 * np.pi) * RAYS).astype(np.intp) % RAYS, np.hypot(down, across)


def _outline(centre: Floats, rays: NDArray[np.intp], radii: Floats) -> Outline:
    """The outline along the middle of the pen's line, and across its gaps."""
    met, which = np.unique(rays, return_inverse=True)
    return Outline(centre, np.interp(np.arange(RAYS), met, np.bincount(which, radii) / np.bincount(which), period=RAYS))


def _filled(line: Bools) -> Bools:
    """All that blue lines enclose, to the middle of the line."""
    box = classes.bounds(line, 2 * GAP_PIXELS + 1)
    thick = ndimage.binary_dilation(line[box], iterations=GAP_PIXELS)
    whole = ndimage.binary_fill_holes(thick)
    pieces, count = ndimage.label(whole)
    if len(np.unique(pieces[whole & ~thick])) < count:
        raise MorulaError("one of its blue outlines is not closed. Draw it all around the pronucleus.")
    depth = np.asarray(ndimage.distance_transform_edt(whole))
    half_width = np.count_nonzero(line) / np.count_nonzero(skeletonize(line[box])) / 2
    area = np.zeros_like(line)
    area[box] = depth > GAP_PIXELS + half_width
    return area
