"""`morula cartilage segment` on any number of scans. Each of several gets a folder, and a row of one table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from morula.arguments import Paths, paths
from morula.cartilage.card import CartilageCard
from morula.cartilage.segmenting import Segmentation, check_not_results, segment
from morula.errors import MorulaError
from morula.folders.batch import run_each
from morula.folders.lock import holding
from morula.folders.outputs import OutputRecord, renewing
from morula.images import PlanesSource, VoxelSize, open_planes
from morula.masks.folder import is_masks
from morula.masks.naming import name_sources
from morula.mentions import in_plain_words, option
from morula.networks.folder import read_card
from morula.progress import Progress, counted, silent
from morula.tables import write_table

VOLUMES = "volumes.csv"


class ScansRecord(OutputRecord):
    """The record of a folder that holds the results of several scans."""

    FILE = "scans.json"


@dataclass(frozen=True)
class Segmentations:
    """What `segment_scans` found, by each scan's name."""

    done: Mapping[str, Segmentation]
    failed: Mapping[str, str]
    table: Path | None
    """The table of volumes, which one scan alone does not get."""

    def lines(self) -> list[str]:
        """Return what to tell the user."""
        lines = [line for each in self.done.values() for line in each.lines()]
        return [*lines, f"The volumes are in {self.table}."] if self.table else lines


def segment_scans(
    sources: Paths,
    output: str | Path,
    *,
    model: str | Path,
    voxel_size: VoxelSize | None = None,
    largest: int | None = None,
    progress: Progress = silent,
) -> Segmentations:
    """Do what `segment` does, for scans or folders of scans. One of several that fails does not stop the others."""
    read_card(Path(model), CartilageCard)
    output = Path(output)
    for path in paths(sources):
        check_not_results(path)
    if not (scans := name_sources(paths(sources), output, [VOLUMES, ScansRecord.FILE])):
        raise MorulaError("Give a scan: a TIFF stack, a folder of slices, or a NIfTI file.")
    one = partial(segment, model=model, voxel_size=voxel_size, largest=largest, progress=progress)
    if len(scans) > 1:
        return _several(scans, output, one, progress)
    ((name, source),) = scans.items()
    if ScansRecord.read(output):
        raise MorulaError(
            f"{output} holds the results of several scans. For this one alone, give {option('output', output / name)}."
        )
    return Segmentations({name: one(source, output)}, {}, None)


def _several(
    scans: Mapping[str, PlanesSource],
    output: Path,
    one: Callable[[PlanesSource, Path], Segmentation],
    progress: Progress,
) -> Segmentations:
    if is_masks(output):
        raise MorulaError(f"{output} holds the results of one scan. Choose another folder for several.")
    if inside := [each.path for each in scans.values() if Path(each.path).resolve().is_relative_to(output.resolve())]:
        raise MorulaError(f"{output} holds the scan {inside[0]}. Choose another folder for the results.")

    def segment_one(name: str) -> Segmentation:
        if len(open_planes(scans[name])) == 1:
            raise MorulaError(f"{scans[name].path} is one slice. Give the folder of a scan's slices.")
        return one(scans[name], output / name)

    with holding(output), renewing(output, ScansRecord(), [VOLUMES]):
        outcomes = run_each(counted(scans, "Scans", progress), segment_one)
        outcomes.require_any("scans", "segmented")
        done, failed = outcomes.done, outcomes.failed
        rows = [(name, each.volume_mm3, " ".join(each.warnings), each.verdict.state) for name, each in done.items()]
        rows += [(name, float("nan"), message, "failed") for name, message in failed.items()]
        table = pd.DataFrame(rows, columns=["scan", "volume_mm3", "warning", "verdict"])
        write_table(output / VOLUMES, table.assign(warning=table["warning"].map(in_plain_words)))
    return Segmentations(done, failed, output / VOLUMES)
