"""Which stretch of development each group was filmed for, and so what the groups can be compared by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from morula.analyse.clock import NONE, CommonClock
from morula.analyse.embryo import WHOLE_STAGE, MeasuredEmbryo

LIKE_TIME = 0.1
"""A share of the longest movie. Groups that start or end further apart differ by a part of a wave of divisions."""


@dataclass(frozen=True)
class Spans:
    """Movies that start or end earlier in one group would make it look delayed."""

    same_start: bool
    same_end: bool
    """Whether the groups' movies end at about the same time or cell count."""
    ends_together: bool
    """Whether all of them end within a frame, so that their last cell counts can be compared."""
    counts: dict[str, int]
    """Each embryo's cells when the first of the movies ends, if they do not end together."""

    @property
    def alike(self) -> bool:
        """Whether the groups' cells are seen for the same parts of their lives."""
        return self.same_start and self.same_end

    @property
    def notes(self) -> list[str]:
        """What is compared in place of what."""
        notes = ["The movies end at different times, so cell counts are compared when the first one ends."]
        ends = "The groups' movies end at different stages, so their shares are compared by stage, and not at the end."
        lives = "The groups' movies show different stretches of development, so means over a cell's life are compared "
        lives += "only for cells that were seen from birth to division, at stages where most were."
        return notes * bool(self.counts) + [ends] * (not self.same_end) + [lives] * (not self.alike)


def find_spans(embryos: Sequence[MeasuredEmbryo], clock: CommonClock) -> Spans:
    """The spans of the embryos that are in a group and in tests."""
    tested = [each for each in embryos if each.group and not each.failed and len(each.counts)]
    if len({each.group for each in tested}) < 2:
        return Spans(True, True, True, {})
    times = {each.name: clock.time(each, each.counts.index.to_series()) for each in tested}
    rows = pd.DataFrame(
        [(each.group, *times[each.name].iloc[[0, -1]], *each.counts.iloc[[0, -1]]) for each in tested],
        columns=["group", "start", "end", "first", "last"],
    )
    groups, longest = rows.groupby("group").median(), (rows["end"] - rows["start"]).max()
    known = all(clock.sources[each.name] != NONE for each in tested)

    def same(time: str, cells: str) -> bool:
        timely = known and np.ptp(groups[time]) <= LIKE_TIME * longest
        return bool(timely or groups[cells].min() >= WHOLE_STAGE * groups[cells].max())

    timed = [each for each in tested if clock.holds(each)]
    step = max(each.step_min / (1 if each.interval else each.frame_min) for each in tested)
    together = bool(len(timed) == len(tested) and np.ptp(rows["end"]) <= step)
    counts = {}
    if not together and len({each.group for each in timed}) > 1:
        until = min(times[each.name].iloc[-1] for each in timed) + 1e-6
        seen = {each.name: each.counts[times[each.name] <= until] for each in timed}
        counts = {name: int(own.iloc[-1]) for name, own in seen.items() if len(own)}
    return Spans(same("start", "first"), same("end", "last"), together, counts)
