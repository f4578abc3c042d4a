"""Do the nuclei go on from frame to frame?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from morula.lineage import Lineage, Status
from morula.lineage.mending import MENDED
from morula.lineage.tree import NO_PARENT
from morula.verdict.findings import Finding

FOLLOWED = {"failed": 0.65, "suspect": 0.85, "check": 0.9}
"""Real movies have 0.9 and more, even with 5% of their labels wrong. Stacks of different embryos have under 0.8."""
VOLUME_JUMP = 0.23
"""A suspect movie fails if the median link changes the logarithm of the volume by more. Real ones have 0.1 to 0.2."""
MOST_MENDED = 0.1
"""The share of the nuclei. If the network missed or misdrew more, it may have missed whole cells too."""
BYSTANDERS = (Status.POLAR_BODY, Status.DEBRIS, Status.OTHER_EMBRYO)


def judge_tracks(lineage: Lineage) -> Iterator[Finding]:
    """Judge by the mean probability of a nucleus's link to an earlier frame, which is 0 where it has none."""
    nuclei = lineage.nuclei
    counted = (nuclei["t"] > nuclei["t"].min()) & ~nuclei["status"].isin(BYSTANDERS)
    followed = (nuclei["link_probability"].fillna(1) * (lineage.parents != NO_PARENT))[counted].mean()
    found = f"Only {followed:.0%} of the nuclei can be followed from the frame before."
    sizes, linked = np.log(nuclei["volume_um3"].to_numpy(float)), counted & (lineage.parents != NO_PARENT)
    jump = pd.Series(sizes - sizes[lineage.parents])[linked].abs().dropna().median()
    if followed < FOLLOWED["suspect" if jump > VOLUME_JUMP else "failed"]:
        remedy = "Are these frames of one embryo, in order, and minutes apart? For unrelated stacks, only segment."
        yield Finding("failed", "movie", f"{found} {remedy}")
    elif followed < FOLLOWED["check"]:
        remedy = "Look at the doubts. If many nuclei are wrong, correct a few frames and train a model."
        yield Finding("check", "training", f"{found} {remedy}")
    elif (mended := nuclei.reindex(columns=[MENDED])[MENDED].notna().mean()) > MOST_MENDED:
        remedy = "Look for cells without an outline. If there are some, correct a few frames and train a model."
        yield Finding("check", "training", f"{mended:.0%} of the nuclei had to be mended. {remedy}")
