"""The Cell Tracking Challenge's folders: masks whose labels are tracks, and a list of tracks with their parents."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morula.atomic import replacing_folder, write_text
from morula.errors import MorulaError
from morula.images import Labels, VoxelSize, read_given_labels, write_labels
from morula.images.tiff import TiffFrame
from morula.lineage.formats.graphs import from_graph, positions
from morula.lineage.formats.track_ids import track_links
from morula.lineage.names import NAME
from morula.lineage.tree import NO_PARENT, Lineage
from morula.mentions import option
from morula.progress import Progress, counted, silent
from morula.tables import numbers, read_table, write_table

TRACK_LISTS = ("res_track.txt", "man_track.txt", "TRA/man_track.txt")
MASK = re.compile(r"(?:mask|man_track)([0-9]+)\.tiff?", re.IGNORECASE)
FRAMES = "frames.csv"
"""Ours: the movie's frame number for each mask, since masks count from 0 and have no gaps."""
NAMES = "names.csv"
"""Ours: the name of the cell that each track shows."""
MAX_TRACKS = 2**16 - 1


def track_list(path: Path) -> Path | None:
    """The list of tracks, if the path is one or is a folder that has one."""
    if path.name in TRACK_LISTS:
        return path
    return next((path / name for name in TRACK_LISTS if (path / name).is_file()), None)


def find_masks(tracks_path: Path) -> dict[int, TiffFrame]:
    """The masks beside a list of tracks, by frame and in order."""
    folder = tracks_path.parent
    masks = {int(found[1]): TiffFrame(file) for file in folder.iterdir() if (found := MASK.fullmatch(file.name))}
    if not masks:
        raise MorulaError(f"{folder} has no masks beside {tracks_path.name}. Give the whole folder.")
    frames = {number: number for number in range(min(masks), min(masks) + len(masks))}
    if (folder / FRAMES).is_file():
        table = read_table(folder / FRAMES, ["mask", "t"])
        columns = (numbers(folder / FRAMES, table, name, whole=True).astype(int).tolist() for name in ("mask", "t"))
        frames = dict(zip(*columns, strict=True))
    if lacking := [number for number in frames if number not in masks]:
        raise MorulaError(f"{folder} lacks the mask of frame {lacking[0]}. Copy the whole folder again.")
    return {t: masks[number] for number, t in sorted(frames.items())}


def read_ctc(tracks_path: Path, voxel_size: VoxelSize | None = None) -> Lineage:
    """A nucleus's label is its value in the mask."""
    rows = [line.split() for line in tracks_path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    mothers = {int(track): int(mother) for track, _first, _last, mother in rows}
    masks = find_masks(tracks_path)
    voxel_size = masks[min(masks)].contents().voxel_size or voxel_size
    frames = []
    for t, mask in masks.items():
        labels, centres = read_given_labels(mask).centres()
        frames.append(pd.DataFrame({"t": t, "label": labels, **positions(centres, [None] * 3, voxel_size)}))
    nuclei = pd.concat(frames, ignore_index=True)
    if unlisted := set(nuclei["label"]) - set(mothers):
        raise MorulaError(f"{tracks_path} does not list track {min(unlisted)}, which its masks show. Export it again.")
    links = track_links(nuclei["t"], nuclei["label"], nuclei["label"].map(mothers))
    if lacking := {mothers[track] for track in nuclei["label"]} - {0, *nuclei["label"]}:
        raise MorulaError(f"{tracks_path} names track {min(lacking)} as a parent, but no mask has it. Export it again.")
    return from_graph(tracks_path, nuclei, links)


def write_ctc(
    path: Path,
    lineage: Lineage,
    frames: Sequence[int],
    labels_of: Callable[[int], Labels],
    voxel_size: VoxelSize | None,
    progress: Progress = silent,
) -> None:
    """Write a lineage that has names. A track has no gaps there, so a nucleus after a gap starts a new one.

    Labels not in the lineage are erased.
    """
    mask = pd.Index(frames).get_indexer(pd.Index(lineage.nuclei["t"]))
    parents, linked = lineage.parents, lineage.parents != NO_PARENT
    starts = ~linked | (lineage.child_counts[parents] > 1) | (mask - mask[parents] > 1)
    if starts.sum() > MAX_TRACKS:
        raise MorulaError(
            f"Cannot write {path}: 16-bit masks hold {MAX_TRACKS:,} tracks. Use {option('format', 'geff')}."
        )
    # Within one of our tracks the rows are in order of time, so each takes the last start before it.
    track = pd.Series(np.cumsum(starts) * starts).groupby(lineage.nuclei["track"]).cummax().to_numpy()
    rows = pd.DataFrame({"track": track, "mask": mask, "mother": np.where(linked, track[parents], 0)})
    tracks = rows.groupby("track").agg(first=("mask", "first"), last=("mask", "last"), mother=("mother", "first"))
    digits = max(3, len(str(len(frames) - 1)))
    with replacing_folder(path, rf"mask\d+\.tif|res_track\.txt|{FRAMES}|{NAMES}", FRAMES) as partial:
        for number, t in enumerate(counted(frames, "Writing masks", progress)):
            here = mask == number
            renumbered = labels_of(t).renumbered(lineage.nuclei["label"].to_numpy()[here], track[here])
            write_labels(partial / f"mask{number:0{digits}d}.tif", renumbered, voxel_size)
        write_text(partial / TRACK_LISTS[0], tracks.to_csv(sep=" ", header=False, lineterminator="\n"))
        write_table(partial / FRAMES, pd.DataFrame({"mask": range(len(frames)), "t": frames}))
        write_table(partial / NAMES, pd.DataFrame({"track": track, NAME: lineage.nuclei[NAME]})[starts])
