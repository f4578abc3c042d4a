"""Matching real clouds of nuclei with copies that were fixed in simulation. No real pair of embryos is in it.

The settings were chosen on every second embryo of the table; these are the others, with other seeds.
"""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pycpd import AffineRegistration
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from benchmarks.timing import REAL_DATA
from morula.lineage import POSITION
from morula.match.matching import SURE, match_nuclei
from morula.match.registration import fit_clouds, which_is_which
from tests.match.fixation import ADDED, Fixation

TABLE = REAL_DATA / "mouse_fates.csv"
CELLS = (32, 130)
SEED = 7000
USUAL = "turned, shrunk, bent, jittered, 5% lost and 5% added"
CASES = {
    USUAL: Fixation(),
    "and mirrored": Fixation(mirrored=True),
    "and bent twice as far": Fixation(bend_um=8),
    "and jittered by 3 um": Fixation(jitter_um=3),
    "and squashed by 30%": Fixation(squash=0.3),
    "and with a collapsed cavity": Fixation(collapse=0.6),
    "and 10% divided": Fixation(divided=0.1),
    "and the deepest quarter unseen": Fixation(unseen=0.25),
    "and squashed, collapsed and divided": Fixation(squash=0.3, collapse=0.6, divided=0.1),
}
PROBABILITIES = (0, 0.5, 0.7, 0.9, 0.99, 1)
LITTER = 4
PEER_STARTS = 24

Row = dict[str, object]


def run(quick: bool) -> Iterator[Row]:
    if not TABLE.is_file():
        return
    clouds = [own[POSITION].to_numpy() for _, own in pd.read_csv(TABLE).groupby("embryo")]
    clouds = sorted([each for each in clouds if CELLS[0] <= len(each) <= CELLS[1]][1::2], key=len)[
        :: 20 if quick else 1
    ]
    match_nuclei(fit_clouds(clouds[0], clouds[0]))  # Compiles.
    found = {}
    for number, (name, fixation) in enumerate(CASES.items()):
        found[name] = own = _matches(clouds[:: 1 if name == USUAL else 5], fixation, SEED + number)
        embryos, kept = own.groupby("embryo"), own[own["accepted"]]
        yield {
            "fixation": name,
            "embryos": embryos.ngroups,
            "accepted": embryos["accepted"].first().mean(),
            "right": (own["right"] & own["accepted"]).mean(),
            "worst embryo": embryos["right"].mean().min(),
            "doubtful": (kept["probability"] < SURE).mean(),
            "right if sure": kept["right"][kept["probability"] >= SURE].mean(),
            "most seconds": own["seconds"].max(),
        }
    kept = pd.concat(found).query("accepted")
    for span, same in kept.groupby(pd.cut(kept["probability"], PROBABILITIES)):
        yield {
            "probability": span,
            "nuclei": len(same),
            "mean": same["probability"].mean(),
            "right": same["right"].mean(),
        }
    yield _strangers(clouds)
    yield _peer(clouds[::8])


def _matches(clouds: list[np.ndarray], fixation: Fixation, seed: int) -> pd.DataFrame:
    tables = []
    for number, live in enumerate(clouds):
        stained, truth = fixation.apply(live, np.random.default_rng([seed, number]))
        start = time.process_time()
        matching = match_nuclei(fit := fit_clouds(live, stained))
        own = {"embryo": number, "accepted": fit.is_same_embryo, "seconds": time.process_time() - start}
        tables.append(pd.DataFrame({"right": matching.owner == truth, "probability": matching.probability} | own))
    return pd.concat(tables)


def _strangers(clouds: list[np.ndarray]) -> Row:
    """Litters of embryos that are the most alike in cell count, each against each."""
    random, strangers, right = np.random.default_rng(SEED), [], 0
    for start in range(0, len(clouds), LITTER):
        litter = clouds[start : start + LITTER]
        stacks = [Fixation().apply(live, random)[0] for live in litter]
        fits = [[fit_clouds(live, stack) for stack in stacks] for live in litter]
        pairs = which_is_which(np.array([[fit.lead for fit in row] for row in fits]))
        right += sum(row == column for row, column in pairs.items())
        strangers += [fit for row, own in enumerate(fits) for column, fit in enumerate(own) if row != column]
    return {
        "tries with another embryo": len(strangers),
        "refused": 1 - np.mean([fit.is_same_embryo for fit in strangers]),
        "largest lead": max(fit.lead for fit in strangers),
        f"named rightly among {LITTER}": right / len(clouds),
    }


def _peer(clouds: list[np.ndarray]) -> Row:
    """pycpd's affine drift from the turns of a cube, on the same pairs as Morula."""
    ours = _matches(clouds, Fixation(), SEED)
    right, start = [], time.process_time()
    for number, live in enumerate(clouds):
        stained, truth = Fixation().apply(live, np.random.default_rng([SEED, number]))
        live, stained = ((each - each.mean(0)) / each.std(0).mean() for each in (live, stained))
        runs = [
            AffineRegistration(X=stained, Y=turn.apply(live), w=0.1, sigma2=0.1) for turn in Rotation.create_group("O")
        ]
        for each in runs:
            each.register()
        rows, columns = linear_sum_assignment(cdist(stained, min(runs, key=lambda each: each.sigma2).TY, "sqeuclidean"))
        owner = np.full(len(stained), ADDED)
        owner[rows] = columns
        right += list(owner == truth)
    seconds = ours.groupby("embryo")["seconds"].first().sum()
    return {
        "embryos": len(clouds),
        "right": ours["right"].mean(),
        f"pycpd from {PEER_STARTS} turns": np.mean(right),
        "time / pycpd's": seconds / (time.process_time() - start),
    }
