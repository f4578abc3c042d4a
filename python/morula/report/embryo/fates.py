"""Figures of the fates: where the cells are, and on what their fate was judged."""

import numpy as np
import pandas as pd
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba_array

from morula.analyse.analysis import Analysis
from morula.analyse.composition import UNSURE
from morula.analyse.embryo import ICM
from morula.arrays import Floats
from morula.lineage import POSITION
from morula.report.charts import Chart
from morula.report.embryo.drawing import key
from morula.report.embryo.terms import FATE_COLOURS, Clock, clone_colours
from morula.report.style import INK, PAGE_IN, PALE, SCALE_BAR_UM, letter, panels
from morula.words import count

SNAPSHOTS = 5
CHANCE_BINS = 20
USUAL_RADIUS_UM = 5.0
BETWEEN_UM = 9.0
FADING = 0.6
"""How much paler the furthest nucleus is than the nearest."""


def nuclear_radii(nuclei: pd.DataFrame) -> Floats:
    """The radii of balls with the nuclei's volumes."""
    volumes = nuclei.reindex(columns=["volume_um3"])["volume_um3"].to_numpy(float)
    return np.asarray(np.nan_to_num(np.cbrt(volumes * 3 / (4 * np.pi)), nan=USUAL_RADIUS_UM))


def snapshot_chart(analysis: Analysis, registered: Floats, *, undone: bool) -> Chart:
    """One embryo at several times. `registered` has a position for each row of its lineage, in which the
    embryo's turns may be `undone`."""
    clock, nuclei = Clock(analysis), analysis.nuclei.copy()
    nuclei[POSITION] = registered[nuclei.index]
    nuclei = nuclei.dropna(subset=POSITION)
    frames = nuclei["t"].unique()
    frames = frames[np.unique(np.linspace(0, len(frames) - 1, SNAPSHOTS).round().astype(int))]
    nuclei = nuclei[nuclei["t"].isin(frames)]
    centred = nuclei[POSITION] - nuclei.groupby("t")[POSITION].transform("mean")
    towards_icm = centred[(nuclei["t"] == frames[-1]) & (nuclei["fate"] == ICM)].sum().to_numpy()
    view = np.linalg.svd(towards_icm[None])[2][[1, 0, 2]] if towards_icm.any() else np.diag([1.0, -1.0, 1.0])
    view[1] *= -1 if view[1] @ towards_icm < 0 else 1
    view[2] *= np.sign(np.linalg.det(view)) * -1  # Never a mirror image.
    table = nuclei[["embryo", "t", "label", "track", "fate"]].assign(radius_um=nuclear_radii(nuclei))
    table[["away_um", "up_um", "across_um"]] = centred.to_numpy() @ view.T
    table = clock.added_to(table.sort_values("away_um", ascending=False))

    fated = analysis.has("fate")
    clones = clone_colours(analysis.cells).set_axis(analysis.cells["track"])
    colours = to_rgba_array(list(table["fate"].map(FATE_COLOURS).fillna(PALE) if fated else table["track"].map(clones)))
    far = table.groupby("t")["away_um"].rank(pct=True).to_numpy()[:, None] * FADING
    reach = (table[["up_um", "across_um"]].abs().max(axis=1) + table["radius_um"]).groupby(
        table["t"]
    ).max() + BETWEEN_UM
    middles = (2 * reach).cumsum() - reach
    width = PAGE_IN * max(len(frames), 2) / SNAPSHOTS
    (axes,) = panels(width=width, height=width * reach.max() / reach.sum() + 0.5)
    places = np.column_stack([table["across_um"] + table["t"].map(middles), table["up_um"]])
    sizes = 2 * table["radius_um"].to_numpy()
    discs = EllipseCollection(sizes, sizes, 0, units="xy", offsets=places, offset_transform=axes.transData)
    discs.set(facecolor=colours + far * (1 - colours), edgecolor="white", linewidth=0.4)
    axes.add_collection(discs)
    for t, number in zip(frames, table.groupby("t").size(), strict=True):
        when = f"{clock.at(table['embryo'].iloc[0], t):.3g} h" if analysis.is_timed else f"Frame {t}"
        axes.text(middles[t], -reach.max(), f"{when}, {count(number, 'cell')}", ha="center", va="top", size=7)
    axes.plot([2, 2 + SCALE_BAR_UM], [reach.max()] * 2, color=INK, lw=1.5, solid_capstyle="butt", clip_on=False)
    axes.annotate(f"{SCALE_BAR_UM} µm", (2, reach.max()), (0, 3), textcoords="offset points", size=7)
    axes.set(xlim=(0, 2 * reach.sum()), ylim=(-reach.max(), reach.max()), aspect="equal")
    axes.set_axis_off()
    caption = "Nuclei as balls of their volume; those further away are paler. " + "The turns are undone. " * undone
    if fated:
        key(axes, FATE_COLOURS)
    caption += "The final inner cell mass is at the top." * bool(towards_icm.any())
    caption += "Descendants of one cell share a colour." * (not fated)
    return Chart("embryo", "The embryo over time", caption, axes, table)


def evidence_chart(analysis: Analysis) -> Chart:
    """The chance of ICM at the tips of the trees, and how deep they lie."""
    columns = ["final_depth_spacings", "final_flatness", "fate", "fate_confidence", "fate_source"]
    tips = analysis.cells.dropna(subset=["final_depth_spacings", "fate"])[["embryo", "track", *columns]]
    tips["icm_chance"] = tips["fate_confidence"].where(tips["fate"] == ICM, 1 - tips["fate_confidence"])
    all_axes = left, right = panels(2, height=2.1)
    fates = {fate: tips[tips["fate"] == fate] for fate in FATE_COLOURS if (tips["fate"] == fate).any()}
    chances = [table["icm_chance"] for table in fates.values()]
    left.hist(
        chances, CHANCE_BINS, range=(0, 1), histtype="stepfilled", stacked=True, color=[FATE_COLOURS[f] for f in fates]
    )
    left.axvspan(1 - UNSURE, UNSURE, color=PALE, alpha=0.3, linewidth=0, zorder=0)
    left.set(xlabel="Chance of ICM", ylabel="Cells")
    left.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    right.axhspan(1 - UNSURE, UNSURE, color=PALE, alpha=0.3, linewidth=0, zorder=0)
    for fate, table in fates.items():
        faces = np.where(table["fate_source"] == "manual", "white", FATE_COLOURS[fate])
        right.scatter(table[columns[0]], table["icm_chance"], 9, faces, edgecolors=FATE_COLOURS[fate], lw=0.6)
    right.set(xlabel="Depth below the surface (nuclear spacings)", ylabel="Chance of ICM")
    key(right, {f"{fate} ({len(table)})": FATE_COLOURS[fate] for fate, table in fates.items()})
    letter(all_axes, ["Confidence", "Position"])
    caption = "The last cell of each branch, over its last three hours. Its chance of being inner cell mass (ICM) and "
    caption += "not trophectoderm (TE) comes from how other nuclei enclose and crowd it. Fates in the grey are unsure."
    if stained := int((tips["fate_source"] == "stain").sum()):
        caption += f" For {stained} of the {len(tips)} cells it comes from the stained embryo instead."
    caption += " Open dots were set by hand." * bool((tips["fate_source"] == "manual").any())
    return Chart("fate-evidence", "How fates were judged", caption, left, tips)
