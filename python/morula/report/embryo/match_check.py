"""What the page needs to show the matches in the pictures, and to let a person change them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from morula.analyse.stained import StainedEmbryo
from morula.lineage import POSITION
from morula.match.matching import SURE
from morula.report.embryo.terms import cell_names
from morula.report.page import Widget
from morula.results.folder import MATCH_CHANGES
from morula.tables.cells import guarded

SCRIPTS = ("../explorer/canvas.js", "choices.js", "views.js", "match.js")
OFFERED = 4
"""So many of the nearest cells are offered for each stained nucleus, beside those that have any chance."""


class CheckPlanes(BaseModel):
    """Pictures on one grid in the stack, as data addresses."""

    corner_um: list[float]
    """The middle of the first pixel."""
    step_um: list[float]
    shape: tuple[int, int, int]
    stack: dict[str, list[str]]
    """The stack's pictures, by channel."""
    movie: list[str] = []
    """The frame that was matched, bent to lie like the stack."""


@dataclass(frozen=True, eq=False)
class MatchCheck:
    """A stained embryo with what it takes to check it."""

    embryo: StainedEmbryo
    planes: CheckPlanes | None
    stained_rows: pd.DataFrame
    live_rows: pd.DataFrame
    """The two halves of a row in the file of changes."""
    other_rows: pd.DataFrame
    """The rows of the file of changes about other nuclei, which a save keeps."""


def match_widget(check: MatchCheck, cells: pd.Index) -> Widget:
    """`cells` has the tracks in the order in which the explorer numbers them."""
    embryo, matching = check.embryo, check.embryo.matching
    points = embryo.stained[POSITION].to_numpy(float)
    distances = np.linalg.norm(points[:, None] - matching.places_um, axis=2)
    offered = (distances.argsort(1).argsort(1) < OFFERED) | (matching.shares[:, :-1] > 0)
    stained = [
        {
            "label": int(embryo.stained["label"].iloc[row]),
            "zyx": points[row].round(1).tolist(),
            "owner": int(matching.owner[row]),
            "pin": embryo.pins.get(row),
            "chances": {
                int(at): round(float(matching.shares[row, at]), 3) for at in (*np.flatnonzero(offered[row]), -1)
            },
            "stains": {
                name: float(stain.log_odds[row])
                for name, stain in embryo.stains.items()
                if np.isfinite(stain.log_odds[row])
            },
            "text": text,
        }
        for row, text in enumerate(_texts(check.stained_rows))
    ]
    live = pd.DataFrame({"name": cell_names(embryo.live), "label": embryo.live["label"].to_numpy()}).assign(
        zyx=matching.places_um.round(1).tolist(),
        cell=cells.get_indexer(pd.Index(embryo.live["track"])),
        text=_texts(check.live_rows),
    )
    columns = [*check.stained_rows, *check.live_rows]
    file = {"name": MATCH_CHANGES, "header": ",".join(columns), "others": _texts(check.other_rows[columns])}
    data = {
        "stack": embryo.name,
        "stained": stained,
        "live": live.to_dict("records"),
        "sure": SURE,
        "file": file | {"nobody": "," * (len(check.live_rows.columns) - 1)},
        "planes": check.planes and check.planes.model_dump(),
    }
    return Widget("morula.report", "match", SCRIPTS, data)


def _texts(rows: pd.DataFrame) -> list[str]:
    return rows.map(guarded).to_csv(index=False, header=False).splitlines()
