"""How well decoded stages agree with labels. Only labelled frames count."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.stage.layout import EmbryoId
from morula.stage.stages import Stages
from morula.stage.timeline import UNLABELLED, FrameStages, intervals_of, key_frames

METHODS = {"network": "the network alone", "paper": "the paper's rules", "viterbi": "Viterbi"}


@dataclass(frozen=True)
class StageScores:
    """The stages that several methods found in the same embryos, beside the labelled ones."""

    stages: Stages
    truth: Mapping[EmbryoId, FrameStages]
    decoded: Mapping[str, Mapping[EmbryoId, FrameStages]]

    def confusion(self, method: str) -> NDArray[np.int64]:
        """Frames, by their labelled stage (rows) and the stage that was found (columns)."""
        counts = np.zeros((len(self.stages.names),) * 2, np.int64)
        for embryo, truth in self.truth.items():
            known = truth != UNLABELLED
            np.add.at(counts, (truth[known], self.decoded[method][embryo][known]), 1)
        return counts

    def summary(self) -> pd.DataFrame:
        """A row for each method. An outcome is right if the last labelled frame is."""
        rows = []
        lasts = {embryo: np.flatnonzero(truth != UNLABELLED)[-1] for embryo, truth in self.truth.items()}
        for method, decoded in self.decoded.items():
            counts = self.confusion(method)
            totals, right = counts.sum(axis=1), counts.diagonal()
            rows.append(
                {
                    "method": method,
                    "embryos": len(self.truth),
                    "frames": totals.sum(),
                    "wrong_frames": totals.sum() - right.sum(),
                    "accuracy": right.sum() / totals.sum(),
                    "balanced_accuracy": (right[totals > 0] / totals[totals > 0]).mean(),
                    "right_outcomes": sum(int(decoded[each][t] == self.truth[each][t]) for each, t in lasts.items()),
                }
            )
        return pd.DataFrame(rows)

    def transitions(self, method: str) -> pd.DataFrame:
        """Each start of a stage that was labelled or found. One of the two frames is empty if it was only one."""
        rows = []
        for embryo, truth in self.truth.items():
            first, last = np.flatnonzero(truth != UNLABELLED)[[0, -1]]
            labelled, found = (
                key_frames(intervals_of(each, self.stages)) for each in (truth, self.decoded[method][embryo])
            )
            for stage in self.stages.names:
                if first < labelled.get(stage, found.get(stage, first)) <= last:
                    rows.append((str(embryo), stage, labelled.get(stage, np.nan), found.get(stage, np.nan)))
        table = pd.DataFrame(rows, columns=["embryo", "stage", "labelled_t", "found_t"])
        return table.assign(error_frames=table["found_t"] - table["labelled_t"])

    def lines(self) -> list[str]:
        """The summary in words."""
        return [
            f"  {METHODS[row['method']]}: {row['wrong_frames']:,} of {row['frames']:,} frames wrong, balanced accuracy "
            f"{row['balanced_accuracy']:.1%}, {row['right_outcomes']} of {row['embryos']} outcomes right"
            for row in self.summary().to_dict("records")
        ]
