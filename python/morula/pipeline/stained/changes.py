"""`match-changes.csv`: the matches that a person set. New segmentations have other labels, so a row holds places."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from morula.arrays import Floats
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.lineage import KEY, POSITION
from morula.match.clouds import NOBODY
from morula.pipeline.fates import browser_saves
from morula.pipeline.stained.record import StainedStack
from morula.results import Results
from morula.results.folder import MATCH_CHANGES
from morula.tables import numbers, read_table, write_table
from morula.tables.cells import text_of

STAINED = ["stack", "stained_label", "stained_z", "stained_y", "stained_x"]
LIVE = [*KEY, "z", "y", "x"]
"""Places are in voxels, which outlast a new voxel size, or in micrometres where there are no images."""
SAME_PLACE_UM = 3.0
"""How far another segmentation moves a nucleus. No two nuclei are so near."""


@dataclass(frozen=True, eq=False)
class Changes:
    """The file, beside the nuclei that it may name."""

    results: Results
    stack: StainedStack
    live: pd.DataFrame

    @property
    def stained_rows(self) -> pd.DataFrame:
        """How the file names each stained nucleus."""
        places = (self.stack.points_um / (self.stack.voxel_size_um or 1)).round(1)
        return pd.DataFrame(dict(zip(STAINED, [self.stack.name, self.stack.nuclei["label"], *places.T], strict=True)))

    @property
    def live_rows(self) -> pd.DataFrame:
        """How the file names each live nucleus."""
        places = (self.live[POSITION].to_numpy(float) / (self.results.manifest.voxel_size_um or 1)).round(1)
        return pd.DataFrame(dict(zip(LIVE, [*self.live[KEY].to_numpy().T, *places.T], strict=True)))

    def read(self) -> tuple[dict[int, int], pd.DataFrame, list[str]]:
        """Give the pins, the rows that name no nuclei of this match, and notes. Of two rows the later counts."""
        path, table = self._read()
        stained, live, pins, skipped = self.stained_rows, self.live_rows, {}, []
        for number, row in table.iterrows():
            own = _find(stained[STAINED[1:]], row, self.stack.voxel_size_um)
            to = NOBODY if pd.isna(row["label"]) else _find(live[LIVE[1:]], row, self.results.manifest.voxel_size_um)
            is_ours = row["stack"] in ("", self.stack.name) and (pd.isna(row["t"]) or row["t"] == live["t"][0])
            if is_ours and own is not None and to is not None:
                pins[own] = to
            else:
                skipped.append(number)
        self._check(pins, f"{path}: ")
        note = (
            f"{len(skipped)} of the {len(table)} rows of {path.name} were skipped, as they are of another stack or "
            "frame, or name a nucleus that is no longer there."
        )
        return pins, table.loc[skipped], [note] * bool(skipped)

    def add(self, labels: Mapping[int, int | None]) -> None:
        """Give these stained labels the movie's label, or none."""
        path, table = self._read()
        pins, stained, live = self.read()[0], self.stained_rows, self.live_rows
        new = {}
        for own, to in labels.items():
            if own not in set(stained["stained_label"]):
                raise MorulaError(f"{self.stack.name} has no nucleus {own}. Give a stained_label of matches.csv.")
            if to is not None and to not in set(live["label"]):
                raise MorulaError(f"Frame {live['t'][0]} has no cell with the label {to}. Give a label of that frame.")
            row = int((stained["stained_label"] == own).argmax())
            new[row] = NOBODY if to is None else int((live["label"] == to).argmax())
        self._check(pins | new, "")
        rows = stained.loc[list(new)].join(live.reindex(list(new.values())).set_axis(list(new)))
        write_table(path, pd.concat([table, rows]) if len(table) else rows)

    def place(self) -> None:
        """Add the stack and the places to rows that were typed with labels alone, while those labels still hold."""
        path, table = self._read()
        bare = table[(table["stack"] == "") & ~table.index.isin(self.read()[1].index)]
        if len(bare):
            named = bare[["stained_label", "label"]].join(self.stained_rows.set_index("stained_label"), "stained_label")
            named = named.join(self.live_rows.set_index("label"), "label")
            write_table(path, table.mask(table == "").combine_first(named)[table.columns])

    def _read(self) -> tuple[Path, pd.DataFrame]:
        usual = self.results.path / MATCH_CHANGES
        if not (found := browser_saves(usual)):
            return usual, pd.DataFrame(columns=[*STAINED, *LIVE])
        table = read_table(path := found[-1], ["stained_label", "label"], [*STAINED, *LIVE])
        table = table.reindex(columns=list(dict.fromkeys([*STAINED, *LIVE, *table.columns])))
        table["label"] = table["label"].mask(table["label"].map(text_of).str.casefold() == "none")
        checked = {name: numbers(path, table, name, empty=name != "stained_label") for name in [*STAINED[1:], *LIVE]}
        return path, table.assign(**checked, stack=table["stack"].map(text_of))

    def _check(self, pins: Mapping[int, int], where: str) -> None:
        owners = [to for to in pins.values() if to != NOBODY]
        if crowded := [to for to in owners if owners.count(to) > 2]:
            raise MorulaError(
                f"{where}Label {self.live['label'].iloc[crowded[0]]} of the movie is given three stained nuclei. A "
                "cell can have one, or two if it has divided."
            )


def _find(nuclei: pd.DataFrame, row: pd.Series, voxel_size: VoxelSize | None) -> int | None:
    """Find the nucleus at the row's place, or else with its label. `nuclei` has the label and then the place."""
    label, *place = nuclei.columns
    distances: Floats = np.where(nuclei[label] == row[label], 0, np.inf)
    if row[place].notna().all():
        distances = np.linalg.norm((nuclei[place].to_numpy() - row[place].to_numpy(float)) * (voxel_size or 1), axis=1)
    return int(distances.argmin()) if distances.min() <= SAME_PLACE_UM else None
