"""Annotation files matched with the movies that they are about."""

from dataclasses import dataclass
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Planes
from morula.mentions import option
from morula.stage.annotations import read_annotations
from morula.stage.classifier import open_embryo
from morula.stage.layout import ANNOTATIONS, EmbryoId, find_movies
from morula.stage.stages import Stages
from morula.stage.timeline import UNLABELLED, FrameStages, Interval, frame_labels


@dataclass(frozen=True)
class LabelledEmbryo:
    """An embryo with at least one labelled frame."""

    embryo: EmbryoId
    planes: Planes
    intervals: tuple[Interval, ...]

    def labels(self, stages: Stages) -> FrameStages:
        """Each frame's stage. Frames of any other stage count as unlabelled."""
        return frame_labels([each for each in self.intervals if each.stage in stages.names], stages, len(self.planes))


def find_labelled(folders: list[Path], files: list[Path], stages: Stages) -> tuple[list[LabelledEmbryo], list[str]]:
    """The embryos, and notes on the rows that are faulty. Without `files`, each folder's own is read."""
    movies: dict[EmbryoId, Path] = {}
    for folder in folders:
        for embryo, path in find_movies(folder).items():
            if movies.setdefault(embryo, path) != path:
                raise MorulaError(f"{movies[embryo]} and {path} have the same name. Leave one of the folders out.")
    if not (files := files or [path for folder in folders if (path := folder / ANNOTATIONS).exists()]):
        raise MorulaError(
            f"{folders[0]} has no {ANNOTATIONS}. Use `morula stage label`, or give {option('annotations')}."
        )
    found: dict[EmbryoId, LabelledEmbryo] = {}
    notes: list[str] = []
    for file in files:
        annotations = read_annotations(file, stages)
        notes += annotations.problems
        rows = {embryo: intervals for embryo, intervals in annotations.intervals.items() if intervals}
        if absent := [embryo for embryo in rows if embryo not in movies]:
            notes.append(f"{file.name}: {len(absent)} of {len(rows)} embryos have no movie, such as {absent[0]}.zarr.")
        for embryo in (embryo for embryo in rows if embryo in movies):
            if embryo in found and found[embryo].intervals != rows[embryo]:
                raise MorulaError(f"{file} and an earlier file disagree about {embryo}. Remove one of its rows.")
            each = LabelledEmbryo(embryo, open_embryo(movies[embryo]), rows[embryo])
            if (end := max(interval.end for interval in each.intervals)) >= len(each.planes):
                notes.append(f"{file.name}: {embryo} is labelled to frame {end}, and ends at {len(each.planes) - 1}.")
            if (each.labels(stages) != UNLABELLED).any():
                found[embryo] = each
    if not found:
        raise MorulaError(
            f"{files[0]} labels none of the embryos in {folders[0]}, such as {next(iter(movies))}. "
            "Check its columns dataset_id, fov_id and new_embryo_id."
        )
    return [found[embryo] for embryo in sorted(found)], notes
