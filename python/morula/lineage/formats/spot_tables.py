"""The tables of spots that TrackMate, Mastodon, Imaris, Ultrack, btrack and ilastik save."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from morula.errors import MorulaError
from morula.images import VoxelSize, calibration
from morula.lineage.formats.graphs import PARENT_KNOWN, LineageFile, from_graph, named_nuclei, positions
from morula.lineage.formats.times import frames_of, stated_interval, time_step
from morula.lineage.formats.track_ids import RowPairs, track_links, tree_links
from morula.lineage.status import Status
from morula.tables import numbers
from morula.tables.stacked import StackedTable
from morula.words import count


@dataclass(frozen=True)
class SpotColumns:
    """The columns of one program's table. Each has the names that it goes by, with bars between them."""

    program: str
    mark: str
    """A column that tells this program's table from the others."""
    x: str
    y: str
    z: str
    frame: str
    time: str = ""
    id: str = ""
    parent: str = ""
    """The id of the spot before."""
    track: str = ""
    """The number of one cell."""
    mother: str = ""
    """The track of the cell's mother."""
    tree: str = ""
    """The number that a cell shares with all its descendants."""
    label: str = ""
    name: str = ""
    unit: str = ""
    dummy: str = ""
    """Marks a row that only bridges a gap."""
    in_voxels: bool = False
    """Whether lengths without a stated unit are voxels. If not, they are micrometres."""
    first_frame: int = 0

    @property
    def columns(self) -> dict[str, str]:
        """The names of the columns that it has, by what each is for."""
        return {role: name for role, name in vars(self).items() if name and isinstance(name, str) and role != "program"}

    @property
    def is_whole(self) -> bool:
        """Whether it has what places a nucleus in space and time."""
        return all([self.mark, self.x, self.y, self.z, self.frame or self.time])


def _axes(pattern: str, axes: str = "XYZ") -> tuple[str, str, str]:
    x, y, z = (pattern.replace("#", axis) for axis in axes)
    return x, y, z


_PARENT = "Parent ID|Mother ID"
LAYOUTS = (
    SpotColumns(
        "ilastik",
        "labelimageId",
        *_axes("Center_of_the_object_#|Object_Center_#|RegionCenter_#", "012"),
        "frame",
        label="labelimageId",
        track="trackId",
        mother="parentTrackId",
        in_voxels=True,
    ),
    SpotColumns("btrack", "root", *_axes("#"), "t", track="ID", mother="parent", dummy="dummy", in_voxels=True),
    SpotColumns(
        "Ultrack",
        "track_id",
        *_axes("#"),
        "t",
        id="id",
        parent="parent_id",
        track="track_id",
        mother="parent_track_id",
        label="track_id",
        in_voxels=True,
    ),
    SpotColumns("Mastodon", "ID", *_axes("Spot position #"), "Spot frame", id="ID", name="Label"),
    SpotColumns("Mastodon", _PARENT, *_axes("#|Position #"), "Frame", id="ID", parent=_PARENT, name="Label|Name"),
    SpotColumns("TrackMate", "FRAME", *_axes("POSITION_#"), "FRAME", "POSITION_T", "ID", tree="TRACK_ID", name="LABEL"),
    SpotColumns(
        "Imaris",
        "Unit",
        *_axes("Position #"),
        "Time Index|Time",
        "Birth|Time",
        "ID",
        tree="TrackID",
        unit="Unit",
        first_frame=1,
    ),
)
LINK_COLUMNS = (
    ("SPOT_SOURCE_ID", "SPOT_TARGET_ID"),
    ("Link target IDs Source spot id", "Link target IDs Target spot id"),
)
TWINS = {"spots": ("edges", "links"), "spot": ("link",)}
"""TrackMate and Mastodon save the links in a second table, whose name differs in this word."""
KNOWN = [name for layout in LAYOUTS for names in layout.columns.values() for name in names.split("|")]
KNOWN += ["Spot position", "Link target IDs", *LINK_COLUMNS[0]]
VOXEL_UNITS = ("pixel", "px", "voxel")
PROGRAMS = "TrackMate, Mastodon, Imaris, Ultrack, btrack or ilastik"


def read_spots(path: Path, voxel_size: VoxelSize | None = None) -> LineageFile | None:
    """Read a table of spots; None if it is no known program's. A table of links stands for the table of its spots."""
    table = StackedTable(path, KNOWN)
    if _link_columns(table):
        words = {word: (spots,) for spots, links in TWINS.items() for word in links}
        if not (spots := next((each for each in _twins(path, words) if _layout(each)), None)):
            raise MorulaError(f"{path} has only links. Save the table of spots beside it, and give that.")
        table = spots
    layout = _layout(table)
    return _read(table, layout, voxel_size) if layout else None


def _layout(table: StackedTable) -> SpotColumns | None:
    """The first that fits, with each column under the name that the table has for it; empty if it has none."""
    for layout in LAYOUTS:
        found = {role: next(filter(table.has, names.split("|")), "") for role, names in layout.columns.items()}
        if found["frame"] == found.get("time"):  # Only its unit tells Imaris's clock from its count of frames.
            found["frame" if calibration.minutes(1, table.unit(found["time"])) else "time"] = ""
        if (layout := replace(layout, **found)).is_whole:  # type: ignore[arg-type]
            return layout
    return None


def _read(table: StackedTable, layout: SpotColumns, voxel_size: VoxelSize | None) -> LineageFile:
    path = table.path
    rows = table.read(list(dict.fromkeys(layout.columns.values())))
    if layout.dummy:
        rows = rows[~rows[layout.dummy].astype(str).str.casefold().isin(["1", "1.0", "true"])]

    def whole(name: str, *, empty: bool = False) -> pd.Series:
        return numbers(path, rows, name, whole=True, empty=empty)

    times = numbers(path, rows, layout.time, empty=bool(layout.frame)) if layout.time else None
    t = frames_of(times) if times is not None and not layout.frame else whole(layout.frame) - layout.first_frame
    nodes = pd.DataFrame({"t": t, "id": whole(layout.id).astype("int64") if layout.id else rows.index})
    places = np.column_stack([numbers(path, rows, axis) for axis in (layout.z, layout.y, layout.x)])
    unit, unit_notes = _unit(table, layout, rows)
    nodes = nodes.assign(**positions(places, [unit] * 3, voxel_size))
    if layout.label:
        nodes["label"] = whole(layout.label)
    if layout.name:
        nodes = nodes.assign(**named_nuclei(rows[layout.name], t))
    ids, linked, notes = nodes["id"].to_numpy(), True, []
    if layout.parent and layout.id:
        parents = whole(layout.parent, empty=True).fillna(-1).astype("int64")
        edges = np.column_stack([parents, ids])[parents >= 0]
    elif layout.track:
        track = whole(layout.track, empty=True).where(lambda number: number >= 0)
        if layout.program == "ilastik":
            nodes["status"] = np.where(track.isna(), Status.SPURIOUS, Status.OK)
        mother = whole(layout.mother, empty=True) if layout.mother else None
        edges = ids[track_links(t, track, mother)]
    elif layout.id and (beside := _links_beside(path)) is not None:
        edges = beside
    elif layout.tree:
        links, guessed = tree_links(t, whole(layout.tree, empty=True), places)
        edges = ids[links]
        if len(guessed):
            nodes[PARENT_KNOWN] = ~np.isin(np.arange(len(nodes)), guessed)
            notes.append(_guessed(path, layout, len(guessed)))
    else:
        edges, linked = np.empty((0, 2), np.intp), False
    step = None if times is None else time_step(nodes["t"], times)
    lineage = from_graph(path, nodes.set_index("id").sort_index(), edges)
    interval, has_lone = stated_interval(step, table.unit(layout.time)), not layout.tree or rows[layout.tree].hasnans
    return LineageFile(lineage, interval, tuple(unit_notes), tuple(notes), linked, has_lone)


def _unit(table: StackedTable, layout: SpotColumns, rows: pd.DataFrame) -> tuple[str | None, list[str]]:
    """The unit of the positions, and a note if it had to be assumed."""
    given = rows[layout.unit].dropna().unique() if layout.unit else [table.unit(layout.x)]
    stated = {str(unit).strip().lower() for unit in given if unit} - {""}
    if len(stated) > 1:
        raise MorulaError(f"{table.path} has positions in several units. Export it again, with one.")
    if stated:
        # A code page that is not UTF-8 has left only the m of a micrometre.
        unit = re.sub("^[?\N{REPLACEMENT CHARACTER}]+m$", "um", stated.pop())
        if not calibration.micrometres(1, unit) and unit.removesuffix("s") not in VOXEL_UNITS:
            raise MorulaError(
                f'{table.path} has positions in "{unit}", which is neither a microscope\'s length nor pixels. '
                "Calibrate the image in micrometres, and export the table again."
            )
        return unit, []
    if layout.in_voxels:
        return None, []
    note = f"{table.path.name} states no unit, so its positions were taken to be micrometres."
    return "um", [] if layout.parent else [note]


def _guessed(path: Path, layout: SpotColumns, links: int) -> str:
    remedy = "Save its table of edges beside it" if layout.program == "TrackMate" else "Check them"
    return (
        f"{path.name} does not say which cell of a divided track is which, so {count(links, 'link')} went to the "
        f"nearest. {remedy}, or track the nuclei anew with `morula track`, which follows an embryo that turns."
    )


def _links_beside(path: Path) -> RowPairs | None:
    for table in _twins(path, TWINS):
        if not (names := _link_columns(table)):
            raise MorulaError(
                f"{table.path} does not name the spots of its links. Export it with their source and target ids; in "
                'Mastodon, compute the feature "Link target IDs" first.'
            )
        rows = table.read(names)
        return np.column_stack([numbers(table.path, rows, name, whole=True) for name in names]).astype(np.intp)
    return None


def _link_columns(table: StackedTable) -> tuple[str, str] | None:
    return next((names for names in LINK_COLUMNS if table.has(*names)), None)


def _twins(path: Path, words: Mapping[str, tuple[str, ...]]) -> Iterator[StackedTable]:
    """The tables beside this one whose names have one of the `words` replaced."""
    name = path.name.casefold()
    wanted = {
        name[: found.start()] + other + name[found.end() :]
        for word, others in words.items()
        for found in re.finditer(word, name)
        for other in others
    }
    files = sorted(file for file in path.parent.iterdir() if file.name.casefold() in wanted)
    return (StackedTable(file, KNOWN) for file in files)
