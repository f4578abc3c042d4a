"""`morula zygote measure`: which movies, into which folders."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import pandas as pd

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.folders.batch import run_each
from morula.folders.figures import FIGURES
from morula.folders.lock import holding
from morula.folders.outputs import check_outputs, remove_outputs, renewing
from morula.images import Planes, PlanesSource, open_planes
from morula.masks.folder import is_masks, open_masks
from morula.masks.naming import check_same_images, name_sources
from morula.mentions import option
from morula.progress import Progress, counted, silent
from morula.report.page import write_page
from morula.results.manifest import State
from morula.tables import write_table
from morula.tables.groups import by_name
from morula.zygote import records
from morula.zygote.comparisons import compare_groups
from morula.zygote.embryos import WORKFLOW, MeasuredZygote, measure_embryo, write_tables
from morula.zygote.network import load_segmenter
from morula.zygote.records import ZygoteRecord, ZygoteSettings, checked_settings
from morula.zygote.report.pages import cohort_page
from morula.zygote.summaries import EVENTS, summarise
from morula.zygote.verdict import judge_cohort

Movies = dict[str, Callable[[], tuple[Planes, ZygoteSettings]]]
"""The movies by their embryos' names. Each is opened when its turn comes, so that one fault stops one embryo."""


@dataclass(frozen=True, eq=False)
class Measured:
    """What `measure` has written."""

    folder: Path
    frames: pd.DataFrame
    embryos: pd.DataFrame
    report: Path
    verdict: State
    """`good`, `check` or `failed`. In a cohort, each embryo's own is in `embryos`."""
    verdict_line: str
    """The verdict with its reason."""
    notes: Sequence[str] = ()
    failed: dict[str, str] = field(default_factory=dict)
    """The message for each embryo of a cohort that could not be measured."""
    comparisons: pd.DataFrame | None = None
    """The tests between groups, if there are groups."""

    def lines(self) -> list[str]:
        """What was found, in words."""
        lines = []
        for embryo in self.embryos.to_dict("records"):
            found = [f"group: {embryo['group']}"] if pd.notna(embryo.get("group")) else []
            found += [f"frames measured: {embryo['frames_measured']}"]
            if embryo["frames_measured"]:
                found.append(f"pronuclei: {embryo['pn_count']:.0f}")
            seen = [event for event in EVENTS if pd.notna(embryo[f"{event}_t"])]
            found += [f"{event.removeprefix('pn_')} in frame {embryo[f'{event}_t']:.0f}" for event in seen]
            lines.append(f"{embryo['embryo']} ({', '.join(found)})")
        notes = [f"Note: {note}" for note in self.notes]
        return [*lines, *notes, f"The results are in {self.folder}. They are for research use only.", self.verdict_line]


def measure(
    source: Paths,
    output: str | Path | None = None,
    *,
    pixel_size: float | None = None,
    well_diameter: float | None = None,
    interval: float | None = None,
    start: float | None = None,
    model: str | Path | None = None,
    groups: Mapping[str, str] | None = None,
    progress: Progress = silent,
) -> Measured:
    """Outline and measure the cytoplasm, the zona and the pronuclei in each frame. For research only.

    Args:
        source: Movies, or folders of them. Or a results folder, to measure it again after corrections.
        output: The results folder. With several embryos it gets a folder for each.
        pixel_size: Micrometres.
        well_diameter: Micrometres, in place of the pixel size.
        interval: Minutes from one frame number to the next.
        start: Minutes from insemination to the first frame. Without it, times count from the first frame.
        model: A folder made by `train`, in place of the bundled model.
        groups: The groups to compare, by the embryos' names, in which `*` stands for anything. A cohort keeps its
            groups until others are given.
    """
    given = {"pixel_size": pixel_size, "well_diameter": well_diameter, "interval": interval, "start": start}
    settings = checked_settings(**given, model=model and Path(model).resolve())
    sources = paths(source)
    if len(sources) == 1 and (earlier := _earlier_run(folder := sources[0])):
        if output is not None and Path(output).resolve() != folder.resolve():
            raise MorulaError(
                f"{folder} is a results folder, which is measured again in place. Leave out {option('output')}."
            )
        places = {name: folder / name for name in earlier.embryos} or {"": folder}
        movies: Movies = {name: partial(_reopened, place, settings) for name, place in places.items()}
        _check_folder(folder, many := bool(earlier.embryos))
    elif output is None:
        raise MorulaError(
            f"{sources[0]} is not a results folder. To measure a movie, name one with {option('output')}."
        )
    else:
        folder = Path(output)
        found = _find_movies(sources, folder)
        _check_folder(folder, many := len(found) > 1)
        for name, each in found.items():
            check_same_images(folder / name if many else folder, each, "movie")
        movies = {name: partial(_opened, each, settings) for name, each in found.items()}
    if many:
        return _measure_cohort(movies, folder, _groups(list(movies), groups, folder), progress)
    if groups:
        raise MorulaError("There is one embryo, so no groups can be compared. Give several movies, or no groups.")
    planes, settings = next(iter(movies.values()))()
    one = measure_embryo(planes.name, planes, folder, settings, load_segmenter(settings.model), progress)
    tables, report = one.tables, folder / records.REPORT
    return Measured(folder, tables.frames, tables.embryos, report, one.verdict.state, one.verdict.line, one.notes)


def _earlier_run(folder: Path) -> ZygoteRecord | None:
    """Masks that were drawn from nothing, or whose run was killed early, have no record yet."""
    if (record := ZygoteRecord.read(folder)) or not is_masks(folder):
        return record
    size = open_masks(folder).voxel_size
    return ZygoteRecord(settings=ZygoteSettings(pixel_size=size[2] if size else None))


def _reopened(folder: Path, given: ZygoteSettings) -> tuple[Planes, ZygoteSettings]:
    """Each embryo keeps its own settings, but for those that are given now."""
    planes, earlier = open_masks(folder).images(), _earlier_run(folder)
    return planes, given.over(earlier.settings) if earlier else given


def _opened(source: PlanesSource, settings: ZygoteSettings) -> tuple[Planes, ZygoteSettings]:
    return open_planes(source), settings


def _find_movies(sources: Sequence[Path], folder: Path) -> dict[str, PlanesSource]:
    if inside := [source for source in sources if source.resolve().is_relative_to(folder.resolve())]:
        raise MorulaError(f"{inside[0]} is in the results folder {folder}. Choose another folder for the results.")
    movies = {
        name: each
        for name, each in name_sources(sources, folder, [*records.COHORT_OUTPUTS, FIGURES, ZygoteRecord.FILE]).items()
        if not Path(each.path).resolve().is_relative_to(folder.resolve())
    }
    if not movies:
        raise MorulaError(f"There is no movie in {', '.join(map(str, sources))}. Give a folder of frames, or a file.")
    return movies


def _check_folder(folder: Path, many: bool) -> None:
    record, has_masks = ZygoteRecord.read(folder), is_masks(folder)
    if has_masks and (workflow := open_masks(folder).workflow) != WORKFLOW:
        raise MorulaError(f"{folder} holds the masks of another workflow ({workflow}). Choose another folder.")
    if (record and bool(record.embryos) != many) or (many and has_masks):
        held = "one embryo" if many else "several embryos"
        raise MorulaError(f"{folder} holds the results of {held}. Choose another folder.")
    check_outputs(folder, ZygoteRecord, records.COHORT_OUTPUTS if many else records.OUTPUTS)


def _groups(names: list[str], given: Mapping[str, str] | None, folder: Path) -> dict[str, str]:
    """Each embryo's group: as given, or else as in the last run."""
    if given is None:
        earlier = ZygoteRecord.read(folder) or ZygoteRecord()
        return {name: group for name, group in earlier.groups.items() if name in names}
    return {name: group for name, group in zip(names, by_name(names, given, "group"), strict=True) if group}


def _measure_cohort(movies: Movies, folder: Path, groups: dict[str, str], progress: Progress) -> Measured:
    segmenter = cache(load_segmenter)

    def measure_one(name: str) -> MeasuredZygote:
        _check_folder(folder / name, many=False)
        planes, settings = movies[name]()
        return measure_embryo(name, planes, folder / name, settings, segmenter(settings.model), silent)

    with holding(folder):
        remove_outputs(folder, ZygoteRecord, records.COHORT_OUTPUTS)
        (record := ZygoteRecord(embryos=list(movies), groups=groups)).write(folder)
        outcomes = run_each(counted(movies, "Measuring embryos", progress), measure_one)
        outcomes.require_any("embryos", "measured")
        done, failed = outcomes.done, outcomes.failed
        tables = summarise({name: one.tables.frames.drop(columns="embryo") for name, one in done.items()})
        tables.embryos.insert(1, "group", [groups.get(name) for name in done])
        tables.embryos.insert(2, "verdict", [one.verdict.state for one in done.values()])
        record.verdict = verdict = judge_cohort({name: one.verdict for name, one in done.items()}, failed)
        tests = compare_groups(tables.embryos)
        with renewing(folder, record, records.COHORT_OUTPUTS), ExitStack() as styles:
            write_tables(folder, tables)
            if len(tests):
                from morula.report.style import house_style

                styles.enter_context(house_style())
                write_table(folder / records.COMPARISONS, tests)
            write_page(
                report := folder / records.REPORT, cohort_page(folder.resolve().name, tables, tests, failed, verdict)
            )
    notes = [f"{name}: {note}" for name, one in done.items() for note in one.notes]
    if groups and tests.empty:
        notes.append("Nothing was compared, because fewer than two groups have a measured embryo.")
    compared = tests if groups else None
    return Measured(folder, tables.frames, tables.embryos, report, verdict.state, verdict.line, notes, failed, compared)
