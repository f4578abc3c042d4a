"""Remembering which of the embryos in the field a folder is about, however their order changes as frames arrive."""

from contextlib import suppress
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import JsonValue

from morula.errors import MorulaError
from morula.lineage import POSITION, Status
from morula.results import NUCLEI, Results
from morula.track import Anchor

ANCHOR = "anchor"
"""The track step's setting that holds the embryo's number, a frame, and its place there in voxels."""


def anchor_setting(results: Results, nuclei: pd.DataFrame, embryo: int | None) -> dict[str, JsonValue]:
    """The anchor of these tracked nuclei. Voxels still hold after the voxel size has been corrected."""
    ours = nuclei[nuclei["status"] != Status.OTHER_EMBRYO]
    if embryo == 0 or ours.empty:
        return {}
    first = ours[ours["t"] == ours["t"].min()]
    place = first[POSITION].median().to_numpy(float) / _voxel(results)
    return {ANCHOR: [embryo or 1, int(first["t"].iloc[0]), *place.round(1).tolist()]}


def stored_anchor(results: Results) -> Anchor | None:
    """Where the folder's embryo was last tracked; None before the first tracking."""
    if not isinstance(stored := results.step("track").settings.get(ANCHOR), list):
        return None
    embryo, t, *place = np.array(stored, float)
    return Anchor(int(embryo), int(t), place * _voxel(results))


def move_anchor(results: Results, voxels: NDArray[np.int64]) -> None:
    """Keep the anchor on its embryo when the crop's corner moves."""
    anchor_older_folder(results)
    settings = results.step("track").settings
    if isinstance(stored := settings.get(ANCHOR), list):
        settings[ANCHOR] = [*stored[:2], *(np.array(stored[2:], float) + voxels).tolist()]


def anchor_older_folder(results: Results) -> None:
    """Morula 0.1.0 kept no anchor. Call this before its lineage is replaced."""
    step = results.step("track")
    if step.key and ANCHOR not in step.settings and (results.path / NUCLEI).exists():
        with suppress(MorulaError, KeyError):  # The table may have been changed in another program.
            step.settings |= anchor_setting(results, results.nuclei(), cast(int | None, step.settings.get("embryo")))


def _voxel(results: Results) -> NDArray[np.float64]:
    return np.array(results.manifest.voxel_size_um or (1, 1, 1), float)
