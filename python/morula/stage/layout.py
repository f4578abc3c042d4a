"""A folder of cropped embryos, laid out as the paper's public images are: `DATASET/fov3/embryo-0399-0630.zarr`."""

import re
from pathlib import Path
from typing import NamedTuple

from morula.errors import MorulaError
from morula.stage.stages import NEMATODE, Stages, StagesGiven, read_stages

EMBRYOS, REJECTED = "embryos.csv", "rejected.csv"
ANNOTATIONS = "annotations.csv"
"""Where labelling saves, and training looks, unless another file is named."""
PREDICTED = "predicted_annotations.csv"
"""The classifier's stages, in the same form."""
STAGES = "stages.csv"
"""The stages that the folder is labelled with, where they are not the nematode's."""
FRAMES, OUTCOMES, WELLS, CONDITIONS = "frames.csv", "outcomes.csv", "wells.csv", "conditions.csv"
REPORT, FILMSTRIPS = "report.html", "filmstrips"
FIELD_PICTURE = "found.png"
MAX_DEPTH = 3
"""Levels of folders above a dataset's that are searched: unpacking an archive adds one or two."""


class EmbryoId(NamedTuple):
    """Which embryo: the columns `dataset_id`, `fov_id` and `new_embryo_id` of an annotation file."""

    dataset: str
    fov: int
    """The position's number in its movie, from 0."""
    place: str
    """The x and y of its centre in the field, in pixels: `0399-0630`."""

    def __str__(self) -> str:
        return f"{self.dataset}/fov{self.fov}/embryo-{self.place}"

    def path(self, folder: Path) -> Path:
        """Where the embryo's movie lies in a folder of crops."""
        return folder / f"{self}.zarr"


def find_movies(folder: Path) -> dict[EmbryoId, Path]:
    """Each embryo's movie in or below a folder, in order; at least one."""
    if not folder.is_dir():
        raise MorulaError(f"{folder} is not a folder. Name the folder that `morula stage crop` wrote.")
    level = [folder.resolve()]
    for _ in range(MAX_DEPTH + 1):
        if movies := _movies_of(level):
            return dict(sorted(movies.items()))
        level = [inner for outer in level for inner in _folders_in(outer)]
    raise MorulaError(f"{folder} holds no DATASET/fovN/embryo-X-Y.zarr. Cut embryos out with `morula stage crop`.")


def stages_of(folder: Path, given: StagesGiven | None = None) -> Stages:
    """The stages that were given, else those that the folder was labelled with, else the nematode's."""
    if given is not None:
        return read_stages(given)
    return read_stages(folder / STAGES) if (folder / STAGES).exists() else NEMATODE


def _folders_in(folder: Path) -> list[Path]:
    # The paper's own scripts put features, under the same names as the movies, into `encoded_dynamics`.
    skipped = re.compile(r"\..*|__MACOSX|encoded_dynamics|.*\.zarr|fov\d+")
    return [path for path in folder.iterdir() if path.is_dir() and not skipped.fullmatch(path.name)]


def _movies_of(datasets: list[Path]) -> dict[EmbryoId, Path]:
    movies: dict[EmbryoId, Path] = {}
    for path in (path for dataset in datasets for path in dataset.glob("fov*/embryo-*.zarr")):
        if (fov := path.parent.name.removeprefix("fov")).isdecimal():
            embryo = EmbryoId(path.parent.parent.name, int(fov), path.stem.removeprefix("embryo-"))
            if movies.setdefault(embryo, path) != path:
                raise MorulaError(f"{movies[embryo]} and {path} have the same name. Name the folder of one of them.")
    return movies
