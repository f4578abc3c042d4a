"""Can the lineage be trusted? Verdicts, and the numbers for each frame behind them."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from morula.analyse.analysis import Analysis
from morula.analyse.composition import UNSURE
from morula.analyse.specimen import SHORTEST_CYCLE_MIN
from morula.report.charts import Chart
from morula.report.embryo.by_hand import hand_remark
from morula.report.embryo.terms import Clock
from morula.report.page import Check
from morula.report.style import BLUE, VERMILION, letter, panels
from morula.words import count, listed

LARGE_TURN_DEG = 30.0
POOR_FIT = 3.0
"""A frame fits poorly at so many times the movie's median residual."""
SHORT_CYCLE = 1 / 3
"""A cycle is suspect below this share of the embryo's median cycle."""
LISTED = 6
PER_FRAME = {
    "cells": ("Cell count", "Cells"),
    "turn_deg": ("Turns", "Turn per frame (°)"),
    "residual_um": ("Registration", "Residual (µm)"),
    "histone_net": ("Brightness", "Histone (counts)"),
}


def frame_table(analysis: Analysis, frames: list[int], transforms: pd.DataFrame | None) -> pd.DataFrame:
    """A row for each frame of one embryo."""
    by_frame = analysis.nuclei.groupby("t")
    table = pd.DataFrame({"embryo": analysis.sources[0].name, "cells": by_frame.size().reindex(frames, fill_value=0)})
    if transforms is not None:
        # The first frame has no frame before it to turn from.
        table = table.join(transforms.set_index("t").reindex(columns=["turn_deg", "residual_um", "close_call"])[1:])
    if analysis.sources[0].has("histone_net"):
        table["histone_net"] = by_frame["histone_net"].median()
    return Clock(analysis).added_to(table.rename_axis("t").reset_index())


def quality_chart(analysis: Analysis, frames: pd.DataFrame) -> Chart:
    """Cell count, turns, residuals and brightness over time, as far as they are known."""
    clock = Clock(analysis)
    columns = [name for name in PER_FRAME if name in frames and frames[name].notna().any()]
    all_axes, time = panels(len(columns), width=max(1.75 * len(columns), 3.4), height=1.6), frames[clock.column]
    for axes, name in zip(all_axes, columns, strict=True):
        if name == "turn_deg":
            axes.vlines(time, 0, frames[name].fillna(0), color=BLUE, linewidth=np.clip(60 / len(frames), 0.5, 2))
            axes.set(yticks=[0, 45, 90, 135, 180], ylim=(0, 185))
        else:
            style = "steps-post" if name == "cells" else "default"
            axes.plot(time, frames[name], color=BLUE, drawstyle=style, marker="." * (len(frames) < 12), linewidth=1)
            axes.set_ylim(min(0, frames[name].min()), max(1.1 * frames[name].max(), 1))
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=name == "cells"))
        if name == "residual_um":
            poor = _poorly_registered(frames)
            axes.plot(time[poor], frames.loc[poor, name], "o", color=VERMILION, markersize=3)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=not analysis.is_timed, min_n_ticks=1))
        axes.set(xlabel=clock.label, ylabel=PER_FRAME[name][1])
    letter(all_axes, [PER_FRAME[name][0] for name in columns])
    caption = "The cell count leaves out polar bodies and debris, and should only rise."
    if "residual_um" in columns:
        caption += " The residual is how far nuclei still are from their place in the frame before, once the embryo's"
        caption += " turn is undone; red dots mark frames to check."
    if "histone_net" in columns:
        caption += " Brightness is that of the median nucleus, less the background."
    return Chart("quality", "Frame by frame", caption, all_axes[0], frames)


def quality_checks(analysis: Analysis, frames: pd.DataFrame, review: pd.DataFrame | None) -> list[Check]:
    """The checks of one embryo's lineage."""
    cells = analysis.cells
    if cells.empty:
        return [Check("Cell count", "look", "No cells were found. Check the channel and the voxel size.")]
    falls = frames.loc[frames["cells"].diff() < 0, "t"]
    rises = f"From {frames['cells'].iloc[0]} to {frames['cells'].iloc[-1]}, and it never falls."
    checks = [_check("Cell count", falls, "It falls in frame {}: a nucleus was missed there, or a cell died.", rises)]
    breaks = pd.concat([cells.loc[cells["appears"], "first_t"], cells.loc[cells["lost"], "last_t"]])
    whole = "Every cell descends from the first frame, and none is lost."
    checks.append(_check("Tracks", breaks, "A track starts without a mother, or is lost, in frame {}.", whole))
    if analysis.has("cycle_frames"):
        relative = cells["cycle_frames"] / cells["cycle_frames"].median()
        shortest = 0 if analysis.sources[0].no_mouse else SHORTEST_CYCLE_MIN
        short = cells.loc[(relative < SHORT_CYCLE) | (cells["cycle_min"] < shortest), "first_t"]
        trouble = "A cell born in frame {} divides too soon. If that is false, it shifts later generations."
        checks.append(_check("Cell cycles", short, trouble, "None is implausibly short."))
    if "turn_deg" in frames and (turns := frames["turn_deg"].dropna()).size:
        large = count(int((turns > LARGE_TURN_DEG).sum()), "turn")
        turning = f"The median turn is {turns.median():.0f}°, with {large} above {LARGE_TURN_DEG:.0f}°."
        trouble = "The embryo's pose is uncertain, or fits poorly, in frame {}. " + turning
        checks.append(_check("Registration", frames.loc[_poorly_registered(frames), "t"], trouble, turning))
    if review is not None:
        doubts = f"{count(len(review), 'place')} to check, listed below." if len(review) else "None."
        checks.append(Check("Open doubts", "look" if len(review) else "good", doubts))
    if analysis.has("fate"):
        checks.append(_fate_check(analysis))
    foreign = "Its values do not follow this lineage's cells. Is the table of this embryo?"
    return checks + [Check(signal, "look", foreign) for signal in analysis.sources[0].doubted_signals]


def _fate_check(analysis: Analysis) -> Check:
    tips = analysis.cells[analysis.cells["division_t"].isna() & ~analysis.cells["excluded"]]
    unsure, unknown = int((tips["fate_confidence"] < UNSURE).sum()), int(tips["fate"].isna().sum())
    parts = [f"Unsure for {count(unsure, 'cell')}. Colour the tree by the confidence of fate to find them."] * bool(
        unsure
    )
    parts += [f"Not known for {unknown} of {count(len(tips), 'branch', 'branches')}."] * bool(unknown)
    text = f"{' '.join(parts) or 'All are clear.'} {hand_remark(analysis.cells)}".strip()
    return Check("Fates", "look" if parts else "good", text)


def _poorly_registered(frames: pd.DataFrame) -> "pd.Series[bool]":
    residuals = frames["residual_um"].astype(float)
    typical = residuals.median() if residuals.notna().any() else 0
    return (residuals > max(POOR_FIT * typical, 1)) | frames["close_call"].eq(True)


def _check(name: str, frames: "pd.Series[int]", trouble: str, fine: str) -> Check:
    if frames.empty:
        return Check(name, "good", fine)
    numbers = sorted(set(frames))
    trouble = trouble.replace("frame {}", "frames {}") if len(numbers) > 1 else trouble
    return Check(name, "look", trouble.format(listed(list(map(str, numbers)), LISTED)))
