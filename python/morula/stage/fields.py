"""Cropping one field: two passes through its movie, and a folder that appears whole or not at all."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.atomic import replacing_folder
from morula.errors import MorulaError
from morula.folders.digests import digest, file_digest
from morula.folders.guard import keep_foreign
from morula.folders.outputs import remove_outputs
from morula.images import Planes, writing_zarr
from morula.mentions import option
from morula.stage.features import WINDOW_FRAMES
from morula.stage.finding.cutting import Cutter
from morula.stage.finding.objects import FoundObject, find_objects
from morula.stage.finding.survey import survey
from morula.stage.folder import TABLES, FieldObject, FieldRecord, PlateRecord, remove_results
from morula.stage.layout import FIELD_PICTURE, EmbryoId
from morula.stage.pictures import field_picture

LEAST_WIDTH_PX = 8
"""An embryo that is narrower than this has no outline to fit an ellipse to."""
LARGEST_IN_FIELDS = 1.5
"""The given size may exceed the field's by this factor, as it is a guess and an embryo may fill the field."""
SAME_EMBRYO_WIDTHS = 1 / 3
"""An embryo that is found again within this share of its width is the same one. Neighbours are a whole width apart."""
OWN_NAMES = rf"embryo-[\d-]+\.zarr|{FIELD_PICTURE}|{FieldRecord.FILE}"


class WrongSettingsError(MorulaError):
    """This error stops a whole plate, which one damaged position does not."""


@dataclass(frozen=True)
class FieldMovie:
    """A movie, and how to crop it."""

    dataset: str
    fov: int
    planes: Planes
    pixel_um: float
    embryo_size_um: tuple[float, float]
    interval_min: float | None


def first_frame_digest(planes: Planes) -> str:
    """Return the digest by which a field's movie is recognised, wherever it is."""
    return digest(planes[0].tobytes())


def crop_field(
    field: FieldMovie, output: Path, earlier: FieldRecord | None, labelled: Collection[EmbryoId]
) -> tuple[FieldRecord, list[str]]:
    """Crop a field unless `earlier` is up to date, and return its record with notes.

    An embryo that is found again keeps its name, and so its labels.
    """
    planes, folder = field.planes, output / field.dataset / f"fov{field.fov}"
    key = digest(planes.fingerprint(), planes.source.channel, field.pixel_um, field.embryo_size_um, field.interval_min)
    if earlier and earlier.key == key and all(embryo.path(output).exists() for embryo in earlier.embryos):
        return earlier, []
    length, width = _sizes_px(field)
    first_frame = first_frame_digest(planes)
    if earlier and earlier.first_frame != first_frame:
        raise WrongSettingsError(
            f"{folder} was cut from another movie or channel. Name a new folder with {option('output')}."
        )
    seen = survey(planes, len(planes), width)
    found = find_objects(seen, length, width)
    record = FieldRecord(
        **{name: getattr(field, name) for name in ("dataset", "fov", "pixel_um", "embryo_size_um", "interval_min")},
        position=planes.name,
        source=planes.source.path,
        first_frame=first_frame,
        key=key,
        numbers=planes.numbers,
        places=planes.places,
        drift_um=round(float(np.hypot(*seen.drift.T).max()) * field.pixel_um, 1),
        things=list(_things(found, field.pixel_um, earlier)),
    )
    if lost := [
        each for each in (earlier.embryos if earlier else ()) if each in labelled and each not in record.embryos
    ]:
        raise WrongSettingsError(
            f"{lost[0]} is labelled, and would be lost with these settings. Name a new folder with {option('output')}."
        )
    remove_results(output)
    remove_outputs(output, PlateRecord, TABLES)
    notes = keep_foreign(folder, earlier.digests if earlier else {}, [FIELD_PICTURE], output)
    with replacing_folder(folder, OWN_NAMES, FieldRecord.FILE) as partial, ExitStack() as movies:
        cuts = []
        for each, embryo in zip(found, record.embryos, strict=False):
            cutter, pixel = Cutter(each.outline, length), (field.pixel_um,) * 2
            path, shape = partial / embryo.path(output).name, (cutter.side,) * 2
            movie = writing_zarr(path, len(planes), shape, planes.dtype, pixel_size=pixel, interval=field.interval_min)
            cuts.append((cutter, movies.enter_context(movie)))
        frame: NDArray[Any]
        for frame, drift in zip(planes if cuts else (), seen.drift, strict=False):
            for cutter, append in cuts:
                append(cutter.cut(frame, drift))
        field_picture(seen, found, record).save(partial / FIELD_PICTURE, compress_level=3)
        record.digests = {FIELD_PICTURE: file_digest(partial / FIELD_PICTURE)}
        record.write(partial)
    return record, notes


def _sizes_px(field: FieldMovie) -> tuple[float, float]:
    planes, (length_um, width_um) = field.planes, field.embryo_size_um
    length, width = length_um / field.pixel_um, width_um / field.pixel_um
    if len(planes) < WINDOW_FRAMES:
        raise MorulaError(f"{planes.source.path} has under {WINDOW_FRAMES} frames. Give a whole time-lapse.")
    if (
        width < LEAST_WIDTH_PX
        or width > LARGEST_IN_FIELDS * min(planes.shape)
        or length > LARGEST_IN_FIELDS * max(planes.shape)
    ):
        raise WrongSettingsError(
            f"At {field.pixel_um:g} um a pixel, an embryo of {length_um:g} x {width_um:g} um is {length:.0f} x "
            f"{width:.0f} pixels in {planes.source.path}. It must be {LEAST_WIDTH_PX} or more wide, and fit in the "
            f"field. Check {option('pixel_size')} and {option('embryo_size')}, both in micrometres."
        )
    return length, width


def _things(found: list[FoundObject], pixel_um: float, earlier: FieldRecord | None) -> Iterator[FieldObject]:
    unclaimed = list(earlier.embryos.values()) if earlier else []
    for each in found:
        outline = each.outline
        thing = FieldObject(
            y_px=round(outline.y, 1),
            x_px=round(outline.x, 1),
            length_um=round(outline.length * pixel_um, 1),
            width_um=round(outline.width * pixel_um, 1),
            touching=each.touching,
            still=each.still,
            rejected=each.rejected,
        )
        if not each.rejected:
            same = [
                old
                for old in unclaimed
                if np.hypot(old.y_px - outline.y, old.x_px - outline.x) < SAME_EMBRYO_WIDTHS * outline.width
            ]
            thing.place = same[0].place if same else f"{round(outline.x):04d}-{round(outline.y):04d}"
            unclaimed = [old for old in unclaimed if old not in same]
        yield thing
