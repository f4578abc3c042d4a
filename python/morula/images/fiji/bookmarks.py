"""A small file that stands for an image open in Fiji, and holds what is needed to find that image again."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from morula.errors import MorulaError
from morula.images.fiji.bioformats import series_of
from morula.images.fiji.hyperstacks import Hyperstack, HyperstackFrame, HyperstackSizes
from morula.images.fiji.open_images import TYPES, open_images
from morula.images.fiji.pipe import UnreachableError


class Bookmark(BaseModel):
    """The image is known by its voxels, since titles change and recur."""

    model_config = ConfigDict(frozen=True)

    title: str
    shape: HyperstackSizes
    sample: int
    source: Path | None
    """The file that it was opened from, in which Bio-Formats may find it once it is closed."""

    @classmethod
    def read(cls, path: Path) -> "Bookmark":
        """Read a bookmark's file."""
        return cls.model_validate_json(path.read_bytes())

    def find(self) -> Hyperstack:
        """Return the image from among those that are open, or else from its file."""
        for each in sorted(open_images(), key=lambda each: each.title != self.title):
            if each.bits in TYPES and self._is(each.id, each.hyperstack()):
                return each.hyperstack()
        if image := self.in_file():
            return image
        raise UnreachableError(
            f'The image "{self.title}" is not open in Fiji, or has changed. Open it there as it was; or, if you have '
            "saved it, run the pipeline on that file, with the same results folder."
        )

    def in_file(self) -> Hyperstack | None:
        """Return the series of its file that has the same voxels, if there is one."""
        with suppress(MorulaError):
            if self.source and self.source.is_file():
                return next((image for name, image in series_of(self.source).items() if self._is(name, image)), None)
        return None

    def _is(self, key: int | str, image: Hyperstack) -> bool:
        if image.sizes != self.shape:
            return False
        if (self, key) not in _RECOGNISED and image.sample_checksum() == self.sample:
            _RECOGNISED.add((self, key))
        return (self, key) in _RECOGNISED


_RECOGNISED: set[tuple[Bookmark, int | str]] = set()
"""Each frame looks for its image anew, and would read the sample each time."""


class BookmarkFrame(HyperstackFrame):
    """A frame of the image that a bookmark stands for."""

    def hyperstacks(self) -> Mapping[str, Hyperstack]:
        return {"": Bookmark.read(self.path).find()}

    def fingerprint(self) -> str:
        """The bookmark's name holds the checksum of the whole image."""
        return f"{self.path.name} {self.time} {self.channel}"
