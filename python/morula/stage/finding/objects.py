"""What a field holds: embryos, and other things with the reason why each is not one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import regionprops

from morula.stage.finding.drift import DETAIL_WIDTHS, Picture
from morula.stage.finding.ellipses import MAX_OVERLAP, RELATIVE_SLOPE, Ellipse, best_ellipses, edge_directions
from morula.stage.finding.still_eggs import HALO_WIDTHS, grain_of, granular_outlines, granular_patches, still_outlines
from morula.stage.finding.survey import FieldSurvey

QUIET_PERCENTILE = 25
"""At least this percentage of a field is empty, and shows the camera's noise."""
LEAST_NOISE = 2e-4
"""The least noise, as a share of the light. Compression can make an empty field perfectly still."""
CHANGING = 1.5
"""Less than so many times the noise is no change, wherever Otsu's threshold falls."""
EDGE_NOISES, CHANGE_SLOPE = 5.0, 8.0
"""An edge is this many times the usual slope of the picture; or this slope of the change's logarithm, in a width."""
CLEAR_OUTLINE, FAINT_OUTLINE = 0.55, 0.4
"""With a clear outline, any change makes an embryo: a dead one changes little. A faint one needs Otsu's threshold."""
FILLED = 0.7
"""This share of a faint outline's core must be above that threshold."""
CORE = 0.7
"""Change is judged in this much of the length and width, away from the neighbours."""
TOUCHING = 1.3
"""An outline that meets another when it is enlarged this many times."""
MAX_OUTSIDE_WIDTHS = 0.15
"""An outline may jut out of the picture by this share of its width: the fit is no more exact."""
DRIFT_PERCENTILES = (2, 98)
"""The drift's extremes. One frame in which the microscope missed the position does not cost an embryo."""
BACKGROUND_LENGTHS = 2
"""The light and the noise around a place are measured over so many embryo lengths, which is more than a clump."""
MOST_LOCAL_NOISE = 2
"""The noise at a place is at most so many times the field's."""
DEBRIS_BLUR_WIDTHS, DEBRIS_NOISES = 0.1, 3 * EDGE_NOISES
"""Debris is detail that, blurred by this share of a width, is still so many times the picture's usual slope."""
OWN_HALO_WIDTHS = 2.5 * HALO_WIDTHS
"""An object that lies wholly within so many widths of an embryo is that embryo's halo."""
MOSTLY = 0.5
"""An object changes if this share of it does."""
SPECK, SMALL, LARGE = 0.03, 0.3, 2.1
"""The areas of a speck and of too small and too large an object, as shares of an embryo's area. A speck is not worth a
mention."""
RUNT = 0.55
"""An outline under this share of both the given area and its field's median is the track of a speck that moves."""
FILLING = 0.3
"""An embryo of this share of the frame may leave no empty field, by which to tell change and granules from noise."""
UNCHANGING = "does not change"


@dataclass(frozen=True)
class FoundObject:
    """An embryo or a rejected object, in the pixels of the movie's first frame."""

    outline: Ellipse
    rejected: str = ""
    """Why it is not taken for an embryo."""
    touching: bool = False
    still: bool = False
    """Nothing in it changes."""


def find_objects(survey: FieldSurvey, length_px: float, width_px: float) -> list[FoundObject]:
    """The embryos from top to bottom, then what was rejected."""
    length, width = length_px / survey.binning, width_px / survey.binning
    fine = survey.start - ndimage.gaussian_filter(survey.start, DETAIL_WIDTHS * width)
    slope = max(float(np.percentile(np.hypot(*np.gradient(fine)), QUIET_PERCENTILE)), LEAST_NOISE)
    found = _in_field(survey, fine, slope, length, width)
    if np.pi / 4 * length * width > FILLING * fine.size and all(each.rejected for each in found):
        found = _filling(survey, fine, slope, length, width) or found
    found.sort(key=lambda each: (bool(each.rejected), each.outline.y, each.outline.x))
    return [replace(each, outline=_unbinned(each.outline, survey.binning)) for each in found]


def _filling(survey: FieldSurvey, fine: Picture, slope: float, length: float, width: float) -> list[FoundObject]:
    """The one embryo that fills its frame, by its outline alone. The least slopes there are its own, and not noise."""
    best = best_ellipses(edge_directions((fine, slope)), np.ones(fine.shape, bool), length, width)[:1]
    return [FoundObject(outline, _outside(outline, survey)) for score, outline in best if score >= CLEAR_OUTLINE]


def _in_field(survey: FieldSurvey, fine: Picture, slope: float, length: float, width: float) -> list[FoundObject]:
    change, early = (_above_noise(each, length) for each in (survey.change, survey.early_change))
    changing = np.log(change) > max(threshold_otsu(np.log(change)), np.log(CHANGING))
    # Change is a share of the light, so noise alone would make dark debris seem alive.
    shade = np.exp(ndimage.uniform_filter(survey.start, round(BACKGROUND_LENGTHS * length)) - survey.start)
    outlines, taken = _outlines(fine, slope, change, changing, early, np.maximum(shade, 1), length, width)
    moving, empty = len(outlines), set[Ellipse]()
    grain, edges = grain_of(survey.start, taken == 0), edge_directions((fine, EDGE_NOISES * slope))
    for outline, has_content in still_outlines(grain, edges, taken == 0, length, width):
        if _take(outline, outlines, taken) and not has_content:
            empty.add(outline)
    for outline in granular_outlines(grain, edges, taken == 0, length, width):
        _take(outline, outlines, taken)
    least = RUNT * min(length * width, float(np.median([each.length * each.width for each in outlines] or 0)))
    faults = {each: "too small" for each in outlines if each.length * each.width < least} | dict.fromkeys(
        empty, UNCHANGING
    )
    found = [
        FoundObject(
            outline,
            _outside(outline, survey) or faults.get(outline, ""),
            touching=not np.isin(taken[outline.pixels(taken.shape, TOUCHING)], (0, number)).all(),
            still=number > moving,
        )
        for number, outline in enumerate(outlines, 1)
    ]
    still = ndimage.gaussian_filter(np.abs(fine), DEBRIS_BLUR_WIDTHS * width)
    # One bubble would lift Otsu's threshold above all else.
    still = (still > max(threshold_otsu(still), DEBRIS_NOISES * slope)) | granular_patches(grain, width)
    away = ndimage.distance_transform_edt(taken == 0) / width if outlines else np.full(taken.shape, np.inf)
    return found + _others((changing | still) & (away > HALO_WIDTHS), changing, away, np.pi / 4 * length * width)


def _outlines(
    start: Picture,
    slope: float,
    change: Picture,
    changing: NDArray[np.bool_],
    early: Picture,
    shade: Picture,
    length: float,
    width: float,
) -> tuple[list[Ellipse], NDArray[np.int64]]:
    """The embryos' outlines, and a picture of their numbers from 1.

    The picture's edges count first, then the change's.
    """
    taken, outlines = np.zeros(change.shape, int), list[Ellipse]()
    near_change = ndimage.uniform_filter(change, max(1, round(width / 2))) > CHANGING
    relative: NDArray[Any] = early / ndimage.maximum_filter(early, max(1, round(width)))
    searches = (
        (
            edge_directions((start, EDGE_NOISES * slope), (np.log(change), CHANGE_SLOPE / width)),
            near_change,
            CLEAR_OUTLINE,
        ),
        (edge_directions((relative, RELATIVE_SLOPE / width)), changing & (early > CHANGING), np.inf),
    )
    for edges, where, clear in searches:
        for score, outline in best_ellipses(edges, where & (taken == 0), length, width):
            if score < FAINT_OUTLINE:
                break
            core = outline.pixels(taken.shape, CORE)
            if np.median(change[core] / shade[core]) > CHANGING and (score >= clear or changing[core].mean() > FILLED):
                _take(outline, outlines, taken)
    return outlines, taken


def _take(outline: Ellipse, outlines: list[Ellipse], taken: NDArray[np.int64]) -> bool:
    """Add an outline to the list and to the picture if its place is free, and say whether it was."""
    inside = outline.pixels(taken.shape)
    if is_free := bool((taken[inside] > 0).mean() < MAX_OVERLAP):
        outlines.append(outline)
        taken[inside] = len(outlines)
    return is_free


def _above_noise(change: Picture, length: float) -> Picture:
    """Noise is greater where the light is dim, but within a clump none can be seen: so it is local, up to a limit."""
    noise = max(float(np.percentile(change, QUIET_PERCENTILE)), LEAST_NOISE)
    span = round(BACKGROUND_LENGTHS * length)
    local = ndimage.uniform_filter(ndimage.grey_opening(change, (span, span)), span)
    ratio: Picture = np.maximum(change / local.clip(noise, MOST_LOCAL_NOISE * noise), 1)
    return ratio


def _outside(outline: Ellipse, survey: FieldSurvey) -> str:
    points, _ = outline.rim()
    rim, slack = np.column_stack([points.imag, points.real]), MAX_OUTSIDE_WIDTHS * outline.width
    lowest, highest = np.percentile(survey.drift / survey.binning, DRIFT_PERCENTILES, axis=0)
    for low, high, reason in ((0, 0, "cut by the edge"), (lowest, highest, "drifts out of the field")):
        if (rim + low < -slack).any() or (rim + high > np.array(survey.change.shape) - 1 + slack).any():
            return reason
    return ""


def _others(
    mask: NDArray[np.bool_], changing: NDArray[np.bool_], away: NDArray[np.float64], area: float
) -> list[FoundObject]:
    others = []
    for region in regionprops(ndimage.label(ndimage.binary_opening(mask))[0], changing):
        if region.area < SPECK * area or away[tuple(region.coords.T)].max() < OWN_HALO_WIDTHS:
            continue
        faults = {
            "cut by the edge": 0 in region.bbox[:2] or bool(np.equal(region.bbox[2:], mask.shape).any()),
            "too small": region.area_convex < SMALL * area,
            UNCHANGING: region.intensity_mean < MOSTLY,
            "too large": region.area > LARGE * area,
            "not shaped like an embryo": True,
        }
        y, x = region.centroid
        outline = Ellipse(y, x, region.axis_major_length, region.axis_minor_length, np.pi / 2 - region.orientation)
        others.append(FoundObject(outline, next(reason for reason, holds in faults.items() if holds)))
    return others


def _unbinned(outline: Ellipse, binning: int) -> Ellipse:
    y, x = (float((at + 0.5) * binning - 0.5) for at in (outline.y, outline.x))
    return Ellipse(y, x, float(outline.length * binning), float(outline.width * binning), float(outline.angle))
