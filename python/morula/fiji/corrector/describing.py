"""What the window says and shows about the selection and the doubt under review."""

from typing import Any

import numpy as np
import pandas as pd

from morula.correct.following import nucleus_at, row_of, sister, spot_of
from morula.correct.session import Session
from morula.correct.spot import Spot
from morula.fiji.corrector.commands import TOOLS
from morula.fiji.corrector.lineages import LineageControls
from morula.fiji.corrector.tiles import Comparison, around_doubt, around_selection
from morula.lineage import NO_PARENT, POSITION, Lineage, Status
from morula.lineage.tags import tagged_tracks
from morula.words import count

SIDE_VIEW_RADII = 3.2
"""The distance from the middle of a side view to its edge, in radii of the frame's typical nucleus."""
EMBRYO_MARGIN_RADII = 3.0
USUAL_VOLUME_UM3 = 900.0
MARKED_NEIGHBOURS = 6

STATUS = {
    Status.AFTER_GAP: "after a gap",
    Status.MERGED: "probably two nuclei",
    Status.SPLIT: "probably a piece of another",
    Status.SPURIOUS: "spurious",
    Status.POLAR_BODY: "polar body",
    Status.DEBRIS: "debris",
    Status.OTHER_EMBRYO: "of another embryo",
    Status.DEATH: "dies here",
}
FIXES = {
    "link": "link it to {other}",
    "sister": "make it a daughter of {other}",
    "unlink": "unlink it from {other}",
    "spurious": "mark it as spurious",
    "cell": "mark it as a cell",
    "polar_body": "mark it as a polar body",
    "merge": "merge it into {other}",
    "split": "split it in two",
    "add": "add a nucleus here",
}


def describe(controls: LineageControls) -> dict[str, Any]:
    """All that can change with a click or a key, but for the tree."""
    session, selected, doubt = controls.session, controls.selected, controls.doubt
    edits = len(session.log.history().done)
    state: dict[str, Any] = {
        "message": controls.message,
        "prompt": controls.prompt,
        "waiting": controls.waiting and controls.waiting.name,
        "clicks": [spot_fields(spot) for spot in controls.clicks],
        "go": controls.go and spot_fields(controls.go),
        "doubts": len(session.doubts),
        "drawing": bool(controls.waiting and controls.waiting.name in TOOLS),
        "headline": "Press N to go to the next doubt." if len(session.doubts) else "No doubts are left.",
        "advice": "",
        "about": "Click a nucleus to select it.",
        "tally": f"{count(len(session.doubts), 'doubt')} left  ·  {count(edits, 'edit')} saved",
    }
    compared = around_selection(controls) if doubt is None else around_doubt(controls, doubt)
    state |= _compared_fields(controls, compared)
    state["marks"] = [spot_fields(spot) for spot in _marks(controls, [] if doubt is None else compared.nuclei)]
    if selected:
        state |= {"selected": spot_fields(selected), "about": _about(session, selected)}
    if doubt is not None:
        named = f"nucleus {doubt['other_label']:.0f} of frame {doubt['other_t']:.0f}"
        subject = f"Nucleus {doubt['label']} of frame" if doubt["label"] else "Frame"
        fix = f"F: {FIXES[doubt['fix']].format(other=named)}     " if doubt["fix"] in FIXES else ""
        state["doubt"] = {"name": controls.doubt_name, "nuclei": [spot_fields(spot) for spot in compared.nuclei]}
        state["headline"] = f"{subject} {doubt['t']}: {doubt['reason']}"
        state["advice"] = f"{fix}R: right as it is     N: skip"
    return state


def _compared_fields(controls: LineageControls, compared: Comparison) -> dict[str, Any]:
    session, selected = controls.session, controls.selected
    tiles: list[dict[str, Any]] = []
    for row, (plane, nuclei) in enumerate(zip(("xz", "yz"), compared.rows, strict=True)):
        for column, (title, spot) in enumerate([(plane, selected), *nuclei]):
            if spot:
                foot = [f"frame {spot.t}", _name(session, spot)] if column else ["", ""]
                place = {"row": row, "column": column, "plane": "xy" if column else plane}
                tiles.append(spot_fields(spot) | place | {"title": title, "foot": foot})
    links = [{"ends": [*parent.nucleus, *child.nucleus], "proposed": new} for parent, child, new in compared.links]
    reach = SIDE_VIEW_RADII * _radius(_cells(session.lineage, tiles[0]["t"])) if tiles else None
    return {"tiles": tiles, "headings": compared.headings, "links": links, "reach_um": reach}


def embryo_view(controls: LineageControls, t: int) -> dict[str, Any]:
    """The slice through most of a frame's cells, and the box in y and x that holds them all."""
    session = controls.session
    cells, size = _cells(session.lineage, t), np.array(session.voxel_size)
    if cells.empty:
        depth, height, width = session.labels(t).shape
        return {"t": t, "z": depth // 2, "box": [0, 0, height, width]}
    places, radius = cells[POSITION].to_numpy(), _radius(cells)
    cut = np.maximum(1 - (np.subtract.outer(places[:, 0], places[:, 0]) / radius) ** 2, 0).sum(axis=1)
    margin = EMBRYO_MARGIN_RADII * radius
    low, high = (places.min(axis=0) - margin) / size, (places.max(axis=0) + margin) / size
    return {"t": t, "z": round(places[cut.argmax(), 0] / size[0]), "box": [*low[1:].tolist(), *high[1:].tolist()]}


def spot_fields(spot: Spot) -> dict[str, Any]:
    """A spot as the window reads it."""
    return {"t": spot.t, "point": [float(each) for each in spot.point], "label": spot.label}


def _marks(controls: LineageControls, doubted: list[Spot]) -> list[Spot]:
    """The nuclei to point out on the slices that miss them: those in question, and those that a command could take."""
    lineage, size, selected = controls.session.lineage, controls.session.voxel_size, controls.selected
    rows = [row_of(lineage, spot.nucleus) for spot in doubted]
    if selected and (row := row_of(lineage, selected.nucleus)) is not None:
        rows += [row, sister(lineage, row)]
    if selected and controls.waiting and controls.waiting.on_selected:
        frame = np.flatnonzero(lineage.nuclei["t"] == selected.t)
        away = np.linalg.norm(lineage.nuclei[POSITION].to_numpy()[frame] - np.multiply(selected.point, size), axis=1)
        rows += frame[np.argsort(away)[:MARKED_NEIGHBOURS]].tolist()
    return [spot_of(lineage, row, size) for row in dict.fromkeys(rows) if row is not None]


def _cells(lineage: Lineage, t: int) -> pd.DataFrame:
    return lineage.nuclei[(lineage.nuclei["t"] == t) & lineage.is_cell]


def _radius(cells: pd.DataFrame) -> float:
    return float(np.cbrt((cells["volume_um3"].median() if len(cells) else USUAL_VOLUME_UM3) * 0.75 / np.pi))


def _name(session: Session, spot: Spot) -> str:
    row = row_of(session.lineage, spot.nucleus)
    return "" if row is None else str(session.names[session.lineage.nuclei["track"].iloc[row]])


def _about(session: Session, spot: Spot) -> str:
    lineage = session.lineage
    if (row := row_of(lineage, spot.nucleus)) is None:
        return "No nucleus is at the ring."
    nucleus, parent = lineage.nuclei.iloc[row], lineage.parents[row]
    parts = [f"Nucleus {spot.label} of cell {_name(session, spot)}", f"{nucleus['volume_um3']:,.0f} µm³"]
    parts += [STATUS[nucleus["status"]]] if nucleus["status"] in STATUS else []
    if parent != NO_PARENT:
        t, label = nucleus_at(lineage, parent)
        sure = "" if pd.isna(nucleus["link_probability"]) else f" ({nucleus['link_probability']:.0%} sure)"
        parts.append(f"{'daughter of' if lineage.child_counts[parent] == 2 else 'was'} {label} in frame {t}{sure}")
    children = [nucleus_at(lineage, int(child)) for child in np.flatnonzero(lineage.parents == row)]
    if len(children) == 2:
        parts.append(f"divides into {children[0][1]} and {children[1][1]}")
    elif children:
        parts.append(f"becomes {children[0][1]} in frame {children[0][0]}")
    if words := [word for word, on in tagged_tracks(lineage, session.log.tags()).items() if on[nucleus["track"] - 1]]:
        parts.append(f"tagged {', '.join(words)}")
    return "  ·  ".join(parts)
