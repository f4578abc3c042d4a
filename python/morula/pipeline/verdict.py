"""The verdict on a results folder, from what its steps have left."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields

import pandas as pd

from morula.lineage import KEY, Lineage
from morula.pipeline.detections import describe_frames
from morula.progress import Progress, warn
from morula.results import Results
from morula.segment.evidence import Evidence
from morula.verdict.findings import Finding, verdict_of
from morula.verdict.images import judge_given_size, judge_images
from morula.verdict.shapes import judge_field, judge_shapes
from morula.verdict.tracks import judge_tracks

FIRST_FRAMES = 3
"""After so many frames, a user is told if the movie looks hopeless."""


def update_verdict(results: Results) -> None:
    """Judge the nuclei, and their lineage if there is one, into `morula.json`."""
    frames, lineage = results.manifest.frames, results.lineage() if results.step("track").key else None
    findings: list[Finding] = []
    checked = []
    if not results.manifest.table:
        # Evidence speaks of the labels as they were computed, so it is left out where a person has changed them.
        origins = {t: results.labels.origin(t) for t in frames if not results.labels.is_edited(t)}
        evidence = _table({t: origin.evidence for t, origin in origins.items() if origin})
        findings += _judge_labels(results, frames, describe_frames(results, frames), evidence, lineage)
        checked.append("The nuclei have likely sizes and shapes, and lie within the field.")
        if len(sizes := evidence["nucleus_size_um"].dropna()):
            span = " to ".join(dict.fromkeys(f"{size:.1f}" for size in sizes.quantile([0.05, 0.95])))
            checked.append(f"They are {span} um wide, and explain the bright signal.")
    if lineage and lineage.nuclei["t"].nunique() > 1:
        findings += judge_tracks(lineage)
        checked.append("Nearly all nuclei are followed from frame to frame.")
    results.manifest.verdict = verdict_of(findings, " ".join(checked) or "There is nothing to judge by.")
    results.save()


class EarlyVerdict:
    """Warns if a movie's first frames fail. The run goes on: later ones may be better, and nobody may be watching."""

    def __init__(self, results: Results, frames: Collection[int], progress: Progress) -> None:
        self._results, self._progress = results, progress
        self._first = sorted(frames)[:FIRST_FRAMES] if len(frames) > FIRST_FRAMES else []
        self._geometry: dict[int, pd.DataFrame] = {}
        self._evidence: dict[int, Mapping[str, float | None]] = {}

    def add(self, t: int, geometry: pd.DataFrame, evidence: Mapping[str, float | None]) -> None:
        """A frame that has just been segmented."""
        if t not in self._first or not evidence:
            return
        self._geometry[t], self._evidence[t] = geometry, evidence
        if len(self._geometry) == FIRST_FRAMES:
            nuclei = pd.concat(self._geometry, names=["t"]).reset_index("t").reset_index(drop=True)
            verdict = verdict_of(_judge_labels(self._results, self._first, nuclei, _table(self._evidence), None), "")
            if verdict.state == "failed":
                verdict.reason = (
                    f"This is after the first {FIRST_FRAMES} frames; cancel to put it right. {verdict.reason}"
                )
                self._results.manifest.verdict = verdict
                self._results.save()
                warn(self._progress, verdict.line)


def _judge_labels(
    results: Results, frames: list[int], nuclei: pd.DataFrame, evidence: pd.DataFrame, lineage: Lineage | None
) -> Iterator[Finding]:
    typical, given = evidence.median(), results.step("segment").settings.get("nucleus_size_um")
    if isinstance(given, float) and len(evidence):
        yield from judge_given_size(given, typical)
    yield from judge_images(evidence, nuclei["t"].value_counts().reindex(frames, fill_value=0))
    cells = nuclei.merge(lineage.nuclei.loc[lineage.is_cell, KEY]) if lineage else nuclei
    assert results.manifest.shape
    yield from judge_shapes(cells, results.voxel_size, typical["elongation"])
    yield from judge_field(cells, results.voxel_size, results.manifest.shape)


def _table(evidence: Mapping[int, Mapping[str, float | None]]) -> pd.DataFrame:
    known = {t: dict(each) for t, each in evidence.items() if each}
    return pd.DataFrame(list(known.values()), list(known), [field.name for field in fields(Evidence)], float)
