"""`morula export --format rois`: labels for ImageJ's ROI Manager and for AnnotatorJ."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from morula.atomic import replacing_folder
from morula.images import Frame, Labels
from morula.progress import Progress, counted
from morula.results import Results

SETS, SLICES = "roi_manager", "stardist_rois"


def export_rois(results: Results, path: Path, labels_of: Callable[[int], Labels], progress: Progress) -> None:
    """Write a set for the ROI Manager for each frame, and AnnotatorJ's zip for each slice."""
    from morula.images.rois.writing import label_rois, write_rois

    stems = frame_stems(results.manifest.frames, results.reachable_images())
    with replacing_folder(path, "", "") as folder:
        (folder / SETS).mkdir()
        (folder / SLICES).mkdir()
        for t in counted(results.manifest.frames, "Writing ROIs", progress):
            slices = dict(label_rois(labels_of(t)))
            for index, rois in slices.items():
                write_rois(folder / SLICES / f"{stems[t]}.label_{index}.zip", rois)
            if slices:
                write_rois(folder / SETS / f"{stems[t]}.zip", [roi for rois in slices.values() for roi in rois])


def frame_stems(frames: Sequence[int], images: Mapping[int, Frame]) -> dict[int, str]:
    """What each frame's ROI files are named after: its image file if it has its own, else its label file."""
    stems = {t: re.sub(r"(\.ome)?\.\w+$", "", images[t].path.name) for t in frames if t in images}
    return stems if len(set(stems.values())) == len(frames) else {t: f"t{t:05d}" for t in frames}
