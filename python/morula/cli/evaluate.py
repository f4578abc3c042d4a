"""`morula evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import morula
from morula.cli import options
from morula.cli.console import progress_bars, say
from morula.errors import MorulaError

if TYPE_CHECKING:
    import pandas as pd

    from morula.evaluate.command import Evaluation

LABELS, LINEAGES = "Labels", "Lineages"


def evaluate(
    predicted: Annotated[
        list[str],
        Argument(
            metavar="PREDICTED...",
            help="Results folders, label images or lineages. NAME=PATH names a method.",
            show_default=False,
        ),
    ],
    truth: Annotated[str, Option("--truth", metavar="TRUTH", help="The true labels or lineage.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FOLDER", help="For the tables, the errors and the plot.")
    ] = None,
    what: Annotated[Literal["labels", "lineage"] | None, Option(help="Score only this.")] = None,
    truth_offset: Annotated[
        int | None, Option(metavar="N", help="Add N to the truth's frame numbers. By default it is found.")
    ] = None,
    iou: Annotated[float, Option(help="The overlap at which two nuclei match.", rich_help_panel=LABELS)] = 0.5,
    images: Annotated[
        str | None, Option(metavar="MOVIE", help="The images, to score by contrast.", rich_help_panel=LABELS)
    ] = None,
    channel: options.ChannelOption = None,
    match: Annotated[
        Literal["position", "label"] | None,
        Option(help="How nuclei are matched; by position if both have one.", rich_help_panel=LINEAGES),
    ] = None,
    truth_labels: Annotated[
        str | None,
        Option(metavar="LABELS", help="The truth's label images, if it has no positions.", rich_help_panel=LINEAGES),
    ] = None,
    partial_truth: Annotated[
        bool, Option("--partial-truth", help="The truth follows only some of the cells.", rich_help_panel=LINEAGES)
    ] = False,
    voxel_size: options.VoxelSizeOption = None,
) -> None:
    """Score labels or lineages, from Morula or any other tool, against the truth."""
    with progress_bars() as progress:
        evaluation = morula.evaluate_results(
            _methods(predicted),
            truth,
            output,
            what=what,
            iou=iou,
            images=images,
            channel=channel,
            match=match,
            truth_labels=truth_labels,
            truth_offset=truth_offset,
            partial_truth=partial_truth,
            voxel_size=voxel_size,
            progress=progress,
        )
    if "lineage_scores" in evaluation.tables:
        _print_lineages(evaluation.tables["lineage_scores"])
    if "label_scores" in evaluation.tables:
        _print_labels(evaluation)
    for note in evaluation.notes:
        say(f"Note: {note}")
    if output is None:
        say("For the tables and the list of errors, add -o FOLDER.")
    else:
        say(f"Wrote to {output}: {', '.join(file.name for file in evaluation.files)}.")


def _methods(arguments: list[str]) -> list[str] | dict[str, str]:
    pairs = [text.split("=", 1) if "=" in text and not Path(text).exists() else [text, text] for text in arguments]
    if len(dict(pairs)) < len(pairs):
        raise MorulaError("Two of the methods are the same or have one name. Give each once, as NAME=PATH.")
    return arguments if all(name == path for name, path in pairs) else dict(pairs)


def _print_lineages(scores: "pd.DataFrame") -> None:
    say("Lineages (in brackets: right, predicted, true)")
    rows = [["method", "link F1", "division F1", "complete lineages"]]
    for row in scores.to_dict("records"):
        links, divisions = (
            ", ".join(str(row[f"{name}_{part}"]) for part in ("right", "predicted", "true"))
            for name in ("links", "divisions")
        )
        complete = f"{_figure(row['complete_share'])} ({row['lineages_complete']} of {row['lineages_true']})"
        figures = f"{_figure(row['link_f1'], 4)} ({links})", f"{_figure(row['division_f1'])} ({divisions})"
        rows.append([row["method"], *figures, complete])
    _print_rows(rows)


def _print_labels(evaluation: "Evaluation") -> None:
    from morula.evaluate.mistakes import KINDS

    scores = evaluation.tables["label_scores"]
    mistakes = evaluation.tables["label_frames"].groupby("method")[list(KINDS)].sum()
    chosen, overall = scores[scores["iou"] == evaluation.iou], scores[scores["by"] == "all"]
    say(f"Labels at IoU {evaluation.iou:g}")
    rows = [["method", "F1", "panoptic quality", "right", "predicted", "true", *(k.replace("_", " ") for k in KINDS)]]
    for row in chosen[chosen["by"] == "all"].to_dict("records"):
        counts = [row["nuclei_right"], row["nuclei_predicted"], row["nuclei_true"], *mistakes.loc[row["method"]]]
        rows.append([row["method"], _figure(row["f1"]), _figure(row["panoptic_quality"]), *map(str, counts)])
    _print_rows(rows)
    views = [
        ("IoU cut-off", overall, "iou"),
        *((by, chosen[chosen["by"] == by], "group") for by in ("stage", "contrast")),
    ]
    for title, table, column in views:
        if len(table):
            say(f"F1 by {title}")
            lines = [[str(name), *map(_figure, part["f1"])] for name, part in table.groupby("method", sort=False)]
            _print_rows([["method", *map(str, table[column].unique())], *lines])


def _figure(value: float, digits: int = 3) -> str:
    """A dash where there was nothing to score."""
    return f"{value:.{digits}f}".replace("nan", "-")


def _print_rows(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        say("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
