"""When an early model hands over to a late one.

Only the early model's counts decide, from the first frame on, so the answer does not depend on which frames were
already done, on the order in which workers finish, or on corrections. There is one switch and no way back.
"""

from collections.abc import Iterable
from dataclasses import dataclass

AVERAGE_FROM = 32
SWITCH_AT = 48
AVERAGE_TO = 64
"""The three are counts of nuclei, as in BlastoSPIM's paper."""
STEADY_FRAMES = 3
"""A count is reached when this many frames in a row have it, so one over-segmented frame decides nothing."""


@dataclass(frozen=True)
class Handover:
    """The frames at which the models take turns; each is None where the movie ends before."""

    average_from: int | None
    switch: int | None
    average_until: int | None

    def is_late(self, t: int) -> bool:
        """Whether the frame's labels are the late model's."""
        return self.switch is not None and t >= self.switch

    def is_averaged(self, t: int) -> bool:
        """Whether both models segment the frame."""
        has_begun = self.average_from is not None and t >= self.average_from
        return has_begun and (self.average_until is None or t < self.average_until)


def find_handover(counts: Iterable[tuple[int, int]]) -> Handover:
    """Find the handover from each frame's number and count, in order. No more of them are taken than the answer
    needs."""
    least = (AVERAGE_FROM, SWITCH_AT, AVERAGE_TO + 1)
    runs: list[list[int]] = [[] for _ in least]
    for t, count in counts:
        if count == 0:  # A blank frame says nothing about the embryo.
            continue
        for run, needed in zip(runs, least, strict=True):
            if len(run) < STEADY_FRAMES:
                run[:] = [*run, t] if count >= needed else []
        if len(runs[-1]) == STEADY_FRAMES:
            break
    # A run that the movie's end cuts short counts, so that a single late stack gets the late model.
    return Handover(*(run[0] if run else None for run in runs))
