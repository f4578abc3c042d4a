"""The label files of a results folder: each frame as it was computed, and as it is now."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from morula.atomic import copy_file, remove_file, write_text
from morula.errors import MorulaError
from morula.folders.digests import file_digest
from morula.images import Labels, VoxelSize, read_labels, write_labels
from morula.images.tiff import TiffFrame
from morula.lineage.mending import Mending

SECOND = "second"
UNMENDED = "unmended"


class Mark(BaseModel):
    """How a nucleus was mended."""

    how: Mending
    voxels: int
    """How many it had then, by which a later change is noticed."""


class Origin(BaseModel):
    """What a frame's uncorrected labels were made from."""

    method: str
    """A digest of the model and the settings."""
    fingerprint: str
    """The fingerprint of the input file. It also changes when the file is only copied."""
    sample: str
    """A digest of some of the input's voxels, which tells a copy from another image."""
    evidence: dict[str, float | None] = {}
    """What the image said about the labels, where they were segmented."""
    spares: list[float] = []
    """The network's probability for each of its spare candidates."""
    mended: dict[int, Mark] = {}
    """How each mended label was mended."""


class LabelStore:
    """A frame counts as corrected when its two files differ, whichever program changed the current one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, t: int) -> Path:
        """The file of a frame's current labels."""
        return self.folder / "labels" / f"t{t:05d}.tif"

    def uncorrected_path(self, t: int) -> Path:
        """The labels as they were segmented and mended, or imported."""
        return self.folder / "uncorrected" / self.path(t).name

    def second_path(self, t: int) -> Path:
        """The other model's labels, where the frame was segmented by a pair and its volumes are averaged."""
        return self.folder / SECOND / self.path(t).name

    def unmended_path(self, t: int) -> Path:
        """The network's own labels, where mending has changed the frame."""
        return self.folder / UNMENDED / self.path(t).name

    def spares_path(self, t: int) -> Path:
        """The network's spare candidates, where it had any."""
        return self.folder / UNMENDED / "spares" / self.path(t).name

    def read(self, t: int, *, uncorrected: bool = False) -> Labels:
        """The labels of one frame."""
        return _read(self.uncorrected_path(t) if uncorrected else self.path(t))

    def read_unmended(self, t: int) -> Labels:
        """The labels before both mending and correction."""
        return _read(self.unmended_path(t) if self.unmended_path(t).exists() else self.uncorrected_path(t))

    def read_spares(self, t: int) -> Labels:
        """The spare candidates of a frame that has some."""
        return _read(self.spares_path(t))

    def frames(self) -> list[int]:
        """The frames that have a file of current labels, whether or not the movie still has them."""
        names = (path.stem[1:] for path in self.path(0).parent.glob("t*.tif"))
        return sorted(int(name) for name in names if name.isdecimal())

    def digest(self, t: int) -> str | None:
        """Changes with the current labels; None where the frame has none yet."""
        return file_digest(self.path(t))

    def is_edited(self, t: int) -> bool:
        """Whether the current labels differ from the computed ones."""
        return self.digest(t) not in (None, file_digest(self.uncorrected_path(t)))

    def write_corrected(self, t: int, labels: Labels, voxel_size: VoxelSize) -> None:
        """Replace the current labels, and keep the uncorrected ones."""
        write_labels(self.path(t), labels, voxel_size)

    def write_computed(
        self, t: int, labels: Labels, voxel_size: VoxelSize, origin: Origin, spares: Labels | None = None
    ) -> None:
        """Replace all of a frame's files."""
        with self._replacing(t, origin):
            remove_file(self.unmended_path(t))
            remove_file(self.spares_path(t))
            if spares:
                write_labels(self.spares_path(t), spares, voxel_size)
            write_labels(self.uncorrected_path(t), labels, voxel_size)

    def write_mended(self, t: int, labels: Labels, voxel_size: VoxelSize, marks: dict[int, Mark]) -> None:
        """Replace the labels of a finished frame, and keep the network's own. Without marks, go back to those."""
        origin, unmended = self.origin(t), self.unmended_path(t)
        assert origin
        with self._replacing(t, origin.model_copy(update={"mended": marks})):
            if not unmended.exists():
                copy_file(self.uncorrected_path(t), unmended)
            if marks:
                write_labels(self.uncorrected_path(t), labels, voxel_size)
            else:
                copy_file(unmended, self.uncorrected_path(t))
                remove_file(unmended)

    def write_origin(self, t: int, origin: Origin) -> None:
        """Say what the frame's uncorrected labels were made from."""
        write_text(self._origin_path(t), origin.model_dump_json())

    def origin(self, t: int) -> Origin | None:
        """What a frame's labels were made from; None where it is not finished."""
        if not self.path(t).exists():
            return None
        try:
            return Origin.model_validate_json(self._origin_path(t).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def can_mend(self, t: int) -> bool:
        """Whether a finished frame still has all that mending starts from."""
        origin = self.origin(t)
        needed = [self.unmended_path(t)] * bool(origin and origin.mended)
        return all(path.exists() for path in needed + [self.spares_path(t)] * bool(origin and origin.spares))

    def _origin_path(self, t: int) -> Path:
        return self.uncorrected_path(t).with_suffix(".json")

    @contextmanager
    def _replacing(self, t: int, origin: Origin) -> Iterator[None]:
        """The block writes the uncorrected labels. No kill leaves a frame that looks corrected or finished."""
        remove_file(self._origin_path(t))
        remove_file(self.path(t))
        yield
        copy_file(self.uncorrected_path(t), self.path(t))
        self.write_origin(t, origin)


def _read(path: Path) -> Labels:
    if not path.exists():
        raise MorulaError(f"{path} is missing. Repeat the command that made this folder, to compute it.")
    return read_labels(TiffFrame(path))
