"""Labels as ROIs that give the same pixels again, in Morula and in ImageJ."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi
from scipy import ndimage

from morula.images.labels import Labels
from morula.images.rois.outlines import Loop, trace

MOVE, LINE, CLOSE = 0, 1, 4
"""The steps of a path in a composite ROI."""


def label_rois(labels: Labels) -> Iterator[tuple[int, list[ImagejRoi]]]:
    """Each slice that has nuclei, from 1, and its ROIs: `SLICE_LABEL`, or `SLICE_LABEL.PART` for each island."""
    for index, plane in enumerate(labels.voxels, labels.offset[0] + 1):
        inside = plane != 0
        found, compact = np.unique(plane[inside], return_inverse=True)
        numbered = np.zeros(plane.shape, np.int32)
        numbered[inside] = compact + 1
        rois = []
        for number, (label, box) in enumerate(zip(found, ndimage.find_objects(numbered), strict=True), 1):
            islands, count = ndimage.label(numbered[box] == number, np.ones((3, 3)))
            corner = (box[1].start + labels.offset[2], box[0].start + labels.offset[1])
            for part in range(count):
                roi = _roi([loop + corner for loop in trace(islands == part + 1)])
                roi.name, roi.position = f"{index}_{label}" + (f".{part}" if count > 1 else ""), index
                rois.append(roi)
        if rois:
            yield index, rois


def write_rois(path: Path, rois: Iterable[ImagejRoi]) -> None:
    """Write a zip that the ROI Manager opens, in a place that the caller makes atomic."""
    with zipfile.ZipFile(path, "w") as archive:
        for roi in rois:
            # Not compressed: on a few hundred bytes, that costs much time and saves little room.
            archive.writestr(zipfile.ZipInfo(f"{roi.name}.roi"), roi.tobytes())


def _roi(loops: list[Loop]) -> ImagejRoi:
    points = np.concatenate(loops)
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    roi = ImagejRoi(options=ROI_OPTIONS.NONE, left=left, top=top, right=right, bottom=bottom)
    if len(loops) == 1:
        roi.roitype, roi.n_coordinates = ROI_TYPE.TRACED, len(points)
        roi.integer_coordinates = (points - (left, top)).astype(np.int32)
    else:
        steps = [np.column_stack([[MOVE] + [LINE] * (len(loop) - 1), loop]) for loop in loops]
        roi.multi_coordinates = np.concatenate([np.append(each, CLOSE) for each in steps]).astype(np.float32)
        roi.roitype, roi.shape_roi_size = ROI_TYPE.RECT, len(roi.multi_coordinates)
    return roi
