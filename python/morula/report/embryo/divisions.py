"""The figure of how outer cells divide."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.divisions import ASYMMETRIC, LONGEST_STEP_MIN, SYMMETRIC
from morula.analyse.position import OUTSIDE
from morula.report.embryo import terms
from morula.report.embryo.drawing import key, strips
from morula.report.embryo.panels import GROUP_CAPTION, Panels, cells_by_group, chart_of, stages_by_group
from morula.report.page import Block
from morula.report.style import GREY, ORANGE, SKY
from morula.words import count

UNKNOWN = "not known"
KIND_COLOURS = {SYMMETRIC: SKY, ASYMMETRIC: ORANGE, UNKNOWN: GREY}
ANGLE = "division_angle_deg"


def division_blocks(analysis: Analysis) -> list[Block]:
    """The figure, or why it cannot be drawn. Without inner and outer cells, the section above has said why."""
    if not analysis.has("last_position"):
        return []
    cells = analysis.cells[~analysis.cells["excluded"]].dropna(subset=["division_t", analysis.cohort])
    table = cells.loc[cells["last_position"] == OUTSIDE, ["embryo", "group", "track", analysis.cohort, ANGLE]]
    table["division_kind"] = cells["division_kind"].fillna(UNKNOWN)
    if table.empty:
        return ["No outer cell was seen to divide."]
    parts: Panels = [("Angle", partial(_draw_angles, table=table, cohort=analysis.cohort))] * bool(table[ANGLE].count())
    parts.append(("Kind", partial(_draw_kinds, table=table, cohort=analysis.cohort)))
    compared = cells_by_group(analysis, ANGLE, "Angle") + stages_by_group(analysis, "asymmetric_share", "Asymmetric")
    caption = "Each dot is the division of an outer cell, at its mother's stage. At 0° the daughters lie along the "
    caption += "surface in their first frame, and at 90° one lies below the other. A division is asymmetric if one "
    caption += "daughter ends her life inside and the other outside, which is not known within an hour of their birth. "
    if missing := table[ANGLE].isna().sum():
        caption += f"There is no angle for {count(missing, 'division')}: it needs 8 cells, and both daughters within "
        caption += f"{LONGEST_STEP_MIN:g} minutes of their mother's last frame. "
    caption += f"In the shares, each dot is an embryo. {GROUP_CAPTION}" * bool(compared)
    tables = {"divisions": table, "stages": analysis.stages.filter(["embryo", "group", "stage", "asymmetric_share"])}
    return [chart_of("divisions", "Divisions of outer cells", caption, parts + compared, tables)]


def _present(table: pd.DataFrame) -> dict[str, str]:
    return {kind: colour for kind, colour in KIND_COLOURS.items() if (table["division_kind"] == kind).any()}


def _draw_angles(axes: Axes, table: pd.DataFrame, cohort: str) -> None:
    strips(axes, table, ANGLE, KIND_COLOURS, across=cohort, by="division_kind")
    key(axes, _present(table.dropna(subset=ANGLE)))
    axes.set(
        xlabel=terms.COHORT_LABELS[cohort], ylabel=terms.measure_name(ANGLE), yticks=range(0, 91, 30), ylim=(-16, 94)
    )


def _draw_kinds(axes: Axes, table: pd.DataFrame, cohort: str) -> None:
    counts, colours = pd.crosstab(table[cohort], table["division_kind"]), _present(table)
    tops = counts[list(colours)].cumsum(axis="columns")
    for kind, colour in colours.items():
        axes.bar(range(len(counts)), counts[kind], 0.6, tops[kind] - counts[kind], color=colour)
    key(axes, colours, "s")
    axes.set_xticks(range(len(counts)), list(map(str, counts.index)))
    axes.set(xlabel=terms.COHORT_LABELS[cohort], ylabel="Divisions", xlim=(-0.7, len(counts) - 0.3))
    axes.set_ylim(0, 1.05 * tops.to_numpy().max())
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
