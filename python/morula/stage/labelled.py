"""Annotation files matched with the movies that they are about."""

from dataclasses import dataclass
from pathlib import Path

from morula.errors import MorulaError
from morula.images import Planes
from morula.mentions import option
from morula.stage.annotations import read_annotations
from morula.stage.classifier import open_embryo
from morula.stage.decoding import Labels
from morula.stage.layout import ANNOTATIONS, Embryo, find_movies
from morula.stage.stages import Stages
from morula.stage.timeline import UNLABELLED, Interval, frame_labels


@dataclass(frozen=True)
class Labelled:
    """An embryo with at least one labelled frame."""

    embryo: Embryo
    planes: Planes
    intervals: tuple[Interval, ...]

    def labels(self, stages: Stages) -> Labels:
        """Frames of any other stage count as unlabelled."""
        return frame_labels([each for each in self.intervals if each.stage in stages.names], stages, len(self.planes))


def find_labelled(folders: list[Path], files: list[Path], stages: Stages) -> tuple[list[Labelled], list[str]]:
    """The embryos, and notes on the rows that are faulty. Without `files`, each folder's own is read."""
    movies: dict[Embryo, Path] = {}
    for folder in folders:
        for embryo, path in find_movies(folder).items():
            if movies.setdefault(embryo, path) != path:
                raise MorulaError(f"{movies[embryo]} and {path} have the same name. Leave one of the folders out.")
    if not (files := files or [path for folder in folders if (path := folder / ANNOTATIONS).exists()]):
        raise MorulaError(
            f"{folders[0]} has no {ANNOTATIONS}. Use `morula stage label`, or give {option('annotations')}."
        )
    found: dict[Embryo, Labelled] = {}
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
            each = Labelled(embryo, open_embryo(movies[embryo]), rows[embryo])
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
