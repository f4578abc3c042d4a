"""One embryo, from its movie to its results folder."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from morula import __version__
from morula.folders.digests import digest
from morula.folders.outputs import remove_outputs, renewing
from morula.images import Planes, other_focal_planes
from morula.masks.folder import MaskClass, Masks, writing_masks
from morula.mentions import option
from morula.progress import Progress, counted
from morula.report.page import write_page
from morula.results.manifest import Verdict
from morula.tables import write_table
from morula.threads import ahead
from morula.zygote import flags, records
from morula.zygote.classes import CLASSES, ClassMask, is_cytoplasm
from morula.zygote.movies import detect_in_movie, images_of
from morula.zygote.network import Segmenter
from morula.zygote.outlines.class_masks import outline_movie
from morula.zygote.parameters import FURTHER, PARAMETERS, measure_frame
from morula.zygote.records import OUTPUTS, ZygoteRecord, ZygoteSettings
from morula.zygote.report.pages import embryo_page
from morula.zygote.report.slider_pictures import SliderPictures
from morula.zygote.scale import check_scale, pixel_size_of
from morula.zygote.summaries import ZygoteTables, events_of, summarise
from morula.zygote.verdict import judge_embryo

WORKFLOW = "zygote"
SHOWN_AFTER_CLEAVAGE = 20
"""The report shows so many cleaved frames: enough to check the cleavage, and the page stays small."""
WRITERS = 4
"""This many threads write masks. Each write waits for the disk, which serves several in the time of one."""


@dataclass(frozen=True, eq=False)
class MeasuredZygote:
    """What was measured, and what the user should know about it."""

    tables: ZygoteTables
    notes: tuple[str, ...]
    verdict: Verdict


def measure_embryo(
    name: str, planes: Planes, folder: Path, settings: ZygoteSettings, segment: Segmenter, progress: Progress
) -> MeasuredZygote:
    """Outline the frames unless that is done, then measure the current masks, a person's corrections included."""
    pixel_um, interval = pixel_size_of(planes, settings), settings.interval or planes.interval
    check_scale(planes, segment, pixel_um)
    others = other_focal_planes(planes)
    with writing_masks(
        folder,
        planes,
        [MaskClass(*each) for each in CLASSES.items()],
        workflow=WORKFLOW,
        method=digest(segment.key, pixel_um, __version__, *(other.fingerprint() for other in others)),
        voxel_size=(pixel_um,) * 3,
    ) as masks:
        earlier, outlines = ZygoteRecord.read(folder) or ZygoteRecord(), None
        record = ZygoteRecord(settings=settings, pixel_um=pixel_um, flags=earlier.flags, one_cell_t=earlier.one_cell_t)
        drawn = [t for t in masks.checked() if t in planes.numbers and is_cytoplasm(masks.read(t)).any()]
        if _overruled(record, drawn):
            for t in planes.numbers:
                masks.drop_computed(t)
        if record.flags is None or set(record.flags) != set(planes.numbers) or masks.missing():
            remove_outputs(folder, ZygoteRecord, OUTPUTS)
            record.one_cell_t = max(drawn, default=None)
            one_cell = planes.numbers.index(max(drawn)) + 1 if drawn else 0
            detections, found = detect_in_movie(planes, others, segment, pixel_um, one_cell, progress)
            record.flags = dict(zip(planes.numbers, found, strict=True))
            # The flags go first: once no mask is missing, they are taken to be those of the masks.
            record.write(folder)
            outlines = outline_movie(detections, planes.shape, pixel_um)
        frames, slider = _measured(planes, masks, outlines, record.flags, pixel_um, progress)
        times = (frames["t"] - frames["t"].min()) * (interval or np.nan) + (settings.start or 0)
        frames.insert(1, "time_min", times)
        events = events_of(frames)
        tables = summarise({name: frames.assign(**{key: events[key] for key in ("pn_fading_t", "pn_fading_min")})})
        notes = (*planes.file_notes, *_notes_on(pixel_um, settings, interval, 1 + len(others)))
        record.verdict = verdict = judge_embryo(frames, tables.embryos.iloc[0], pixel_um)
        tables.embryos.insert(1, "verdict", verdict.state)
        with renewing(folder, record, OUTPUTS):
            write_tables(folder, tables)
            write_page(folder / records.REPORT, embryo_page(tables, slider, pixel_um, settings, notes, verdict))
    return MeasuredZygote(tables, notes, verdict)


def write_tables(folder: Path, tables: ZygoteTables) -> None:
    """Write the four tables, which are the same for one embryo and for a cohort."""
    write_table(folder / records.FRAMES, tables.frames)
    write_table(folder / records.SERIES, tables.series)
    write_table(folder / records.EMBRYOS, tables.embryos)
    write_table(folder / records.COHORT, tables.cohort)


def _notes_on(pixel_um: float, settings: ZygoteSettings, interval: float | None, focal_planes: int) -> Iterator[str]:
    """What the user should know about how the input was taken."""
    if settings.well_diameter:
        yield f"A well of {settings.well_diameter:g} um gives pixels of {pixel_um:g} um."
    if settings.start is not None and not interval:
        yield f"{option('start')} has no effect without {option('interval')}."
    if focal_planes > 1:
        yield f"Pronuclei and the cleavage were looked for in {focal_planes} focal planes. The middle one is shown."


def _overruled(record: ZygoteRecord, drawn: list[int]) -> bool:
    """Whether a person has drawn a zygote after the cleavage that was found, or has taken such a drawing back."""
    found = record.flags or {}
    return any(found.get(t) == flags.CLEAVED for t in drawn) or record.one_cell_t not in (None, *drawn)


def _measured(
    planes: Planes,
    masks: Masks,
    outlines: Iterator[ClassMask] | None,
    computed: Mapping[int, str],
    pixel_um: float,
    progress: Progress,
) -> tuple[pd.DataFrame, SliderPictures]:
    """Measure each frame, and gather the report's pictures. New `outlines` are stored on the way."""
    checked, slider = set(masks.checked()), SliderPictures(planes.shape, pixel_um)
    rows = {t: {"t": t, "flag": computed[t], "corrected": t in checked} for t in planes.numbers}
    late = set([t for t in planes.numbers if computed[t] == flags.CLEAVED][SHOWN_AFTER_CLEAVAGE:]) - checked

    def current() -> Generator[tuple[int, ClassMask], None, None]:
        for t, mask in _stored(masks, outlines) if outlines else dict.fromkeys(planes.numbers).items():
            if t not in late:
                yield t, masks.read(t) if mask is None or t in checked else mask

    indices = [index for index, t in enumerate(planes.numbers) if t not in late]
    with closing(current()) as each, ahead(each) as stored:
        for (t, mask), image, _ in zip(
            stored, images_of(planes, indices), counted(indices, "Measuring", progress), strict=True
        ):
            if image is None:
                rows[t]["flag"] = computed[t] or flags.UNREADABLE
                continue
            # A flagged frame has an empty mask, so it is measured just if a person has drawn in it.
            values = measure_frame(mask, image, pixel_um)
            rows[t] |= values | {"flag": "" if values else computed[t] or flags.ERASED}
            slider.add(t, image, mask)
    columns = ["t", "flag", "corrected", "pn_count", *PARAMETERS, *FURTHER]
    return pd.DataFrame(list(rows.values())).reindex(columns=columns), slider


def _stored(masks: Masks, outlines: Iterator[ClassMask]) -> Iterator[tuple[int, ClassMask | None]]:
    """Yield each mask with its number, while it is being written. All are on the disk once the last is taken."""
    writes: deque[Future[None]] = deque()
    with ThreadPoolExecutor(WRITERS) as writers:
        for t, mask in zip(masks.numbers, outlines, strict=True):
            writes.append(writers.submit(masks.write_computed, t, mask))
            if len(writes) > WRITERS:
                writes.popleft().result()
            yield t, mask
        for write in writes:
            write.result()
