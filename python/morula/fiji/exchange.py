"""Images and labels between NumPy and ImageJ, with their axes and calibration."""

from dataclasses import dataclass
from typing import Any

import jpype
import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.fiji.java import java_class
from morula.images import Labels, VoxelSize, calibration

AXES = "tzcyx"
"""The order of ImageJ's planes."""
RGB_BITS = 24
"""The bit depth by which ImageJ marks a colour image."""
MAX_EXACT = 2**24
"""ImageJ has no 32-bit integers, and above this number its floats skip whole numbers."""
SIGNED_OFFSET = 2**15
"""ImageJ stores a signed 16-bit value with this added."""


@dataclass(frozen=True, eq=False)
class Image:
    """Voxels that came from ImageJ."""

    voxels: NDArray[Any]
    axes: str
    """The axes' letters, which always end in `zyx`; `t` and `c` come before where there are several."""
    voxel_size: VoxelSize | None
    """The voxel size in micrometres, or None where ImageJ has no calibration."""
    interval: float | None
    """The time from frame to frame, in minutes."""


def to_imagej(
    voxels: NDArray[Any],
    voxel_size: VoxelSize | None = None,
    *,
    axes: str = "zyx",
    interval: float | None = None,
    title: str = "image",
) -> Any:
    """Return a copy of an array as an `ImagePlus`. `axes` names the array's axes, from `tczyx` and in any order.

    Types other than uint8 and uint16 become 32-bit floats; whole numbers that would be rounded are refused.
    """
    if len(axes) != voxels.ndim or len(set(axes) & set(AXES)) != len(axes) or not {"y", "x"} <= set(axes):
        raise MorulaError(f"The axes {axes} do not fit the shape {voxels.shape}. Name each axis, such as axes='tzyx'.")
    every = axes + "".join(axis for axis in AXES if axis not in axes)
    ordered: NDArray[Any] = np.expand_dims(voxels, tuple(range(len(axes), len(AXES))))
    ordered = ordered.transpose([every.index(axis) for axis in AXES])
    frames, slices, channels, height, width = ordered.shape
    stack = java_class("ij.ImageStack")(width, height)
    for place in np.ndindex(frames, slices, channels):
        stack.addSlice("", _pixels(ordered[place]))
    image = java_class("ij.ImagePlus")(title, stack)
    image.setDimensions(channels, slices, frames)
    image.setOpenAsHyperStack(channels > 1 or frames > 1)
    scale = image.getCalibration()
    if voxel_size:
        scale.pixelDepth, scale.pixelHeight, scale.pixelWidth = map(float, voxel_size)
        scale.setUnit("micron")
    if interval:
        scale.frameInterval = float(interval)
        scale.setTimeUnit("min")
    return image


def from_imagej(image: Any) -> Image:
    """Return a copy of an `ImagePlus`, which may be a virtual stack."""
    if not isinstance(image, java_class("ij.ImagePlus")):
        raise MorulaError(f"A {type(image).__name__} is not an ImagePlus. Convert it with ij.py.to_imageplus first.")
    if image.getBitDepth() == RGB_BITS:
        raise MorulaError(f"{image.getTitle()} is in colour. Choose Image > Color > Make Composite first.")
    width, height, channels, slices, frames = map(int, image.getDimensions())
    dtype = {8: np.uint8, 16: np.uint16, 32: np.float32}[int(image.getBitDepth())]
    stack, scale = image.getStack(), image.getCalibration()
    voxels = np.empty((frames, channels, slices, height, width), dtype)
    for number, (t, z, c) in enumerate(np.ndindex(frames, slices, channels), 1):
        voxels[t, c, z] = np.asarray(stack.getPixels(number)).view(dtype).reshape(height, width)
    if scale.isSigned16Bit():
        voxels = (voxels ^ np.uint16(SIGNED_OFFSET)).view(np.int16)
    several = {"t": frames > 1, "c": channels > 1}
    units = [str(unit) for unit in (scale.getZUnit(), scale.getYUnit(), scale.getXUnit())]
    return Image(
        voxels.squeeze(tuple(axis for axis, kept in enumerate(several.values()) if not kept)),
        "".join(name for name, kept in several.items() if kept) + "zyx",
        calibration.voxel_size([scale.pixelDepth, scale.pixelHeight, scale.pixelWidth], units),
        calibration.minutes(scale.frameInterval, str(scale.getTimeUnit())),
    )


def labels_to_imagej(labels: Labels, voxel_size: VoxelSize | None = None, *, title: str = "labels") -> Any:
    """Return a whole frame of labels as an `ImagePlus`: 16-bit, or 32-bit if a label is above 65,535."""
    highest = int(labels.voxels.max(initial=0))
    voxels = labels.read()
    image = to_imagej(voxels.astype(np.uint16, copy=False) if highest < 2**16 else voxels, voxel_size, title=title)
    image.setDisplayRange(0, max(highest, 1))
    return image


def labels_from_imagej(image: Any) -> Labels:
    """Return the labels of an `ImagePlus` that holds one frame."""
    copy = from_imagej(image)
    if copy.axes != "zyx":
        raise MorulaError(f"{image.getTitle()} has several frames or channels. Duplicate one, with its planes as z.")
    box = Labels.from_array(copy.voxels)
    values = box.voxels
    if not ((values >= 0) & (values <= MAX_EXACT) & (values == np.round(values))).all():
        raise MorulaError(f"{image.getTitle()} holds values that are not labels. Give whole numbers, with 0 outside.")
    return Labels(values.astype(np.uint16 if int(values.max(initial=0)) < 2**16 else np.uint32), box.offset, box.shape)


def _pixels(plane: NDArray[Any]) -> Any:
    """Return a plane as a Java array. Its bytes and shorts are signed, but ImageJ reads the same bits as unsigned."""
    kind, size = plane.dtype.kind, plane.dtype.itemsize
    if kind in "bu" and size <= 2:
        signed = np.ascontiguousarray(plane, f"u{size}").ravel().view(f"i{size}")
        return jpype.JArray(jpype.JByte if size == 1 else jpype.JShort)(signed)
    if kind not in "iuf" or (kind != "f" and max(int(plane.max()), -int(plane.min())) > MAX_EXACT):
        raise MorulaError(f"ImageJ cannot hold these {plane.dtype} values exactly. Renumber them below {MAX_EXACT:,}.")
    return jpype.JArray(jpype.JFloat)(np.ascontiguousarray(plane, np.float32).ravel())
