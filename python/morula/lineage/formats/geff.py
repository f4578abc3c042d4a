"""GEFF, the Zarr format for tracking graphs that napari, traccuracy and others share."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from geff.core_io import read_to_memory, write_arrays
from geff_spec import Axis, DisplayHint, GeffMetadata  # type: ignore[import-untyped]
from zarr.errors import ZarrUserWarning

from morula.atomic import replacing_folder
from morula.errors import MorulaError
from morula.images import VoxelSize, calibration
from morula.images.formats.zarr_store import CheckedStore
from morula.lineage.formats.graphs import LineageFile, from_graph, links, plain_names, positions, radii
from morula.lineage.formats.times import frames_of, stated_interval, time_step
from morula.lineage.mending import MENDED
from morula.lineage.tree import PARENT, POSITION, Lineage
from morula.tables.reading import MAX_TABLE_BYTES

LABEL_NAMES = ("label", "seg_id", "segmentation_id")
OWN_NAMES = r"\.zattrs|\.zgroup|nodes|edges"


def read_geff(path: Path, voxel_size: VoxelSize | None = None) -> LineageFile:
    """The frames are along the time axis. Positions are the axes z, y and x, of which z may be missing."""
    # Zarr warns of each file that a desktop has left in the folder.
    with warnings.catch_warnings(action="ignore", category=ZarrUserWarning):
        # geff opens its store for appending, although it writes nothing.
        graph = read_to_memory(CheckedStore(path, read_only=False, most=MAX_TABLE_BYTES), edge_props=[])
    columns = {name: _column(prop) for name, prop in graph["node_props"].items() if _is_plain(prop["values"])}
    axes = graph["metadata"].axes or []
    if (time := next((axis for axis in axes if axis.type == "time"), Axis(name="t"))).name not in columns:
        raise MorulaError(f"{path} names no time axis. Export it with one.")
    nodes = pd.DataFrame({name: columns[name] for name in ("volume_um3", "status", MENDED) if name in columns})
    nodes["t"], interval = _frames(path, columns, time)
    if label := next((name for name in LABEL_NAMES if name in columns and columns[name].dtype.kind in "iu"), None):
        nodes["label"] = columns[label]
    space = [axis for axis in axes if axis.type == "space" or (axis.type is None and axis.name in "zyx")]
    space.sort(key=lambda axis: axis.name.lower().removesuffix("_um")[-1], reverse=True)
    if len(space) in (2, 3):
        scaled = [columns[axis.name] * (axis.scale or 1) + (axis.offset or 0) for axis in space]
        places: list[Any] = [np.zeros(len(nodes)), *scaled][-3:]
        units = [axis.scaled_unit or axis.unit for axis in [space[0], *space][-3:]]
        nodes = nodes.assign(**positions(np.column_stack(places), units, voxel_size))
    return LineageFile(from_graph(path, nodes.set_axis(graph["node_ids"]), graph["edge_ids"]), interval)


def _frames(path: Path, columns: dict[str, pd.Series], axis: Axis) -> tuple[pd.Series, float | None]:
    """The frame numbers and the interval. The axis may count frames, with a scale or without, or be a clock."""
    times = columns[axis.name]
    frames = next((columns[name] for name in ("FRAME", "frame") if name in columns), None)
    is_clock = calibration.minutes(1, axis.unit) and (not axis.scale or axis.scaled_unit or (times % 1).any())
    if frames is None:
        frames = frames_of(times) if is_clock and np.isfinite(times).all() else times
    if (frames.isna() | (frames % 1 != 0)).any():
        raise MorulaError(f"{path} has times that are not frame numbers. Export it with a time axis in frames.")
    step = time_step(frames, times) or (frames is times)
    return frames.astype("int64"), stated_interval(step * (axis.scale or 1), axis.scaled_unit or axis.unit)


def write_geff(path: Path, lineage: Lineage, interval: float | None = None) -> None:
    """Every column of the nuclei becomes a node's property; `link_probability` becomes an edge's."""
    renamed = {name: name[0] for name in POSITION}
    nodes = lineage.nuclei.drop(columns=PARENT).rename(columns=renamed).assign(radius=radii(lineage))
    edges = links(lineage)
    of_edges = {name: _prop(nodes.pop(name).iloc[edges[:, 1]]) for name in ["link_probability"] if name in nodes}
    scale: dict[str, Any] = {"scale": interval, "scaled_unit": "minute"} if interval else {}
    metadata = GeffMetadata(
        directed=True,
        axes=[
            Axis(name="t", type="time", unit="frame", **scale),
            *(Axis(name=name, type="space", unit="micrometer") for name in "zyx"),
        ],
        node_props_metadata={},
        edge_props_metadata={},
        sphere="radius",
        display_hints=DisplayHint(display_horizontal="x", display_vertical="y", display_depth="z", display_time="t"),
        track_node_props={"tracklet": "track"},
    )
    # The name of a signal or a tag becomes a folder's, which must be one that Windows allows.
    of_nodes = {plain: _prop(nodes[name]) for name, plain in plain_names(list(nodes.columns), r'[<>:"/\\|?*]').items()}
    with replacing_folder(path, OWN_NAMES, "nodes") as partial:
        partial.rmdir()  # geff makes the folder itself.
        ids = np.arange(len(nodes), dtype=np.uint64)
        write_arrays(partial, ids, of_nodes, edges.astype(np.uint64), of_edges, metadata)


def _is_plain(values: Any) -> bool:
    return bool(values.ndim == 1 and values.dtype.kind in "biufUT")


def _column(prop: Any) -> pd.Series:
    values = prop["values"]
    column = pd.Series(values.tolist() if values.dtype.kind in "UT" else values)
    return column if prop["missing"] is None else column.mask(prop["missing"])


def _prop(column: pd.Series) -> Any:
    missing = column.isna().to_numpy()
    if pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float, na_value=np.nan) if missing.any() else np.asarray(column)
    else:
        values = np.array(column.fillna("").astype(str).tolist(), str)
    return {"values": values, "missing": missing if missing.any() else None}
