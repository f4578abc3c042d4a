"""The tracker knows a polar body by a mouse's. In another specimen, such a thing is only known to be no cell."""

from collections.abc import Sequence
from dataclasses import replace

from morula.analyse.embryo import Embryo
from morula.lineage import Lineage, Pin, Status
from morula.results import Results
from morula.track import Tracking

REASON = "Too small to be a cell's nucleus, so it is not counted."


def without_polar_bodies(results: Results, tracking: Tracking, pins: Sequence[Pin]) -> Tracking:
    """Unless it can be a mouse embryo, they become debris. Those that a person marked stay."""
    lineage, manifest = tracking.lineage, results.manifest
    nuclei, review = lineage.nuclei, tracking.review
    marked = lineage.index.isin([pin.nuclei[0] for pin in pins if pin.kind == "polar_body"])
    guessed = (nuclei["status"] == Status.POLAR_BODY) & ~nuclei["track"].isin(nuclei["track"][marked])
    if not guessed.any() or not Embryo("", lineage, manifest.interval_min, specimen=manifest.specimen).no_mouse:
        return tracking
    review = review.copy()
    review.loc[review["kind"] == Status.POLAR_BODY, ["kind", "reason"]] = Status.DEBRIS.value, REASON
    nuclei = nuclei.assign(status=nuclei["status"].mask(guessed, Status.DEBRIS.value))
    return replace(tracking, lineage=Lineage(nuclei), review=review)
