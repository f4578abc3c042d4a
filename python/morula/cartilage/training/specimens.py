"""Scans with their labelled slices: from mask files, or from the slices that a person corrected."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from morula.cartilage.agreement import same_orientation
from morula.cartilage.mask_values import is_binary, structure, values_in
from morula.cartilage.scan import Scan, check_one_volume, survey
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import Planes, VoxelSize, open_planes
from morula.masks.folder import is_masks, open_masks
from morula.mentions import option
from morula.progress import Progress
from morula.words import listed

MOST_LABELS = 256
"""The most values that a mask may have when a user chooses among them: those of 8 bits."""
MANY_LABELS = 32
"""A mask with more is likelier a scan, or a JPEG, than an atlas."""
EmptySlices = Literal["auto", "background", "unlabelled"]

TAPERED = 0.3
"""A structure has come to its end where its last slice has less than this share of its median area."""
DENSE_GAP = 3
"""The widest gap, in slices, of a densely drawn mask. With wider gaps between the drawn slices, a small last one says
little about where the structure ends."""


@dataclass(frozen=True)
class LabelledScan:
    """A scan, and masks for some of its slices."""

    scan: Scan
    indices: list[int]
    """The indices of the labelled slices, rising."""
    masks: Callable[[list[int]], Iterator[NDArray[np.bool_]]]
    """A function that reads the masks of some of those slices."""
    key: str
    """A digest that changes with the masks."""
    notes: tuple[str, ...] = ()
    computed: Callable[[int], NDArray[np.uint8]] | None = None
    """A function that reads a corrected slice as the model had marked it."""

    def only(self, keep: Callable[[int], bool]) -> "LabelledScan":
        """This specimen with only the labelled slices whose numbers pass a test."""
        return replace(self, indices=[index for index in self.indices if keep(self.scan.planes.numbers[index])])


def corrected_specimen(folder: Path, voxel_size: VoxelSize | None, labels: Collection[int]) -> LabelledScan:
    """The slices that a person corrected or confirmed in a results folder. The model's own are not learnt from."""
    if not is_masks(folder):
        raise MorulaError(
            f"{folder} is not a folder of `morula cartilage segment`. Give a scan with {option('images')}."
        )
    masks = open_masks(folder)
    if not (checked := set(masks.checked())):
        raise MorulaError(f"{folder} has no corrected slices. Correct or confirm some with `morula correct`.")
    if len(masks.classes) == 1:
        labels = ()
    else:
        _check_labels(folder, set(range(1, len(masks.classes) + 1)), labels)
    scan = survey(masks.images(), masks.voxel_size or voxel_size)
    numbers = scan.planes.numbers
    return LabelledScan(
        scan,
        [index for index, number in enumerate(numbers) if number in checked],
        lambda indices: (structure(masks.read(numbers[index]), labels) for index in indices),
        digest(sorted(labels), [digest(masks.read(number).tobytes()) for number in sorted(checked)]),
        computed=lambda index: masks.read(numbers[index], uncorrected=True),
    )


def drawn_specimen(
    images: str | Path,
    mask_files: str | Path,
    voxel_size: VoxelSize | None,
    labels: Collection[int],
    empty: EmptySlices,
    progress: Progress,
) -> LabelledScan:
    """A scan with a mask of the same size, or with a folder of masks that are numbered as its slices are."""
    if is_masks(mask_files):
        raise MorulaError(
            f"{mask_files} is a results folder. Give it alone, without {option('images')} and {option('masks')}."
        )
    planes, masks = open_planes(images), open_planes(mask_files)
    check_one_volume(masks)
    places = _places(planes, masks)
    scan = survey(planes, voxel_size or planes.voxel_size or masks.voxel_size)
    found: set[float] = set()
    areas = np.zeros(len(planes), np.int64)
    for done, (index, plane) in enumerate(zip(places, masks, strict=True), 1):
        found |= values_in(plane, structure(plane))
        if len(found) > (MOST_LABELS if labels else MANY_LABELS):
            raise MorulaError(
                f"{mask_files} has grey values, not labels. Check the order of {option('images')} and "
                f"{option('masks')}, and that the masks were not saved as JPEG or smoothed. If it is an atlas, choose "
                f"the structure with {option('labels')}."
            )
        areas[index] = np.count_nonzero(structure(plane, labels))
        progress(f"Reading the masks of {planes.name}", done, len(masks))
    _check_labels(mask_files, found | {0} if 0 in labels and areas.any() else found, labels)
    if not labels and 2 * areas.sum() > np.count_nonzero(areas) * np.prod(planes.shape):
        raise MorulaError(
            f"{mask_files} fills most of its slices. If the structure is the part that is 0, add "
            f"{option('labels', [0])}; if it is that large, add {option('labels', [max(found)])}."
        )
    indices = list(places) if len(masks) < len(planes) else labelled_slices(areas, empty)
    notes = []
    if (left_out := len(masks) - len(indices)) and empty == "auto":
        notes.append(
            f"{left_out:,} empty slices of {masks.name} were left out as not labelled. If the structure is not in "
            f"them, add {option('empty_slices', 'background')}."
        )
    return LabelledScan(
        scan,
        indices,
        lambda wanted: (structure(plane, labels) for plane in masks.stream(places[index] for index in wanted)),
        digest(masks.fingerprint(), sorted(labels)),
        tuple(notes),
    )


def _places(planes: Planes, masks: Planes) -> dict[int, int]:
    """For each slice that has a mask, by its index, the index of that mask."""
    scan, name = planes.source.path, masks.source.path
    is_stack = len(masks.files) == 1
    if masks.shape != planes.shape or len(masks) > len(planes) or (is_stack and len(masks) != len(planes)):
        ours, theirs = (f"{each.shape[1]} x {each.shape[0]} x {len(each)}" for each in (masks, planes))
        raise MorulaError(
            f"{name} has {ours} voxels and {scan} {theirs}. Give a mask of the scan's size, with the unlabelled "
            "slices empty, or a folder of masks numbered as their slices."
        )
    ours_placed, theirs_placed = masks.affine, planes.affine
    if ours_placed is not None and theirs_placed is not None and not same_orientation(ours_placed, theirs_placed):
        raise MorulaError(f"{name} is stored in another orientation than {scan}. Save it on the scan's own grid.")
    # Programs number the slices that they save from 0 or from 1. Any other numbers are the scan's own.
    renumbered = masks.numbers[0] <= 1 or len(planes.files) == 1 or abs(masks.numbers[0] - planes.numbers[0]) <= 1
    if len(masks) == len(planes) and renumbered:
        return {index: index for index in range(len(planes))}
    index_of = {number: index for index, number in enumerate(planes.numbers)}
    if strays := [str(number) for number in masks.numbers if number not in index_of]:
        raise MorulaError(
            f"{name} has masks numbered {listed(strays)}, and the slices of {scan} are {planes.numbers[0]} to "
            f"{planes.numbers[-1]}. Number each mask as its slice."
        )
    return {index_of[number]: place for place, number in enumerate(masks.numbers)}


def _check_labels(name: object, found: set[Any], labels: Collection[int]) -> None:
    choices = listed([f"{label:g}" for label in sorted(found)], 12)
    if not found:
        raise MorulaError(f"{name} is empty. Give a mask in which the structure is not 0.")
    if not labels and not is_binary(found):
        raise MorulaError(f"{name} has several labels: {choices}. Choose the structure's with {option('labels')}.")
    if labels and found.isdisjoint(labels):
        raise MorulaError(f"{name} has no label {min(labels)}. Choose with {option('labels')} from: {choices}.")


def labelled_slices(areas: NDArray[np.int64], empty: EmptySlices) -> list[int]:
    """The indices of the labelled slices, from their areas.

    With `auto`, empty slices count only beyond an end that tapers off.
    """
    drawn = np.flatnonzero(areas)
    labelled = (areas > 0) | (empty == "background")
    if empty == "auto" and len(drawn) > 1 and (gap := int(np.median(np.diff(drawn)))) <= DENSE_GAP:
        small = areas < TAPERED * np.median(areas[drawn])
        labelled[: max(0, drawn[0] - gap + 1)] = small[drawn[0]]
        labelled[drawn[-1] + gap :] = small[drawn[-1]]
    return [int(index) for index in np.flatnonzero(labelled)]


def runs(indices: list[int]) -> list[list[int]]:
    """Rising indices, split wherever one is skipped."""
    return [run.tolist() for run in np.split(np.array(indices), np.flatnonzero(np.diff(indices) > 1) + 1) if run.size]
