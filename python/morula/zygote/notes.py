"""What the user should know about one embryo's results, on the command line and in the report."""

from collections.abc import Iterator

import pandas as pd

from morula.zygote import flags
from morula.zygote.pages import EVENT_NAMES, USUAL
from morula.zygote.records import Settings
from morula.zygote.summaries import events_of

LONGEST_QUIET_GAP = 3
"""Frames without a measurement just before an event. More make its time worth a note."""


def notes_on(frames: pd.DataFrame, pixel_um: float, settings: Settings, interval: float | None) -> Iterator[str]:
    """A sentence or two for each matter."""
    if settings.well_diameter:
        yield f"A well of {settings.well_diameter:g} um gives pixels of {pixel_um:g} um."
    if settings.start is not None and not interval:
        yield "--start has no effect without --interval."
    measured = frames[frames["flag"] == ""]
    if (frames["flag"] == flags.EMPTY).all():
        yield f"No zygote was found. If the well is not empty, check the pixel size of {pixel_um:g} um."
    elif measured.empty:
        yield f"No frame could be measured. {flags.MEANINGS[frames['flag'].mode()[0]]}."
    else:
        least, most, _ = USUAL["cm_size_um2"]
        if not least <= (area := measured["cm_size_um2"].median()) <= most:
            yield f"A cytoplasm of {area:.0f} um2 is unusual. Check the outlines and the pixel size."
        events = events_of(frames)
        for name, text in EVENT_NAMES.items():
            t = events[f"{name}_t"]
            before = measured["t"][measured["t"] < t].max()
            if frames["t"].between(before, t, inclusive="neither").sum() > LONGEST_QUIET_GAP:
                yield f"{text} between frames {before} and {t}, but those between them could not be measured."
