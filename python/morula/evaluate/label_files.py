"""`morula evaluate` for labels."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from morula.errors import MorulaError
from morula.evaluate.groups import CONTRASTS, STAGES, contrast, group_of
from morula.evaluate.labels import LabelScore, score_overlap
from morula.evaluate.mistakes import KINDS, find_mistakes
from morula.evaluate.offset import find_offset, offset_note
from morula.images import Frame, Labels, open_frames, read_given_labels
from morula.images.files import image_files, plain_name
from morula.images.naming import find_series
from morula.images.overlap import Overlap
from morula.images.tiff import TiffFrame
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.lineage.formats import is_lineage
from morula.lineage.formats.ctc import find_masks, track_list
from morula.mentions import option
from morula.progress import Progress, counted
from morula.results import is_results, open_results

CUT_OFFS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
"""The IoU cut-offs over which scores are plotted."""
DATED_FRAMES = 4
"""How many of the truth's first frames are read to find how it numbers them."""
ROLE_WORDS = r"images?|img|raw|labels?|masks?|cp|gt|truth|pred(icted|iction)?|seg(mentation|mented)?|lux"
"""Parts of a file's name that say what it holds, and not which volume it is."""
ERROR_COLUMNS = ["method", "frame", "kind", "true_labels", "predicted_labels", "iou", "z_voxel", "y_voxel", "x_voxel"]

_FramesByKey = Mapping[Any, Frame]
"""Frames by their numbers, or by their files' names."""


def has_labels(source: str | Path) -> bool:
    """Whether the source may be label images, or has them."""
    if is_results(source):
        return open_results(source).manifest.table is None
    return not is_lineage(source) or track_list(Path(source)) is not None


def evaluate_labels(
    methods: Mapping[str, str | Path],
    truth: str | Path,
    notes: list[str],
    iou: float,
    images: str | Path | None,
    channel: int | str | None,
    truth_offset: int | None,
    progress: Progress,
) -> dict[str, pd.DataFrame]:
    """The tables `label_scores`, `label_frames` and `label_errors`. What the user should know is added to `notes`."""
    by_name = _are_separate_volumes(truth, list(methods.values()))
    true = _frames(truth, by_name, notes)
    ours = {name: _aligned(_frames(source, by_name, notes), true) for name, source in methods.items()}
    raw = _aligned(_frames(images, by_name, notes, channel), true) if images else {}
    offsets = dict.fromkeys(ours, 0 if by_name or truth_offset is None else truth_offset)
    for name, frames in ours.items():
        if len(frames) == len(true) == 1:
            offsets[name] = 0
        elif truth_offset is None and not by_name:
            offsets[name] = _find_offset(frames, true)
            notes += offset_note(offsets[name], name)
    # From here on, frames are numbered as the first method numbers them.
    lead = next(iter(offsets.values()))
    ours = {name: _shifted(frames, lead - offsets[name]) for name, frames in ours.items()}
    true = _shifted(true, lead)
    if not images:
        movies = [(truth, lead), *((source, lead - offsets[name]) for name, source in methods.items())]
        raw = _aligned(next(filter(None, (_shifted(_movie_of(source), by) for source, by in movies)), {}), true)
    shared = [key for key in true if all(key in frames for frames in ours.values())]
    if not shared:
        raise MorulaError(
            f"{truth} has no frame that {' and '.join(map(str, methods.values()))} also has. Give the files the same "
            f"frame numbers, or give {option('truth_offset')}."
        )
    if len(shared) < len(true):
        notes.append(f"{len(true) - len(shared)} of the {len(true)} true frames lack a prediction and are not scored.")
    pooled: dict[tuple[str, str, str, float], list[LabelScore]] = defaultdict(list)
    rows, errors = [], []
    for key in counted(shared, "Comparing labels", progress):
        true_labels = read_given_labels(true[key])
        level = _contrast(raw[key], true_labels) if key in raw else math.nan
        for name, frames in ours.items():
            labels = read_given_labels(frames[key])
            try:
                overlap = Overlap.between(labels, true_labels)
            except MorulaError as error:
                raise MorulaError(f"{frames[key].path} and {true[key].path}: {error}") from error
            groups = {
                "all": "all",
                "stage": group_of(len(overlap.true), STAGES),
                "contrast": group_of(level, CONTRASTS),
            }
            scores = {cut_off: score_overlap(overlap, cut_off) for cut_off in {*CUT_OFFS, iou}}
            for by, group in groups.items():
                for cut_off, score in scores.items() if group else ():
                    pooled[name, by, str(group), cut_off].append(score)
            mistakes = find_mistakes(overlap, iou)
            kinds = {kind: int((mistakes["kind"] == kind).sum()) for kind in KINDS}
            rows.append({"method": name, "frame": key, "contrast": level, **_row(scores[iou]), **kinds})
            errors += [(name, key, *mistake) for mistake in _located(mistakes, labels, true_labels)]
    order: list[list[Any]] = [
        [*methods],
        ["all", "stage", "contrast"],
        ["all", *STAGES, *CONTRASTS],
        sorted({*CUT_OFFS, iou}),
    ]
    totals = [
        dict(zip(("method", "by", "group", "iou"), key, strict=True), frames=len(pooled[key]))
        | _row(sum(pooled[key], LabelScore()))
        for key in sorted(pooled, key=lambda key: [values.index(part) for values, part in zip(order, key, strict=True)])
    ]
    return {
        "label_scores": pd.DataFrame(totals),
        "label_frames": pd.DataFrame(rows),
        "label_errors": pd.DataFrame(errors, columns=ERROR_COLUMNS),
    }


def _row(score: LabelScore) -> dict[str, float]:
    names = ("f1", "panoptic_quality", "precision", "recall", "mean_iou")
    return {name: getattr(score, name) for name in names} | score.columns("nuclei")


def _located(mistakes: pd.DataFrame, predicted: Labels, truth: Labels) -> list[tuple[Any, ...]]:
    """Each mistake with its labels as text, and the middle voxel of its first nucleus."""
    if mistakes.empty:
        return []
    true_at, ours_at = (dict(zip(*labels.centres(), strict=True)) for labels in (truth, predicted))
    rows = []
    for kind, true, ours, iou in mistakes.itertuples(index=False):
        middle = (true_at[true[0]] if true else ours_at[ours[0]]).round().astype(int)
        rows.append((kind, _label_list(true), _label_list(ours), iou, *middle))
    return rows


def _label_list(labels: list[int]) -> int | str | None:
    return " and ".join(map(str, labels)) if len(labels) > 1 else next(iter(labels), None)


def _contrast(image: Frame, truth: Labels) -> float:
    with image.open() as volume:
        if tuple(volume.shape) != tuple(truth.shape):
            raise MorulaError(
                f"{image.path} has the shape {volume.shape}, and its labels {truth.shape}. Give their image."
            )
        return contrast(volume.read(truth.region), truth)


def _volume_name(path: Path) -> str:
    words = re.findall(r"[^\W\d_]+|\d+", plain_name(path).lower())
    return "_".join(word for word in words if not re.fullmatch(ROLE_WORDS, word))


def _are_separate_volumes(truth: str | Path, others: list[str | Path]) -> bool:
    """A test set is a folder of volumes from many embryos, which are paired by name and not by frame number."""
    if any(is_results(source) or is_lineage(source) for source in (truth, *others)):
        return False
    listings = [image_files(source) for source in (truth, *others)]
    names = [set(map(_volume_name, files)) for files in listings]
    distinct = all(len(found) == len(files) for found, files in zip(names, listings, strict=True))
    return distinct and len(find_series(listings[0])) > 1 and len(set.intersection(*names)) > 1


def _frames(source: str | Path, by_name: bool, notes: list[str], channel: int | str | None = None) -> _FramesByKey:
    if by_name:
        movies = {_volume_name(file): open_frames(file, channel=channel) for file in image_files(source)}
        if long := [name for name, movie in movies.items() if len(movie.frames) > 1]:
            raise MorulaError(f"{source} holds several movies, such as {long[0]}. Evaluate one at a time.")
        return {name: frame for name, movie in movies.items() for frame in movie.frames.values()}
    if is_results(source):
        results = open_results(source)
        _ = results.voxel_size  # Refuses results that were made from a table.
        return {t: TiffFrame(results.labels.path(t)) for t in results.manifest.frames}
    if tracks := track_list(Path(source)):
        return find_masks(tracks)
    movie = open_frames(source, channel=channel)
    notes += [note for note in movie.notes if not note.startswith("Frames missing")]
    return movie.frames


def _aligned(frames: _FramesByKey, true: _FramesByKey) -> _FramesByKey:
    """One volume against one volume is a pair, whatever their names."""
    return dict(zip(true, frames.values(), strict=True)) if len(frames) == len(true) == 1 else frames


def _movie_of(source: str | Path) -> _FramesByKey:
    """The images of a results folder that still has them."""
    return open_results(source).reachable_images() if is_results(source) else {}


def _shifted(frames: _FramesByKey, offset: int) -> _FramesByKey:
    return {t + offset: frame for t, frame in frames.items()} if offset else frames


def _find_offset(frames: _FramesByKey, true: _FramesByKey) -> int:
    """Reading labels is slow, so only a count from the next number, or from the same first frame, is tried."""
    dated = sorted(true)[:DATED_FRAMES]
    near = {t + offset for t in dated for offset in (-1, 0, 1, min(frames) - dated[0])} & set(frames)
    if len(dated) < 2 or not near:
        return 0
    return find_offset(_centres(frames, near), _centres(true, dated), "position")


def _centres(frames: _FramesByKey, wanted: Iterable[int]) -> Lineage:
    """The centres of the labels in the wanted frames, in voxels."""
    rows = [
        (t, label, *centre)
        for t in wanted
        for label, centre in zip(*read_given_labels(frames[t]).centres(), strict=True)
    ]
    return Lineage(pd.DataFrame(rows, columns=[*KEY, *POSITION]).reindex(columns=[*KEY, *POSITION, *PARENT]))
