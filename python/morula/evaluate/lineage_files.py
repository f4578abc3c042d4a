"""`morula evaluate` for lineages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.evaluate.lineages import LineageComparison, LineageScore
from morula.evaluate.matching import MatchBy, choose_match
from morula.evaluate.offset import find_offset, offset_note, shifted
from morula.images import VoxelSize, open_movie, read_given_labels
from morula.lineage import KEY, PARENT, POSITION, Lineage
from morula.lineage.formats import PARENT_KNOWN, SOURCE_ID, open_lineage
from morula.mentions import option
from morula.results import is_results, open_results

SUSPECT_RECALL = 0.7
"""With a smaller share of the true nuclei matched, the two probably differ in frames, units or embryo."""


def evaluate_lineages(
    methods: Mapping[str, str | Path],
    truth: str | Path,
    notes: list[str],
    match: MatchBy | None,
    truth_labels: str | Path | None,
    truth_offset: int | None,
    partial_truth: bool,
    voxel_size: VoxelSize | None,
) -> dict[str, pd.DataFrame]:
    """The tables `lineage_scores` and `lineage_errors`. What the user should know is added to `notes`."""
    stated = (open_results(side).manifest.voxel_size_um for side in (*methods.values(), truth) if is_results(side))
    voxel_size = voxel_size or next(filter(None, stated), None)
    true = _read(truth, voxel_size, notes)
    if true.nuclei.empty:
        raise MorulaError(f"{truth} has no nuclei. Give the true lineage.")
    if truth_labels is not None:
        true = _placed(true, truth_labels, voxel_size)
    if unknown := _open_links(true.nuclei, true.nuclei["t"].min()):
        notes.append(f"Nuclei whose parent the truth leaves open, and whose links are not scored: {unknown:,}.")
    scores, errors = [], []
    for name, source in methods.items():
        whole = _read(source, voxel_size, notes)
        with _naming(source, truth):
            offset = (
                find_offset(whole, true, match or choose_match(whole, true)) if truth_offset is None else truth_offset
            )
        notes += offset_note(offset, name) if truth_offset is None else []
        aligned = shifted(true, offset)
        first, last = aligned.nuclei["t"].min(), aligned.nuclei["t"].max()
        ours = _between(whole, first, last)
        if len(ours.nuclei) < len(whole.nuclei):
            if ours.nuclei.empty:
                raise MorulaError(
                    f"{source} has no nuclei in frames {first} to {last}, which {truth} covers. If the two count "
                    f"their frames differently, give {option('truth_offset')}."
                )
            notes.append(f"Only frames {first} to {last}, which the truth covers, are scored.")
        with _naming(source, truth):
            comparison = LineageComparison(ours, aligned, match=match, partial_truth=partial_truth)
        if slips := _open_links(ours.nuclei[ours.nuclei["parent_t"].isna()], first):
            notes.append(f"Nuclei with conflicting or unknown parents in {name}, which count as unlinked: {slips:,}.")
        score = comparison.score()
        scores.append({"method": name, "matched_by": comparison.match, **_row(score), "truth_offset": offset})
        errors.append(comparison.errors().assign(method=name))
        if comparison.match == "label":
            notes.append("Nuclei were matched by frame and label, which is right only if both used the same labels.")
        if score.nuclei.recall < SUSPECT_RECALL:
            notes.append(
                f"{name} has only {score.nuclei.recall:.0%} of the true nuclei. Check that both show the same embryo, "
                f"in the same frames ({option('truth_offset')}) and units ({option('voxel_size')})."
            )
    listed = pd.concat(errors, ignore_index=True)
    return {
        "lineage_scores": pd.DataFrame(scores),
        "lineage_errors": listed[["method", "kind", *KEY, *PARENT, "in_division"]],
    }


@contextmanager
def _naming(source: str | Path, truth: str | Path) -> Iterator[None]:
    try:
        yield
    except MorulaError as error:
        raise MorulaError(f"{source} and {truth}: {error}") from error


def _read(source: str | Path, voxel_size: VoxelSize | None, notes: list[str]) -> Lineage:
    if is_results(source):
        return open_results(source).lineage()
    found = open_lineage(source, voxel_size=voxel_size)
    notes += found.unit_notes + found.link_notes
    return found.lineage


def _open_links(nuclei: pd.DataFrame, first: int) -> int:
    return int((~nuclei[PARENT_KNOWN] & (nuclei["t"] > first)).sum()) if PARENT_KNOWN in nuclei else 0


def _row(score: LineageScore) -> dict[str, float]:
    row = {"link_f1": score.links.f1, "division_f1": score.divisions.f1, "complete_share": score.complete_share}
    for name, counts in ("links", score.links), ("divisions", score.divisions), ("nuclei", score.nuclei):
        row |= counts.columns(name)
    return row | {"lineages_complete": score.complete, "lineages_true": score.lineages}


def _between(lineage: Lineage, first: int, last: int) -> Lineage:
    nuclei = lineage.nuclei[lineage.nuclei["t"].between(first, last)].copy()
    nuclei[PARENT] = nuclei[PARENT].where((nuclei["parent_t"] >= first).fillna(False), axis="index")
    return Lineage(nuclei)


def _placed(truth: Lineage, labels: str | Path, voxel_size: VoxelSize | None) -> Lineage:
    """The truth with the positions of its own label images."""
    movie = open_movie(labels)
    if SOURCE_ID in truth.nuclei:
        raise MorulaError(f"The truth names no labels to look up in {labels}. Leave out {option('truth_labels')}.")
    if (voxel_size := movie.voxel_size or voxel_size) is None:
        raise MorulaError(
            f"{labels} does not state its voxel size. Give it, such as {option('voxel_size', (2, 0.208, 0.208))}."
        )
    places: dict[tuple[int, int], NDArray[np.float64]] = {}
    for t in set(truth.nuclei["t"]) & set(movie.frames):
        found, centres = read_given_labels(movie.frames[t]).centres()
        places |= {(t, label): centre * voxel_size for label, centre in zip(found.tolist(), centres, strict=True)}
    if lacking := [nucleus for nucleus in truth.index if nucleus not in places]:
        raise MorulaError(
            f"{labels} has no label {lacking[0][1]} in frame {lacking[0][0]}, which the truth names. "
            "Give the label images from which the truth was made."
        )
    columns = pd.DataFrame([places[nucleus] for nucleus in truth.index], columns=POSITION)
    return Lineage(truth.nuclei.drop(columns=POSITION, errors="ignore").join(columns))
