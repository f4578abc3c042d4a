"""What speaks against a result, and the one line that sums it up."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from morula.results.manifest import Cause, Verdict


@dataclass(frozen=True)
class Finding:
    """One reason for doubt."""

    state: Literal["check", "failed"]
    cause: Cause
    text: str
    """What was seen, and the remedy."""


def verdict_of(findings: Iterable[Finding], good: str) -> Verdict:
    """`findings` come likeliest first, and `good` says what was checked.

    A failure is given with its likeliest cause, and with what may have led to it.
    """
    found = list(findings)
    if failure := next((finding for finding in found if finding.state == "failed"), None):
        behind = ("voxel size", "field") if failure.cause == "movie" else ("voxel size",)
        found = [failure, *(each for each in found if each is not failure and each.cause in behind)]
    if not found:
        return Verdict(state="good", causes=[], reason=good)
    causes = list(dict.fromkeys(finding.cause for finding in found))
    return Verdict(state=found[0].state, causes=causes, reason=" ".join(finding.text for finding in found))
