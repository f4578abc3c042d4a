"""The report of an evaluation."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morula.report.charts import Chart
from morula.report.page import Check, Page, Section, Table, write_page
from morula.report.style import INK, house_style, letter, panels
from morula.stage.scoring import METHODS, StageScores

FILES = {"scores.csv": "has each method's scores.", "transitions.csv": "has each start of a stage, labelled and found."}
NUMBERED_STAGES = 10
"""The cells of a larger matrix are too small for numbers."""


def write_evaluation(path: Path, scores: StageScores, model: str, notes: Sequence[str]) -> None:
    """Write the page and its figure."""
    summary = scores.summary()
    shown = summary.assign(
        method=summary["method"].map(METHODS),
        **{name: summary[name].map("{:.1%}".format) for name in ("accuracy", "balanced_accuracy")},
    ).rename(columns=lambda name: name.replace("_", " "))
    caption = (
        "Balanced accuracy is the mean over the stages of the share of their frames that are right. An outcome is "
        "right if the embryo's last labelled frame is."
    )
    facts = {"embryos": f"{len(scores.truth):,}", "frames": f"{summary['frames'][0]:,}"}
    with house_style():
        sections = [
            Section("Scores", [Table("By method", caption, shown), _confusion_chart(scores), _timing(scores)]),
            Section("Labels", [[Check("Labels", "note", note) for note in notes]] if notes else []),
        ]
        write_page(path, Page(model, "Against labels, on embryos that it did not learn from", sections, facts, FILES))


def _confusion_chart(scores: StageScores) -> Chart:
    names, all_axes, rows = scores.stages.names, panels(len(METHODS), height=2.9), []
    for axes, method in zip(all_axes, METHODS, strict=True):
        counts = scores.confusion(method)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            rows.append((method, names[row], names[column], counts[row, column], round(share, 4)))
            if share >= 0.005 and len(names) <= NUMBERED_STAGES:
                colour = "white" if share > 0.55 else INK
                axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=colour, fontsize=6.5)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(names)), names if axes is all_axes[0] else [""] * len(names))
        axes.set(xlabel="Found", ylabel="Labelled" if axes is all_axes[0] else "")
    letter(all_axes, [title[0].upper() + title[1:] for title in METHODS.values()])
    table = pd.DataFrame(rows, columns=["method", "labelled", "found", "frames", "share"])
    return Chart("confusion", "Confusion matrices", "Per cent of each labelled stage's frames.", all_axes[0], table)


def _timing(scores: StageScores) -> Table:
    table, rows = scores.transitions("viterbi"), []
    for stage in scores.stages.names:
        if len(own := table[table["stage"] == stage]):
            errors = own["error_frames"].dropna().abs()
            sizes = (f"{errors.median():g}", f"{errors.max():g}") if len(errors) else ("", "")
            rows.append((stage, len(errors), *sizes, own["found_t"].isna().sum(), own["labelled_t"].isna().sum()))
    columns = ["stage", "found", "median error", "largest error", "missed", "false"]
    return Table(
        "The start of each stage", "With Viterbi decoding; errors are frames.", pd.DataFrame(rows, columns=columns)
    )
