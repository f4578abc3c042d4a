"""Labelled frames, from corrected results folders, class masks or colour outlines, and whose embryos they show."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import Planes, open_planes
from morula.results.digests import digest
from morula.results.masks import RECORD, is_masks, open_masks
from morula.tables import numbers, read_table
from morula.zygote.classes import CLASSES, Mask, is_cytoplasm
from morula.zygote.network.segmenter import check_field
from morula.zygote.sightings import SMALLEST_CYTOPLASM_UM2
from morula.zygote.training.colour_outlines import mask_of_outlines

MOST_FRAMES = 4000
"""All are held in memory. The paper labelled 1,218."""
LARGEST_CYTOPLASM_UM2 = 25000.0
VALUES = "1 zona, 2 perivitelline space, 3 cytoplasm and 4 to 6 pronuclei"


@dataclass(frozen=True)
class Embryo:
    """Where one embryo's labels are."""

    masks: str
    images: str | None = None
    """None for a results folder, which knows them."""
    patient: str | None = None
    pixel_size: float | None = None


@dataclass(frozen=True, eq=False)
class Labelled:
    """A frame and its class mask."""

    embryo: str
    patient: str
    t: int
    image: NDArray[Any]
    mask: Mask
    pixel_um: float


def list_embryos(labels: Sequence[str | Path], images: Sequence[str], masks: Sequence[str]) -> list[Embryo]:
    """`labels` are results folders, of one embryo or many, and tables that name embryos and their patients."""
    if len(images) != len(masks):
        raise MorulaError(f"There are {len(images)} --images but {len(masks)} --masks. Give them in pairs.")
    embryos = [Embryo(mask, image) for image, mask in zip(images, masks, strict=True)]
    for path in map(Path, labels):
        embryos += _in_table(path) if path.is_file() else [Embryo(str(folder)) for folder in _results_in(path)]
    if not embryos:
        raise MorulaError("No labels were given. Name corrected results folders or a table, or --images and --masks.")
    places = [Path(one.masks).resolve() for one in embryos]
    if twice := next((place for at, place in enumerate(places) if place in places[:at]), None):
        raise MorulaError(f"{twice} is named twice. Give each embryo once.")
    return embryos


def read_labelled(embryos: Sequence[Embryo], pixel_size: float | None) -> list[Labelled]:
    """Frames with nothing drawn are left out, as are those of a results folder that nobody has checked."""
    frames = []
    for embryo in embryos:
        pairs, stated = _checked(embryo) if embryo.images is None else _paired(embryo, embryo.images)
        if (size := embryo.pixel_size or (embryo.images is None and stated) or pixel_size or stated) is None:
            raise MorulaError(
                f"{embryo.images or embryo.masks} states no pixel size. Give --pixel-size in micrometres."
            )
        for t, image, mask in (pair for pair in pairs if pair[2].any()):
            check_field(image.shape, size)
            area = np.count_nonzero(is_cytoplasm(mask)) * size**2
            if not SMALLEST_CYTOPLASM_UM2 <= area <= LARGEST_CYTOPLASM_UM2:
                raise MorulaError(
                    f"In frame {t} of {embryo.masks} the cytoplasm has {area:,.0f} um2, and a zygote's about 10,000. "
                    f"Check the pixel size, and that the values are {VALUES}."
                )
            frames.append(Labelled(embryo.masks, embryo.patient or embryo.masks, t, image, mask, size))
            if len(frames) > MOST_FRAMES:
                raise MorulaError(f"There are over {MOST_FRAMES:,} labelled frames. Give fewer of each embryo.")
    if not frames:
        raise MorulaError(
            f"{embryos[0].masks} has no labelled frame. Draw some, or correct or confirm them with `morula correct`."
        )
    return frames


def key_of(frames: Sequence[Labelled]) -> str:
    """Changes with any pixel, label or patient."""
    patients = list(dict.fromkeys(one.patient for one in frames))
    return digest(
        *(digest(one.image.tobytes(), one.mask.tobytes(), one.pixel_um, patients.index(one.patient)) for one in frames)
    )


Pairs = Iterable[tuple[int, NDArray[Any], Mask]]


def _results_in(folder: Path) -> list[Path]:
    found = [folder] if is_masks(folder) else sorted(path.parent for path in folder.glob(f"*/{RECORD}"))
    if not found:
        raise MorulaError(f"{folder} is not a results folder or a table. Give other labels with --images and --masks.")
    return found


def _in_table(path: Path) -> Iterator[Embryo]:
    table = read_table(path, ["masks", "patient"], ["images", "pixel_size_um"])
    table = table.reindex(columns=["masks", "patient", "images", "pixel_size_um"])
    sizes = numbers(path, table, "pixel_size_um", empty=True, above=0)
    cells = table[["masks", "patient", "images"]].astype(object).where(table.notna(), "").map(_text)
    for (masks, patient, images), size in zip(cells.itertuples(index=False), sizes, strict=True):
        if not masks or not patient:
            raise MorulaError(f"{path} has a row ({masks or patient}) with no masks or no patient. Fill in both.")
        if not images and not is_masks(path.parent / masks):
            raise MorulaError(f"In {path}, {masks} is not one embryo's results folder. Name its images too.")
        movie = str(path.parent / images) if images else None
        yield Embryo(str(path.parent / masks), movie, patient.casefold(), size if size > 0 else None)


def _text(cell: object) -> str:
    """A column of numbers with an empty cell is read as floats."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _checked(embryo: Embryo) -> tuple[Pairs, float | None]:
    masks = open_masks(embryo.masks)
    if [each.name for each in masks.classes] != list(CLASSES):
        raise MorulaError(f"{embryo.masks} holds masks of another kind. Give a folder of `morula zygote measure`.")
    if not (checked := masks.checked()):
        return (), 1.0
    images = masks.images()
    frames = images.stream(images.numbers.index(t) for t in checked)
    size = masks.voxel_size[2] if masks.voxel_size else images.pixel_size and images.pixel_size[1]
    return zip(checked, frames, map(masks.read, checked), strict=True), size


def _paired(embryo: Embryo, movie: str) -> tuple[Pairs, float | None]:
    images, masks = open_planes(movie), open_planes(embryo.masks, colour=True)
    if images.source == masks.source:
        raise MorulaError(f"{movie} is given as both images and masks. Give the frames without outlines as --images.")
    if images.shape != masks.shape:
        raise MorulaError(f"{embryo.masks} has {masks.shape} pixels, and {movie} {images.shape}. Export them alike.")
    if len(images.files) > 1 and len(masks.files) > 1 and set(masks.numbers) <= set(images.numbers):
        indices = [images.numbers.index(t) for t in masks.numbers]
    elif len(images) == len(masks):
        indices = list(range(len(images)))
    else:
        raise MorulaError(
            f"The {len(masks)} masks of {embryo.masks} do not match the {len(images)} frames of {movie}. "
            "Give a mask for each frame, or folders in which a mask has its frame's number."
        )
    times = [images.numbers[index] for index in indices]
    return zip(
        times, images.stream(indices), _class_masks(masks), strict=True
    ), images.pixel_size and images.pixel_size[1]


def _class_masks(masks: Planes) -> Iterator[Mask]:
    for t, picture in zip(masks.numbers, masks, strict=True):
        try:
            if np.isin(picture, range(len(CLASSES) + 1)).all():
                yield picture[..., 0].astype(np.uint8)
            elif masks.is_colour:
                yield mask_of_outlines(picture)
            else:
                raise MorulaError(f"it has values up to {picture.max()}. Use {VALUES}, or colour outlines.")
        except MorulaError as error:
            raise MorulaError(f"Frame {t} of {masks.source.path} cannot be used: {error}") from error
