"""Calibration and channel names in the descriptions of TIFF's dialects. A TIFF's own resolution has no z step."""

import math
from datetime import datetime
from typing import Any

import numpy as np
import tifffile

from morula.images import calibration
from morula.images.movie import PixelSize, VoxelSize

Calibration = tuple[VoxelSize | None, PixelSize | None, float | None]
"""The voxel size, the pixel size and the interval."""


def parse_ome(text: str | bytes | None) -> Any:
    """Return the root of an OME description, or None where there is none."""
    if not text:
        return None
    from defusedxml import ElementTree

    return ElementTree.fromstring(text)


def ome_images(tiff: tifffile.TiffFile) -> list[Any]:
    """Return the `Pixels` element of each image, the largest first. Other TIFFs have none."""
    root = parse_ome(tiff.ome_metadata)
    images = [] if root is None else root.findall("{*}Image/{*}Pixels")
    return sorted(images, key=lambda pixels: -math.prod(int(pixels.get(f"Size{axis}", 1)) for axis in "TCZYX"))


def ome_planes(pixels: Any) -> int:
    """Return the number of planes that an image claims."""
    return math.prod(int(pixels.get(f"Size{axis}", 1)) for axis in "ZCT")


def ome_channels(pixels: Any, count: int) -> tuple[str, ...]:
    """Return a name for each of so many channels."""
    names = tuple(channel.get("Name", "") for channel in pixels.iterfind("{*}Channel"))
    return names if len(names) == count else ("",) * count


def ome_calibration(pixels: Any) -> Calibration:
    """An OME image's calibration. Where it states no interval, the times of its planes give it."""
    lengths = [pixels.get(f"PhysicalSize{axis}") for axis in "ZYX"]
    units = [pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in "ZYX"]
    seconds: dict[int, float] = {}
    for plane in pixels.iterfind("{*}Plane[@DeltaT]"):
        if plane.get("TheZ", "0") == plane.get("TheC", "0") == "0":
            seconds[int(plane.get("TheT", 0))] = float(plane.get("DeltaT")) * calibration.seconds_in(
                plane.get("DeltaTUnit", "s")
            )
    stated = calibration.minutes(pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s"))
    return (
        calibration.unless_placeholder(calibration.voxel_size(lengths, units)),
        calibration.unless_placeholder(calibration.pixel_size(lengths[1:], units[1:])),
        calibration.unless_one_second(stated) or calibration.unless_one_second(calibration.interval_of(seconds)),
    )


def stated_calibration(tiff: tifffile.TiffFile) -> Calibration:
    """Return what ImageJ, Zeiss's LSM or MetaMorph states."""
    interval = None
    units: list[str | None]
    if lsm := tiff.lsm_metadata:
        lengths, units = [lsm[f"VoxelSize{axis}"] for axis in "ZYX"], ["m"] * 3
        interval = calibration.interval_of(dict(enumerate(lsm.get("TimeStamps", ()))))
    elif stk := tiff.stk_metadata:
        known = stk.get("SpatialCalibration", 1)
        lengths = [np.ravel(stk.get("ZDistance", 0))[0], *(known and stk.get(f"{axis}Calibration") for axis in "YX")]
        units = ["um", *[stk.get("CalibrationUnits")] * 2]
    elif tiff.is_metaseries:
        planes = [_metaseries(page) for page in tiff.pages[:2]]
        known = planes[0].get("spatial-calibration-state")
        step = calibration.step_of({z: plane.get("z-position") for z, plane in enumerate(planes)})
        lengths = [step, *(known and planes[0].get(f"spatial-calibration-{axis}") for axis in "yx")]
        units = ["um", *[planes[0].get("spatial-calibration-units")] * 2]
    else:
        imagej = tiff.imagej_metadata or {}
        ratios = [tiff.pages.first.tags.valueof(f"{axis}Resolution", (0, 0)) for axis in "YX"]
        # ImageJ leaves out a spacing of 1, which is also its value when nobody has set it.
        lengths = [imagej.get("spacing"), *(length / pixels if pixels else None for pixels, length in ratios)]
        units = [imagej.get(key, imagej.get("unit")) for key in ("zunit", "yunit", "unit")]
        interval = calibration.unless_one_second(calibration.minutes(imagej.get("finterval"), imagej.get("tunit", "s")))
    return calibration.voxel_size(lengths, units), calibration.pixel_size(lengths[1:], units[1:]), interval


def time_taken(tiff: tifffile.TiffFile) -> datetime | None:
    """Return when MetaMorph took a file's first plane."""
    if tiff.is_metaseries:
        taken = _metaseries(tiff.pages.first).get("acquisition-time-local")
    else:
        times = (tiff.stk_metadata or {}).get("DatetimeCreated")
        taken = None if times is None else np.asarray(times, "datetime64[us]")[0].item()
    return taken if isinstance(taken, datetime) else None


def stored_zero(tiff: tifffile.TiffFile) -> int:
    """Return the stored value that ImageJ shows as 0. It saves signed 16 bits as unsigned, with a straight line."""
    imagej = tiff.imagej_metadata or {}
    offset = imagej.get("c0", 0) if (imagej.get("cf"), imagej.get("c1")) == (0, 1) else 0
    return -int(offset) if offset < 0 and offset == int(offset) else 0


def _metaseries(page: Any) -> dict[str, Any]:
    described = tifffile.tifffile.metaseries_description_metadata(page.aspage().description)
    return dict(described.get("PlaneInfo", {}))
