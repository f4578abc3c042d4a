"""The edits of label voxels. They know nothing of lineages."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from morula.correct import growing, shapes, splitting
from morula.correct.history import LabelHistory
from morula.correct.numbers import whole
from morula.correct.rois import imported_changes
from morula.correct.shapes import Voxels
from morula.errors import MorulaError
from morula.folders.changes import changes_between
from morula.folders.corrections import Change, Correction
from morula.images import Labels, Region
from morula.images.limits import MAX_LABEL
from morula.images.regions import Point, brushed, enclosed, region_around, within

USUAL_RADIUS_UM = 6.0
"""Of a nucleus, for adding one to a frame that has none."""
SPLIT_MARGIN_UM = 2.0
"""Around a label, where the image shows its background."""


class LabelEditor(LabelHistory):
    """`t` is a frame's number. `z`, `y` and `x` are voxels from 0, where a whole number is a voxel's centre."""

    def delete(self, t: int, label: int) -> None:
        """Remove a nucleus from all its slices."""
        t, label = whole(t), whole(label)
        region = self.box(t, label)
        after = shapes.delete(self._read(t, region), label)
        self._change("delete", f"Deleted nucleus {label} of frame {t}", t, label, region, after)

    def merge(self, t: int, label: int, other: int) -> None:
        """Make `other` a part of `label`."""
        t, label, other = whole(t), whole(label), whole(other)
        if label == other:
            raise MorulaError(f"Nucleus {label} cannot be merged with itself. Choose the other piece.")
        self.box(t, label)
        region = self.box(t, other)
        after = shapes.merge(self._read(t, region), label, other)
        self._change("merge", f"Merged nucleus {other} into {label} in frame {t}", t, label, region, after)

    def split(self, t: int, label: int, clicks: tuple[Point, Point] | None = None) -> int:
        """Split a label in two, and return the new label: the smaller part, or the part at the second click."""
        t, label = whole(t), whole(label)
        own = self.box(t, label)
        margin = SPLIT_MARGIN_UM / np.array(self.voxel_size)
        region = region_around(
            self.labels(t).shape, [[part.start for part in own], [part.stop - 1 for part in own]], margin
        )
        local = clicks and (within(region, clicks[0]), within(region, clicks[1]))
        new, image = self.unused_label(t), self.recent.image(t, region)
        after = splitting.split(self._read(t, region), label, new, self.voxel_size, image, local)
        # Whatever was decided about the one nucleus may be about either of the two.
        text = f"Split nucleus {label} of frame {t} into {label} and {new}"
        self._change("split", text, t, label, region, after, releases=[label])
        return new

    def add(self, t: int, click: Point) -> int:
        """Grow a missed nucleus from the image, and return its label."""
        t = whole(t)
        if not ((np.round(click) >= 0) & (np.round(click) < self.labels(t).shape)).all():
            raise MorulaError(f"That place is outside frame {t}. Click inside the image.")
        radius = self.typical_radius(t)
        region = region_around(self.labels(t).shape, [click], growing.REACH * radius / np.array(self.voxel_size))
        if (image := self.recent.image(t, region)) is None:
            raise MorulaError(f"Frame {t} has no image to grow a nucleus from. Draw it with the outline tool.")
        new = self.unused_label(t)
        after = growing.grow(self._read(t, region), image, within(region, click), new, self.voxel_size, radius)
        self._change("add", f"Added nucleus {new} to frame {t}", t, new, region, after)
        return new

    def paint(self, t: int, z: int, path: ArrayLike, radius: float, label: int | None = None) -> int:
        """Brush the background along a path of (y, x) into a nucleus, or into a new one. Return its label."""
        t, z = whole(t), whole(z)
        label = self._given(t, label)
        region, mask = brushed(self.labels(t).shape, z, path, radius)
        after = shapes.paint(self._read(t, region), mask, label)
        self._change("paint", f"Painted nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)
        return label

    def erase(self, t: int, z: int, path: ArrayLike, radius: float, label: int) -> None:
        """Rub out one nucleus along a path of (y, x)."""
        t, z, label = whole(t), whole(z), whole(label)
        region, mask = brushed(self.labels(t).shape, z, path, radius)
        if label < 1 or label not in self._read(t, region)[0][mask]:
            raise MorulaError(f"Nucleus {label} of frame {t} is not under the eraser. Check its label and the slice.")
        after = shapes.erase(self._read(t, region), mask, label)
        self._change("erase", f"Erased from nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)

    def outline(self, t: int, z: int, path: ArrayLike, label: int | None = None) -> int:
        """Make a closed path of (y, x) the outline of a nucleus on one slice, or of a new one. Return its label."""
        t, z = whole(t), whole(z)
        label, shape = self._given(t, label), self.labels(t).shape
        box, inside = enclosed(shape, z, path)
        region, mask = (box[0], slice(0, shape[1]), slice(0, shape[2])), np.zeros(shape[1:], bool)
        mask[box[1:]] = inside
        after = shapes.redraw(self._read(t, region), mask, label)
        self._change("outline", f"Outlined nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)
        return label

    def interpolate(self, t: int, label: int) -> None:
        """Fill the slices between those on which a nucleus is drawn."""
        t, label = whole(t), whole(label)
        region = self.box(t, label)
        after = shapes.interpolate(self._read(t, region), label)
        self._change("interpolate", f"Interpolated nucleus {label} of frame {t}", t, label, region, after)

    def import_rois(self, source: str | Path, t: int | None = None, z: int | None = None) -> None:
        """Take outlines from a `.roi` or `.zip` file or from a folder of AnnotatorJ's zips, as one edit.

        `t` is the frame where the files' names do not say, or the only one to take from a folder; `z` is the slice
        of ROIs that state none. `docs/correcting.md` says what is replaced.
        """
        changes = imported_changes(self, Path(source), t and whole(t), z and whole(z))
        frames = sorted({change.t for change in changes})
        where = f"frame {frames[0]}" if len(frames) == 1 else f"{len(frames)} frames"
        nucleus = (changes[0].t, changes[0].new or changes[0].old) if changes else None
        self._edit("import", f"Imported {Path(source).name} into {where}", changes, nucleus, {})

    def box(self, t: int, label: int) -> Region:
        """The smallest region that holds a nucleus."""
        labels = self.labels(t)
        own = Labels((labels.voxels == label).view(np.uint8), labels.offset, labels.shape).trimmed()
        if label < 1 or not own.voxels.size:
            raise MorulaError(f"Frame {t} has no nucleus {label}. Check its label.")
        return own.region

    def typical_radius(self, t: int) -> float:
        """Of the frame's nuclei, in micrometres: that of a ball, or in a movie of one slice that of a disc."""
        labels = self.labels(t)
        if not labels.voxels.size:
            return USUAL_RADIUS_UM
        _, lengths, values = labels.runs()
        sizes = np.sort(np.bincount(np.unique(values, return_inverse=True)[1], lengths))
        # The median voxel's nucleus: specks of debris may outnumber the nuclei.
        area = sizes[np.searchsorted(sizes.cumsum(), sizes.sum() / 2)] * self.voxel_size[1] * self.voxel_size[2]
        return float(
            np.sqrt(area / np.pi) if labels.shape[0] == 1 else np.cbrt(area * self.voxel_size[0] * 0.75 / np.pi)
        )

    def _change(
        self, action: str, text: str, t: int, label: int, region: Region, after: Voxels, releases: Sequence[int] = ()
    ) -> None:
        changes = changes_between(t, region, self._read(t, region), after)
        self._edit(action, text, changes, (t, label), {t: releases})

    def _edit(
        self,
        action: str,
        text: str,
        changes: list[Change],
        nucleus: tuple[int, int] | None,
        releases: Mapping[int, Sequence[int]],
    ) -> None:
        if not changes:
            raise MorulaError(
                "That changes nothing. No edit takes voxels from another nucleus: erase them there first."
            )
        released = {(t, label) for t, labels in releases.items() for label in labels}
        for t, label in {(c.t, c.old) for c in changes if c.old} - {(c.t, c.new) for c in changes}:
            lost = sum(run[3] for c in changes if (c.t, c.old) == (t, label) for run in c.runs)
            if lost == np.count_nonzero(self.labels(t).voxels == label):
                released.add((t, label))
        self._record(Correction(action=action, text=text, nucleus=nucleus, changes=changes, releases=sorted(released)))

    def _given(self, t: int, label: int | None) -> int:
        if label and not 0 < label <= MAX_LABEL:
            raise MorulaError(f"There can be no label {label}. Use labels from 1 to {MAX_LABEL:,}.")
        return whole(label) if label else self.unused_label(t)

    def _read(self, t: int, region: Region) -> Voxels:
        return self.labels(t).read(region).astype(np.uint32)
