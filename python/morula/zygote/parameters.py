"""The morphokinetic parameters of one frame (Table 3 of Zhao et al.), from its class mask."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from morula.arrays import Bools, Floats
from morula.zygote import classes
from morula.zygote.classes import ClassMask
from morula.zygote.rays import directions, low_pass


class Parameter(NamedTuple):
    """A row of the paper's table."""

    structure: str
    unit: str
    description: str


class UsualRange(NamedTuple):
    """The values that raise no doubt, which reach about two SD from the figure in the paper's Table 4."""

    least: float
    most: float
    published: str


PARAMETERS = {
    "cm_size_um2": Parameter("Cytoplasm", "µm²", "Area of the cytoplasm"),
    "cm_r_mean_um": Parameter("Cytoplasm", "µm", "Mean radius of the cytoplasm"),
    "cm_r_std_um": Parameter("Cytoplasm", "µm", "SD of the cytoplasm's radius"),
    "cm_i_mean": Parameter("Cytoplasm", "", "Mean grey value of the cytoplasm"),
    "cm_i_std": Parameter("Cytoplasm", "", "SD of the cytoplasm's grey values"),
    "zp_thickness_um": Parameter("Zona", "µm", "Zona thickness, thickest quarter"),
    "zp_thickness_std_um": Parameter("Zona", "µm", "SD of the zona's thickness"),
    "zp_g_mean": Parameter("Zona", "", "Mean grey value of the zona"),
    "zp_g_std": Parameter("Zona", "", "SD of the zona's grey values"),
    "pvs_mean_um": Parameter("Zona", "µm", "Mean width of the perivitelline space"),
    "pn1_sz_um2": Parameter("Pronuclei", "µm²", "Area of pronucleus 1"),
    "pn2_sz_um2": Parameter("Pronuclei", "µm²", "Area of pronucleus 2"),
    "pn_size_med_um2": Parameter("Pronuclei", "µm²", "Median area of the pronuclei"),
    "pn_dist_um": Parameter("Pronuclei", "µm", "Distance between pronuclei 1 and 2"),
    "pn1_dist_cen_um": Parameter("Pronuclei", "µm", "Pronucleus 1 to the cytoplasm's centre"),
    "pn2_dist_cen_um": Parameter("Pronuclei", "µm", "Pronucleus 2 to the cytoplasm's centre"),
}
USUAL = {
    "cm_size_um2": UsualRange(least=7200, most=12200, published="9,678 ± 1,245"),
    "zp_thickness_um": UsualRange(least=10, most=23, published="16.6 ± 3.2"),
    "pn_size_med_um2": UsualRange(least=250, most=750, published="503, with quartiles of 434 and 558"),
}
FURTHER = ("pn3_sz_um2", "pn3_dist_cen_um", "zp_thickness_mean_um", "zp_seen_fraction")
"""Columns that the paper does not have."""

RAYS = 240
"""Edges are measured along so many rays, which lie about 1.5 um apart at the membrane."""
RAY_STEP_PX = 0.5
"""The mask is read at this spacing along a ray, so that no pixel is skipped."""
HARMONICS = 16
"""An edge keeps the waves that go round up to so many times. Finer ones are the steps of its pixels."""
THICKEST = 0.75
"""The paper's "75th and above": the mean of the thicknesses from this quantile up."""
LEAST_ZONA_SEEN = 0.25
"""The zona is measured only if this share of the way round is seen."""


def measure_frame(mask: ClassMask, image: NDArray[Any], pixel_um: float) -> dict[str, float]:
    """The frame's parameters, by column. What the mask does not show is left out: without cytoplasm, that is all."""
    box = classes.bounds(mask > 0)
    mask, image = mask[box], image[box]
    cytoplasm = classes.is_cytoplasm(mask)
    if not cytoplasm.any():
        return {}
    centre, greys = centroid(cytoplasm), image[cytoplasm].astype(float)
    crossed = _crossed(mask, centre)
    radii = low_pass(_length(classes.is_cytoplasm(crossed)), HARMONICS) * pixel_um
    row = {
        "cm_size_um2": greys.size * pixel_um**2,
        "cm_r_mean_um": radii.mean(),
        "cm_r_std_um": radii.std(),
        "cm_i_mean": greys.mean(),
        "cm_i_std": greys.std(),
    }
    # Up to the zona, whether or not a person has painted the space.
    if (closed := (zona := classes.is_zona(crossed)).any(axis=1)).any():
        widths = zona.argmax(axis=1) * RAY_STEP_PX - _length(classes.is_cytoplasm(crossed))
        row["pvs_mean_um"] = widths[closed].clip(0).mean() * pixel_um
    return row | _zona(mask, image, pixel_um) | _pronuclei(mask, centre, pixel_um)


def centroid(area: Bools) -> Floats:
    """An area's centre of mass, as y and x in pixels."""
    sums = [np.count_nonzero(area, axis=axis) for axis in (1, 0)]
    return np.array([each @ np.arange(each.size) / each.sum() for each in sums])


def _zona(mask: ClassMask, image: NDArray[Any], pixel_um: float) -> dict[str, float]:
    # From its own centre: rays from a cytoplasm that lies to one side would cross it at a slant.
    crossed = _crossed(mask, centroid((mask > 0) & ~classes.is_zona(mask)))
    thickness = _length(classes.is_zona(crossed))
    seen = (thickness > 0) & ~((crossed == classes.HIDDEN) | (crossed == BEYOND_FRAME)).any(axis=1)
    if seen.mean() < LEAST_ZONA_SEEN:
        return {"zp_seen_fraction": seen.mean()}
    bridged = np.interp(np.arange(RAYS), np.flatnonzero(seen), thickness[seen], period=RAYS)
    thickness = low_pass(bridged, HARMONICS)[seen] * pixel_um
    greys = image[mask == classes.ZONA].astype(float)
    return {
        "zp_thickness_um": thickness[thickness >= np.quantile(thickness, THICKEST)].mean(),
        "zp_thickness_std_um": thickness.std(),
        "zp_thickness_mean_um": thickness.mean(),
        "zp_g_mean": greys.mean(),
        "zp_g_std": greys.std(),
        "zp_seen_fraction": seen.mean(),
    }


def _pronuclei(mask: ClassMask, centre: Floats, pixel_um: float) -> dict[str, float]:
    """The pronuclei's columns. Number 1 is the nearest to the cytoplasm's centre."""
    found = [
        ((centroid(area) - centre) * pixel_um, np.count_nonzero(area) * pixel_um**2)
        for area in classes.pronuclei_of(mask)
    ]
    found.sort(key=lambda each: float(np.hypot(*each[0])))
    row: dict[str, float] = {"pn_count": len(found)}
    for number, (place, size) in enumerate(found[: len(classes.PRONUCLEI)], start=1):
        row |= {f"pn{number}_sz_um2": size, f"pn{number}_dist_cen_um": np.hypot(*place)}
    if found:
        row["pn_size_med_um2"] = float(np.median([size for _, size in found]))
    if len(found) > 1:
        row["pn_dist_um"] = np.hypot(*(found[0][0] - found[1][0]))
    return row


BEYOND_FRAME = 255
"""A value that no class has, for the places of a ray outside the frame."""


def _crossed(mask: ClassMask, centre: Floats) -> ClassMask:
    """The classes along each ray. One that leaves the frame while in the embryo ends in `BEYOND_FRAME`."""
    fenced = np.pad(mask, 1, "edge")
    fenced[fenced > 0] = BEYOND_FRAME
    fenced[1:-1, 1:-1] = mask
    reach = np.hypot(*np.maximum(centre, mask.shape - centre)) + 1
    distances = np.arange(RAY_STEP_PX / 2, reach, RAY_STEP_PX, dtype=np.float32)
    # The fence adds 1 to each index, and a further half turns the truncation into rounding.
    y, x = (
        np.clip(np.outer(steps.astype(np.float32), distances) + np.float32(start + 1.5), 0, size - 1).astype(np.int32)
        for steps, start, size in zip(directions(RAYS), centre, fenced.shape, strict=True)
    )
    return np.asarray(fenced.take(y * fenced.shape[1] + x))


def _length(along: Bools) -> Floats:
    return np.asarray(np.count_nonzero(along, axis=1) * RAY_STEP_PX)
