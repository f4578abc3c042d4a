"""Stained nuclei that another program found and measured."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from morula.analyse.embryo import ICM, TE
from morula.errors import MorulaError
from morula.lineage import POSITION
from morula.mentions import option
from morula.pipeline.stained.record import StainedStack, columns_of
from morula.tables import numbers, read_table
from morula.tables.cells import text_of

FATES = {"te": TE, "trophectoderm": TE} | dict.fromkeys(["icm", "inner cell mass", "epi", "pre", "dp", "dn"], ICM)
"""Epiblast, primitive endoderm, and cells with both markers or neither are the kinds of inner cell."""
OWN = ["embryo", "label", "fate", "volume_um3", "t"]


def read_stained_table(path: Path, stains: Mapping[str, str]) -> list[StainedStack]:
    """Give a stack for each embryo of the table. Without `stains`, its `NAME_mean` or else its other numbers are."""
    table = read_table(path, POSITION, [*OWN, *stains.values()])
    if table.empty:
        raise MorulaError(f"{path} has no rows below its header. Give a table with a row for each stained nucleus.")
    if lacking := [column for column in stains.values() if column not in table]:
        raise MorulaError(
            f"{path} has no column {lacking[0]}. For a table, write {option('stains', {'NAME': 'COLUMN'})}."
        )
    others = table.drop(columns=[*POSITION, *OWN, "histone_mean"], errors="ignore").dropna(axis="columns", how="all")
    means = [name for name in others.columns if name.endswith("_mean")]
    stains = stains or {name.removesuffix("_mean"): name for name in means or _of_numbers(others)}

    nuclei = pd.DataFrame({name: numbers(path, table, name) for name in POSITION})
    nuclei.insert(
        0, "label", numbers(path, table, "label", whole=True) if "label" in table else np.arange(len(table)) + 1
    )
    nuclei = nuclei.assign(**{f"{name}_mean": numbers(path, table, at, empty=True) for name, at in stains.items()})
    if "fate" in table and table["fate"].notna().any():
        nuclei["fate"] = table["fate"].map(text_of).str.casefold().map(FATES)
        if (wrong := table["fate"].notna() & nuclei["fate"].isna()).any():
            raise MorulaError(
                f"{path}: '{table['fate'][wrong].iloc[0]}' is no fate. Write ICM, EPI, PrE, TE or nothing."
            )
    embryos = table.reindex(columns=["embryo"])["embryo"].map(text_of)
    if 0 < (unnamed := embryos == "").sum() < len(table):
        raise MorulaError(f"{path}: embryo is empty in row {unnamed.argmax() + 1} below the header. Fill every row.")
    stacks = []
    for embryo, own in nuclei.groupby(embryos, sort=False):
        if (twice := own["label"].duplicated()).any():
            raise MorulaError(
                f"{path} has label {own['label'][twice].iloc[0]:.0f} twice. Keep one row for each nucleus, and name "
                "several embryos in a column embryo."
            )
        name = f"{embryo} in {path.name}" if embryos.nunique() > 1 else path.name
        stacks.append(StainedStack(name=name, stains=list(stains), columns=columns_of(own)))
    return stacks


def _of_numbers(table: pd.DataFrame) -> list[str]:
    """Name the columns that hold mostly numbers, so that one with a mistyped cell is refused and not passed over."""
    cells = {name: table[name].dropna().astype(str) for name in table.columns}
    return [name for name, own in cells.items() if own.str.fullmatch(r"[\d\s.,eE+-]*\d").mean() > 0.5]
