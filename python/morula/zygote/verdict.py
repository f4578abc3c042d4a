"""Whether a zygote's results can be trusted, from its own measurements."""

from collections.abc import Collection, Iterator, Mapping

import pandas as pd

from morula.results.manifest import Verdict
from morula.verdict.findings import Finding, verdict_of
from morula.words import count, listed
from morula.zygote import flags
from morula.zygote.outlines.pronucleus_tracks import USUAL_COUNT
from morula.zygote.parameters import PARAMETERS, USUAL
from morula.zygote.summaries import EVENT_NAMES

MOST_LOST = 0.2
"""The share of the frames before the cleavage that may go unmeasured without a doubt."""
LONGEST_GAP = 3
"""So many frames just before an event may go unmeasured. With more, its time is vague."""
LEAST_AREA_KEPT, STEP_FRAMES = 0.85, 5
"""The share of its area that a zygote keeps from so many frames to the next so many. A daughter cell has 0.63."""
LONGEST_WAIT_MIN = 360
"""The longest wait from the fading to the cleavage that raises no doubt. Two to three hours are usual."""


def judge_embryo(frames: pd.DataFrame, embryo: pd.Series, pixel_um: float) -> Verdict:
    """An embryo's verdict, from its rows of `frames.csv` and of `embryos.csv`, so a person's corrections count."""
    measured = frames[frames["flag"] == ""]
    if measured.empty:
        return verdict_of([_nothing_measured(frames, pixel_um)], "")
    findings = [*_sizes(embryo), *_lost_frames(frames), *_missed_cleavage(measured, embryo)]
    findings += [*_pronuclei(embryo), *_vague_events(frames, measured, embryo)]
    return verdict_of(findings, "The sizes are usual, two pronuclei are seen, and nothing speaks against the events.")


def judge_cohort(verdicts: Mapping[str, Verdict], unread: Collection[str]) -> Verdict:
    """A cohort's verdict, from each embryo's by its name. The `unread` ones could not be measured at all."""
    failed = [*(name for name, each in verdicts.items() if each.state == "failed"), *unread]
    doubted = [name for name, each in verdicts.items() if each.state == "check"]
    good = len(verdicts) + len(unread) - len(failed) - len(doubted)
    reason = f"{good} of {count(len(verdicts) + len(unread), 'embryo')} {'is' if good == 1 else 'are'} good."
    reason += f" Look at the report{'s' * (len(doubted) > 1)} of {listed(doubted)}." * bool(doubted)
    reason += f" Nothing was measured in {listed(failed)}." * bool(failed)
    causes = list(dict.fromkeys(cause for each in verdicts.values() for cause in each.causes))
    if not (good or doubted):
        return Verdict(state="failed", causes=causes, reason=reason)
    return Verdict(state="check" if doubted or failed else "good", causes=causes, reason=reason)


def _nothing_measured(frames: pd.DataFrame, pixel_um: float) -> Finding:
    if (frames["flag"] == flags.EMPTY).all():
        text = f"No zygote was found. If the well is not empty, check the pixel size of {pixel_um:g} um."
        return Finding("failed", "pixel size", text)
    return Finding("failed", "frames", f"No frame could be measured. {flags.MEANINGS[frames['flag'].mode()[0]]}.")


def _sizes(embryo: pd.Series) -> Iterator[Finding]:
    """A wrong pixel size shows most in the cytoplasm's area, so it is not blamed where that is usual."""
    unusual = [name for name, usual in USUAL.items() if embryo[name] < usual.least or embryo[name] > usual.most]
    sizes = (
        f"{PARAMETERS[name].description.lower()} ({embryo[name]:,.0f} {PARAMETERS[name].unit})" for name in unusual
    )
    text = f"These sizes are unusual: {', '.join(sizes)}."
    if "cm_size_um2" in unusual:
        yield Finding("check", "pixel size", f"{text} Check the outlines and the pixel size.")
    elif unusual:
        yield Finding("check", "outlines", f"{text} Check the outlines.")


def _lost_frames(frames: pd.DataFrame) -> Iterator[Finding]:
    """Frames that a person left out are no fault."""
    early = frames["flag"][~frames["flag"].isin([flags.CLEAVED, flags.ERASED])]
    if len(lost := early[early != ""]) > MOST_LOST * len(early):
        reason = flags.MEANINGS[lost.mode()[0]].lower()
        yield Finding("check", "frames", f"{len(lost)} of {len(early)} frames could not be measured: {reason}.")


def _missed_cleavage(measured: pd.DataFrame, embryo: pd.Series) -> Iterator[Finding]:
    remedy = "If the embryo has cleaved, erase the cytoplasm in its frames with two cells."
    areas = measured["cm_size_um2"]
    before = areas.rolling(STEP_FRAMES, min_periods=1).median().shift()
    kept = areas[::-1].rolling(STEP_FRAMES, min_periods=2).median()[::-1] / before
    wait = measured["time_min"].max() - embryo["pn_fading_min"]
    if kept.min() < LEAST_AREA_KEPT:
        t = measured["t"].iloc[int((areas / before).where(kept < LEAST_AREA_KEPT).argmin())]
        yield Finding("check", "events", f"The cytoplasm loses {1 - kept.min():.0%} of its area at frame {t}. {remedy}")
    elif wait > LONGEST_WAIT_MIN:
        text = f"There is still one cell {wait / 60:.0f} hours after the pronuclei fade, though two to three are usual."
        yield Finding("check", "events", f"{text} {remedy}")


def _pronuclei(embryo: pd.Series) -> Iterator[Finding]:
    if embryo["pn_count"] != USUAL_COUNT:
        seen = count(int(embryo["pn_count"]), "pronucleus was", "pronuclei were")
        yield Finding("check", "pronuclei", f"{seen} found, where two are usual. Check the outlines.")
    if embryo["pn_fading_t"] == embryo["cleavage_t"]:
        text = (
            f"The pronuclei are outlined until the cleavage in frame {embryo['cleavage_t']:.0f}, but real ones fade "
            "hours before it. Check the frames before that one."
        )
        yield Finding("check", "events", text)


def _vague_events(frames: pd.DataFrame, measured: pd.DataFrame, embryo: pd.Series) -> Iterator[Finding]:
    for name, event in EVENT_NAMES.items():
        t = embryo[f"{name}_t"]
        before = measured["t"][measured["t"] < t].max()
        skipped = frames["flag"][frames["t"].between(before, t, inclusive="neither")]
        if len(skipped) > LONGEST_GAP:
            text = f"{event} between frames {before} and {t:.0f}, but those between them could not be measured."
            yield Finding("check", "frames", text)
