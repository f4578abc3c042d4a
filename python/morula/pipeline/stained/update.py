"""Keeping the match up to date with the lineage, and with what a person has changed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from morula import __version__
from morula.analyse.stained import StainedEmbryo
from morula.analyse.stains import judge_stain
from morula.arrays import Floats
from morula.folders.digests import digest
from morula.lineage import POSITION
from morula.lineage.names import with_names
from morula.match.matching import Matching, match_nuclei
from morula.match.registration import fit_clouds, why_unfit
from morula.mentions import option
from morula.pipeline.stained.changes import Changes
from morula.pipeline.stained.record import StainedStack
from morula.results import Results
from morula.results.folder import MATCH, MATCHES
from morula.tables import write_table


def live_nuclei(results: Results, frame: int | None) -> pd.DataFrame:
    """Give the cells' nuclei of this frame, or else of the last that has any, indexed by their rows in the lineage."""
    lineage = results.lineage()
    cells = with_names(lineage)[lineage.is_cell]
    return cells[cells["t"] == (cells["t"].max() if frame is None else frame)]


def stained_embryo(results: Results) -> tuple[StainedEmbryo | None, list[str]]:
    """Give the folder's stained embryo, if it has one that fits, and notes."""
    if not (stack := StainedStack.of(results.path)) or not results.step("track").key:
        return None, []
    live = live_nuclei(results, stack.frame)
    points, matching = live[POSITION].to_numpy(float), None
    if not why_unfit(points):
        pins, _, notes = Changes(results, stack, live).read()
        matching = _matching(results, points, stack.points_um, pins)
    if not matching:
        lost = f"The stained embryo {stack.name} no longer fits the movie's last cells, so its stains are left out."
        return None, [f"{lost} Correct that frame, or use `morula match` with {option('frame')} or {option('forget')}."]

    nuclei, stains, marks = stack.nuclei, {}, {}
    for given, name in stack.signal_names(results).items():
        nuclei = nuclei.rename(columns={f"{given}_{kind}": f"{name}_{kind}" for kind in ("mean", "net")})
        levels = nuclei[f"{name}_net" if f"{name}_net" in nuclei else f"{name}_mean"].to_numpy(float)
        fates = stack.fates_of(given)
        stains[name] = judge_stain(levels, stack.thresholds.get(given), fates)
        if stains[name].threshold is None:
            notes.append(
                f"{name} does not split the stained nuclei into two clear kinds, so none is called positive or "
                f"negative. To split them, use `morula match` with {option('thresholds', {given: 'LEVEL'})}."
            )
        elif any(fates):
            marks[name] = fates
    return StainedEmbryo(stack.name, live, nuclei, matching, pins, stains, marks), stack.notes + notes


def update_match(results: Results) -> tuple[dict[str, Floats], list[str]]:
    """Write the table of matches. Give the columns that `nuclei.csv` gains, and notes."""
    if not (stack := StainedStack.of(results.path)):
        return {}, []
    embryo, notes = stained_embryo(results)
    if not embryo:
        results.discard(MATCHES, inside=MATCH)
        return {}, notes
    Changes(results, stack, embryo.live).place()
    with results.guarding(MATCHES, inside=MATCH):
        write_table(results.path / MATCH / MATCHES, embryo.table())
    nuclei = results.nuclei()
    columns = embryo.columns().set_axis(embryo.live["label"]).reindex(nuclei["label"]).set_axis(nuclei.index)
    columns = columns.where(nuclei["t"] == embryo.live["t"].iloc[0])
    return {name: columns[name].to_numpy(float) for name in columns.columns}, notes


def _matching(results: Results, live_um: Floats, stained_um: Floats, pins: Mapping[int, int]) -> Matching | None:
    """Match the nuclei. The result is kept, so that a correction in another frame costs no new search."""
    key = digest(__version__, live_um.tobytes(), stained_um.tobytes(), sorted(pins.items()))
    if (kept := results.cache.get("match", 0, key)) is None:
        kept = pd.DataFrame()
        if (fit := fit_clouds(live_um, stained_um)).is_same_embryo:
            found = match_nuclei(fit, pins)
            kept = pd.DataFrame({"values": np.r_[found.lead, found.mirrored, found.places_um.flat, found.shares.flat]})
        results.cache.put("match", 0, key, kept)
    if kept.empty:
        return None
    (lead, mirrored), places, shares = np.split(kept["values"].to_numpy(float), [2, 2 + live_um.size])
    return Matching(shares.reshape(len(stained_um), -1), places.reshape(-1, 3), float(lead), bool(mirrored))
