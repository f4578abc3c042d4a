"""A movie's labels while they are being mended. Only the repairs are kept, so memory does not grow with the frames."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from morula.images import Labels, VoxelSize
from morula.lineage.mending import Mending
from morula.mend.repairs import ImageReader


@dataclass(frozen=True, eq=False)
class Repair:
    """Voxels that go from one label, or from the background, to another."""

    how: Mending
    mask: Labels
    old: int
    new: int


def repaired(labels: Labels, repairs: Iterable[Repair]) -> Labels:
    """A frame's labels after its repairs."""
    for repair in repairs:
        labels = labels.painted(repair.mask, repair.old, repair.new)
    return labels


def marks_of(repairs: Iterable[Repair]) -> dict[int, Mending]:
    """How each label came to be. A label that gave up a second nucleus is parted too."""
    marks: dict[int, Mending] = {}
    for repair in repairs:
        marks.setdefault(repair.new or repair.old, repair.how)
        if repair.old and repair.how in (Mending.PARTED, Mending.CANDIDATE):
            marks[repair.old] = Mending.PARTED
    return marks


@dataclass
class DraftFrame:
    """One frame with its repairs so far."""

    labels: Labels
    image: ImageReader
    voxel_size: VoxelSize
    repairs: list[Repair]
    last_label: int

    def add(self, how: Mending, mask: Labels, old: int = 0, new: int | None = None) -> int:
        """Give the voxels of `old` under the mask to `new`, or to a new label. Return that label."""
        if new is None:
            new = self.last_label = self.last_label + 1
        self.repairs.append(repair := Repair(how, mask, old, new))
        self.labels = repaired(self.labels, [repair])
        return new


class MovieDraft:
    """The repairs of a movie, by frame."""

    def __init__(
        self,
        times: list[int],
        fixed: Collection[int],
        voxel_size: VoxelSize,
        read: Callable[[int], AbstractContextManager[tuple[Labels, ImageReader]]],
    ) -> None:
        """`times` are the movie's frames, of which the `fixed` ones must not change. `read` opens one."""
        self.times, self.fixed, self._voxel_size, self._read = times, fixed, voxel_size, read
        self.repairs: defaultdict[int, list[Repair]] = defaultdict(list)

    @contextmanager
    def frame(self, t: int) -> Iterator[DraftFrame]:
        """Open a frame that is not fixed."""
        with self._read(t) as (labels, image):
            last = max([int(labels.voxels.max(initial=0)), *(repair.new for repair in self.repairs[t])])
            yield DraftFrame(repaired(labels, self.repairs[t]), image, self._voxel_size, self.repairs[t], last)
