"""Fates against stained blastocysts. Refits the rule, and scores it on the litters of days left out of the fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import REAL_DATA
from morula.analyse.fate_odds import CAUTION, WEIGHTS, inner_log_odds, regressors
from tests.analyse.blastocysts import Blastocyst, expanded, hatching, simulated_blastocysts, stained, with_polar_body

TABLE = REAL_DATA / "mouse_fates.csv"
SURE = 0.9
RIDGE = 0.05
"""Just enough to keep the weights of terms that are nearly alike from drifting apart."""
NEWTON_STEPS = 10
HATCHING_CELLS = 56
"""Smaller embryos neither hatch nor expand fully."""
CONFIDENCES = (0.5, 0.7, 0.8, 0.9, 0.97, 1)

Row = dict[str, object]


def run(quick: bool) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    fresh = [each for seed in range(201, 202 if quick else 206) for each in simulated_blastocysts(seed)]
    yield _scores("simulated, other seeds", fresh, [inner_log_odds(each.points) for each in fresh])
    if not TABLE.is_file():
        return
    real = stained(TABLE)[:: 8 if quick else 1]
    training = _training_set(real, rng)
    rows = [regressors(each.points) for each in training]
    fits = {day: _fit(training, rows, without=day) for day in sorted({each.day for each in real})}
    cases = {
        "real": real,
        "real, depth halved": [each._replace(points=each.points * (0.5, 1, 1)) for each in real],
        "real, depth times 1.5": [each._replace(points=each.points * (1.5, 1, 1)) for each in real],
        "real, with a simulated polar body": [with_polar_body(each, rng) for each in real],
        "real, with a simulated hatching bulge": [hatching(each, rng) for each in _large(real)],
        "real, with simulated expansion": [expanded(each, rng) for each in _large(real)],
        "real, above 130 cells": [each for each in real if len(each.points) > 130],
        "real, below 50 cells": [each for each in real if len(each.points) < 50],
    }
    odds = {name: [CAUTION * regressors(e.points) @ fits[e.day] for e in embryos] for name, embryos in cases.items()}
    yield from (_scores(name, embryos, odds[name]) for name, embryos in cases.items() if embryos)

    cells = _cells(real, odds["real"])
    for confidence, same in cells.groupby(pd.cut(cells["confidence"], CONFIDENCES)):
        yield {"confidence": confidence, "mean": same["confidence"].mean(), "right": 1 - same["wrong"].mean()}
    days = cells.groupby("day")["wrong"].mean()
    yield {"days": len(days), "wrong on the best": days.min(), "on the worst": days.max()}
    for term, (own, ring) in zip([*WEIGHTS, "BASE"], _fit(training, rows).reshape(-1, 2), strict=True):
        yield {"term": term, "refitted": f"({own:.2f}, {ring:.2f})"}


def _training_set(real: list[Blastocyst], rng: np.random.Generator) -> list[Blastocyst]:
    """The stained embryos have shrunk in fixing. Few are morulae, and none is known to hatch or have a polar body."""
    simulated = [each for seed in (101, 102, 103) for each in simulated_blastocysts(seed)]
    plain = real + simulated
    bulging = [hatching(each, rng) for each in _large(real[1::3] + simulated[1::2])]
    polar = [with_polar_body(each, rng) for each in real[::4] + simulated[::2]]
    return plain + bulging + polar + [expanded(each, rng) for each in _large(plain)[::4]]


def _large(embryos: list[Blastocyst]) -> list[Blastocyst]:
    return [each for each in embryos if len(each.points) >= HATCHING_CELLS]


def _fit(embryos: list[Blastocyst], rows: list[np.ndarray], without: str | None = None) -> np.ndarray:
    used = [place for place, each in enumerate(embryos) if each.day != without]
    x, inner = np.vstack([rows[place] for place in used]), np.concatenate([embryos[place].inner for place in used])
    weights = np.zeros(x.shape[1])
    for _ in range(NEWTON_STEPS):
        chances = expit(x @ weights)
        curvature = x.T * (chances * (1 - chances)) @ x + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, x.T @ (inner - chances) - RIDGE * weights)
    return weights


def _cells(embryos: list[Blastocyst], odds: list[np.ndarray]) -> pd.DataFrame:
    return pd.concat(
        pd.DataFrame({"day": embryo.day, "wrong": (own > 0) != embryo.inner, "confidence": expit(np.abs(own))})
        for embryo, own in zip(embryos, odds, strict=True)
    )


def _scores(name: str, embryos: list[Blastocyst], odds: list[np.ndarray]) -> Row:
    cells = _cells(embryos, odds)
    sure = cells["confidence"] >= SURE
    counts = {"data": name, "embryos": len(embryos), "cells": len(cells)}
    return counts | {"wrong": cells["wrong"].mean(), "sure": sure.mean(), "wrong if sure": cells["wrong"][sure].mean()}
