"""The measure step: each nucleus's shape and signals."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import cast

import numpy as np
import pandas as pd
from pydantic import JsonValue

from morula import __version__
from morula.arrays import Floats
from morula.folders.digests import digest, file_digest
from morula.images import read_labels
from morula.images.tiff import TiffFrame
from morula.lineage import KEY
from morula.lineage.mending import is_guessed
from morula.measure.averaged_volumes import averaged_volumes
from morula.measure.shape import SHAPE, describe_shapes
from morula.pipeline.cameras import AUTO, parse_camera_shifts
from morula.pipeline.detections import check_segmented, describe_frames
from morula.pipeline.signals import SignalChannel
from morula.pipeline.stained.record import match_version
from morula.pipeline.workers import Workers, start_workers
from morula.progress import Progress, silent
from morula.results import NUCLEI, Results

OF_LABELS = [*SHAPE, "histone_mean", "histone_net", "volume_averaged_um3"]


def update_measurements(
    results: Results, progress: Progress = silent, workers: Workers | None = None, *, camera_shift: str | None = None
) -> None:
    """Bring the measurements in `nuclei.csv` up to date with the labels and the signals."""
    manifest, last = results.manifest, results.step("measure").settings
    check_segmented(results)
    shifts = cast(dict[str, str], last.get("camera_shift", {}))
    shifts = shifts | (parse_camera_shifts(camera_shift, list(manifest.signals)) if camera_shift else {})
    channels = [SignalChannel(results, name, shifts.get(name, AUTO)) for name in manifest.signals]
    versions = {} if manifest.table else {t: _labels_version(results, t) for t in manifest.frames}
    inputs = [(channel.name, channel.camera_shift, channel.versions) for channel in channels]
    stained = match_version(results)
    key = digest(__version__, results.step("segment").key, results.step("track").key, versions, inputs, *stained)
    if results.is_current("measure", key, NUCLEI):
        return

    columns: dict[str, Floats] = {}
    nuclei = results.nuclei()
    if not manifest.table:
        of_labels = _by_row(nuclei, _describe_labels(results, versions, progress))
        columns = {name: values for name, values in of_labels.items() if np.isfinite(values).any()}
        with nullcontext(workers) if workers else start_workers() as started:
            for channel in channels:
                intensities = _by_row(nuclei, channel.measure(started, progress))
                channel.notes += _saturation_notes(channel.name, nuclei, intensities["saturated"])
                columns |= _signal_columns(channel.name, intensities, of_labels["histone_net"])
    notes = [note for channel in channels for note in channel.notes]
    if stained:
        from morula.pipeline.stained.update import update_match  # The search is slow to import.

        stains, remarks = update_match(results)
        columns, notes = columns | stains, notes + remarks
    results.begin("measure")
    earlier = [*OF_LABELS, *cast(list[str], last.get("columns", [])), *columns]
    before = file_digest(results.path / NUCLEI)
    results.write_nuclei(nuclei.drop(columns=earlier, errors="ignore").join(pd.DataFrame(columns, nuclei.index)))
    if file_digest(results.path / NUCLEI) != before:
        results.discard_report()
    settings: dict[str, JsonValue] = {
        "camera_shift": {channel.name: channel.camera_shift for channel in channels},
        "applied_shift_yx_px": {channel.name: [channel.camera.y, channel.camera.x] for channel in channels},
        "applied_mirror": {channel.name: channel.camera.mirror or None for channel in channels},
        "columns": list(columns),
    }
    results.finish("measure", key, settings, notes)


def _labels_version(results: Results, t: int) -> str:
    return digest(
        results.labels.digest(t), file_digest(results.labels.second_path(t)), results.cache.digest("geometry", t)
    )


def _describe_labels(results: Results, versions: Mapping[int, str], progress: Progress) -> dict[int, pd.DataFrame]:
    """For each frame, a row for each label: the label, then `OF_LABELS`."""
    kept = {t: results.cache.get("shapes", t, version) for t, version in versions.items()}
    found = {t: table for t, table in kept.items() if table is not None}
    if todo := [t for t in versions if t not in found]:
        geometry = describe_frames(results, todo, progress)
        for t in todo:
            frame = geometry[geometry["t"] == t]
            averaged = np.full(len(frame), np.nan)
            if results.labels.second_path(t).exists():
                second = read_labels(TiffFrame(results.labels.second_path(t)))
                averaged = averaged_volumes(results.labels.read(t), second, results.voxel_size)
            histone = frame.reindex(columns=["histone_mean", "brightness"])
            rows = np.column_stack([frame["label"], describe_shapes(frame, results.voxel_size), histone, averaged])
            found[t] = pd.DataFrame(rows, columns=["label", *OF_LABELS])
            results.cache.put("shapes", t, versions[t], found[t])
    return found


def _by_row(nuclei: pd.DataFrame, frames: Mapping[int, pd.DataFrame]) -> dict[str, Floats]:
    """The columns beside the label, each with a value for each row of `nuclei`; NaN where it is unknown, or guessed."""
    rows = pd.concat(frames, names=["t"]).reset_index("t").astype(dict.fromkeys(KEY, "int64"))
    table = nuclei[KEY].merge(rows, how="left").drop(columns=KEY)
    return {name: np.where(is_guessed(nuclei), np.nan, table[name].to_numpy(float)) for name in table.columns}


def _signal_columns(name: str, intensities: Mapping[str, Floats], histone_net: Floats) -> dict[str, Floats]:
    columns = {f"{name}_{kind}": values for kind, values in intensities.items()}
    if not (intensities["saturated"] > 0).any():
        del columns[f"{name}_saturated"]
    return columns | {f"{name}_ratio": intensities["net"] / np.where(histone_net > 0, histone_net, np.nan)}


def _saturation_notes(name: str, nuclei: pd.DataFrame, shares: Floats) -> list[str]:
    if (frames := nuclei["t"][shares > 0]).empty:
        return []
    return [
        f"{name} is saturated in {len(frames):,} of {len(nuclei):,} nuclei, first in frame {frames.min()}, so their "
        f"values are too low. The column {name}_saturated has the share of each one's voxels."
    ]
