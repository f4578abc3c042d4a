"""Labelled frames, from corrected results folders, class masks or colour outlines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.images import Planes, open_planes
from morula.masks.folder import open_masks
from morula.mentions import option
from morula.zygote.classes import CLASSES, ClassMask, is_cytoplasm
from morula.zygote.network.segmenter import check_field
from morula.zygote.outlines.detection import LARGEST_CYTOPLASM_UM2, SMALLEST_CYTOPLASM_UM2
from morula.zygote.training.colour_outlines import mask_of_outlines
from morula.zygote.training.sources import EmbryoLabels

MOST_FRAMES = 4000
"""All labelled frames are held in memory. The paper labelled 1,218."""
VALUES = "1 zona, 2 perivitelline space, 3 cytoplasm and 4 to 6 pronuclei"


@dataclass(frozen=True, eq=False)
class MaskedFrame:
    """A frame and its class mask."""

    embryo: str
    patient: str
    t: int
    image: NDArray[Any]
    mask: ClassMask
    pixel_um: float


def read_labelled(embryos: Sequence[EmbryoLabels], pixel_size: float | None) -> list[MaskedFrame]:
    """The embryos' labelled frames, without the empty ones and those of a results folder that nobody has checked."""
    frames = []
    for embryo in embryos:
        pairs, stated = _checked(embryo) if embryo.images is None else _paired(embryo, embryo.images)
        if (size := embryo.pixel_size or (embryo.images is None and stated) or pixel_size or stated) is None:
            raise MorulaError(
                f"{embryo.images or embryo.masks} states no size of square pixels. Give {option('pixel_size')} in "
                "micrometres."
            )
        for t, image, mask in (pair for pair in pairs if pair[2].any()):
            check_field(image.shape, size)
            area = np.count_nonzero(is_cytoplasm(mask)) * size**2
            if not SMALLEST_CYTOPLASM_UM2 <= area <= LARGEST_CYTOPLASM_UM2:
                raise MorulaError(
                    f"In frame {t} of {embryo.masks} the cytoplasm has {area:,.0f} um2, and a zygote's about 10,000. "
                    f"Check the pixel size, and that the values are {VALUES}."
                )
            frames.append(MaskedFrame(embryo.masks, embryo.patient or embryo.masks, t, image, mask, size))
            if len(frames) > MOST_FRAMES:
                raise MorulaError(f"There are over {MOST_FRAMES:,} labelled frames. Give fewer of each embryo.")
    if not frames:
        raise MorulaError(
            f"{embryos[0].masks} has no labelled frame. Draw some, or correct or confirm them with `morula correct`."
        )
    return frames


def key_of(frames: Sequence[MaskedFrame]) -> str:
    """A digest that changes with any pixel, label or patient."""
    patients = list(dict.fromkeys(one.patient for one in frames))
    return digest(
        *(digest(one.image.tobytes(), one.mask.tobytes(), one.pixel_um, patients.index(one.patient)) for one in frames)
    )


FramesWithMasks = Iterable[tuple[int, NDArray[Any], ClassMask]]


def _checked(embryo: EmbryoLabels) -> tuple[FramesWithMasks, float | None]:
    masks = open_masks(embryo.masks)
    if [each.name for each in masks.classes] != list(CLASSES):
        raise MorulaError(f"{embryo.masks} holds masks of another kind. Give a folder of `morula zygote measure`.")
    if not (checked := masks.checked()):
        return (), 1.0
    images = masks.images()
    frames = images.stream(images.numbers.index(t) for t in checked)
    size = masks.voxel_size[2] if masks.voxel_size else images.pixel_um
    return zip(checked, frames, map(masks.read, checked), strict=True), size


def _paired(embryo: EmbryoLabels, movie: str) -> tuple[FramesWithMasks, float | None]:
    images, masks = open_planes(movie), open_planes(embryo.masks, colour=True)
    if images.source == masks.source:
        raise MorulaError(
            f"{movie} is given as both images and masks. Give the frames without outlines as {option('images')}."
        )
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
    return zip(times, images.stream(indices), _class_masks(masks), strict=True), images.pixel_um


def _class_masks(masks: Planes) -> Iterator[ClassMask]:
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
