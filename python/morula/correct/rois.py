"""What importing ROIs changes."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from morula.arrays import Voxels
from morula.correct.history import LabelHistory
from morula.errors import MorulaError
from morula.export.rois import frame_stems
from morula.folders.changes import changes_between
from morula.folders.corrections import Change
from morula.images import Labels, Region
from morula.images.rois.reading import SLICE_ZIP, RoiSection, read_sections, slice_zips
from morula.networks.boxes import relative

_Chosen = Collection[int] | None
"""Some slices or labels; None for all."""

STACKED_SHARE = 0.5
"""Nameless ROIs on neighbouring slices are one nucleus if they overlap by more than this share of the smaller."""


def imported_changes(history: LabelHistory, source: Path, t: int | None, z: int | None) -> list[Change]:
    """AnnotatorJ's zips replace their slices. Another zip replaces the nuclei that it names, and adds the rest."""
    stems = frame_stems(history.frames, history.recent.images)

    def frame_of(stem: str) -> int | None:
        name = stem.removesuffix(".label")
        named = [t for t in stems if name in (stems[t], f"klbOut_{stems[t]}", f"t{t:05d}")]
        return named[0] if named else None

    def known(frame: int | None, name: str) -> int:
        if frame is None:
            raise MorulaError(f"{source}: no frame of this movie is named {name}. Import into one frame at a time.")
        return frame

    if not source.is_dir() and not SLICE_ZIP.fullmatch(source.name):
        named = frame_of(source.stem)
        t = known(t if named is None else named, source.stem)
        sections = read_sections(source, history.labels(t).shape, z)
        if any(section.frame_index not in (None, history.frames.index(t)) for section in sections):
            raise MorulaError(f"Some of the ROIs were drawn on another frame than {t}. Import a frame at a time.")
        named_labels = [section.label for section in sections]
        # One ROI says nothing of its nucleus's other slices.
        slices = None if source.suffix.lower() == ".zip" else [section.z for section in sections]
        return _changes(history, t, sections, slices, named_labels)

    one = SLICE_ZIP.fullmatch(source.name)
    if not (found := {one[1]: {int(one[2]) - 1: source}} if one else slice_zips(source)):
        raise MorulaError(f"{source} has no zips named like NAME.label_SLICE.zip. Choose AnnotatorJ's stardist_rois.")
    frames = {stem: t if len(found) == 1 and frame_of(stem) is None else frame_of(stem) for stem in found}
    if t is None or len(found) == 1:
        chosen = {known(frame, stem): found[stem] for stem, frame in frames.items()}
    elif not (chosen := {frame: found[stem] for stem, frame in frames.items() if frame == t}):
        raise MorulaError(f"{source} has no zips named after frame {t}, {stems.get(t)}. Choose another folder.")
    changes = []
    for frame, zips in chosen.items():
        sections = [each for path in zips.values() for each in read_sections(path, history.labels(frame).shape)]
        changes += _changes(history, frame, sections, zips, None)
    return changes


def place(labels: Labels, sections: list[RoiSection], slices: _Chosen, replaced: _Chosen) -> tuple[Region, Voxels]:
    """A region, and its voxels with the sections in it. The labels `replaced` are first cleared from `slices`."""
    boxes = [labels.region] * bool(labels.voxels.size) + [_box(section) for section in sections]
    z, y, x = (
        slice(min(each.start for each in axis), max(each.stop for each in axis)) for axis in zip(*boxes, strict=True)
    )
    voxels = labels.read((z, y, x)).astype(np.uint32)
    for index, plane in enumerate(voxels, z.start):
        if slices is None or index in slices:
            plane[slice(None) if replaced is None else np.isin(plane, list(replaced))] = 0
    for section in sections:
        box = relative(_box(section), (z, y, x))
        voxels[box][section.mask & (voxels[box] == 0)] = section.label
    return (z, y, x), voxels


def numbered(sections: list[RoiSection], first: int) -> list[RoiSection]:
    """Give the nameless sections labels from `first` on, the same to those that lie on top of each other."""
    named = [section for section in sections if section.label]
    first = max([first, *(section.label + 1 for section in named)])
    stacks: list[RoiSection] = []
    for section in sorted((each for each in sections if not each.label), key=lambda each: each.z):
        taken = {each.label for each in stacks if each.z == section.z}
        below = [each for each in stacks if each.z == section.z - 1 and each.label not in taken]
        label = next((each.label for each in below if _overlap(each, section) > STACKED_SHARE), first)
        first += label == first
        stacks.append(replace(section, label=label))
    return named + stacks


def _changes(
    history: LabelHistory, t: int, sections: list[RoiSection], slices: _Chosen, replaced: _Chosen
) -> list[Change]:
    labels = history.labels(t)
    if not sections and not labels.voxels.size:
        return []
    region, after = place(labels, numbered(sections, history.unused_label(t)), slices, replaced)
    return changes_between(t, region, labels.read(region), after)


def _box(section: RoiSection) -> Region:
    (y, x), (height, width) = section.corner, section.mask.shape
    return slice(section.z, section.z + 1), slice(y, y + height), slice(x, x + width)


def _overlap(a: RoiSection, b: RoiSection) -> float:
    low = np.maximum(a.corner, b.corner)
    high = np.maximum(low, np.minimum(np.add(a.corner, a.mask.shape), np.add(b.corner, b.mask.shape)))
    first, second = (each.mask[tuple(map(slice, low - each.corner, high - each.corner))] for each in (a, b))
    return float((first & second).sum() / min(a.mask.sum(), b.mask.sum())) if (high > low).all() else 0.0
