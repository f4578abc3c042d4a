"""The report of a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from PIL import Image

from morula.report.page import Check, Page, Section, Table, write_page
from morula.report.style import house_style
from morula.results.manifest import Verdict
from morula.stage import layout
from morula.stage.outcomes import StagedEmbryo
from morula.stage.report import charts
from morula.stage.scoring import METHODS
from morula.stage.stages import UNKNOWN, Stages
from morula.stage.verdict import SURE
from morula.words import count

LISTED = 30
FILES = {
    layout.OUTCOMES: "has each embryo's outcome, and when it entered each stage.",
    layout.FRAMES: "has the stage and confidence of each frame.",
    layout.WELLS: "has the outcomes by well.",
    layout.CONDITIONS: "has the outcomes by condition.",
    layout.FILMSTRIPS: "has a picture for each field.",
}


def write_report(
    folder: Path,
    settings: Mapping[str, Any],
    stages: Stages,
    staged: Sequence[StagedEmbryo],
    outcomes: pd.DataFrame,
    shares: Mapping[str, pd.DataFrame],
    strips: Sequence[Image.Image],
    notes: Sequence[str],
    verdict: Verdict,
) -> None:
    """Write the page and its figures. `shares` are the tables by well and by condition, by their files' names."""
    checks = [Check("Input", "note", note) for note in notes[:LISTED]]
    if len(notes) > LISTED:
        checks.append(Check("Input", "look", f"{count(len(notes) - LISTED, 'more note')} were printed by the command."))
    ends = Counter(outcomes["outcome"])
    facts = {"embryos": f"{len(staged):,}"} | {name: f"{ends[name]:,}" for name in stages.names if ends[name]}
    subtitle = f"Stages by the model {Path(settings['model']).name}, decoded with {METHODS[settings['method']]}"
    with house_style():
        if staged:
            sections = _sections(stages, staged, outcomes, shares, strips, checks)
        else:
            advice = (
                f"None was found. Look at each field's {layout.FIELD_PICTURE}, and check the sizes that were given."
            )
            sections = [Section("Checks", [[Check("Embryos", "look", advice), *checks]])]
        files = {name: text for name, text in FILES.items() if (folder / name).exists()}
        write_page(
            folder / layout.REPORT, Page(Path(settings["movie"]).name, subtitle, sections, facts, files, verdict)
        )


def _sections(
    stages: Stages,
    staged: Sequence[StagedEmbryo],
    outcomes: pd.DataFrame,
    shares: Mapping[str, pd.DataFrame],
    strips: Sequence[Image.Image],
    checks: list[Check],
) -> list[Section]:
    unsure = outcomes[(outcomes["confidence"] < SURE) | (outcomes["outcome"] == UNKNOWN)]
    unsure = unsure.sort_values("confidence", na_position="first")
    text = f"{len(unsure)} of {count(len(outcomes), 'outcome')} unknown, or with a confidence under {SURE}."
    checks = [Check("Confidence", "look" if len(unsure) else "good", text), *checks]
    listed = unsure[["embryo", "well", "condition", "outcome", "confidence"]][:LISTED].astype(object).fillna("")
    doubts = [Table("The least certain outcomes", "Look at their filmstrips.", listed)] if len(unsure) else []
    means = pd.DataFrame({"embryo": outcomes["embryo"], "mean_confidence": [e.confidence.mean() for e in staged]})
    timing = charts.timing_chart(outcomes, stages)
    return [
        Section("Checks", [checks, *doubts]),
        Section(
            "Outcomes",
            [
                charts.condition_chart(shares[layout.CONDITIONS], stages),
                _table("By condition", shares[layout.CONDITIONS], ["condition", "wells"]),
                charts.well_chart(shares[layout.WELLS], stages),
                _table("By well", shares[layout.WELLS], ["dataset_id", "well", "condition"]),
            ],
        ),
        Section("Timing", [charts.timeline_chart(staged, outcomes, stages), *([timing] if timing else [])]),
        Section(
            "Filmstrips",
            [charts.filmstrip_chart(strips, means.sort_values("mean_confidence", na_position="first"), stages)],
        ),
    ]


def _table(title: str, shares: pd.DataFrame, keys: list[str]) -> Table:
    seen = set(shares.loc[shares["count"] > 0, "outcome"])
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for row in shares[shares["outcome"].isin(seen)].to_dict("records"):
        cells = rows.setdefault(tuple(row[key] for key in keys), {key: row[key] for key in (*keys, "embryos")})
        cells[row["outcome"]] = (
            f"{row['count']}: {row['share']:.0%} ({100 * row['low_95']:.0f} to {row['high_95']:.0%})"
        )
    return Table(title, "The number of embryos, their share and its 95% interval.", pd.DataFrame(list(rows.values())))
