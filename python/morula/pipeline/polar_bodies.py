"""The tracker knows a polar body by a mouse's. In another specimen, such a thing is only known to be no cell."""

from collections.abc import Sequence
from dataclasses import replace

from morula.analyse.embryo import MeasuredEmbryo
from morula.errors import MorulaError
from morula.lineage import Lineage, Pin, Status
from morula.results import Results
from morula.track import Tracking

REASON = "Too small to be a cell's nucleus, so it is not counted."


def can_be_mouse(results: Results, lineage: Lineage) -> bool:
    """Whether the specimen is taken for a mouse embryo: by the user's word, or else by the nuclei."""
    return not MeasuredEmbryo("", lineage, results.manifest.interval_min, specimen=results.manifest.specimen).no_mouse


def suggests_polar_bodies(tracking: Tracking) -> bool:
    """Whether a nucleus is called one, or a doubt's fix would make one."""
    statuses, fixes = tracking.lineage.nuclei["status"], tracking.review["fix"]
    return bool((statuses == Status.POLAR_BODY).any() or (fixes == "polar_body").any())


def polar_bodies_fit(results: Results) -> bool:
    """Whether the folder's lineage names them as its specimen asks. Tracking it anew might change checked links."""
    try:
        tracking = Tracking(results.lineage(), results.transforms(), results.review(), ())
        if can_be_mouse(results, tracking.lineage):
            return not (tracking.review["reason"] == REASON).any()
        return not suggests_polar_bodies(tracking)
    except (MorulaError, KeyError):  # It is not tracked, or its tables were changed in another program.
        return False


def without_polar_bodies(tracking: Tracking, pins: Sequence[Pin]) -> Tracking:
    """The tracking with polar bodies as debris, and no doubt that proposes one. Those that a person marked stay."""
    nuclei, review = tracking.lineage.nuclei, tracking.review.copy()
    marked = tracking.lineage.index.isin([pin.nuclei[0] for pin in pins if pin.kind == "polar_body"])
    guessed = (nuclei["status"] == Status.POLAR_BODY) & ~nuclei["track"].isin(nuclei["track"][marked])
    review.loc[review["kind"] == Status.POLAR_BODY, ["kind", "reason"]] = Status.DEBRIS.value, REASON
    review["fix"] = review["fix"].replace("polar_body", "")
    nuclei = nuclei.assign(status=nuclei["status"].mask(guessed, Status.DEBRIS.value))
    return replace(tracking, lineage=Lineage(nuclei), review=review)
