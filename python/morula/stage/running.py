"""`run`: from a plate's movie to each embryo's stages, the outcomes and a report."""

import heapq
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
from PIL import Image

from morula.atomic import write_bytes
from morula.errors import MorulaError
from morula.folders.guard import guarding
from morula.folders.lock import remove_partial_files
from morula.folders.outputs import owning, renewing
from morula.mentions import option
from morula.progress import Progress, counted, silent
from morula.results.manifest import Verdict
from morula.stage import layout
from morula.stage.annotations import save_annotations
from morula.stage.classifier import Classifier, Method, open_embryo
from morula.stage.cropping import NEMATODE_UM, Crops, checked, crop_into, plate_of
from morula.stage.datasets import find_fields
from morula.stage.folder import RESULTS, PlateRecord, field_of, fields_in, remove_results
from morula.stage.novelty import is_novel
from morula.stage.omissions import omission_notes
from morula.stage.outcomes import StagedEmbryo, by_condition, by_well, frame_table, outcome_table
from morula.stage.pictures import filmstrip, stacked
from morula.stage.plate import plate_notes
from morula.stage.prediction_cache import cached_prediction
from morula.stage.stages import UNKNOWN
from morula.stage.timeline import intervals_of
from morula.stage.verdict import judge_plate, judge_settings
from morula.tables import write_table
from morula.verdict.findings import Finding
from morula.words import count

SHOWN_EMBRYOS = 12
"""The report shows the filmstrips of this many, the least certain first."""


@dataclass(frozen=True)
class PlateResults:
    """What `run` found."""

    folder: Path
    report: Path
    outcomes: pd.DataFrame
    """The table of `outcomes.csv`."""
    crops: Crops | None
    """What the cropping found, or None where the embryos were already cropped."""
    notes: list[str]
    verdict: Verdict

    def lines(self) -> list[str]:
        """Return what to tell the user."""
        lines = [*(self.crops.lines() if self.crops else ()), *(f"Note: {note}" for note in self.notes)]
        if ends := ", ".join(f"{n} {name}" for name, n in Counter(self.outcomes["outcome"]).most_common()):
            lines.append(f"The last stages of {count(len(self.outcomes), 'embryo')}: {ends}.")
        return [*lines, self.verdict.line, f"The results are in {self.folder}. Open {self.report} in a browser."]


def run(
    movie: str | Path,
    output: str | Path,
    *,
    model: str | Path,
    pixel_size: float | None = None,
    embryo_size: tuple[float, float] | None = None,
    interval: float | None = None,
    channel: int | str | None = None,
    plate: str | Path | None = None,
    method: Method = "viterbi",
    progress: Progress = silent,
) -> PlateResults:
    """Crop, classify, decode and report. `movie` may also be a folder of cropped embryos. Repeating the call resumes.

    The options are those of `crop`; the embryos' size is by default the one that the model was trained with.
    """
    from morula.stage.report.plate import write_report

    if method not in get_args(Method):
        raise MorulaError(f"There is no method {method}. Choose viterbi or paper.")
    classifier, folder, crops = Classifier(Path(model)), Path(output), None
    given = checked(pixel_size=pixel_size, embryo_size=embryo_size, interval=interval, channel=channel, plate=plate)
    if (movies := _cropped(Path(movie))) is None:
        find_fields(movie, channel)
    elif {"pixel_size", "embryo_size", "channel"} & set(given):
        raise MorulaError(
            f"{movie} is already cropped. Leave out {option('pixel_size')}, {option('embryo_size')} and "
            f"{option('channel')}."
        )
    elif fields_in(Path(movie)) and not (Path(movie) / layout.EMBRYOS).exists():
        raise MorulaError(f"{movie} has no {layout.EMBRYOS}, so its cropping did not finish. Repeat that command.")
    with owning(folder, PlateRecord()) as record:
        if movies is None:
            crops = crop_into(movie, folder, record, given, classifier.card.embryo_size_um or NEMATODE_UM, progress)
            movies = {embryo: embryo.path(folder) for field in crops.fields for embryo in field.embryos}
        elif fields_in(folder) and folder.resolve() != Path(movie).resolve():
            raise MorulaError(f"{folder} holds other embryos. Name a new folder with {option('output')}.")
        else:
            record.settings = (PlateRecord.read(Path(movie)) or PlateRecord()).settings | given
        remove_results(folder)
        remove_partial_files(folder, "*")
        record.settings |= {"movie": str(Path(movie).absolute()), "model": str(Path(model).resolve()), "method": method}
        record.verdict = None
        record.write(folder)
        notes: list[str] = []
        doubts: list[Finding] = []
        staged, strips = _classify(movies, classifier, record.settings, folder, notes, doubts, progress)
        learnt = classifier.card.stages
        stages = learnt.with_unknown() if any(each.is_unknown for each in staged) else learnt
        fields = crops.fields if crops else list(fields_in(Path(movie)).values())
        outcomes = outcome_table(staged, stages)
        tables = {layout.WELLS: by_well(outcomes, stages), layout.CONDITIONS: by_condition(outcomes, stages)}
        notes = list(dict.fromkeys(notes))
        if not crops:
            notes += omission_notes(fields, movies)
            notes += plate_notes(plate_of(record.settings), outcomes)
        all_notes = [*(crops.notes if crops else ()), *notes]
        verdict = judge_plate(classifier.card, staged, outcomes, fields, crops.unread if crops else 0, doubts)
        with renewing(folder, record, RESULTS):
            for name, table in (
                tables | {layout.FRAMES: frame_table(staged, learnt), layout.OUTCOMES: outcomes}
            ).items():
                write_table(folder / name, table)
            known = {each.embryo: intervals_of(each.labels, stages) for each in staged if not each.is_unknown}
            save_annotations(folder / layout.PREDICTED, known)
            write_report(folder, record.settings, stages, staged, outcomes, tables, strips, all_notes, verdict)
            record.verdict = verdict
    return PlateResults(folder, folder / layout.REPORT, outcomes, crops, notes, verdict)


def _cropped(folder: Path) -> dict[layout.EmbryoId, Path] | None:
    """Return the movies of a folder of cropped embryos, else None. Earlier outputs among movies do not count."""
    movies = {}
    with suppress(MorulaError):
        movies = {
            embryo: path
            for embryo, path in layout.find_movies(folder).items()
            if folder.resolve() in path.parents[:3] or not field_of(path)
        }
    return movies if movies or fields_in(folder) else None


def _classify(
    movies: dict[layout.EmbryoId, Path],
    classifier: Classifier,
    settings: dict[str, Any],
    folder: Path,
    notes: list[str],
    doubts: list[Finding],
    progress: Progress,
) -> tuple[list[StagedEmbryo], list[Image.Image]]:
    """Return each embryo's stages, and the least certain filmstrips. Write all filmstrips, and add to both lists."""
    staged, doubtful, plate = [], list[tuple[float, str, Image.Image]](), plate_of(settings)
    stages = classifier.card.stages.with_unknown()
    embryos = counted(movies, "Classifying embryos", progress)
    for (dataset, fov), group in groupby(embryos, lambda embryo: (embryo.dataset, embryo.fov)):
        strips = []
        for embryo in group:
            planes, field = open_embryo(movies[embryo]), field_of(movies[embryo])
            probabilities, novelty, thumbnails = cached_prediction(classifier, embryo, planes, folder)
            interval = settings.get("interval") or planes.interval
            if not interval:
                notes.append(
                    f"The time between frames is unknown, so times are in frames. Give it with {option('interval')}."
                )
            doubts += judge_settings(classifier.card, interval, field.embryo_size_um if field else None)
            well, condition = plate.describe(dataset, fov, field.position if field else "")
            minutes = np.array((field or planes).places) * (interval or np.nan)
            labels = classifier.decode(probabilities, settings["method"])
            if is_novel(novelty):
                labels[:] = stages.names.index(UNKNOWN)
            numbers = (field or planes).numbers
            staged.append(
                staged_embryo := StagedEmbryo(embryo, well, condition, numbers, minutes, probabilities, labels, novelty)
            )
            sure = 0.0 if staged_embryo.is_unknown else float(staged_embryo.confidence.mean())
            remark = "unlike the training's embryos" if staged_embryo.is_unknown else f"mean confidence {sure:.2f}"
            title = "   ".join(filter(None, (str(embryo), well, remark)))
            strips.append(filmstrip(title, thumbnails, labels, stages))
            doubtful = heapq.nsmallest(SHOWN_EMBRYOS, [*doubtful, (sure, title, strips[-1])])
        stacked(strips).save(picture := io.BytesIO(), "PNG", compress_level=3)
        path = folder / layout.FILMSTRIPS / f"{dataset}-fov{fov}.png"
        with guarding(path.parent, [path.name], home=folder) as kept:
            write_bytes(path, picture.getvalue())
        notes += kept
    return staged, [strip for *_, strip in doubtful]
