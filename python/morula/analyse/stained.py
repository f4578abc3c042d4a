"""A stained embryo laid on its movie, and what that says of each cell."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from morula.analyse.embryo import ICM, TE
from morula.analyse.stains import STAIN_ICM, Marks, Stain, icm_chances, telling
from morula.arrays import Floats
from morula.lineage import KEY
from morula.match.clouds import NOBODY
from morula.match.matching import SURE, Matching
from morula.words import count


@dataclass(frozen=True, eq=False)
class StainedEmbryo:
    """The rows of both tables are those of the matching."""

    name: str
    """The stack's name."""
    live: pd.DataFrame
    """The cells' nuclei in the frame that was matched, indexed by their rows in the lineage."""
    stained: pd.DataFrame
    """`label`, the position, each stain's `NAME_mean` and `NAME_net`, and `fate` where a table gave it."""
    matching: Matching
    pins: Mapping[int, int]
    stains: Mapping[str, Stain]
    marks: Mapping[str, Marks]

    @property
    def doubtful(self) -> int:
        """How many matches a person should look at."""
        return int((self.matching.probability < SURE).sum())

    @property
    def found(self) -> int:
        """How many of the movie's cells have a stained nucleus."""
        return len(set(self.matching.owner) - {NOBODY})

    def remarks(self) -> list[str]:
        """Say what was found beside the matches, and how each stain was read."""
        owners = self.matching.owner[self.matching.owner != NOBODY]
        remarks = [f"{count(len(owners) - self.found, 'cell')} divided after the movie."] * (len(owners) > self.found)
        remarks += ["The stack is the mirror image of the movie, as when planes are counted from the other side."] * (
            self.matching.mirrored
        )
        for name, stain in self.stains.items():
            if stain.threshold is not None:
                kinds = zip(("Positive", "Negative"), self.marks.get(name, ()), strict=False)
                remarks.append(
                    f"{name} is positive in {(stain.log_odds > 0).sum()} nuclei, above {stain.threshold:,.4g}."
                    + "".join(f" {kind} cells are taken for {fate}." for kind, fate in kinds if fate)
                )
        return remarks + ["The table's fates are used."] * ("fate" in self.stained)

    def table(self) -> pd.DataFrame:
        """Give a row for each stained nucleus, with its cell and the next likeliest. Either is empty for none."""
        matching, rows = self.matching, np.arange(len(self.stained))
        others = matching.shares.copy()
        others[rows, matching.owner] = 0
        live = self.live[[*KEY, "track"]].reset_index(drop=True).astype("Int64")
        table = live.reindex(matching.owner).set_axis(rows).assign(probability=matching.probability.round(3))
        table.insert(0, "stained_label", self.stained["label"])
        table["by_hand"] = np.isin(rows, list(self.pins))
        table["next_label"] = live["label"].reindex(others.argmax(1)).set_axis(rows).where(others.max(1) > 0)
        table["next_probability"] = others.max(1).round(3)
        positive = {f"{name}_positive": expit(stain.log_odds).round(3) for name, stain in self.stains.items()}
        return table.join(self.stained.drop(columns="label")).assign(**positive)

    def columns(self) -> pd.DataFrame:
        """Give what the live nuclei gain, indexed as they are."""
        matching = self.matching
        best = self.table().set_axis(matching.owner).sort_values("probability", ascending=False, kind="stable")
        best = best[~best.index.duplicated()].reindex(range(len(self.live)))
        columns = {
            "stained_label": best["stained_label"].to_numpy(float),
            "match_probability": best["probability"].to_numpy(float),
        }
        for name, stain in self.stains.items():
            for column in self.stained.columns.intersection([f"{name}_mean", f"{name}_net"]):
                columns[column] = matching.values(self.stained[column].to_numpy(float))
            columns[f"{name}_positive"] = telling(matching.chances(expit(stain.log_odds))).round(3)
        if np.isfinite(inner := telling(matching.chances(self._icm_chances()))).any():
            columns[STAIN_ICM] = inner.round(3)
        return pd.DataFrame(columns, self.live.index)

    def _icm_chances(self) -> Floats:
        given = self.stained.reindex(columns=["fate"])["fate"].map({ICM: 1.0, TE: 0.0}).to_numpy(float)
        return np.where(np.isnan(given), icm_chances(self.stains, self.marks, len(given)), given)
