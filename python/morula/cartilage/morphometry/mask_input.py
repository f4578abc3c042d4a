"""A mask as a user gives it: a stack, a folder of slices, a NIfTI file, or a folder that `segment` wrote."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from morula.cartilage.mask_values import is_binary, structure, values_in
from morula.cartilage.scan import check_one_volume
from morula.cartilage.sparse import SparseMask
from morula.errors import MorulaError
from morula.images import Shape, VoxelSize, open_planes
from morula.images.planes.sequence import stride_of
from morula.masks.folder import is_masks, open_masks
from morula.mentions import option
from morula.progress import Progress, counted

VALUES_SHOWN = 8
"""An error lists so many of a mask's values."""
MAX_VOXELS = 2**31 - 1
"""The voxels of a structure are counted in 32 bits."""
BYTES_PER_VOXEL, BYTES_PER_SURFACE_VOXEL = 28, 70
"""What measuring needs at most, for each voxel of the structure."""


@dataclass(frozen=True)
class MaskInput:
    """A mask that is opened, but not read yet."""

    path: Path
    name: str
    shape: Shape
    numbers: tuple[int, ...]
    """The slices' numbers."""
    voxel_size: VoxelSize | None
    """The voxel size that the files state."""
    affine: NDArray[np.float64] | None
    files: Sequence[Path]
    notes: Sequence[str]
    slices: Callable[[], Iterable[NDArray[Any]]]

    def read(self, labels: Sequence[int], keyword: str, progress: Progress) -> SparseMask:
        """The voxels with one of the labels. With none, those that are not 0; `keyword` is how a user gives labels."""
        numbers = counted(self.numbers, f"Reading {self.name}", progress)
        slices = (plane for _, plane in zip(numbers, self.slices(), strict=True))
        chosen = (structure(plane, labels) for plane in slices) if labels else self._binary(slices, keyword)
        return SparseMask.of(self._within_memory(chosen))

    def _binary(self, slices: Iterable[NDArray[Any]], keyword: str) -> Iterator[NDArray[np.bool_]]:
        seen: set[float] = set()
        for plane in slices:
            seen |= values_in(plane, inside := structure(plane))
            if len(seen) > VALUES_SHOWN:
                break
            # After a second value, the rest is read only to list them all.
            if is_binary(seen):
                yield inside
        if not is_binary(seen):
            shown = ", ".join(f"{value:g}" for value in sorted(seen)[:VALUES_SHOWN])
            raise MorulaError(
                f"{self.path} has several values besides 0 ({shown}{', ...' * (len(seen) > VALUES_SHOWN)}). "
                f"Choose the structure with {option(keyword)}; if it is a scan or a probability map, segment or "
                "threshold it first."
            )

    def _within_memory(self, slices: Iterable[NDArray[np.bool_]]) -> Iterator[NDArray[np.bool_]]:
        free, voxels, surface = psutil.virtual_memory().available, 0, 0
        for plane in slices:
            voxels += (count := int(np.count_nonzero(plane)))
            # Crossings along the rows see about half of a surface.
            surface += min(count, 2 * int(np.count_nonzero(plane[:, 1:] != plane[:, :-1])))
            if voxels > MAX_VOXELS or BYTES_PER_VOXEL * voxels + BYTES_PER_SURFACE_VOXEL * surface > free:
                limit = f"the limit of {MAX_VOXELS:,}" if voxels > MAX_VOXELS else f"{free / 1e9:.1f} GB of free memory"
                raise MorulaError(
                    f"The structure in {self.path} has {voxels:,} voxels or more, too many for {limit}. "
                    "Check that the background is 0, or crop or bin the mask."
                )
            yield plane


def open_mask(source: str | Path) -> MaskInput:
    """Refuse one that lacks slices: a gap would join walls that are apart."""
    path = Path(source)
    if is_masks(path):
        masks = open_masks(path)
        if (missing := masks.missing()) and (missing := sorted(set(missing) - set(masks.checked()))):
            raise MorulaError(
                f"{path} has no mask for {len(missing)} of its {len(masks.numbers)} slices, the first being "
                f"{missing[0]}. Run morula cartilage segment to its end."
            )
        numbers = _unbroken(path, masks.numbers)
        shape, files = (len(numbers), *masks.shape), [masks.path(number) for number in numbers]
        return MaskInput(
            path,
            path.resolve().name,
            shape,
            numbers,
            masks.voxel_size,
            None,
            files,
            (),
            lambda: map(masks.read, numbers),
        )
    check_one_volume(planes := open_planes(source))
    shape, notes = (len(_unbroken(path, planes.numbers)), *planes.shape), list(planes.notes)
    if is_masks(path.parent) and open_masks(path.parent).logged():
        notes.append(f"{path.name} may lack the latest corrections. To be sure of them, give the folder {path.parent}.")
    files = [file.path for file in planes.files]
    return MaskInput(
        path, planes.name, shape, planes.numbers, planes.voxel_size, planes.affine, files, notes, lambda: planes
    )


def _unbroken(path: Path, numbers: tuple[int, ...]) -> tuple[int, ...]:
    stride = stride_of(numbers)
    if gaps := [number + stride for number, after in pairwise(numbers) if after > number + stride]:
        raise MorulaError(f"{path} lacks slice {gaps[0]}. Export every slice of the mask, the empty ones too.")
    return numbers
