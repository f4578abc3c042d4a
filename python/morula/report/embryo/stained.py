"""The report's section on the stained embryo: how it lies on the movie, and its stains."""

import numpy as np
import pandas as pd

from morula.analyse.signals import NEGATIVE, POSITIVE
from morula.analyse.stained import StainedEmbryo
from morula.lineage import POSITION
from morula.match.clouds import NOBODY
from morula.match.matching import SURE
from morula.report.charts import Chart
from morula.report.embryo.drawing import key
from morula.report.embryo.match_check import MatchCheck, match_widget
from morula.report.embryo.terms import CLASS_COLOURS
from morula.report.page import Block, Check, Section
from morula.report.style import BLUE, GREY, INK, PAGE_IN, VERMILION, letter, panels
from morula.words import count

VIEWS = {"From above": (2, 1), "From the side": (2, 0)}
"""The axes across and down."""
KINDS = {"sure": BLUE, "doubtful": VERMILION, "no partner": GREY}


def stained_section(check: MatchCheck, cells: pd.Index) -> Section:
    """Show the summary, the pictures to check it in, and the figures."""
    embryo = check.embryo
    summary = f"{embryo.found} of the {len(embryo.live)} cells of frame {embryo.live['t'].iloc[0]} are among the "
    summary += f"{len(embryo.stained)} nuclei of {embryo.name}."
    doubts = f"{count(embryo.doubtful, 'match is', 'matches are')} less than {SURE:.0%} sure. Check each below."
    checks = [
        Check("Match", "good", summary),
        Check("Doubts", "look" if embryo.doubtful else "good", doubts if embryo.doubtful else "None."),
        *(Check("", "note", remark) for remark in embryo.remarks()),
    ]
    blocks: list[Block] = [checks, match_widget(check, cells), match_chart(embryo)]
    return Section("Stained embryo", blocks + ([stain_chart(embryo)] if embryo.stains else []))


def match_chart(embryo: StainedEmbryo) -> Chart:
    """Draw both clouds in the stack's axes."""
    matching, stained = embryo.matching, embryo.stained[POSITION].to_numpy(float)
    kinds = np.select([matching.probability < SURE, matching.owner == NOBODY], ["doubtful", "no partner"], "sure")
    partners = np.where((matching.owner == NOBODY)[:, None], np.nan, matching.places_um[matching.owner])
    lone = np.delete(matching.places_um, matching.owner[matching.owner != NOBODY], axis=0)
    all_axes = panels(len(VIEWS), height=3.1)
    for axes, (across, down) in zip(all_axes, VIEWS.values(), strict=True):
        axes.plot(lone[:, across], lone[:, down], "+", color=GREY, markersize=4, mew=0.8)
        for kind, colour in KINDS.items():
            own, other = stained[kinds == kind], partners[kinds == kind]
            lines = np.stack([own, other, own * np.nan], 1).reshape(-1, 3)
            axes.plot(lines[:, across], lines[:, down], color=colour, linewidth=0.7)
            axes.plot(own[:, across], own[:, down], "o", color=colour, markersize=3.5, mew=0)
            axes.plot(other[:, across], other[:, down], "+", color=INK, markersize=3, mew=0.5)
        axes.set(xlabel=f"{'zyx'[across]} (µm)", ylabel=f"{'zyx'[down]} (µm)")
        axes.set_aspect("equal", "datalim")
        axes.invert_yaxis()
    key(all_axes[-1], KINDS)
    letter(all_axes, list(VIEWS))
    caption = (
        "Dots are the stained nuclei. Crosses are the movie's, turned, shrunk and bent to lie on them; a line joins "
    )
    caption += "each pair, and a grey cross is a cell that was not found."
    table = embryo.table()[["stained_label", "t", "label", "track", "probability", *POSITION]]
    table[[f"movie_{name}" for name in POSITION]] = partners
    return Chart("stained-embryo", "The stained embryo on the movie's", caption, all_axes[0], table)


def stain_chart(embryo: StainedEmbryo) -> Chart:
    """Draw each stain against the depth in the stack, which shows whether fading light has made the split."""
    all_axes = panels(len(embryo.stains), columns=3, width=PAGE_IN * min(len(embryo.stains) + 0.5, 3) / 3)
    depths, table = embryo.stained["z_um"].to_numpy(float), embryo.stained[["label", "z_um"]].copy()
    colours = {kind: CLASS_COLOURS[kind] for kind in (NEGATIVE, POSITIVE)}
    for axes, (name, stain) in zip(all_axes, embryo.stains.items(), strict=True):
        kinds = np.select([stain.log_odds > 0, stain.log_odds <= 0], [POSITIVE, NEGATIVE], "")
        axes.scatter(depths, stain.levels, 9, [colours.get(kind, GREY) for kind in kinds], linewidths=0)
        if stain.threshold is not None:
            axes.axhline(stain.threshold, color=INK, linewidth=0.6, linestyle="--")
            key(axes, colours)
        axes.set(xlabel="Depth in the stack (µm)", ylabel=f"{name} (counts)")
        table[f"{name}_level"], table[f"{name}_class"] = stain.levels, kinds
    letter(all_axes, list(embryo.stains))
    caption = "Each dot is a stained nucleus, and the dashed line is the threshold; grey dots could not be split. In "
    caption += "images, a level is less the background, and corrected for the light that is lost with depth."
    return Chart("stains", "Stains", caption, all_axes[0], table.rename(columns={"label": "stained_label"}))
