"""The track step: the frames' registration, the lineage and its doubts."""

from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from morula import __version__
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.lineage import KEY, PARENT, Pin
from morula.lineage.names import NAME, with_names
from morula.lineage.tags import tag_columns
from morula.mentions import option
from morula.pipeline.detections import DETECTION_COLUMNS, detections, detections_key
from morula.pipeline.embryo_choice import ANCHOR, anchor_older_folder, anchor_setting, stored_anchor
from morula.pipeline.polar_bodies import can_be_mouse, suggests_polar_bodies, without_polar_bodies
from morula.progress import Progress, silent
from morula.results import NUCLEI, REVIEW, TRANSFORMS, Results
from morula.results.marks import with_marks
from morula.track import Tracker, Tracking, track

TrackingMethod = Literal["global", "paper"]
TrackingSettings = dict[str, Any]
LINEAGE_COLUMNS = [*DETECTION_COLUMNS, *PARENT, "link_probability", "status", "track", NAME]


def update_tracking(
    results: Results, progress: Progress = silent, *, method: TrackingMethod | None = None, embryo: int | None = None
) -> None:
    """Bring the track step up to date with the labels and the corrections. Options not given stay as they were."""
    _track_if_stale(results, detections(results, progress), _settings(results, method=method, embryo=embryo), progress)


def _track_if_stale(results: Results, nuclei: pd.DataFrame, settings: TrackingSettings, progress: Progress) -> None:
    pins = results.corrections.pins()
    if results.is_current("track", _key(nuclei, pins, settings), NUCLEI, TRANSFORMS, REVIEW):
        return
    progress("Tracking", 0, 1)
    anchor_older_folder(results)
    store_tracking(results, track(nuclei, pins=pins, anchor=stored_anchor(results), **settings), nuclei, pins, settings)
    progress("Tracking", 1, 1)


def resume_tracker(results: Results, nuclei: pd.DataFrame, progress: Progress = silent) -> Tracker:
    """A tracker that follows edits from the lineage in the folder, which is first brought up to date.

    `nuclei` are the folder's `detections`.
    """
    settings = _settings(results)
    _track_if_stale(results, nuclei, settings, progress)
    if settings["method"] == "paper":
        raise MorulaError(
            f"{results.path} holds the paper's baseline. Run `morula track` on it first, with "
            f"{option('method', 'global')}."
        )
    review = results.review().drop(columns=NAME, errors="ignore")
    tracking = Tracking(results.lineage(), results.transforms(), review, tuple(results.step("track").notes))
    return Tracker(nuclei, tracking, pins=results.corrections.pins(), embryo=settings["embryo"])


def store_tracking(
    results: Results,
    tracking: Tracking,
    nuclei: pd.DataFrame,
    pins: Sequence[Pin],
    settings: TrackingSettings | None = None,
) -> None:
    """Write the tracking of these nuclei and pins. The segment and track steps are then up to date with them."""
    settings = settings or _settings(results)
    results.begin("track")
    results.discard_report()
    if suggests_polar_bodies(tracking) and not can_be_mouse(results, tracking.lineage):
        tracking = without_polar_bodies(tracking, pins)
    table = with_marks(results, with_names(tracking.lineage).reindex(columns=LINEAGE_COLUMNS))
    results.write_nuclei(table.join(tag_columns(tracking.lineage, results.corrections.tags())))
    results.write_table(TRANSFORMS, tracking.transforms)
    results.write_table(REVIEW, tracking.review.join(table.set_index(KEY)[NAME], on=KEY))
    if not results.manifest.table:
        results.step("segment").key = detections_key(results.manifest.frames, nuclei)
    anchor = anchor_setting(results, tracking.lineage.nuclei, settings["embryo"])
    results.finish("track", _key(nuclei, pins, settings), settings | anchor, tracking.notes)


def _settings(results: Results, **given: str | int | None) -> TrackingSettings:
    settings = {"method": "global", "embryo": None} | results.step("track").settings
    settings.pop(ANCHOR, None)
    return settings | {name: value for name, value in given.items() if value is not None}


def _key(nuclei: pd.DataFrame, pins: Sequence[Pin], settings: TrackingSettings) -> str:
    return digest(__version__, nuclei, list(pins), settings)
