"""Mastodon's projects: a zip, or in old versions a folder, whose `model.raw` is a Java object stream."""

import io
import struct
import zipfile
from contextlib import ExitStack, suppress
from functools import reduce
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.images import VoxelSize, calibration
from morula.lineage.formats.graphs import LineageFile, from_graph, named_nuclei, positions
from morula.tables.reading import MAX_TABLE_BYTES

MODEL, PROJECT, DATASET = "model.raw", "project.xml", "dataset.xml.backup"
SPOT = np.dtype([("xyz", "<f8", 3), ("t", "<i4"), ("covariance", "<f8", 6), ("radius_squared", "<f8")])
LINK = np.dtype([("ends", ">i4", 2), ("order", ">i4", 2)])
STREAM_START = b"\xac\xed\x00\x05"
BLOCK_LENGTHS = {b"\x77": ">B", b"\x7a": ">I"}
"""An object stream holds plain bytes in blocks, each after one of these marks and its length."""
ARRAY_START = b"\x72\x00\x02[%c"
ARRAY_CLASS_BYTES = 13
"""The bytes from the name of an array's class to its length: the class's version, flags and count of fields."""


def read_project(path: Path, voxel_size: VoxelSize | None = None) -> LineageFile:
    """The positions are on the grid of the project's images, where its BigDataViewer file can be found."""
    with ExitStack() as opened:
        root = path if path.is_dir() else zipfile.Path(opened.enter_context(zipfile.ZipFile(path)))
        files = {name: _content(path, root / name) for name in (MODEL, PROJECT, DATASET) if (root / name).is_file()}
    if not {MODEL, PROJECT} <= set(files):
        raise MorulaError(f"{path} has no {MODEL} and {PROJECT}. Give the file that Mastodon's Save Project writes.")
    project, stream = fromstring(files[PROJECT]), io.BytesIO(files[MODEL])
    graph = io.BytesIO(_plain_bytes(stream))
    spots, links = _records(graph, SPOT), _records(graph, LINK)
    if graph.read(1):
        raise MorulaError(f"{path} was saved by a Mastodon that Morula does not know. Export it as MaMuT XML.")
    nodes = pd.DataFrame({"t": spots["t"].astype(np.int64)})
    places, unit = spots["xyz"][:, ::-1], project.findtext("SpaceUnits")
    if (dataset := _dataset(path, project, files.get(DATASET))) is not None:
        places, unit = _in_voxels(dataset, spots), None
        voxel_size = _voxel_size(dataset) or voxel_size
    nodes = nodes.assign(**positions(places, [unit] * 3, voxel_size))
    names = _labels(stream.read()).reindex(nodes.index)
    return LineageFile(from_graph(path, nodes.assign(**named_nuclei(names, nodes["t"])), links["ends"].astype(int)))


def _content(path: Path, file: Path | zipfile.Path) -> bytes:
    with file.open("rb") as stored:
        if len(content := stored.read(MAX_TABLE_BYTES + 1)) > MAX_TABLE_BYTES:
            raise MorulaError(f"{path} expands past {MAX_TABLE_BYTES // 2**20} MB. Save a project with fewer frames.")
    return content


def _plain_bytes(stream: io.BytesIO) -> bytes:
    """All up to the stream's first object."""
    if stream.read(len(STREAM_START)) != STREAM_START:
        raise ValueError(f"its {MODEL} is not a Java object stream")
    blocks = []
    while form := BLOCK_LENGTHS.get(stream.read(1)):
        blocks.append(stream.read(*struct.unpack(form, stream.read(struct.calcsize(form)))))
    return b"".join(blocks)


def _records(stream: io.BytesIO, kind: np.dtype[np.generic]) -> NDArray[np.void]:
    """An array that follows its length."""
    (length,) = struct.unpack(">I", stream.read(4))
    return np.frombuffer(stream.read(length * kind.itemsize), kind, length)


def _labels(objects: bytes) -> pd.Series:
    """Each spot's name. They are stored as an array of the spots' numbers, and one of bytes with each text after its
    length."""
    stream = io.BytesIO(objects)

    def array(code: int, kind: str) -> NDArray[np.void]:
        stream.seek(objects.index(ARRAY_START % code, stream.tell()) + len(ARRAY_START % code) + ARRAY_CLASS_BYTES)
        return _records(stream, np.dtype(kind))

    spots, texts = array(ord("I"), ">i4"), io.BytesIO(array(ord("B"), "u1").tobytes())
    labels = [texts.read(*struct.unpack(">H", texts.read(2))).decode(errors="replace") for _ in spots]
    return pd.Series(labels, spots.astype(int), "str")


def _dataset(path: Path, project: Element, backup: bytes | None) -> Element | None:
    """The BigDataViewer file, of which a project keeps a copy. One that was begun without images names none."""
    with suppress(OSError):
        named = path.resolve() / (project.findtext("SpimDataFile") or "").replace("\\", "/")
        dataset: Element = fromstring(backup or _content(path, named.resolve()))
        return dataset if dataset.find("ViewRegistrations/ViewRegistration") is not None else None
    return None


def _voxel_size(dataset: Element) -> VoxelSize | None:
    size, unit = (dataset.findtext(f".//ViewSetup[1]/voxelSize/{name}") for name in ("size", "unit"))
    return calibration.unless_placeholder(calibration.voxel_size(size.split()[::-1], [unit] * 3)) if size else None


def _in_voxels(dataset: Element, spots: NDArray[np.void]) -> NDArray[np.float64]:
    """The spots' z, y and x. Mastodon's coordinates are those of the views' transforms, whatever unit it names."""
    setup = dataset.findtext(".//ViewSetup/id", "").strip()
    views = [view for view in dataset.iterfind("ViewRegistrations/ViewRegistration") if view.get("setup") == setup]
    views.sort(key=lambda view: int(view.attrib["timepoint"]))
    back = np.linalg.inv([_transform(view) for view in views])
    own = back[spots["t"].clip(0, len(back) - 1)]
    voxels: NDArray[np.float64] = np.einsum("nij,nj->ni", own[:, :3, :3], spots["xyz"]) + own[:, :3, 3]
    return voxels[:, ::-1]


def _transform(view: Element) -> NDArray[np.float64]:
    """A view's 4x4 matrix from voxels. Of a view's transforms the last is applied first."""
    steps = [np.array([*(step.text or "").split(), 0, 0, 0, 1], float).reshape(4, 4) for step in view.iter("affine")]
    return reduce(np.matmul, steps, np.eye(4))
