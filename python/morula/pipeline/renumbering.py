"""Keeping corrections on their nuclei when a table of positions comes back with other label numbers."""

import numpy as np
import pandas as pd

from morula.folders.renumbering import Edition, Renumbering
from morula.images.pairing import best_pairs
from morula.lineage import KEY, POSITION
from morula.results import NUCLEI, Results
from morula.words import count

REACH = 0.3
"""A nucleus that was found again lies within so many spacings of its old place, and a stranger seldom does."""
ALIKE = 0.7
"""The correlation of the distances between labels, above which a frame is the same but for its axes or units."""


def follow_labels(results: Results, nuclei: pd.DataFrame) -> list[str]:
    """Find the corrected nuclei in a table that is about to replace the folder's, and give notes."""
    history, record = results.corrections.history(), Renumbering.read(results.path) or Renumbering()
    known = record.editions[-1].last_edit if record.editions else 0
    frames = {t for edit in history.lines if edit.number > known for t in edit.frames}
    if frames and (results.path / NUCLEI).exists():
        old = results.nuclei()
        rows = old.loc[old["t"].isin(frames), [*KEY, *POSITION]].itertuples(index=False, name=None)
        record.editions.append(Edition(last_edit=history.last_number, nuclei=list(rows)))
    if not record.editions:
        return []
    for edition in record.editions:
        edition.now = [
            (t, label, now)
            for t, old in pd.DataFrame(edition.nuclei, columns=[*KEY, *POSITION]).groupby("t")
            for label, now in labels_now(old, nuclei[nuclei["t"] == t]).items()
            if now != label and isinstance(t, int)
        ]
    record.write(results.path)
    pins = [record.translated(edit.number, [pin]) == [pin] for edit in history.done for pin in edit.pins]
    lost = len(pins) - len(results.corrections.pins())
    moved = pins.count(False) - lost
    notes = [f"The table has other labels now; {count(moved, 'correction')} followed the nuclei's places."] * bool(
        moved
    )
    return notes + [f"{count(lost, 'correction')} named nuclei that the table no longer has: skipped."] * bool(lost)


def labels_now(old: pd.DataFrame, new: pd.DataFrame) -> dict[int, int | None]:
    """Each old label's new one in a frame: by place; or by label, if the whole frame has moved; or none."""
    from scipy.spatial.distance import cdist

    before, after = old[POSITION].to_numpy(float), new[POSITION].to_numpy(float)
    now: dict[int, int | None] = dict.fromkeys(old["label"].tolist())
    spacing = np.median(np.sort(cdist(before, before))[:, 1]) if len(old) > 1 else np.inf
    distance = cdist(before, after) / (REACH * spacing + 1e-9)
    left, right = np.nonzero(distance < 1)
    chosen = best_pairs(left, right, 1 - distance[left, right])
    if 2 * len(chosen) > min(len(old), len(new)):
        return now | dict(zip(old["label"].iloc[left[chosen]], new["label"].iloc[right[chosen]], strict=True))
    if _same_pattern(both := old.merge(new, on="label", suffixes=("", "_new"))):
        return now | dict(zip(both["label"], both["label"], strict=True))
    return now


def _same_pattern(both: pd.DataFrame) -> bool:
    from scipy.spatial.distance import pdist

    before, after = (pdist(both[[name + end for name in POSITION]].to_numpy(float)) for end in ("", "_new"))
    return len(both) > 3 and before.std() * after.std() > 0 and bool(np.corrcoef(before, after)[0, 1] > ALIKE)
