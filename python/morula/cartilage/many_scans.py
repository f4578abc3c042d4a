"""`morula cartilage segment` on any number of scans. Each of several gets a folder, and a row of one table."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from morula.arguments import Paths, paths
from morula.cartilage.card import CartilageCard
from morula.cartilage.segmenting import Segmentation, check_not_results, segment
from morula.errors import MorulaError
from morula.folders.lock import holding
from morula.folders.outputs import OutputRecord, renewing
from morula.images import Source, VoxelSize, find_planes, open_planes
from morula.masks.folder import is_masks
from morula.mentions import option
from morula.networks.folder import read_card
from morula.progress import Progress, counted, silent
from morula.tables import write_table

VOLUMES = "volumes.csv"


class Record(OutputRecord):
    """Of a folder with several scans' results."""

    FILE = "scans.json"


@dataclass(frozen=True)
class Segmentations:
    """What `segment_scans` found, by each scan's name."""

    done: Mapping[str, Segmentation]
    failed: Mapping[str, str]
    table: Path | None
    """None for one scan."""

    def lines(self) -> list[str]:
        """What to tell the user."""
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
    """As `segment`, for scans or folders of scans. One of several that fails does not stop the others."""
    read_card(Path(model), CartilageCard)
    output, scans = Path(output), _named(paths(sources))
    one = partial(segment, model=model, voxel_size=voxel_size, largest=largest, progress=progress)
    if len(scans) > 1:
        return _several(scans, output, one, progress)
    ((name, source),) = scans.items()
    if Record.read(output):
        raise MorulaError(
            f"{output} holds the results of several scans. For this one alone, give {option('output', output / name)}."
        )
    return Segmentations({name: one(source, output)}, {}, None)


def _several(
    scans: Mapping[str, Source], output: Path, one: Callable[[Source, Path], Segmentation], progress: Progress
) -> Segmentations:
    if is_masks(output):
        raise MorulaError(f"{output} holds the results of one scan. Choose another folder for several.")
    if inside := [each.path for each in scans.values() if Path(each.path).resolve().is_relative_to(output.resolve())]:
        raise MorulaError(f"{output} holds the scan {inside[0]}. Choose another folder for the results.")
    done, failed = dict[str, Segmentation](), dict[str, str]()
    with holding(output), renewing(output, Record(), [VOLUMES]):
        for name in counted(scans, "Scans", progress):
            try:
                if len(open_planes(scans[name])) == 1:
                    raise MorulaError(f"{scans[name].path} is one slice. Give the folder of a scan's slices.")
                done[name] = one(scans[name], output / name)
            except MorulaError as error:
                failed[name] = str(error)
        if not done:
            raise MorulaError(f"None of the {len(scans)} scans could be segmented. {next(iter(failed.values()))}")
        rows = [(name, each.volume_mm3, " ".join(each.warnings), each.verdict.state) for name, each in done.items()]
        rows += [(name, float("nan"), message, "failed") for name, message in failed.items()]
        write_table(output / VOLUMES, pd.DataFrame(rows, columns=["scan", "volume_mm3", "warning", "verdict"]))
    return Segmentations(done, failed, output / VOLUMES)


def _named(sources: Sequence[Path]) -> dict[str, Source]:
    """Scans of one name are told apart by the folders that they are in, so their order does not matter."""
    found = {}
    for source in sources:
        check_not_results(source)
        for name, each in find_planes(source).items():
            found[Path(each.path).resolve(), each.position] = name, each
    if not found:
        raise MorulaError("Give a scan: a TIFF stack, a folder of slices, or a NIfTI file.")
    uses, named = Counter(name.casefold() for name, _ in found.values()), dict[str, Source]()
    for (path, _), (name, each) in found.items():
        place = next((parent.name for parent in path.parents if parent.name != name), "")
        unique = f"{place}_{name}" if uses[name.casefold()] > 1 else name
        if unique.casefold() in map(str.casefold, named):
            raise MorulaError(f"{each.path} has the name of another scan. Rename one, or segment them one by one.")
        named[unique] = each
    return named
