"""Simulated embryos beside their true angles, and the true times at which their cells go inside."""

from functools import cache

import numpy as np
import pandas as pd

from morula.analyse.analysis import Analysis, analyse
from morula.analyse.embryo import MeasuredEmbryo
from morula.lineage import PARENT, POSITION, Lineage
from morula.simulate import simulate_embryo
from morula.simulate.tissue import INNER_DEPTH_UM

INGRESSIONS = (35, 45, 90)
"""Frames: two at the 16-cell stage, and one in the blastocyst."""


class Known:
    """`axes` stretch the embryo along its own axes, and `jitter` is added to each coordinate, in micrometres."""

    def __init__(self, seed, frames=130, axes=(1, 1, 1), jitter=0.0, ingressions=INGRESSIONS):
        self.truth = truth = _simulated(seed, frames, ingressions)
        self.nuclei, self.axes = truth.lineage.nuclei, np.array(axes)
        t = self.nuclei["t"].to_numpy()
        self.own = np.einsum("nji,nj->ni", truth.rotations[t], self.nuclei[POSITION].to_numpy() - truth.centres[t])
        seen = self.nuclei.drop(columns="fate")
        seen[POSITION] = np.einsum("nij,nj->ni", truth.rotations[t], self.own * axes) + truth.centres[t]
        seen[POSITION] += np.random.default_rng(seed).normal(0, jitter, self.own.shape)
        self.lineage = Lineage(seen)
        self.analysis: Analysis = analyse([MeasuredEmbryo("e", self.lineage, truth.interval)])
        self.cells = self.analysis.cells.set_index("track")

    def divisions(self):
        """Those of outer cells, with the errors against the daughters' true line and against the spindle."""
        nuclei, lineage, rows = self.nuclei, self.truth.lineage, []
        inner = nuclei.groupby("track")["fate"].last() == "ICM"
        for mother in np.flatnonzero((lineage.child_counts == 2) & (nuclei["fate"] != "ICM")):
            t, label, track = nuclei.loc[mother, ["t", "label", "track"]]
            one, other = daughters = np.flatnonzero(lineage.parents == mother)
            body = next(each for each in self.truth.bodies[t] if each.label == label)
            line = self._angle(self.own[one] - self.own[other], self.own[one] + self.own[other])
            spindle = self._angle(self.truth.rotations[t].T @ body.axes[:, 0], self.own[mother])
            stage, found, kind = self.cells.loc[track, ["stage", "division_angle_deg", "division_kind"]]
            true_kind = "asymmetric" if inner[nuclei["track"][daughters]].sum() == 1 else "symmetric"
            rows.append((stage, abs(found - line), abs(found - spindle), kind, true_kind))
        return pd.DataFrame(rows, columns=["stage", "line_error", "spindle_error", "kind", "true_kind"])

    def entries(self):
        """A cell that moves inside does so when it is halfway to the depth of the inner nuclei."""
        nuclei, lineage, rows = self.nuclei, self.truth.lineage, []
        deep = self.truth.shells_um[nuclei["t"]] - np.linalg.norm(self.own, axis=1) > INNER_DEPTH_UM / 2
        inner = (nuclei["fate"] == "ICM").to_numpy()
        for row in np.flatnonzero(inner & ~inner[lineage.parents]):
            t, track = nuclei.loc[row, ["t", "track"]]
            way = "division" if lineage.child_counts[lineage.parents[row]] == 2 else "moving"
            if way == "moving":
                t = nuclei["t"][(nuclei["track"] == track) & (nuclei["t"] >= t) & deep].min()
            rows.append((track, way, self.cells["went_in_by"][track], abs(self.cells["went_in_t"][track] - t)))
        return pd.DataFrame(rows, columns=["track", "true_way", "way", "error"])

    def false_entries(self):
        """How many cells were said to go inside that were not seen to."""
        said = self.cells.index[self.cells["went_in_track"] == self.cells.index]
        return len(said.difference(self.entries()["track"]))

    def onset_error(self):
        """In frames."""
        return self.analysis.embryos["cavity_onset_t"][0] - np.argmax(self.truth.shells_um > self.truth.shells_um[0])

    def _angle(self, line, place):
        line, normal = line * self.axes, place / self.axes
        return np.degrees(np.arcsin(abs(line @ normal) / np.linalg.norm(line) / np.linalg.norm(normal)))


@cache
def _simulated(seed, frames, ingressions):
    return simulate_embryo(seed=seed, frames=frames, ingressions=ingressions)


def cut(lineage, start, stop):
    """A part of a movie, as a movie of its own that counts from 0."""
    nuclei = lineage.nuclei[lineage.nuclei["t"].between(start, stop - 1)].copy()
    nuclei.loc[nuclei["parent_t"].fillna(start) < start, PARENT] = pd.NA
    return Lineage(nuclei.assign(t=nuclei["t"] - start, parent_t=nuclei["parent_t"] - start))
