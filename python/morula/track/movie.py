"""Tracking a whole movie."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.errors import MorulaError
from morula.lineage import KEY, PARENT, POSITION, Lineage, Pin, Status
from morula.lineage.pauses import find_pauses
from morula.mentions import option
from morula.register.transforms import registered_positions, transform_table
from morula.track.debris import never_born
from morula.track.embryos import Anchor, number_embryos
from morula.track.estimate import Estimate
from morula.track.links import Links
from morula.track.nodes import Nodes, in_order
from morula.track.pins import Constraints, Decisions
from morula.track.poses import find_poses, refine_poses
from morula.track.probabilities import link_probabilities
from morula.track.review.rows import review_table, rival_rows
from morula.track.solution import Solution, Tracking, with_parents
from morula.track.solver.passes import Pass, run_pass
from morula.track.solver.rivals import find_rivals

MOST_PASSES = 5
"""A bound on the time, for a movie whose links never settle."""
SETTLED = 0.0005
"""Passes end when no more than this share of the nuclei change their parent."""
RESULT_COLUMNS = [*PARENT, "link_probability", "status", "track"]


def track(
    nuclei: pd.DataFrame,
    *,
    pins: Sequence[Pin] = (),
    method: str = "global",
    embryo: int | None = None,
    anchor: Anchor | None = None,
) -> Tracking:
    """Register the frames and link the nuclei into a lineage.

    `nuclei` has `t, label, z_um, y_um, x_um`. It may have `volume_um3`, `brightness` and the voxels' covariance
    (`zz_um2`, `zy_um2` and so on), each of which helps. `embryo` chooses among several in the field; they count
    from 1, the one with the most nuclei first, and 0 takes all nuclei as one. With an `anchor`, the embryo that
    was tracked before keeps its number.
    `method` is `global`, or `paper` for the published baseline.
    """
    nuclei = checked(nuclei)
    if method not in ("global", "paper"):
        raise MorulaError(f"There is no tracking method '{method}'. Choose global or paper.")
    if nuclei.empty:
        lineage = with_parents(nuclei, np.zeros(0, np.intp)).assign(link_probability=np.nan, status=Status.OK.value)
        return Tracking(Lineage(lineage), transform_table([], np.zeros((0, 4, 4)), [], []), review_table([]))
    nodes, others, notes = one_embryo(Nodes(nuclei), 1 if embryo is None else embryo, anchor)
    if method == "paper":
        return _as_in_the_paper(nodes.table, others, pins, notes)
    decisions = Decisions.of(pins, nodes.row_of, others)
    constraints = Constraints(nodes, decisions)
    poses, close_call, links = find_poses(nodes, constraints)
    found, poses = settle(nodes, poses, links, constraints)
    rivals = find_rivals(found.events, found.chosen, found.excess)
    probability = link_probabilities(nodes, found, rivals, close_call)
    contests = list(rival_rows(nodes, found.events, rivals, found.standing(found.estimate.links)))
    solution = Solution(nodes, poses, close_call, found.estimate.links, probability, contests)
    return solution.tracking(constraints, others, notes + _pause_notes(nodes) + decisions.notes)


def settle(nodes: Nodes, poses: Floats, links: Links, constraints: Constraints) -> tuple[Pass, Floats]:
    """The last pass over the whole movie, and its poses. The first starts from these links between nearest nuclei."""
    estimate, everything = Estimate.of(links, provisional=True), np.ones(nodes.size, bool)
    for _ in range(MOST_PASSES):
        found = run_pass(nodes, poses, estimate, constraints, everything, everything)
        settled = not estimate.provisional and np.mean(found.estimate.links.parent != estimate.links.parent) <= SETTLED
        estimate, poses = found.estimate, refine_poses(nodes, poses, found.estimate.links)
        constraints.barren[:-1] |= (unborn := never_born(nodes, estimate.links, constraints))
        if settled and not (unborn & estimate.links.newborn).any():
            break
    return found, poses


def checked(nuclei: pd.DataFrame) -> pd.DataFrame:
    """The table `in_order`, without the results of an earlier tracking."""
    for wrong, problem in (
        (nuclei.duplicated(KEY).to_numpy(), "is listed twice"),
        (~np.isfinite(nuclei[POSITION].to_numpy(float, na_value=np.nan)).all(1), "has no position"),
    ):
        if wrong.any():
            t, label = nuclei[KEY].to_numpy()[wrong.argmax()]
            raise MorulaError(f"Nucleus {label} of frame {t} {problem}. Correct that row of the table.")
    return in_order(nuclei.drop(columns=RESULT_COLUMNS, errors="ignore"))


def one_embryo(nodes: Nodes, wanted: int, anchor: Anchor | None) -> tuple[Nodes, pd.DataFrame, list[str]]:
    """The wanted embryo, the nuclei of the others, and a note if there are any."""
    if wanted == 0:
        return nodes, nodes.table[:0], []
    number, table = number_embryos(nodes, anchor), nodes.table
    count = len(np.unique(number))
    if wanted not in number:
        raise MorulaError(
            f"There is no embryo {wanted}: the field has {count}. Choose another with {option('embryo')}."
        )
    if count == 1:
        return nodes, table[:0], []
    places = [
        f"{k} has about {nuclei.groupby('t').size().median():.0f} nuclei around "
        f"x = {nuclei['x_um'].median():.0f}, y = {nuclei['y_um'].median():.0f} um"
        for k, nuclei in table.groupby(number)
    ]
    note = (
        f"The field has {count} embryos ({'; '.join(places)}). Embryo {wanted} was tracked. Choose another with "
        f"{option('embryo')}, or give {option('embryo', 0)} if they are all one."
    )
    return Nodes(table[number == wanted].reset_index(drop=True)), table[number != wanted], [note]


def _pause_notes(nodes: Nodes) -> list[str]:
    return [
        f"There is a gap in the movie between frames {last} and {following}. Check the links across it."
        + f" In it the nuclei grew by {gain}, so no cell cycle that reaches into it counts as complete." * (gain > 0)
        for last, following, gain in find_pauses(nodes.table["t"]).to_numpy().tolist()
    ]


def _as_in_the_paper(nuclei: pd.DataFrame, others: pd.DataFrame, pins: Sequence[Pin], notes: list[str]) -> Tracking:
    from morula.register.paper import register_frames
    from morula.track.paper import link_frames

    if pins:
        raise MorulaError(
            f"The paper's method cannot keep corrections to the lineage. Use {option('method', 'global')}."
        )
    transforms = register_frames(nuclei)
    table = with_parents(nuclei, link_frames(nuclei, registered_positions(nuclei, transforms)))
    table = pd.concat([table.assign(status=Status.OK.value), others.assign(status=Status.OTHER_EMBRYO.value)])
    return Tracking(Lineage(table.assign(link_probability=np.nan)), transforms, review_table([]), tuple(notes))
