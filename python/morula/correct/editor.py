"""The edits of label voxels. They know nothing of lineages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from morula.arrays import Floats, Voxels
from morula.correct import shapes
from morula.correct.history import LabelHistory
from morula.correct.numbers import as_integer
from morula.correct.rois import imported_changes
from morula.errors import MorulaError
from morula.folders.changes import changes_between
from morula.folders.corrections import Change, Correction
from morula.images import Region
from morula.images.limits import MAX_LABEL
from morula.images.regions import Point, brushed, enclosed
from morula.lineage.mending import Mending
from morula.mend.expected import Expected
from morula.mend.growing import check_free
from morula.mend.repairs import centres_of_two, cut_off, generosity_near, grown

USUAL_RADIUS_UM = 6.0
"""The radius of a nucleus, for adding one to a frame that has none."""


class LabelEditor(LabelHistory):
    """`t` is a frame's number. `z`, `y` and `x` are voxels from 0, where a whole number is a voxel's centre."""

    def delete(self, t: int, label: int) -> None:
        """Remove a nucleus from all its slices."""
        t, label = as_integer(t), as_integer(label)
        region = self.box(t, label)
        after = shapes.delete(self._read(t, region), label)
        self._change("delete", f"Deleted nucleus {label} of frame {t}", t, label, region, after)

    def merge(self, t: int, label: int, other: int) -> None:
        """Make `other` a part of `label`."""
        t, label, other = as_integer(t), as_integer(label), as_integer(other)
        if label == other:
            raise MorulaError(f"Nucleus {label} cannot be merged with itself. Choose the other piece.")
        self.box(t, label)
        region = self.box(t, other)
        after = shapes.merge(self._read(t, region), label, other)
        self._change("merge", f"Merged nucleus {other} into {label} in frame {t}", t, label, region, after)

    def split(self, t: int, label: int, clicks: tuple[Point, Point] | None = None) -> int:
        """Split a label in two, and return the new label: the smaller part, or the part at the second click."""
        t, label = as_integer(t), as_integer(label)
        self.box(t, label)
        piece = cut_off(self.labels(t), label, partial(self.recent.image, t), self.voxel_size, clicks)
        new = self.unused_label(t)
        after = np.where(piece.voxels, new, self._read(t, piece.region))
        # Whatever was decided about the one nucleus may be about either of the two.
        text = f"Split nucleus {label} of frame {t} into {label} and {new}"
        self._change("split", text, t, label, piece.region, after, releases=[label])
        return new

    def add(self, t: int, click: Point) -> int:
        """Outline a missed nucleus, and return its label. Where the image shows none, it gets its expected shape."""
        t = as_integer(t)
        if not ((np.round(click) >= 0) & (np.round(click) < self.labels(t).shape)).all():
            raise MorulaError(f"That place is outside frame {t}. Click inside the image.")
        check_free(self.labels(t).at(np.round(click).astype(int)))
        return self._add(t, np.multiply(click, self.voxel_size))

    def paint(self, t: int, z: int, path: ArrayLike, radius: float, label: int | None = None) -> int:
        """Brush the background along a path of (y, x) into a nucleus, or into a new one. Return its label."""
        t, z = as_integer(t), as_integer(z)
        label = self._given(t, label)
        region, mask = brushed(self.labels(t).shape, z, path, radius)
        after = shapes.paint(self._read(t, region), mask, label)
        self._change("paint", f"Painted nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)
        return label

    def erase(self, t: int, z: int, path: ArrayLike, radius: float, label: int) -> None:
        """Rub out one nucleus along a path of (y, x)."""
        t, z, label = as_integer(t), as_integer(z), as_integer(label)
        region, mask = brushed(self.labels(t).shape, z, path, radius)
        if label < 1 or label not in self._read(t, region)[0][mask]:
            raise MorulaError(f"Nucleus {label} of frame {t} is not under the eraser. Check its label and the slice.")
        after = shapes.erase(self._read(t, region), mask, label)
        self._change("erase", f"Erased from nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)

    def outline(self, t: int, z: int, path: ArrayLike, label: int | None = None) -> int:
        """Make a closed path of (y, x) the outline of a nucleus on one slice, or of a new one. Return its label."""
        t, z = as_integer(t), as_integer(z)
        label, shape = self._given(t, label), self.labels(t).shape
        box, inside = enclosed(shape, z, path)
        region, mask = (box[0], slice(0, shape[1]), slice(0, shape[2])), np.zeros(shape[1:], bool)
        mask[box[1:]] = inside
        after = shapes.redraw(self._read(t, region), mask, label)
        self._change("outline", f"Outlined nucleus {label} of frame {t}, slice {z + 1}", t, label, region, after)
        return label

    def interpolate(self, t: int, label: int) -> None:
        """Fill the slices between those on which a nucleus is drawn."""
        t, label = as_integer(t), as_integer(label)
        region = self.box(t, label)
        after = shapes.interpolate(self._read(t, region), label)
        self._change("interpolate", f"Interpolated nucleus {label} of frame {t}", t, label, region, after)

    def import_rois(self, source: str | Path, t: int | None = None, z: int | None = None) -> None:
        """Take outlines from a `.roi` or `.zip` file or from a folder of AnnotatorJ's zips, as one edit.

        `t` is the frame where the files' names do not say, or the only one to take from a folder; `z` is the slice
        of ROIs that state none. `docs/correcting.md` says what is replaced.
        """
        changes = imported_changes(self, Path(source), t and as_integer(t), z and as_integer(z))
        frames = sorted({change.t for change in changes})
        where = f"frame {frames[0]}" if len(frames) == 1 else f"{len(frames)} frames"
        nucleus = (changes[0].t, changes[0].new or changes[0].old) if changes else None
        self._edit("import", f"Imported {Path(source).name} into {where}", changes, nucleus, {})

    def box(self, t: int, label: int) -> Region:
        """The smallest region that holds a nucleus."""
        own = self.labels(t).only(label)
        if label < 1 or not own.voxels.size:
            raise MorulaError(f"Frame {t} has no nucleus {label}. Check its label.")
        return own.region

    def typical_radius(self, t: int) -> float:
        """The radius of the frame's nuclei, in micrometres: that of a ball, or in a movie of one slice of a disc."""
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

    def _expected(self, t: int, place_um: Floats) -> Expected:
        """The nucleus that is missing at a place."""
        return Expected.usual(place_um, self.typical_radius(t), self.labels(t).shape, self.voxel_size)

    def _add(self, t: int, place_um: Floats) -> int:
        image, new = partial(self.recent.image, t), self.unused_label(t)
        generosity = generosity_near(self.labels(t), image, self.voxel_size, place_um)
        expected = replace(self._expected(t, place_um), generosity=generosity)
        mask, _, is_seen = grown(self.labels(t), image, self.voxel_size, expected)
        if not is_seen and (host := self.labels(t).at(np.round(place_um / self.voxel_size).astype(int))):
            return self._part(t, host, place_um)
        before = self._read(t, mask.region)
        changes = changes_between(t, mask.region, before, np.where(mask.voxels, new, before))
        text = f"Added nucleus {new} to frame {t}" + ("" if is_seen else ", where the image shows none")
        self._edit("add", text, changes, (t, new), {}, None if is_seen else Mending.GUESSED)
        return new

    def _part(self, t: int, label: int, hidden_um: Floats) -> int:
        """Split off the nucleus that a label hides at this place."""
        self.box(t, label)
        return self.split(t, label, centres_of_two(self.labels(t), label, hidden_um / self.voxel_size))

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
        mended: Mending | None = None,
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
        edit = Correction(action=action, text=text, nucleus=nucleus, changes=changes, mended=mended)
        self._record(edit.model_copy(update={"releases": sorted(released)}))

    def _given(self, t: int, label: int | None) -> int:
        if label and not 0 < label <= MAX_LABEL:
            raise MorulaError(f"There can be no label {label}. Use labels from 1 to {MAX_LABEL:,}.")
        return as_integer(label) if label else self.unused_label(t)

    def _read(self, t: int, region: Region) -> Voxels:
        return self.labels(t).read(region).astype(np.uint32)
