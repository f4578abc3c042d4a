"""What a command found, in a few numbers."""

from dataclasses import asdict, dataclass
from pathlib import Path

from morula.folders.sources import RecordedInput
from morula.images import VoxelSize
from morula.results import REPORT, Results
from morula.results.manifest import STEPS, State
from morula.words import sides


@dataclass(frozen=True)
class Summary:
    """The state of a results folder. What needs tracking is None before it."""

    folder: Path
    frames: int
    nuclei: int
    cells_first: int
    """The cells in the first frame. Once the nuclei are tracked, polar bodies and debris are not counted."""
    cells_last: int
    tracks: int | None
    divisions: int | None
    doubts: int | None
    """The rows of `review.csv`."""
    has_labels: bool
    report: Path | None
    notes: tuple[str, ...]
    """What the user should know, such as missing frames."""
    verdict: State
    """Whether the result can be trusted: `good`, `check` or `failed`."""
    verdict_line: str
    """The verdict for a person, with the likeliest cause and the remedy."""
    voxel_size_um: VoxelSize | None
    """The voxel size. It is None for a table of positions, as are the axes."""
    axes: str | None
    """The axes as the first file was read, the slowest first, such as `T=4 Z=24 Y=72 X=88`."""
    input_line: str
    """The input for a person: the voxel size, axes, interval and chosen part of the movie. It is empty for a table."""


def summarise(results: Results) -> Summary:
    """Count what the folder holds."""
    tracks = divisions = doubts = None
    if results.step("track").key:
        lineage = results.lineage()
        nuclei, cells = lineage.nuclei, lineage.nuclei[lineage.is_cell]
        tracks = int(cells["track"].nunique())
        divisions = int((lineage.child_counts[lineage.is_cell] == 2).sum())
        doubts = len(results.review())
    else:
        nuclei = cells = results.nuclei()
    frames = results.manifest.frames
    notes = [note for name in STEPS for note in results.step(name).notes] + results.notes
    verdict = results.manifest.verdict
    assert verdict
    source = results.manifest.movie or results.manifest.labels
    return Summary(
        folder=results.path,
        frames=len(frames),
        nuclei=len(nuclei),
        cells_first=int((cells["t"] == frames[0]).sum()),
        cells_last=int((cells["t"] == frames[-1]).sum()),
        tracks=tracks,
        divisions=divisions,
        doubts=doubts,
        has_labels=results.manifest.table is None,
        report=results.path / REPORT if results.step("report").key else None,
        notes=tuple(dict.fromkeys(notes)),
        verdict=verdict.state,
        verdict_line=verdict.line,
        voxel_size_um=results.manifest.voxel_size_um,
        axes=source.read_as if source else None,
        input_line=_input_line(results, source) if source else "",
    )


def _input_line(results: Results, source: RecordedInput) -> str:
    interval = results.manifest.interval_min
    parts = [f"axes {source.read_as}"] if source.read_as else []
    parts.append(f"voxels of {sides(results.voxel_size)} um (z, y, x)")
    parts.append(f"a frame every {interval:g} min" if interval else "an unknown interval")
    chosen = {name: value for name, value in asdict(source.selection).items() if value is not None and name != "axes"}
    parts += [f"{name} {value}" for name, value in chosen.items()]
    return f"Read with {'; '.join(parts)}."
