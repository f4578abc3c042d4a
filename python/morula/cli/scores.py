"""What `evaluate` and `compare` print."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from morula.cli.console import call, noted
from morula.commands.description import Command, Keywords

if TYPE_CHECKING:
    import pandas as pd

    from morula.evaluate.command import Evaluation


def _evaluate(command: Command, given: Keywords) -> Iterator[str]:
    evaluation = call(command, given)
    if "lineage_scores" in evaluation.tables:
        yield from _lineage_lines(evaluation.tables["lineage_scores"])
    if "label_scores" in evaluation.tables:
        yield from _label_lines(evaluation)
    yield from noted(evaluation.notes)
    if given["output"] is None:
        yield "For the tables and the list of errors, add -o FOLDER."
    else:
        yield f"Wrote to {given['output']}: {', '.join(file.name for file in evaluation.files)}."


def _compare(command: Command, given: Keywords) -> Iterator[str]:
    found = call(command, given)
    table = found.as_text()
    for name, *figures in [list(table), *table.to_numpy()]:
        yield f"{name:24}" + "".join(f"{figure:>13}" for figure in figures)
    yield from noted(found.notes)
    yield f"The tables and the plot are in {found.plot.parent}."


def _lineage_lines(scores: "pd.DataFrame") -> Iterator[str]:
    yield "Lineages (in brackets: right, predicted, true)"
    rows = [["method", "link F1", "division F1", "complete lineages"]]
    for row in scores.to_dict("records"):
        links, divisions = (
            ", ".join(str(row[f"{name}_{part}"]) for part in ("right", "predicted", "true"))
            for name in ("links", "divisions")
        )
        complete = f"{_figure(row['complete_share'])} ({row['lineages_complete']} of {row['lineages_true']})"
        figures = f"{_figure(row['link_f1'], 4)} ({links})", f"{_figure(row['division_f1'])} ({divisions})"
        rows.append([row["method"], *figures, complete])
    yield from _aligned(rows)


def _label_lines(evaluation: "Evaluation") -> Iterator[str]:
    from morula.evaluate.mistakes import KINDS

    scores = evaluation.tables["label_scores"]
    mistakes = evaluation.tables["label_frames"].groupby("method")[list(KINDS)].sum()
    chosen, overall = scores[scores["iou"] == evaluation.iou], scores[scores["by"] == "all"]
    yield f"Labels at IoU {evaluation.iou:g}"
    rows = [["method", "F1", "panoptic quality", "right", "predicted", "true", *(k.replace("_", " ") for k in KINDS)]]
    for row in chosen[chosen["by"] == "all"].to_dict("records"):
        counts = [row["nuclei_right"], row["nuclei_predicted"], row["nuclei_true"], *mistakes.loc[row["method"]]]
        rows.append([row["method"], _figure(row["f1"]), _figure(row["panoptic_quality"]), *map(str, counts)])
    yield from _aligned(rows)
    views = [
        ("IoU cut-off", overall, "iou"),
        *((by, chosen[chosen["by"] == by], "group") for by in ("stage", "contrast")),
    ]
    for title, table, column in views:
        if len(table):
            yield f"F1 by {title}"
            lines = [[str(name), *map(_figure, part["f1"])] for name, part in table.groupby("method", sort=False)]
            yield from _aligned([["method", *map(str, table[column].unique())], *lines])


def _figure(value: float, digits: int = 3) -> str:
    """Format a score, with a dash where there was nothing to score."""
    return f"{value:.{digits}f}".replace("nan", "-")


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


ACTIONS = {"evaluate": _evaluate, "compare": _compare}
