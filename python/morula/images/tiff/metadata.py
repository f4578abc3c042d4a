"""Calibration and channel names in ImageJ's and OME's descriptions. A TIFF's own resolution has no z step."""

import math
from typing import Any

import tifffile

from morula.images import calibration
from morula.images.movie import PixelSize, VoxelSize


def ome_pixels(tiff: tifffile.TiffFile) -> dict[str, Any]:
    """The attributes of the first image's `Pixels` element, its channels' `names`, and all images' `planes`.

    Empty for other TIFFs.
    """
    if not (text := tiff.ome_metadata):
        return {}
    from defusedxml import ElementTree

    if not (images := ElementTree.fromstring(text).findall("{*}Image/{*}Pixels")):
        return {}
    names = [channel.get("Name", "") for channel in images[0].findall("{*}Channel")]
    planes = sum(math.prod(int(pixels.get(f"Size{axis}", 1)) for axis in "ZCT") for pixels in images)
    return {**images[0].attrib, "names": names, "planes": planes}


def stated_calibration(tiff: tifffile.TiffFile) -> tuple[VoxelSize | None, PixelSize | None, float | None]:
    """The voxel size, the pixel size and the interval."""
    if ome := ome_pixels(tiff):
        lengths = [ome.get(f"PhysicalSize{axis}") for axis in "ZYX"]
        units = [ome.get(f"PhysicalSize{axis}Unit", "um") for axis in "ZYX"]
        interval = _interval(ome.get("TimeIncrement"), ome.get("TimeIncrementUnit", "s"))
        pixel_size = calibration.unless_placeholder(calibration.pixel_size(lengths[1:], units[1:]))
        voxel_size = calibration.unless_placeholder(calibration.voxel_size(lengths, units))
        return voxel_size, pixel_size, interval
    imagej = tiff.imagej_metadata or {}
    ratios = [tiff.pages.first.tags.valueof(f"{axis}Resolution", (0, 0)) for axis in "YX"]
    # ImageJ leaves out a spacing of 1, which is also its value when nobody has set it.
    lengths = [imagej.get("spacing"), *(length / pixels if pixels else None for pixels, length in ratios)]
    units = [imagej.get(key, imagej.get("unit")) for key in ("zunit", "yunit", "unit")]
    interval = _interval(imagej.get("finterval"), imagej.get("tunit", "s"))
    return calibration.voxel_size(lengths, units), calibration.pixel_size(lengths[1:], units[1:]), interval


def _interval(time: calibration.Stated, unit: str) -> float | None:
    """Bio-Formats and ImageJ write one second where they know no interval."""
    minutes = calibration.minutes(time, unit)
    return None if minutes == calibration.minutes(1, "s") else minutes
