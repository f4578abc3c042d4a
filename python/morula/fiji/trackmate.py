"""TrackMate's own LAP tracker, run in a Fiji's Java."""

import time
from pathlib import Path

import jpype
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from morula.errors import MorulaError
from morula.fiji.gateway import NO_FIJI
from morula.fiji.java import has_class, java_class, start_java
from morula.lineage import KEY, NO_PARENT, PARENT, Lineage
from morula.mentions import option

PACKAGE = "fiji.plugin.trackmate"
FACTORY = f"{PACKAGE}.tracking.jaqaman.SparseLAPTrackerFactory"


def start_trackmate(fiji: Path | None) -> str:
    """Make TrackMate usable, and return its version."""
    if fiji is None and not jpype.isJVMStarted():
        raise MorulaError(NO_FIJI)
    if fiji is not None:
        if not any(fiji.glob("*/TrackMate*.jar")):
            raise MorulaError(
                f"{fiji} has no TrackMate, which comes with Fiji. Use a Fiji, or name one with {option('fiji')}."
            )
        start_java(fiji, headless=True)
    if not has_class(FACTORY):
        raise MorulaError("This Fiji has no TrackMate 7.10 or newer. Update it with Help > Update.")
    try:
        jar = java_class(FACTORY).class_.getResource("SparseLAPTrackerFactory.class").openConnection()
        return str(jar.getMainAttributes().getValue("Implementation-Version"))
    except (TypeError, java_class("java.lang.LinkageError")) as error:
        raise MorulaError(f"TrackMate does not load ({error}). Version 8 needs Java 21: set JAVA_HOME.") from error


class TrackMate:
    """Nuclei as TrackMate's spots, to be tracked with one setting after another."""

    def __init__(self, nuclei: pd.DataFrame, positions: NDArray[np.float64]) -> None:
        """Make the spots. `positions` has `(z, y, x)` in micrometres for each row of `nuclei`."""
        self._nuclei = nuclei.reset_index(drop=True)
        # A frame that is missing or empty is no gap for any of the trackers.
        self._frames = np.unique(nuclei["t"], return_inverse=True)[1]
        self._spots = java_class(f"{PACKAGE}.SpotCollection")()
        self._rows: dict[int, int] = {}
        spot_at, integer = java_class(f"{PACKAGE}.Spot"), java_class("java.lang.Integer")
        for row, (frame, (z, y, x)) in enumerate(zip(self._frames.tolist(), positions.tolist(), strict=True)):
            spot = spot_at(x, y, z, 1.0, 1.0)  # The tracker reads neither the radius nor the quality.
            self._spots.add(spot, integer(frame))
            self._rows[int(spot.ID())] = row
        self._spots.setVisible(True)

    def track(self, linking_um: float, splitting_um: float) -> tuple[Lineage, float]:
        """Return the lineage with these greatest distances, and the seconds that TrackMate took."""
        factory = java_class(FACTORY)()
        settings = factory.getDefaultSettings()
        for name, distance in ("LINKING", linking_um), ("GAP_CLOSING", linking_um), ("SPLITTING", splitting_um):
            settings.put(f"{name}_MAX_DISTANCE", java_class("java.lang.Double")(distance))
        settings.put("ALLOW_TRACK_SPLITTING", java_class("java.lang.Boolean").TRUE)
        tracker = factory.create(self._spots, settings)
        start = time.perf_counter()
        if not (tracker.checkInput() and tracker.process()):
            raise MorulaError(f"TrackMate failed: {' '.join(str(tracker.getErrorMessage()).split())}")
        seconds = time.perf_counter() - start
        graph = tracker.getResult()
        parents = np.full(len(self._nuclei), NO_PARENT)
        for edge in graph.edgeSet().toArray():
            ends = self._rows[graph.getEdgeSource(edge).ID()], self._rows[graph.getEdgeTarget(edge).ID()]
            parent, child = sorted(ends, key=self._frames.__getitem__)
            parents[child] = parent
        linked = self._nuclei[KEY].astype("Int64").reindex(parents).set_axis(PARENT, axis="columns")
        return Lineage(self._nuclei.join(linked.reset_index(drop=True))), seconds
