"""TrackMate's XML, which MaMuT and Mastodon also read and write. A "track" there is a whole tree."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
import pandas as pd
from defusedxml.ElementTree import parse

from morula import __version__
from morula.atomic import replacing
from morula.errors import MorulaError
from morula.images import Shape, VoxelSize, calibration
from morula.lineage.formats.graphs import (
    LineageFile,
    from_graph,
    links,
    named_nuclei,
    plain_names,
    positions,
    radii,
    signal_columns,
    spot_names,
)
from morula.lineage.formats.times import stated_interval, time_step
from morula.lineage.mending import is_guessed
from morula.lineage.tags import TAGGED, UNTAGGED, tags_among
from morula.lineage.tree import NO_PARENT, POSITION, Lineage

VERSION = "7.0.0"
FEATURES = {
    "Spot": {
        "QUALITY": ("Quality", "QUALITY", False),
        **{f"POSITION_{axis}": (axis, "POSITION", False) for axis in "XYZ"},
        "POSITION_T": ("T", "TIME", False),
        "FRAME": ("Frame", "NONE", True),
        "RADIUS": ("Radius", "LENGTH", False),
        "VISIBILITY": ("Visibility", "NONE", True),
        "MORULA_LABEL": ("Label", "NONE", True),
        "MORULA_TRACK": ("Cell", "NONE", True),
        "MORULA_IS_CELL": ("Is a cell", "NONE", True),
        "MORULA_IS_GUESSED": ("Size is guessed", "NONE", True),
    },
    "Edge": {
        "SPOT_SOURCE_ID": ("Source spot ID", "NONE", True),
        "SPOT_TARGET_ID": ("Target spot ID", "NONE", True),
        "LINK_COST": ("Edge cost", "NONE", False),
    },
    "Track": {"TRACK_INDEX": ("Track index", "NONE", True), "TRACK_ID": ("Track ID", "NONE", True)},
}
"""Each feature's name, its dimension, and whether it is an integer."""
ANALYSERS = {"Spot": (), "Edge": ("Edge target",), "Track": ("Track index",)}
"""TrackMate's analysers, which keep those features right after an edit in TrackMate."""
DISPLAY = {
    "spotColorByType": "TRACKS",
    "spotColorByFeature": "TRACK_INDEX",
    "trackColorByType": "TRACKS",
    "trackColorByFeature": "TRACK_INDEX",
    "trackDisplayMode": "LOCAL_BACKWARD",
    "fadeTrackRange": 2,
}
"""The display settings. By default TrackMate draws whole tracks, which hide a tumbling embryo."""
WITHOUT_CLOCK = (".xml", ".dummy")
"""The images of MaMuT and Mastodon, which write an interval of 1 under any unit."""
NO_IMAGE = {"filename": "no image", "folder": ""}
"""Mastodon would take an empty name for the disk's root. For a file that is not there, both show a blank image."""
CODES = {"fate": {"ICM": 1, "TE": 2}, "class": {"negative": 0, "positive": 1}, "tag": {UNTAGGED: 0, TAGGED: 1}}


@dataclass(frozen=True)
class Backdrop:
    """The image under the spots."""

    path: Path | None
    frames: Sequence[int]
    """The frame number of each of its time points."""
    shape: Shape
    voxel_size: VoxelSize

    @property
    def frame_step(self) -> int:
        """By how much the frame numbers usually rise."""
        return int(np.median(np.diff(self.frames))) if len(self.frames) > 1 else 1


def read_trackmate(path: Path, voxel_size: VoxelSize | None = None) -> LineageFile:
    """What TrackMate shows: spots and tracks that its filters hide are left out."""
    root = parse(path).getroot()
    if root is None or (model := root.find("Model")) is None:
        raise MorulaError(f"{path} has no TrackMate model. Give the file that TrackMate's or MaMuT's Save writes.")
    filtered = model.find("FilteredTracks")
    shown = None if filtered is None else {track.get("TRACK_ID") for track in filtered}
    edges, hidden = [], set[int]()
    for track in model.iterfind("AllTracks/Track"):
        ends = [(int(edge.attrib["SPOT_SOURCE_ID"]), int(edge.attrib["SPOT_TARGET_ID"])) for edge in track.iter("Edge")]
        if shown is None or track.get("TRACK_ID") in shown:
            edges += ends
        else:
            hidden.update(*ends)
    linked = set[int]().union(*edges)
    spots = {
        number: spot.attrib
        for spot in model.iterfind("AllSpots/SpotsInFrame/Spot")
        if (number := int(spot.attrib["ID"])) in linked or (number not in hidden and float(spot.get("VISIBILITY", 1)))
    }
    frames = [float(spot["FRAME"]) for spot in spots.values()]
    nodes = pd.DataFrame(named_nuclei([spot.get("name", "") for spot in spots.values()], frames), list(spots))
    image = next((each.attrib for each in root.iterfind("Settings/ImageData")), {})
    places = np.reshape([[float(spot[f"POSITION_{axis}"]) for axis in "ZYX"] for spot in spots.values()], (-1, 3))
    if not calibration.micrometres(1, unit := model.get("spatialunits")):  # A "pixel" may be five slices deep.
        places = places / [float(image.get(side, 1)) or 1 for side in ("voxeldepth", "pixelheight", "pixelwidth")]
    times = pd.Series([float(spot.get("POSITION_T", "nan")) for spot in spots.values()])
    steps = [time_step(nodes["t"], times), float(image.get("timeinterval", 0))]
    if image.get("filename", "").lower().endswith(WITHOUT_CLOCK):
        steps = [step for step in steps if step != 1]
    interval = next(filter(None, (stated_interval(step, model.get("timeunits")) for step in steps)), None)
    return LineageFile(from_graph(path, nodes.assign(**positions(places, [unit] * 3, voxel_size)), edges), interval)


def write_trackmate(
    path: Path, lineage: Lineage, *, interval: float | None = None, backdrop: Backdrop | None = None
) -> None:
    """`FRAME` counts the backdrop's time points, and a spot's name has its frame's number."""
    backdrop = backdrop or _blank(lineage)
    measured, values = _measured(lineage)
    root = Element("TrackMate", version=VERSION)
    SubElement(root, "Log").text = f"Written by Morula {__version__}."
    model = _add(root, "Model", spatialunits="micron", timeunits="min" if interval else "frame")
    declarations = SubElement(model, "FeatureDeclarations")
    for kind, features in (FEATURES | {"Spot": FEATURES["Spot"] | measured}).items():
        group = SubElement(declarations, f"{kind}Features")
        for key, (name, dimension, whole) in features.items():
            _add(
                group, "Feature", feature=key, name=name, shortname=name, dimension=dimension, isint=str(whole).lower()
            )
    _add_spots(model, lineage, values, backdrop.frames, interval or 1.0)
    _add_tracks(model, lineage)
    trees = len(model.findall("AllTracks/Track"))
    (depth, height, width), step, frames = backdrop.shape, backdrop.voxel_size, len(backdrop.frames)
    settings = SubElement(root, "Settings")
    place = {"filename": backdrop.path.name, "folder": backdrop.path.parent} if backdrop.path else NO_IMAGE
    sizes = {"width": width, "height": height, "nslices": depth, "nframes": frames}
    steps = {"pixelwidth": step[2], "pixelheight": step[1], "voxeldepth": step[0]}
    _add(settings, "ImageData", **place, **sizes, **steps, timeinterval=(interval or 1.0) * backdrop.frame_step)
    ends = {"xend": width - 1, "yend": height - 1, "zend": depth - 1, "tend": frames - 1}
    _add(settings, "BasicSettings", xstart=0, ystart=0, zstart=0, tstart=0, **ends)
    # TrackMate's reader reports an error for each of these that is missing.
    _add(settings, "DetectorSettings", DETECTOR_NAME="MANUAL_DETECTOR", RADIUS=5.0)
    _add(settings, "InitialSpotFilter", feature="QUALITY", value=0.0, isabove="true")
    SubElement(settings, "SpotFilterCollection")
    _add(settings, "TrackerSettings", TRACKER_NAME="MANUAL_TRACKER")
    SubElement(settings, "TrackFilterCollection")
    analysers = SubElement(settings, "AnalyzerCollection")
    for kind, keys in ANALYSERS.items():
        SubElement(analysers, f"{kind}Analyzers").extend(Element("Analyzer", key=key) for key in keys)
    _add(root, "GUIState", state="ConfigureViews")
    SubElement(root, "DisplaySettings").text = json.dumps(DISPLAY | {"spotMax": trees, "trackMax": trees})
    indent(root)
    with replacing(path) as partial:
        ElementTree(root).write(partial, encoding="UTF-8", xml_declaration=True)


def _blank(lineage: Lineage) -> Backdrop:
    reach = lineage.nuclei[POSITION].to_numpy(float).max(axis=0, initial=0)
    depth, height, width = (np.ceil(reach).astype(int) + 1).tolist()
    return Backdrop(None, range(lineage.nuclei["t"].to_numpy().max(initial=0) + 1), (depth, height, width), (1, 1, 1))


def _measured(lineage: Lineage) -> tuple[dict[str, tuple[str, str, bool]], pd.DataFrame]:
    """Further features, and each spot's values. A feature is a number, so fates, classes and tags get codes."""
    features, values = {}, {}
    columns = [*lineage.nuclei.filter(["fate", "volume_um3"]), *signal_columns(lineage), *tags_among(lineage.nuclei)]
    for name, plain in plain_names(columns).items():
        key, column = f"MORULA_{plain.upper()}", lineage.nuclei[name]
        if codes := CODES.get(name.rpartition("_")[2]):
            legend = ", ".join(f"{code} {word}" for word, code in codes.items())
            features[key], values[key] = (f"{name} ({legend})", "NONE", True), column.map(codes).astype("Int64")
        else:
            features[key], values[key] = (name, "NONE", False), column
    return features, pd.DataFrame(values, lineage.nuclei.index)


def _add_spots(model: Element, lineage: Lineage, values: pd.DataFrame, frames: Sequence[int], interval: float) -> None:
    nuclei = lineage.nuclei
    spots = pd.DataFrame(
        {
            "ID": nuclei.index,
            "name": spot_names(lineage),
            "QUALITY": 1.0,
            **{f"POSITION_{name[0].upper()}": nuclei[name] for name in POSITION[::-1]},
            "POSITION_T": (nuclei["t"] - frames[0]) * interval,
            "FRAME": np.searchsorted(frames, nuclei["t"]),
            "RADIUS": radii(lineage).round(4),
            "VISIBILITY": 1,
            "MORULA_LABEL": nuclei["label"],
            "MORULA_TRACK": nuclei["track"],
            "MORULA_IS_CELL": lineage.is_cell.astype(int),
            "MORULA_IS_GUESSED": is_guessed(nuclei).astype(int),
        }
    ).join(values)
    everything = _add(model, "AllSpots", nspots=len(spots))
    for t, rows in spots.groupby("FRAME"):
        frame = _add(everything, "SpotsInFrame", frame=t)
        for spot in rows.astype(str).fillna("").to_numpy().tolist():
            SubElement(frame, "Spot", {key: text for key, text in zip(spots.columns, spot, strict=True) if text})


def _add_tracks(model: Element, lineage: Lineage) -> None:
    """A link's cost is the chance that it is wrong."""
    everything, shown = SubElement(model, "AllTracks"), SubElement(model, "FilteredTracks")
    costs = 1 - lineage.nuclei.reindex(columns=["link_probability"]).fillna(1).to_numpy(float).ravel()
    nodes = [name.split()[-1] for name in spot_names(lineage)]
    trees: dict[int, Element] = {}
    for parent, child in links(lineage).tolist():
        if lineage.parents[parent] == NO_PARENT and parent not in trees:
            trees[parent] = _add(everything, "Track", name=nodes[parent], TRACK_ID=len(shown), TRACK_INDEX=len(shown))
            _add(shown, "TrackID", TRACK_ID=len(shown))
        trees[child] = trees[parent]
        _add(trees[child], "Edge", SPOT_SOURCE_ID=parent, SPOT_TARGET_ID=child, LINK_COST=f"{costs[child]:.4g}")


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})
