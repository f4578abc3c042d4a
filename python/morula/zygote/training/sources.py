"""Which embryos a user names for training, where their labels are, and whose they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from morula.errors import MorulaError
from morula.masks.folder import is_masks, masks_folders
from morula.mentions import option
from morula.tables import numbers, read_table
from morula.tables.cells import text_of


@dataclass(frozen=True)
class EmbryoLabels:
    """Where one embryo's labels are."""

    masks: str
    images: str | None = None
    """The movie; None for a results folder, which knows its own."""
    patient: str | None = None
    pixel_size: float | None = None


def list_embryos(labels: Sequence[str | Path], images: Sequence[str], masks: Sequence[str]) -> list[EmbryoLabels]:
    """The embryos in pairs of movies and in `labels`, which are results folders or tables that name patients."""
    if len(images) != len(masks):
        raise MorulaError(
            f"There are {len(images)} {option('images')} but {len(masks)} {option('masks')}. Give them in pairs."
        )
    embryos = [EmbryoLabels(mask, image) for image, mask in zip(images, masks, strict=True)]
    for path in map(Path, labels):
        embryos += _in_table(path) if path.is_file() else [EmbryoLabels(str(folder)) for folder in _results_in(path)]
    if not embryos:
        raise MorulaError(
            f"No labels were given. Name corrected results folders or a table, or {option('images')} and "
            f"{option('masks')}."
        )
    places = [Path(one.masks).resolve() for one in embryos]
    if twice := next((place for at, place in enumerate(places) if place in places[:at]), None):
        raise MorulaError(f"{twice} is named twice. Give each embryo once.")
    return embryos


def _results_in(folder: Path) -> list[Path]:
    if not (found := masks_folders(folder)):
        raise MorulaError(
            f"{folder} is not a results folder or a table. Give other labels with {option('images')} and "
            f"{option('masks')}."
        )
    return found


def _in_table(path: Path) -> Iterator[EmbryoLabels]:
    table = read_table(path, ["masks", "patient"], ["images", "pixel_size_um"])
    table = table.reindex(columns=["masks", "patient", "images", "pixel_size_um"])
    sizes = numbers(path, table, "pixel_size_um", empty=True, above=0)
    cells = table[["masks", "patient", "images"]].map(lambda cell: text_of(cell).strip())
    for (masks, patient, images), size in zip(cells.itertuples(index=False), sizes, strict=True):
        if not masks or not patient:
            raise MorulaError(f"{path} has a row ({masks or patient}) with no masks or no patient. Fill in both.")
        if not images and not is_masks(path.parent / masks):
            raise MorulaError(f"In {path}, {masks} is not one embryo's results folder. Name its images too.")
        movie = str(path.parent / images) if images else None
        yield EmbryoLabels(str(path.parent / masks), movie, patient.casefold(), size if size > 0 else None)
