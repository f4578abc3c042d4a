"""`masks.json`: which images a stack of masks belongs to, and what its values mean."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.places import likely_places
from morula.folders.records import Positive, Record
from morula.images import Planes, PlanesSource, open_planes
from morula.images.limits import MAX_AXIS_VOXELS
from morula.mentions import option

Side = Annotated[int, Field(gt=0, le=MAX_AXIS_VOXELS)]


@dataclass(frozen=True)
class MaskClass:
    """A kind of pixel. Its value in the masks is its place among the classes, from 1."""

    name: str
    within: str | None = None
    """The class that surrounds it, and that erasing it gives back. None for the background."""


class MaskRecord(Record):
    """All about a stack of masks but its pixels."""

    FILE = "masks.json"

    workflow: str
    classes: Annotated[tuple[MaskClass, ...], Field(min_length=1, max_length=255)]
    source: PlanesSource
    relative: str
    """The source's path from the folder, to find it after both have been moved."""
    sample: tuple[int, str]
    """A plane's number and its digest, which tell these images from others of the same name."""
    numbers: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    shape: tuple[Side, Side]
    voxel_size_um: tuple[Positive, Positive, Positive] | None = None
    computed_by: str | None = None
    """A digest of the method and of the image files."""

    def belongs_to(self, planes: Planes) -> bool:
        """Whether these are the same images, wherever they are now and however many have been added."""
        number, content = self.sample
        same_grid = tuple(planes.shape) == self.shape and number in planes.numbers
        return same_grid and digest(planes[planes.numbers.index(number)].tobytes()) == content

    def places(self, folder: Path) -> list[Path]:
        """Return where the images of the masks in `folder` may be now. The last is where they were."""
        return likely_places(self.source.path, self.relative, folder)

    def find_images(self, folder: Path) -> Planes:
        """Open the images that have moved along with the folder, else those in the old place."""
        for path in self.places(folder):
            with suppress(MorulaError):
                if self.belongs_to(planes := open_planes(replace(self.source, path=str(path)))):
                    return planes
        raise MorulaError(
            f"The images of {folder} are missing, damaged or changed: {self.source.path}. Put them back, or say where "
            f"they are now with `morula correct` and {option('images')}."
        )


def sample_of(planes: Planes) -> tuple[int, str]:
    """Return the number and digest of the middlemost plane that is neither blank nor damaged, else of the first."""
    for index in sorted(range(len(planes)), key=lambda index: abs(index - len(planes) // 2)):
        with suppress(MorulaError):
            if (plane := planes[index]).min() < plane.max():
                return planes.numbers[index], digest(plane.tobytes())
    return planes.numbers[0], digest(planes[0].tobytes())
