"""The labelled frames that `morula train` is given."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Frame, VoxelSize, read_given_labels
from morula.images.limits import check_voxel_size
from morula.images.opening import open_selection
from morula.images.selection import Reading, Selection
from morula.mentions import option
from morula.results import open_results
from morula.results.marks import guessed_labels
from morula.train.labelled import LabelledFrame


def corrected_frames(folder: str | Path, chosen: Collection[int] | None) -> list[LabelledFrame]:
    """The frames of a results folder whose labels were edited, or else the `chosen` ones."""
    results = open_results(folder)
    movie = results.movie()
    numbers = [t for t in results.manifest.frames if (results.labels.is_edited(t) if chosen is None else t in chosen)]
    if not numbers:
        raise MorulaError(
            f"{folder} has {'no corrected frames' if chosen is None else 'none of the chosen frames'}. Correct some "
            f"with `morula correct`, or name frames whose labels are right with {option('frames')}."
        )
    if missing := [t for t in numbers if t not in movie.frames]:
        raise MorulaError(
            f"The movie of {folder} no longer has frame {missing[0]}. Put it back, or use {option('frames')}."
        )
    return [
        LabelledFrame(
            _name(t, movie.frames[t]),
            movie.frames[t].open,
            partial(results.labels.read, t),
            results.voxel_size,
            guessed=guessed_labels(results, t),
        )
        for t in numbers
    ]


def paired_frames(
    images: str | Path,
    labels: str | Path,
    chosen: Collection[int] | None,
    voxel_size: VoxelSize | None,
    channel: int | str | None,
) -> list[LabelledFrame]:
    """Each label image with the image of the same frame number. Images without labels are passed over."""
    movie = open_selection(images, Selection.of(channel=channel), Reading(by_name=True, survey=False))
    truth = open_selection(labels, Selection(), Reading(by_name=True, survey=False, labels=True))
    size = voxel_size or movie.voxel_size or truth.voxel_size
    if size is None:
        raise MorulaError(
            f"{images} states no voxel size. Give it in micrometres, such as {option('voxel_size', (2, 0.2, 0.2))}."
        )
    check_voxel_size(size)
    frames = dict(movie.frames)
    if len(frames) == len(truth.frames) == 1:
        frames = dict(zip(truth.frames, frames.values(), strict=True))
    numbers = [t for t in truth.frames if chosen is None or t in chosen]
    if not numbers:
        raise MorulaError(f"{labels} has none of the chosen frames. Check the numbers in {option('frames')}.")
    if missing := [t for t in numbers if t not in frames]:
        raise MorulaError(
            f"{truth.frames[missing[0]].path} labels frame {missing[0]}, which {images} lacks. "
            "Give an image and its labels the same number in their names."
        )
    return [
        LabelledFrame(_name(t, frames[t]), frames[t].open, partial(read_given_labels, truth.frames[t]), size)
        for t in numbers
    ]


def check_once_each(embryos: Sequence[list[LabelledFrame]]) -> None:
    """Refuse a frame that is given twice, as it could be both learnt from and scored on."""
    names = [frame.name for embryo in embryos for frame in embryo]
    if twice := [name for name in names if names.count(name) > 1]:
        raise MorulaError(f"{twice[0]} is given twice. Give each embryo once.")


def _name(t: int, frame: Frame) -> str:
    return f"frame {t} ({frame.path.resolve()})"
