"""Between a lineage and the nodes and edges in which other programs keep one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from morula.errors import MorulaError
from morula.images import VoxelSize, calibration
from morula.images.limits import MAX_FRAME_NUMBER, MAX_LABEL
from morula.lineage.names import NAME
from morula.lineage.tree import KEY, NO_PARENT, PARENT, POSITION, Lineage
from morula.words import count, listed

SOURCE_ID = "source_id"
"""A column that only a lineage without labels has: the file's own id. Its `label` is then just a count."""
PARENT_KNOWN = "parent_known"
"""A column of a partial truth: False where nobody has decided the nucleus's parent."""
DEFAULT_RADIUS_UM = 5.0
"""The radius of a nucleus without a volume, for programs that draw spheres."""


@dataclass(frozen=True)
class LineageFile:
    """What another program's file holds."""

    lineage: Lineage
    interval: float | None = None
    """Minutes from one frame number to the next; None where the file does not state it."""
    unit_notes: tuple[str, ...] = ()
    link_notes: tuple[str, ...] = ()
    """What the user should know about its positions, and about its links."""
    has_links: bool = True
    """Whether the file has links, and is not a table of positions alone."""
    has_lone_spots: bool = True
    """Whether the file surely has the spots without a link. The table of TrackMate's tracks leaves them out."""

    def notes(self) -> list[str]:
        """All notes, with one on the nuclei whose parents the file leaves open."""
        nuclei = self.lineage.nuclei
        unknown = nuclei[~nuclei.get(PARENT_KNOWN, pd.Series(True, nuclei.index)) & nuclei["parent_t"].isna()]
        if (unknown := unknown[unknown["t"] > nuclei["t"].min()]).empty:
            return [*self.unit_notes, *self.link_notes]
        frames = listed([str(t) for t in unknown["t"].unique()])
        return [
            *self.unit_notes,
            *self.link_notes,
            f"The file gives no single parent for {count(len(unknown), 'nucleus', 'nuclei')} (in frame {frames}), as "
            "after a division into three or where two tracks join. Those links are unknown.",
        ]


def checked(path: Path, nuclei: pd.DataFrame) -> Lineage:
    """A lineage, or an error that names the file."""
    for name, word, highest in ("t", "frame", MAX_FRAME_NUMBER), ("label", "label", MAX_LABEL):
        if len(wrong := nuclei.loc[~nuclei[name].between(0, highest), name]):
            raise MorulaError(
                f"{path} has {word} {wrong.iloc[0]:.0f}; the limits are 0 and {highest:,}. Renumber them."
            )
    try:
        return Lineage(nuclei)
    except MorulaError as error:
        raise MorulaError(f"{path}: {error}") from error


def from_graph(path: Path, nodes: pd.DataFrame, edges: Sequence[Sequence[Any]] | NDArray[Any]) -> Lineage:
    """`nodes` is indexed by id, and has `t` and perhaps `label`. An edge is two ids, in either order or repeated."""
    if not nodes.index.is_unique:
        raise MorulaError(f"{path} lists the id {nodes.index[nodes.index.duplicated()][0]} twice. Remove one.")
    ids = pd.Index(np.ravel(np.asarray(edges)))
    if (rows := nodes.index.get_indexer(ids)).min(initial=0) < 0:
        raise MorulaError(f"{path} has a link to {ids[rows < 0][0]}, which is not among its nuclei. Remove that link.")
    if "label" not in nodes or nodes["label"].isna().any() or nodes.duplicated(KEY).any():
        nodes = nodes.assign(label=nodes.groupby("t").cumcount() + 1, **{SOURCE_ID: nodes.index})
    pairs, t = rows.reshape(-1, 2), nodes["t"].to_numpy()
    parent, child = np.unique(np.where(t[pairs[:, :1]] > t[pairs[:, 1:]], pairs[:, ::-1], pairs), axis=0).T
    # Curated graphs have slips: a link inside one frame, two parents, three children. Such links are left open.
    guessed = ~nodes[PARENT_KNOWN].to_numpy(bool) if PARENT_KNOWN in nodes else False
    doubted = np.zeros(len(nodes), bool)
    within = t[parent] == t[child]
    doubted[parent[within]] = doubted[child[within]] = True
    parent, child = parent[~within], child[~within]
    slips = np.bincount(child)[child] > 1
    slips |= np.bincount(parent, ~slips)[parent] > 2
    doubted[child] = slips
    parent, child = parent[~slips], child[~slips]
    if (doubted := doubted | guessed).any():
        nodes = nodes.assign(**{PARENT_KNOWN: ~doubted})
    nuclei = nodes.reset_index(drop=True).astype(dict.fromkeys(KEY, "int64"))
    parents = nuclei.loc[parent, KEY].set_axis(child).set_axis(PARENT, axis="columns")
    return checked(path, nuclei.join(parents))


def links(lineage: Lineage) -> NDArray[np.intp]:
    """A row for each link: the parent's row in the lineage, and the child's."""
    children = np.flatnonzero(lineage.parents != NO_PARENT)
    return np.column_stack([lineage.parents[children], children])


def names(lineage: Lineage) -> list[str]:
    """`FFF_LLL`: frame and label, as BlastoSPIM names a nucleus."""
    return [f"{t:03d}_{label:03d}" for t, label in lineage.index]


def spot_names(lineage: Lineage) -> list[str]:
    """`FFF_LLL`, then a space and the cell's name where the nuclei have that column."""
    if NAME not in lineage.nuclei:
        return names(lineage)
    return [f"{nucleus} {cell}" for nucleus, cell in zip(names(lineage), lineage.nuclei[NAME], strict=True)]


def parse_names(texts: Sequence[Any] | pd.Series) -> pd.DataFrame:
    """The `t` and `label` in each name; empty where it is not of that form."""
    parts = pd.Series(list(texts), dtype="str").str.extract(r"^\s*(?P<t>[0-9]{1,9})_(?P<label>[0-9]{1,10})\s*$")
    return parts.astype(float)


def named_nuclei(texts: Sequence[Any] | pd.Series, frames: ArrayLike) -> dict[str, NDArray[Any]]:
    """The columns `t` and `label` of spots that have the names of our export, which counts its frames from 0.

    The label is empty for a spot that has no such name, or that was copied into another frame along with its name.
    """
    bare = pd.Series(list(texts), dtype="str").str.replace(r" C[0-9][0-9tab]*\s*$", "", regex=True)
    named, frames = parse_names(bare), np.asarray(frames, np.int64)
    ours = bare.str.fullmatch(r"\s*[0-9]{3,}_[0-9]{3,}\s*")
    ahead = (named["t"].where(ours) - frames).groupby(frames).quantile(0.5, interpolation="lower")
    ahead = ahead.ffill().bfill().fillna(0).astype("int64")
    # A later frame can only be further ahead, by a gap among the movie's frame numbers.
    t = frames + ahead[frames].to_numpy() if ahead.is_monotonic_increasing and (ahead >= 0).all() else frames
    return {"t": t, "label": named["label"].where(named["t"] == t).to_numpy()}


def signal_columns(lineage: Lineage) -> list[str]:
    """The names of the columns that measure the histone or a signal, or class a signal."""
    return list(lineage.nuclei.filter(regex="_(mean|total|net|ratio|class)$").columns.drop("aspect_ratio", "ignore"))


def plain_names(columns: Sequence[str], unwanted: str = r"\W") -> dict[str, str]:
    """For each column a name of its own without the `unwanted` signs: by default, in ASCII letters, digits and `_`."""
    plain = [re.sub(unwanted, "_", name, flags=re.ASCII) for name in columns]
    twice = pd.Index(plain).str.upper().duplicated()
    return {name: f"{plain[n]}_{n}" if twice[n] else plain[n] for n, name in enumerate(columns)}


def radii(lineage: Lineage) -> NDArray[np.float64]:
    """The radii of spheres of the nuclei's volumes, in micrometres."""
    volumes = lineage.nuclei.reindex(columns=["volume_um3"])["volume_um3"].to_numpy(float)
    return np.where(np.isnan(volumes), DEFAULT_RADIUS_UM, np.cbrt(volumes * 3 / (4 * np.pi)))


def positions(zyx: ArrayLike, units: Sequence[str | None], voxel_size: VoxelSize | None) -> dict[str, NDArray[Any]]:
    """The position columns. Lengths in no known unit are voxels, and give no columns without a voxel size."""
    stated = [calibration.micrometres(1, unit) for unit in units]
    if not all(stated) and voxel_size is None:
        return {}
    factors = np.array(stated if all(stated) else voxel_size, float)
    return dict(zip(POSITION, (np.asarray(zyx, float).reshape(-1, 3) * factors).T, strict=True))
