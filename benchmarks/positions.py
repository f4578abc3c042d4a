"""Angles of division, times of going inside and the cavity's onset, on simulated embryos whose answers are known."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tests.analyse.known import Known

SEEDS = range(7001, 7007)
"""No constant was chosen on these."""
CASES = {"round": {}, "egg-shaped, 0.5 um jitter": {"axes": (1.15, 1, 0.87), "jitter": 0.5}}

Row = dict[str, object]


def run(quick: bool) -> Iterator[Row]:
    seeds = SEEDS[:1] if quick else SEEDS
    cases = {name: [Known(seed, **options) for seed in seeds] for name, options in CASES.items()}
    for name, embryos in cases.items():
        divisions = pd.concat(each.divisions() for each in embryos)
        for stage, same in [*divisions.groupby("stage"), ("all", divisions)]:
            yield {"embryos": name, "stage": stage} | _angles(same)
    for name, embryos in cases.items():
        for way, same in pd.concat(each.entries() for each in embryos).groupby("true_way"):
            timely, named = (same["error"] <= 2).sum(), (same["way"] == way).sum()
            yield {"embryos": name, "inside by": way, "cells": len(same), "within 2 frames": timely, "right way": named}
    for name, embryos in cases.items():
        errors = np.array([each.onset_error() for each in embryos])
        false = sum(each.false_entries() for each in embryos)
        yield {"embryos": name, "falsely inside": false, "errors of the onset (frames)": errors.tolist()}


def _angles(divisions: pd.DataFrame) -> Row:
    """An answer that is not given counts as wrong."""
    errors = divisions["line_error"]
    return {
        "divisions": len(divisions),
        "median error": errors.median(),
        "within 5": (errors <= 5).mean(),
        "within 10": (errors <= 10).mean(),
        "median against the spindle": divisions["spindle_error"].median(),
        "right kind": (divisions["kind"] == divisions["true_kind"]).mean(),
    }
