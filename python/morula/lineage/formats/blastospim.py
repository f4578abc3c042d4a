"""BlastoSPIM's lineages, as JSON or a MATLAB `graph` of nuclei named `FFF_LLL`, and its transforms."""

import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.atomic import write_text
from morula.errors import MorulaError
from morula.lineage.formats.graphs import from_graph, links, names, parse_names
from morula.lineage.formats.matlab import read_variables
from morula.lineage.tree import POSITION, Lineage

VOXEL_UM = 0.832
"""The unit of length in BlastoSPIM's transforms."""


def read_json(path: Path) -> Lineage:
    """The graph may be bare or under a key."""
    content = json.loads(path.read_bytes())
    places = [content, *content.values()] if isinstance(content, dict) else []
    graph = _only_graph(path, [each for each in places if isinstance(each, dict) and {"Nodes", "Edges"} <= set(each)])
    # MATLAB writes a table of one row as an object, not as a list of one.
    nodes, edges = ([rows] if isinstance(rows, dict) else rows for rows in (graph["Nodes"], graph["Edges"]))
    return _named_graph(path, [node["Name"] for node in nodes], [edge["EndNodes"] for edge in edges])


def read_mat(path: Path) -> Lineage:
    """MATLAB keeps a graph's edges as a sparse matrix by columns, with each edge in both directions."""
    variables = read_variables(path).values()
    graph = _only_graph(path, [each.properties for each in variables if getattr(each, "classname", "") == "graph"])
    if "SaveMultigraph" in (helper := graph["CompatibilityHelper"]).dtype.names:
        # A graph with a repeated edge is put aside here, where releases before 2018 do not look.
        graph = helper[0, 0]["SaveMultigraph"][0, 0]
    nodes = np.array([np.ravel(name)[0] for name in graph["NodeProperties"]["Name"]], str)
    rows, starts = (graph["Underlying"].properties[part].ravel().astype(np.intp) for part in ("Ir", "Jc"))
    if len(starts) != len(nodes) + 1 or starts[-1] != len(rows):
        raise ValueError("its edges do not fit its nodes")
    columns = np.repeat(np.arange(len(nodes)), np.diff(starts))
    return _named_graph(path, nodes.tolist(), nodes[np.column_stack([rows, columns])])


def write_json(path: Path, lineage: Lineage) -> None:
    """Write the lineage's `Nodes` and `Edges`, in BlastoSPIM's bare form."""
    nodes = names(lineage)
    edges = [{"EndNodes": [nodes[parent], nodes[child]]} for parent, child in links(lineage)]
    write_text(path, json.dumps({"Edges": edges, "Nodes": [{"Name": name} for name in nodes]}) + "\n")


def write_transforms(
    path: Path, nuclei: pd.DataFrame, poses: Mapping[int, NDArray[np.float64]], residuals: Mapping[int, float]
) -> None:
    """A list whose entry t, counted from 1, takes frame t + 1 onto frame t. So frame 0 has no entry.

    `Centroids2 @ Rotation.T + Translation = Centroids1`, in x, y, z from the middle of each frame's nuclei.
    """
    frames = dict(list(nuclei.groupby("t")))
    entries: list[Any] = [[] for _ in range(max(poses, default=0))]
    for t, following in itertools.pairwise(sorted(set(poses) & set(frames))):
        if t > 0 and following == t + 1:
            (first, first_middle), (second, second_middle) = _centred(frames[t]), _centred(frames[following])
            step = np.linalg.inv(poses[t]) @ poses[following]
            shift = step[:3, :3] @ second_middle + step[:3, 3] - first_middle
            entries[t - 1] = {
                "Rotation": step[2::-1, 2::-1].tolist(),
                "Translation": (shift[::-1] / VOXEL_UM).tolist(),
                "minSigma": float(np.nan_to_num(residuals[following]) / VOXEL_UM) ** 2 / 3,
                "Centroids1": (first[:, ::-1] / VOXEL_UM).tolist(),
                "Centroids2": (second[:, ::-1] / VOXEL_UM).tolist(),
            }
    write_text(path, json.dumps(entries) + "\n")


def _centred(frame: pd.DataFrame) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The authors centre on the mean of all labelled voxels."""
    points, volumes = frame[POSITION].to_numpy(float), frame["volume_um3"].to_numpy(float)
    middle = np.average(points, axis=0, weights=volumes if np.isfinite(volumes).all() else None)
    return points - middle, middle


def _only_graph(path: Path, graphs: Sequence[Any]) -> Any:
    if len(graphs) != 1:
        raise MorulaError(f"{path} holds {len(graphs)} lineage graphs. Give a file with one graph of Nodes and Edges.")
    return graphs[0]


def _named_graph(path: Path, nodes: list[str], edges: Any) -> Lineage:
    table = parse_names(nodes).set_axis(nodes)
    if (unnamed := table["t"].isna()).any():
        raise MorulaError(f"{path} has a node named {table.index[unnamed][0]!r}. Name each frame_label, as 012_003.")
    return from_graph(path, table, edges)
