"""A movie's pixel size, and whether its zygote bears that out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import Planes
from morula.mentions import option
from morula.zygote.movies import images_of
from morula.zygote.network import Segmenter
from morula.zygote.network.segmenter import check_field
from morula.zygote.outlines.detection import detect_embryo
from morula.zygote.records import ZygoteSettings
from morula.zygote.well import well_diameter_px

WELL_FRAMES = 5
"""The well is measured in so many frames, so that one or two faulty ones are outvoted."""
TRIED_FRAMES, EARLY_FRAMES = 3, 40
"""So many frames are tried, spread over the first so many: later ones may have cleaved."""
USUAL_UM, POSSIBLE_UM = 113.0, (82.0, 165.0)
"""The diameter of a human zygote's cytoplasm. The range has room for giant oocytes."""
OTHER_SCALES = 1.6 ** np.array([1, -1, 2, -2, 3, -3])
"""Factors on the pixel size, close enough together for the network to know a zygote at one of them."""
OTHER_FIELDS_UM = (120.0, 700.0)
"""The sides of a frame at which a zygote is looked for. A smaller frame holds none, and a larger one is slow."""


def pixel_size_of(planes: Planes, settings: ZygoteSettings) -> float:
    """The pixel size in micrometres: as given, else from the well, else as the files state it."""
    path, size = planes.source.path, settings.pixel_size
    if settings.well_diameter:
        chosen = _evenly_spaced(len(planes), WELL_FRAMES)
        found = [each for image in images_of(planes, chosen) if image is not None and (each := well_diameter_px(image))]
        if 2 * len(found) <= len(chosen):
            raise MorulaError(
                f"The edge of the well cannot be found in {path}. Give {option('pixel_size')} in its place."
            )
        size = float(f"{settings.well_diameter / np.median(found):.4g}")
    if not (size := size or planes.pixel_um):
        raise MorulaError(
            f"{path} states no size of square pixels. Give {option('pixel_size')} in micrometres, or "
            f"{option('well_diameter')} (250 for an EmbryoSlide)."
        )
    check_field(planes.shape, size)
    return size


def check_scale(planes: Planes, segment: Segmenter, pixel_um: float) -> None:
    """Refuse a pixel size if there is a zygote only at another one. An empty well has none at any, and passes."""
    early = images_of(planes, _evenly_spaced(min(len(planes), EARLY_FRAMES), TRIED_FRAMES))
    images = [image for image in early if image is not None]
    if any(_diameter_px(image, segment, pixel_um) for image in images):
        return
    for size in pixel_um * OTHER_SCALES:
        if OTHER_FIELDS_UM[0] <= min(planes.shape) * size <= max(planes.shape) * size <= OTHER_FIELDS_UM[1]:
            found = [each for image in images if (each := _diameter_px(image, segment, size))]
            across = float(np.median(found)) if 2 * len(found) > len(images) else None
            if across and not POSSIBLE_UM[0] <= across * pixel_um <= POSSIBLE_UM[1]:
                raise MorulaError(
                    f"At {pixel_um:g} um a pixel the zygote in {planes.source.path} would be {across * pixel_um:.0f} "
                    f"um across, but a human one is about {USUAL_UM:g}. Give the true {option('pixel_size')}, which "
                    f"seems to be near {USUAL_UM / across:.1g}."
                )


def _diameter_px(image: NDArray[Any], segment: Segmenter, pixel_um: float) -> float | None:
    """The cytoplasm's diameter, or None unless the frame shows one cell of a possible size."""
    if not (seen := detect_embryo(segment(image, pixel_um), pixel_um, image)) or seen.cleaved > 0.5:
        return None
    across = 2 * float(seen.cytoplasm.radii.mean())
    return across if POSSIBLE_UM[0] <= across * pixel_um <= POSSIBLE_UM[1] else None


def _evenly_spaced(frames: int, most: int) -> list[int]:
    return sorted(set(np.linspace(0, frames - 1, most, dtype=int).tolist()))
