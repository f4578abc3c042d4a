"""The small pictures beside the image: two rows, each with a side view and then three nuclei to compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from morula.correct.following import row_of, spot_of
from morula.correct.spot import Spot
from morula.fiji.corrector.lineages import LineageControls
from morula.lineage import NO_PARENT, POSITION
from morula.track import named_nuclei

TitledSpot = tuple[str, Spot | None]
"""A title, and what it shows."""
IN_A_ROW = 3
RIVALS = ("link", "sister")
"""The fixes that give a nucleus another parent."""


@dataclass(frozen=True)
class Comparison:
    """What the selection, or the doubt under review, is judged against."""

    headings: tuple[str, str] = ("", "")
    rows: tuple[Sequence[TitledSpot], Sequence[TitledSpot]] = ((), ())
    links: Sequence[tuple[Spot, Spot, bool]] = field(default_factory=list)
    """Parent and child, and whether that link is only proposed."""

    @property
    def nuclei(self) -> list[Spot]:
        """Each that is shown, once."""
        return list(dict.fromkeys(spot for row in self.rows for _, spot in row if spot and spot.label))


def around_selection(controls: LineageControls) -> Comparison:
    """The selected cell in the frames before and after, and below it the other cell of a division."""
    if not (spot := controls.selected):
        return Comparison()
    before, after = (None if t is None else controls.followed(t) for t in _beside(controls, spot.t))
    sister = next((each for each in _children(controls, _parent(controls, spot)) if each != spot), None)
    other = next((each for each in _children(controls, spot) if each != after), None)
    second = [("", None), ("Sister", sister), ("Other daughter", other if after and after.label else None)]
    return Comparison(rows=([("Before", before), ("Selected", spot), ("After", after)], second))


def around_doubt(controls: LineageControls, doubt: pd.Series) -> Comparison:
    """Every nucleus that a doubt names, each in its own frame. Where there is a rival parent, it has the second row."""
    z, y, x = np.divide(doubt[POSITION].to_numpy(float), controls.session.voxel_size).tolist()
    own = _spot(controls, int(doubt["t"]), int(doubt["label"])) or Spot(int(doubt["t"]), (z, y, x))
    named = [spot for nucleus in named_nuclei(doubt) if (spot := _spot(controls, *nucleus))]
    if doubt["kind"] == "gap" and len(named) == 2:
        tiles = [("Last seen", named[0]), ("Missing", own), ("Seen again", named[1])]
        return Comparison(("As it is", ""), (tiles, []), [(named[0], named[1], False)])

    parent = _parent(controls, own)
    born = _children(controls, parent)
    links = [(parent, child, False) for child in born if parent]
    before, after = (None if t is None else controls.carried(own, t) for t in _beside(controls, own.t))
    first: list[TitledSpot] = [("Before", parent or before), ("In doubt", own), ("After", after)]
    if len(born) == 2:
        first = [("Mother", parent), ("In doubt", own), ("Sister", born[born[0] == own])]
    elif later := _children(controls, own):
        first[2] = ("Daughter" if len(later) == 2 else "After", later[0])

    if doubt["fix"] in RIVALS and (rival := _spot(controls, int(doubt["other_t"]), int(doubt["other_label"]))):
        if doubt["fix"] == "sister":
            second: list[TitledSpot] = [("Mother", rival), ("In doubt", own), ("Sister", named[-1])]
        else:
            displaced = [("Now linked to it", each) for each in _children(controls, rival) if each != own]
            second = [("Before", rival), ("In doubt", own), *displaced[:1]]
        links += [(rival, spot, True) for title, spot in second[1:] if spot and title in ("In doubt", "Sister")]
        return Comparison(("R keeps it as it is", "F chooses this instead"), (first, second), links)
    role = {"split": "The larger piece", "merged": "The hidden cell"}.get(doubt["kind"], "Named")
    others: list[TitledSpot] = [(role, spot) for spot in named if spot not in dict(first).values()]
    others += [("Other daughter", spot) for spot in _children(controls, own)[1:] if len(born) < 2]
    return Comparison(("As it is", ""), (first, others[:IN_A_ROW]), links)


def _beside(controls: LineageControls, t: int) -> tuple[int | None, int | None]:
    frames = controls.session.frames
    at = frames.index(t)
    return frames[at - 1] if at else None, frames[at + 1] if at + 1 < len(frames) else None


def _spot(controls: LineageControls, t: int, label: int) -> Spot | None:
    row = row_of(controls.session.lineage, (t, label))
    return None if row is None else spot_of(controls.session.lineage, row, controls.session.voxel_size)


def _parent(controls: LineageControls, spot: Spot) -> Spot | None:
    lineage = controls.session.lineage
    if (row := row_of(lineage, spot.nucleus)) is None or lineage.parents[row] == NO_PARENT:
        return None
    return spot_of(lineage, int(lineage.parents[row]), controls.session.voxel_size)


def _children(controls: LineageControls, spot: Spot | None) -> list[Spot]:
    lineage = controls.session.lineage
    if spot is None or (row := row_of(lineage, spot.nucleus)) is None:
        return []
    return [spot_of(lineage, int(each), controls.session.voxel_size) for each in np.flatnonzero(lineage.parents == row)]
