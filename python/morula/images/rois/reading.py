"""ROI files as pixels: those that ImageJ itself would measure."""

import re
import struct
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from roifile import ROI_OPTIONS, ROI_SUBTYPE, ROI_TYPE, ImagejRoi

from morula.arrays import Bools
from morula.errors import MorulaError
from morula.images.limits import MAX_LABEL
from morula.images.movie import Shape
from morula.images.rois.outlines import Loop, fill

NAME = re.compile(r"(\d+)_(\d+)(?:\.\d+)?(?:-\d+)?")
"""Slice, label and part; ImageJ adds the last number to a name that is there twice."""
AUTOMATIC_NAME = re.compile(r"(\d{4,})-\d{4,}-\d{4,}(?:-\d+)?")
"""The names that the ROI Manager gives: slice, y and x."""
SLICE_ZIP = re.compile(r"(.+\.label)_(\d+)\.zip", re.IGNORECASE)
"""The names of AnnotatorJ's zips: the label file's stem, and the slice."""
POLYGONS = (ROI_TYPE.POLYGON, ROI_TYPE.FREEHAND, ROI_TYPE.TRACED)
MAX_ROI_BYTES = 2**28
CURVE_POINTS = 64
"""The points for each quarter of an oval, and each curve of a composite ROI."""


@dataclass(frozen=True, eq=False)
class RoiSection:
    """What one ROI covers."""

    z: int
    label: int
    """0 where the ROI's name does not say."""
    corner: tuple[int, int]
    """The mask's first y and x."""
    mask: Bools
    frame_index: int | None
    """The ROI's place along a hyperstack's time axis, from 0, if it has one."""


def slice_zips(folder: Path) -> dict[str, dict[int, Path]]:
    """AnnotatorJ's zips in a folder or its `stardist_rois`, by their label file's stem and their slice from 0."""
    found: dict[str, dict[int, Path]] = {}
    for path in sorted([*folder.glob("*"), *folder.glob("stardist_rois/*")]):
        if (name := SLICE_ZIP.fullmatch(path.name)) and not path.name.startswith("."):
            found.setdefault(name[1], {})[int(name[2]) - 1] = path
    return found


def read_sections(path: Path, shape: Shape, z: int | None = None) -> list[RoiSection]:
    """The ROIs of a `.roi` or `.zip` file. `z` is the slice of those that state none."""
    of_slice = SLICE_ZIP.fullmatch(path.name)
    sections = []
    for name, roi in _read(path):
        named = NAME.fullmatch(name) or NAME.fullmatch(roi.name)
        sliced = named or AUTOMATIC_NAME.fullmatch(name)
        stated = int(of_slice[2]) if of_slice else roi.z_position or roi.position or (int(sliced[1]) if sliced else 0)
        plane = stated - 1 if stated else 0 if shape[0] == 1 else z
        frame_index = roi.t_position - 1 if roi.t_position else None
        if stated > shape[0] and not (named or of_slice or roi.z_position):
            # ImageJ numbers the slices of a hyperstack through all its frames.
            frame_index, plane = divmod(stated - 1, shape[0])
        if plane is None:
            raise MorulaError(f"{path}: the ROI {name} is on no slice. Name it SLICE_LABEL, or say which slice.")
        label = int(named[2]) if named else int(name) if of_slice and re.fullmatch(r"[1-9]\d*", name) else None
        if label is not None and not 0 < label <= MAX_LABEL:
            raise MorulaError(f"{path}: the ROI {name} has the label {label}. Use labels from 1 to {MAX_LABEL:,}.")
        corner, mask = _pixels(path, name, roi, shape[1:], bool(of_slice))
        if not 0 <= plane < shape[0] or not (mask.any() or (roi.top < shape[1] and roi.left < shape[2])):
            raise MorulaError(f"{path}: the ROI {name} lies outside the image. Check that it was drawn on this movie.")
        if mask.any():
            sections.append(RoiSection(plane, label or 0, corner, mask, frame_index))
    return sections


def _read(path: Path) -> list[tuple[str, ImagejRoi]]:
    """As in ImageJ, a ROI is named after its file."""
    try:
        if path.suffix.lower() != ".zip":
            with path.open("rb") as file:
                return [(path.stem, ImagejRoi.frombytes(file.read(MAX_ROI_BYTES)))]
        with zipfile.ZipFile(path) as archive:
            entries = [each for each in archive.infolist() if re.search(r"(^|/)[^./][^/]*\.roi$", each.filename, re.I)]
            if sum(entry.file_size for entry in entries) > MAX_ROI_BYTES:
                raise MorulaError(f"{path} holds over {MAX_ROI_BYTES // 2**20} MB of ROIs. Import a frame at a time.")
            if archive.infolist() and not entries:
                raise MorulaError(f"{path} holds no ROIs. Choose a zip that the ROI Manager or AnnotatorJ saved.")
            return [(Path(entry.filename).stem, ImagejRoi.frombytes(_unzipped(archive, entry))) for entry in entries]
    except OSError as error:
        raise MorulaError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.") from error
    except (ValueError, TypeError, RuntimeError, EOFError, struct.error, zipfile.BadZipFile, zlib.error) as error:
        raise MorulaError(f"{path} is damaged, or is not a file of ImageJ's ROIs. Save the ROIs again.") from error


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """zipfile stops at the size asked for only with the two methods that ImageJ knows."""
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(entry.filename)
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def _pixels(
    path: Path, name: str, roi: ImagejRoi, shape: tuple[int, int], of_slice: bool
) -> tuple[tuple[int, int], Bools]:
    loops = _loops(roi)
    if not loops or not all(len(loop) and np.isfinite(loop).all() for loop in loops):
        raise MorulaError(
            f"{path}: the ROI {name} is not a plain area. Remove it, or redraw it with the freehand tool."
        )
    if of_slice and roi.roitype == ROI_TYPE.FREEHAND and _is_pixel_chain(loops[0]):
        # BlastoSPIM's outlines run through the centres of the border's pixels, which ImageJ's rule would half lose.
        (top, left), mask = fill([loops[0] + 0.5], shape)
        for start, end in zip(loops[0], np.roll(loops[0], -1, axis=0), strict=True):
            x, y = np.linspace(start, end, int(abs(end - start).max()) + 1).round().astype(int).T - [[left], [top]]
            within = (x >= 0) & (y >= 0) & (y < mask.shape[0]) & (x < mask.shape[1])
            mask[y[within], x[within]] = True
        return (top, left), mask
    return fill(loops, shape)


def _is_pixel_chain(loop: Loop) -> bool:
    """Whether every side, the closing one too, goes along a row, a column or a diagonal."""
    dx, dy = abs(loop - np.roll(loop, 1, axis=0)).T
    return loop.dtype.kind == "i" and bool(((dx == 0) | (dy == 0) | (dx == dy)).all())


def _loops(roi: ImagejRoi) -> list[Loop]:
    if roi.multi_coordinates is not None:
        return _path(roi.multi_coordinates.tolist())
    if roi.subtype in (ROI_SUBTYPE.TEXT, ROI_SUBTYPE.IMAGE) or roi.options & ROI_OPTIONS.SPLINE_FIT:
        return []
    if roi.roitype in POLYGONS:
        return [np.asarray(roi.coordinates())]
    if roi.roitype not in (ROI_TYPE.OVAL, ROI_TYPE.RECT):
        return []
    half = np.array([roi.right - roi.left, roi.bottom - roi.top]) / 2
    rounding = half if roi.roitype == ROI_TYPE.OVAL else np.minimum(roi.rounded_rect_arc_size / 2, half)
    angles = (np.arange(4 * CURVE_POINTS) + 0.5) * np.pi / (2 * CURVE_POINTS)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return [(roi.left, roi.top) + half + np.sign(circle) * (half - rounding) + circle * rounding]


def _path(numbers: list[float]) -> list[Loop]:
    """Java's path: a step's code, then its points. 0 moves, 1 to 3 draw a Bezier curve of that degree, 4 closes."""
    loops: list[list[Loop]] = []
    at, share = 0, np.linspace(0, 1, CURVE_POINTS)[:, None]
    while at < len(numbers):
        code = numbers[at]
        count = {0: 1, 1: 1, 2: 2, 3: 3, 4: 0}.get(code)  # type: ignore[call-overload]
        if count is None or at + 2 * count >= len(numbers) or (code and not loops):
            return []
        points = np.reshape(numbers[at + 1 : at + 1 + 2 * count], (count, 1, 2))
        at += 1 + 2 * count
        if code == 0:
            loops.append([])
        if count > 1:
            points = np.concatenate([loops[-1][-1][None, -1:], points])
            while len(points) > 1:
                points = points[:-1] * (1 - share) + points[1:] * share
        loops[-1] += list(points)
    return [np.concatenate(pieces) for pieces in loops]
