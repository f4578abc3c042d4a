"""Opening an embryo for analysis: its lineage, with all that the user gives or says about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from morula.analyse.embryo import MeasuredEmbryo
from morula.errors import MorulaError
from morula.images import VoxelSize
from morula.images.limits import check_voxel_size
from morula.lineage import KEY, Lineage
from morula.measure.field_edges import Corners, field_corners
from morula.measure.imported import follows_cells, join_intensities
from morula.mentions import option
from morula.pipeline.fates import read_fates
from morula.pipeline.inputs import check_interval
from morula.pipeline.stained.record import StainedStack
from morula.results import is_results, open_results
from morula.specimen import Specimen, check_specimen
from morula.tables import numbers, read_table

BLASTOSPIM_COLUMNS = {"t": "Timestamp", "label": "Label ID", "mean": "Mean Label Intensity"}
BLASTOSPIM_VOLUME = "Label Volume"


@dataclass(frozen=True)
class Given:
    """What the user says about an embryo. `morula.analyse_embryos` says what each means."""

    interval: float | None = None
    voxel_size: VoxelSize | None = None
    start_stage: int | None = None
    group: str | None = None
    intensities: Mapping[str, str | Path] = field(default_factory=dict)
    specimen: Specimen | None = None
    failed: bool = False
    """The verdict of its results folder."""
    start_hours: float | None = None
    align_at: int | None = None

    def __post_init__(self) -> None:
        check_interval(self.interval)
        check_voxel_size(self.voxel_size)
        check_specimen(self.specimen)
        if self.start_stage is not None and (self.start_stage < 1 or self.start_stage.bit_count() != 1):
            raise MorulaError(
                f"{self.start_stage} is no stage. Give {option('start_stage')} as 1, 2, 4, 8, 16 and so on."
            )
        if not np.isfinite(self.start_hours or 0):
            raise MorulaError(f"{self.start_hours} is no time. Give {option('start_times')} in hours.")
        if self.align_at is not None and self.align_at < 2:
            raise MorulaError(
                f"No embryo grows to {self.align_at} cells. Give {option('align_at')} a count such as 12 or 24."
            )


def prepare_embryo(name: str, source: Path, lineage: Lineage, given: Given) -> tuple[MeasuredEmbryo, list[str]]:
    """The embryo, and what its user should know. `source` is the results folder or file that the lineage is from."""
    notes, doubted = [], []
    for signal, path in given.intensities.items():
        lineage = join_intensities(lineage, signal, table := read_intensities(path))
        if not (joined := lineage.nuclei[f"{signal}_mean"].count()):
            raise MorulaError(f"No frame and label of {path} is in {source}. Give the intensities of this embryo.")
        notes.append(f"{signal}: {joined:,} of the {len(table):,} rows of {Path(path).name} joined the lineage.")
        if not follows_cells(lineage, [f"{signal}_mean", "volume_voxels"]):
            doubted.append(signal)
            notes.append(
                f"{signal}: the values of {Path(path).name} jump from frame to frame along this lineage's cells, as "
                "those of another embryo or another segmentation would. They are shown, but not analysed."
            )
    volumes = lineage.nuclei.reindex(columns=["volume_um3", "volume_voxels"])
    if given.voxel_size and not doubted and volumes["volume_um3"].isna().all() and given.intensities:
        volume = volumes["volume_voxels"] * float(np.prod(given.voxel_size))
        lineage = Lineage(lineage.nuclei.drop(columns="volume_voxels").assign(volume_um3=volume))

    fates, remarks = read_fates(source, lineage)
    notes += remarks
    if given.interval is None and lineage.nuclei["t"].nunique() > 1:
        notes.append(
            f"The time between frames is not known, so times are in frames. Give {option('interval')} for hours."
        )
    if given.interval and (step := int(np.gcd.reduce(np.diff(lineage.nuclei["t"].unique())))) > 1:
        notes.append(
            f"The frame numbers go in steps of {step}, so the frames were taken to be {step * given.interval:g} "
            f"minutes apart. If they are {given.interval:g} minutes apart, give "
            f"{option('interval', given.interval / step)}."
        )
    embryo = MeasuredEmbryo(
        name,
        lineage,
        given.interval,
        given.group,
        fates.overrides,
        given.start_stage,
        tuple(doubted),
        failed=given.failed,
        specimen=given.specimen or "auto",
        field_um=_field(source),
        fates_file=fates,
        start_min=None if given.start_hours is None else 60 * given.start_hours,
        align_at=given.align_at,
        neutral_stains=_neutral_stains(source),
    )
    return embryo, notes


def _field(source: Path) -> Corners | None:
    manifest = open_results(source).manifest if is_results(source) else None
    if not (manifest and manifest.shape and manifest.voxel_size_um):
        return None
    return field_corners(manifest.shape, manifest.voxel_size_um)


def _neutral_stains(source: Path) -> tuple[str, ...]:
    if not is_results(source) or not (stack := StainedStack.of(source)):
        return ()
    # Fates that came with a table may have been read from any of its stains.
    names = {} if "fate" in stack.columns else stack.signal_names(open_results(source))
    return tuple(name for stain, name in names.items() if not any(stack.fates_of(stain)))


def read_intensities(path: str | Path) -> pd.DataFrame:
    """BlastoSPIM's table of intensities, as the columns `t`, `label`, `mean` and `volume_voxels`."""
    path = Path(path)
    table = read_table(path, list(BLASTOSPIM_COLUMNS.values()), [BLASTOSPIM_VOLUME])
    table = table.reindex(columns=[*BLASTOSPIM_COLUMNS.values(), BLASTOSPIM_VOLUME])
    columns = {
        ours: numbers(path, table, theirs, whole=ours in KEY, empty=ours not in KEY)
        for ours, theirs in (BLASTOSPIM_COLUMNS | {"volume_voxels": BLASTOSPIM_VOLUME}).items()
    }
    rows = pd.DataFrame(columns).astype(dict.fromkeys(KEY, "int64")).drop_duplicates(ignore_index=True)
    if (twice := rows.duplicated(KEY)).any():
        t, label = rows.loc[twice, KEY].iloc[0]
        raise MorulaError(
            f"{path} has two values for label {label} of frame {t}. Keep one embryo and channel in a file."
        )
    return rows
