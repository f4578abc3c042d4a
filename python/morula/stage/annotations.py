"""The paper's annotation CSV: a row for each embryo, with a `stage_k,t_start_k,t_end_k` triple for each stage."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import pandas as pd

from morula.atomic import write_text
from morula.errors import MorulaError
from morula.mentions import option
from morula.stage.layout import EmbryoId
from morula.stage.stages import MAX_STAGES, Stages, stage_name
from morula.stage.timeline import Interval, impossible_steps
from morula.tables import numbers, read_table
from morula.tables.cells import guarded, text_of

NAMING = ("dataset_id", "fov_id", "new_embryo_id")
PAPER_TRIPLES = 5
TRIPLES = [(f"stage_{k}", f"t_start_{k}", f"t_end_{k}") for k in range(1, MAX_STAGES + 1)]


@dataclass(frozen=True)
class Annotations:
    """What a file says, and what is wrong with it."""

    intervals: dict[EmbryoId, tuple[Interval, ...]]
    """Each embryo's stages in order of time. An embryo whose row has no usable stage has none."""
    problems: tuple[str, ...]
    """A line for each fault: the row, the cause and what was made of it."""


def read_annotations(path: Path, stages: Stages | None = None) -> Annotations:
    """Read a file, leaving out what is in doubt. With `stages`, any other stage is an error."""
    table = _read_cells(path)
    found: dict[EmbryoId, tuple[Interval, ...]] = {}
    problems = []
    for number, (embryo, row) in enumerate(zip(_embryos(table), table.to_dict("records"), strict=True), 1):
        where = f"{path.name}, row {number} below the header ({embryo})"
        intervals, faults = _intervals(row)
        if stages:
            if unknown := [each.stage for each in intervals if each.stage not in stages.names]:
                raise MorulaError(
                    f"{where} has the stage '{unknown[0]}', which is none of {', '.join(stages.names)}. Correct it, "
                    f"or give your own stages in order with {option('stages')}."
                )
            faults += [f"{step}; its frames are used as labelled" for step in impossible_steps(intervals, stages)]
        if found.setdefault(embryo, intervals) != intervals:
            raise MorulaError(f"{where} disagrees with an earlier row for the same embryo. Remove one of the two.")
        problems += [f"{where}: {fault}." for fault in faults]
    return Annotations(found, tuple(problems))


def save_annotations(path: Path, changes: Mapping[EmbryoId, Sequence[Interval]]) -> None:
    """Put embryos' intervals into a file, which may be new. Other rows, notes and further columns keep their cells."""
    table = _read_cells(path) if path.exists() else pd.DataFrame(columns=[*NAMING[:2], "old_embryo_id", NAMING[2]])
    rows = list(zip(_embryos(table), table.to_dict("records"), strict=True))
    listed = {embryo for embryo, _ in rows}
    rows += [(embryo, dict(zip(NAMING, embryo, strict=True))) for embryo in changes if embryo not in listed]
    most = max([PAPER_TRIPLES, *map(len, changes.values())])
    triples = [name for k, triple in enumerate(TRIPLES) for name in triple if k < most or name in table]
    for embryo, row in rows:
        if embryo in changes:
            row.update(dict.fromkeys(triples))
            row.update(zip(triples, (cell for interval in changes[embryo] for cell in interval), strict=False))
    others = [name for name in table if name not in triples]
    ahead = [name for name in others if name in (*NAMING, "old_embryo_id")]
    columns = list(dict.fromkeys([*ahead, *triples, *others, "notes"]))
    # Not `write_table`: it would mark 0399-0630 as text for a spreadsheet, and the paper's scripts would not find it.
    cells = [[_written(row.get(name), name in NAMING) for name in columns] for _, row in rows]
    text = pd.DataFrame(cells, columns=list(map(guarded, columns))).to_csv(index=False, lineterminator="\n")
    write_text(path, ("" if text.isascii() else "\ufeff") + text)


def _read_cells(path: Path) -> pd.DataFrame:
    optional = ["notes", "old_embryo_id", *(name for triple in TRIPLES[1:] for name in triple)]
    table = read_table(path, [*NAMING, *TRIPLES[0]], optional)
    for name in NAMING[::2]:
        if table[name].isna().any():
            row = int(table[name].isna().argmax()) + 1
            raise MorulaError(f"{path}: {name} is empty in row {row} below the header. Fill it in, or remove the row.")
    table["fov_id"] = numbers(path, table, "fov_id", whole=True, above=-1).astype(int)
    for name in (name for triple in TRIPLES for name in triple[1:] if name in table):
        table[name] = numbers(path, table, name, whole=True, empty=True, above=-1)
    return table


def _embryos(table: pd.DataFrame) -> Iterator[EmbryoId]:
    for dataset, fov, place in table[list(NAMING)].itertuples(index=False):
        yield EmbryoId(text_of(dataset), int(fov), text_of(place).removeprefix("embryo-"))


def _written(cell: Any, is_name: bool) -> str:
    plain = not isinstance(cell, str) or (is_name and re.fullmatch(r"\d+(-\d+)?", cell))
    return text_of(cell) if plain else str(guarded(cell))


def _intervals(row: Mapping[Any, Any]) -> tuple[tuple[Interval, ...], list[str]]:
    triples = [[text_of(row.get(name)) for name in triple] for triple in TRIPLES]
    triples = [triple for triple in triples if any(triple)]
    intervals, faults = [], []
    for k, (name, start, end) in enumerate(triples):
        stage = stage_name(name)
        if not stage or not start:
            faults.append(f"{f'{stage} has no start' if stage else 'an interval has no stage'}, and is left out")
        elif end and int(end) < int(start):
            faults.append(f"{stage} is reversed, from {start} to {end}, and is left out")
        elif end:
            intervals.append(Interval(stage, int(start), int(end)))
        elif k + 1 < len(triples) and int(triples[k + 1][1] or 0) > int(start):
            intervals.append(Interval(stage, int(start), int(triples[k + 1][1]) - 1))
            faults.append(f"{stage} has no end, and is taken to last until the next stage starts")
        else:
            intervals.append(Interval(stage, int(start), int(start)))
            faults.append(f"{stage} has no end, so only its first frame is used")
    intervals.sort(key=lambda interval: interval.start)
    for before, after in pairwise(intervals):
        pair = f"{before.stage} and {after.stage}"
        if after.start > before.end + 1:
            faults.append(f"a gap between {pair} leaves {_frames(before.end + 1, after.start - 1)} unlabelled")
        elif after.start <= before.end:
            faults.append(f"{pair} overlap, which leaves {_frames(after.start, min(before.end, after.end))} unlabelled")
    return tuple(intervals), faults


def _frames(first: int, last: int) -> str:
    return f"frame {first}" if first == last else f"frames {first} to {last}"
