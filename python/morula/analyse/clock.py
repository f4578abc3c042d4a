"""A common clock for embryos whose movies start at different ages."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from morula.analyse.embryo import WHOLE_STAGE, MeasuredEmbryo
from morula.errors import MorulaError
from morula.mentions import option
from morula.words import listed

GIVEN, COUNT, FIRST_FRAME, ESTIMATED, NONE = "given", "count", "first frame", "estimated", "none"
"""What an embryo's time 0 rests on. With the last two it is in no test of time."""
ARREST_MIN = 960.0
"""Longer than a cycle. A movie so long that holds no wave of divisions is of an embryo that has stopped."""
MID_WAVE = 3 / 4
"""The share of a stage's cells that is reached halfway through its wave of divisions, where the count rises fastest."""
WAVES = [int(MID_WAVE * 2**generation) for generation in (4, 5, 6, 7, 3, 2, *range(8, 16))]
"""Counts to align at, the best first. The early waves are the sharpest, but those of few cells rest on one division."""


@dataclass(frozen=True)
class CommonClock:
    """The frame number at which each embryo's time is 0, and what that rests on."""

    zeros: dict[str, float]
    sources: dict[str, str]
    cells: int | None = None
    """The count that the embryos pass at time 0, if they are aligned at one."""
    notes: list[str] = field(default_factory=list)

    def holds(self, embryo: MeasuredEmbryo) -> bool:
        """Whether the embryo's times can be tested against the others'."""
        return self.sources[embryo.name] not in (ESTIMATED, NONE)

    def time(self, embryo: MeasuredEmbryo, t: "pd.Series[float]") -> "pd.Series[float]":
        """The time of these frames in minutes, or in frames where the interval is not known."""
        return (t - self.zeros[embryo.name]) * (embryo.interval or 1)


def common_clock(embryos: Sequence[MeasuredEmbryo]) -> CommonClock:
    """Align embryos by the user's times or count, else by the wave that most of them hold. One keeps its own time."""
    zeros = {each.name: float(each.lineage.nuclei["t"].min()) if len(each.nuclei) else 0.0 for each in embryos}
    sources = dict.fromkeys(zeros, FIRST_FRAME)
    if any(each.start_min is not None for each in embryos):
        for each in embryos:
            if each.start_min is None:
                raise MorulaError(
                    f"{each.name} has no start time. Give {option('start_times')} for every embryo, or for none."
                )
            if each.start_min and not each.interval:
                raise MorulaError(f"{each.name} has a start time, but no interval. Give {option('interval')} too.")
            zeros[each.name] -= each.start_min / each.frame_min
        return CommonClock(zeros, dict.fromkeys(zeros, GIVEN))
    asked, movies = embryos[0].align_at, [each for each in embryos if len(each.counts) > 1 and not each.failed]
    if not asked and (len(embryos) == 1 or not movies):
        return CommonClock(zeros, sources)
    cells = asked or _shared_count(movies)
    aligned = [each for each in movies if np.isfinite(passes(each, cells))]
    if asked and not aligned:
        raise MorulaError(
            f"No whole embryo passes {cells} cells in its movie. Give {option('align_at')} a count that they pass."
        )
    if not asked and len(aligned) < len(movies) and _side_by_side(movies):
        note = f"Not every embryo passes {cells} cells, but all start at one stage, so they count from there."
        return CommonClock(zeros, sources, None, [note])
    sources = dict.fromkeys(zeros, NONE)
    if not aligned:
        return CommonClock(zeros, sources, None, [_unplaced(embryos)])
    for each in aligned:
        zeros[each.name], sources[each.name] = passes(each, cells), COUNT
    clock = CommonClock(zeros, sources, cells)
    while placed := _place_one(clock, movies):
        zeros[placed[0]], sources[placed[0]] = placed[1], ESTIMATED
    if len(embryos) > 1:
        clock.notes.append(
            f"Time 0 is when each embryo passes {cells} cells, so a delay before that does not show. To see one, give "
            f"each embryo's age at its first frame with {option('start_times')}."
        )
    if guessed := [name for name, source in sources.items() if source == ESTIMATED]:
        clock.notes.append(
            f"No movie of {listed(guessed)} passes {cells} cells. Each is drawn where the others have as many cells, "
            "and is in no test of time."
        )
    if lost := [each for each in embryos if sources[each.name] == NONE]:
        clock.notes.append(_unplaced(lost))
    return clock


def passes(embryo: MeasuredEmbryo, cells: float) -> float:
    """The frame number, with a fraction, at which a whole embryo's count rises past this one; NaN if it does not.

    The counts are sorted first, so that a frame with false or missed nuclei moves it by that one frame at most.
    """
    counts = embryo.counts.drop(embryo.cut_frames)
    rising, level = np.sort(counts.to_numpy()), cells - 0.5
    if not _is_counted(embryo) or len(counts) < 2 or not counts.iloc[0] < level < counts.iloc[-1]:
        return np.nan
    after = int(np.searchsorted(rising, level))
    return float(np.interp(level, rising[after - 1 : after + 1], counts.index[after - 1 : after + 1]))


def _shared_count(movies: Sequence[MeasuredEmbryo]) -> int:
    """The middle of the wave that the most movies hold; or another count, if more of them pass that."""
    ends = np.array([each.counts.iloc[[0, -1]] for each in movies if _is_counted(each)]).reshape(-1, 2)
    counts = np.arange(2, max(ends.max(initial=0), 2) + 1)
    passing = ((ends[:, :1] < counts) & (counts <= ends[:, 1:])).sum(axis=0)
    best = counts[passing == passing.max()]
    return next((count for count in WAVES if count in best), int(best[len(best) // 2]))


def _is_counted(embryo: MeasuredEmbryo) -> bool:
    return not (embryo.failed or embryo.is_partial)


def _side_by_side(movies: Sequence[MeasuredEmbryo]) -> bool:
    """Whether they start at one stage, and are all long enough for a wave. Arrested embryos must stay in the tests."""
    firsts = [each.counts.iloc[0] for each in movies]
    minutes = [np.ptp(each.counts.index) * each.frame_min for each in movies]
    return bool(min(firsts) >= WHOLE_STAGE * max(firsts) and min(minutes) >= ARREST_MIN)


def _place_one(clock: CommonClock, movies: Sequence[MeasuredEmbryo]) -> tuple[str, float] | None:
    """The next embryo that passes counts which those on the clock pass too, and its zero."""
    placed = [each for each in movies if clock.sources[each.name] != NONE]
    for embryo in (each for each in movies if each not in placed):
        counts = np.unique(embryo.counts)
        own, *others = (pd.Series([passes(each, count) for count in counts]) for each in (embryo, *placed))
        usual = pd.concat(map(clock.time, placed, others), axis="columns").median(axis="columns")
        if len(zeros := (own - usual / (embryo.interval or 1)).dropna()):
            return embryo.name, float(zeros.median())
    return None


def _unplaced(embryos: Sequence[MeasuredEmbryo]) -> str:
    return (
        f"No wave of divisions ties {listed([each.name for each in embryos])} to a common clock. Each counts from its "
        f"own first frame, and is in no test of time. Give their ages with {option('start_times')}."
    )
