"""The table of nuclei before tracking. It is derived from the current labels, so it is never stale."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache

import pandas as pd
from pydantic import JsonValue

from morula.atomic import write_text
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import Frame, Labels
from morula.lineage import KEY, POSITION
from morula.measure.geometry import describe_nuclei
from morula.pipeline.embryo_choice import anchor_older_folder
from morula.progress import Progress, counted, silent
from morula.results import NUCLEI, REVIEW, TRANSFORMS, Results

DETECTION_COLUMNS: list[str] = [*KEY, *POSITION, "volume_um3"]
"""The first columns of `nuclei.csv`."""


def detections(results: Results, progress: Progress = silent) -> pd.DataFrame:
    """A row for each nucleus: the detection columns, then shape and brightness where there are labels."""
    check_segmented(results)
    if results.manifest.table:
        return results.nuclei()[DETECTION_COLUMNS]
    return describe_frames(results, results.manifest.frames, progress)


def check_segmented(results: Results) -> None:
    """Refuse a folder in which some frames still lack their nuclei."""
    if results.step("segment").key is None:
        raise MorulaError(f"{results.path} is not finished. Repeat the command that made it: it will resume.")


def detections_key(frames: list[int], nuclei: pd.DataFrame) -> str:
    """The key of the segment step."""
    return digest(frames, nuclei)


def update_detections(
    results: Results, frames: list[int], settings: Mapping[str, JsonValue], notes: Iterable[str], progress: Progress
) -> None:
    """Finish the segment step on these frames, all of which have labels."""
    nuclei = describe_frames(results, frames, progress)
    store_detections(results, frames, nuclei, settings, [*notes, *frame_notes(results, frames, nuclei)])


def frame_notes(results: Results, frames: list[int], nuclei: pd.DataFrame) -> Iterator[str]:
    """The notes that `update_detections` adds, on frames that are empty or gone."""
    if empty := sorted(set(frames) - set(nuclei["t"])):
        yield f"No nuclei were found in {len(empty)} of {len(frames)} frames, first in frame {empty[0]}."
    if gone := sorted(set(results.labels.frames()) - set(frames)):
        which = f"frame {gone[0]}" + (f" and {len(gone) - 1} more" if len(gone) > 1 else "")
        yield f"The input no longer has {which}. The labels are kept, but left out of the tables."


def store_detections(
    results: Results, frames: list[int], nuclei: pd.DataFrame, settings: Mapping[str, JsonValue], notes: Iterable[str]
) -> None:
    """If the nuclei have changed, start `nuclei.csv` afresh, and remove what was derived from the old ones."""
    key = detections_key(frames, nuclei)
    if not results.is_current("segment", key, NUCLEI):
        anchor_older_folder(results)
        results.begin("segment")
        results.write_nuclei(nuclei[DETECTION_COLUMNS])
        results.discard_report()
        results.discard(TRANSFORMS, REVIEW)
    results.manifest.frames = frames
    results.finish("segment", key, settings, notes)


def remember_geometry(results: Results, t: int, geometry: pd.DataFrame) -> None:
    """Keep `describe_nuclei` of the frame's current labels, until they change."""
    results.cache.put("geometry", t, _geometry_key(results, t), geometry)


def kept_geometry(results: Results, t: int) -> pd.DataFrame | None:
    """What `remember_geometry` has kept; None if the labels have changed since."""
    return results.cache.get("geometry", t, _geometry_key(results, t))


def forget_changed_images(results: Results, images: Mapping[int, Frame]) -> None:
    """Labels that were imported or corrected outlast a change of their image or channel; their brightness must not."""
    path, now = results.work / "images.json", {str(t): frame.fingerprint() for t, frame in images.items()}
    with suppress(FileNotFoundError, ValueError):
        for t, fingerprint in json.loads(path.read_bytes()).items():
            if fingerprint != now.get(t):
                results.cache.drop("geometry", int(t))
    write_text(path, json.dumps(now))


def describe_frames(results: Results, frames: list[int], progress: Progress = silent) -> pd.DataFrame:
    """`describe_nuclei` of these frames, with a column `t`. Only frames whose labels have changed are read."""
    images = cache(results.reachable_images)

    def is_stale(t: int) -> bool:
        """A folder is usable away from its movie; the brightness is filled in once that is back."""
        table = tables[t]
        return table is None or (not table.empty and not table["histone_mean"].count() and t in images())

    tables = {t: kept_geometry(results, t) for t in frames}
    for t in counted(list(filter(is_stale, frames)), "Reading changed labels", progress):
        labels = whole_labels(results, t)
        image = images()[t].read(labels.region) if t in images() and labels.voxels.size else None
        tables[t] = geometry = describe_nuclei(labels, results.voxel_size, image)
        remember_geometry(results, t, geometry)
    return pd.concat(tables, names=["t"]).reset_index("t").reset_index(drop=True)


def whole_labels(results: Results, t: int) -> Labels:
    """A frame's current labels. Another program may have saved a crop or one slice, whose places would be wrong."""
    labels = results.labels.read(t)
    if labels.shape != results.manifest.shape:
        raise MorulaError(
            f"{results.labels.path(t)} has the shape {labels.shape}, and the movie {results.manifest.shape}. Save the "
            f"whole frame there, or start it again from a copy of {results.labels.uncorrected_path(t)}."
        )
    return labels


def _geometry_key(results: Results, t: int) -> str:
    return digest(results.labels.digest(t), results.voxel_size)
