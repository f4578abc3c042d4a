"""`morula match`: fixed, stained embryos laid on the last frames of their movies."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morula.arguments import Paths, paths
from morula.arrays import Floats
from morula.errors import MorulaError
from morula.experiment.match_summary import Match, MatchSummary
from morula.images import VoxelSize
from morula.images.files import ending_of, image_files, is_clutter
from morula.images.readers import stored_frame
from morula.images.selection import number_or_name
from morula.lineage import POSITION
from morula.match.registration import fit_clouds, which_is_which, why_unfit
from morula.mentions import option
from morula.pipeline.stained.changes import Changes
from morula.pipeline.stained.from_images import StackImages, StackReading, read_stained_images
from morula.pipeline.stained.from_table import read_stained_table
from morula.pipeline.stained.record import StainedStack
from morula.pipeline.stained.storage import forget_stack, keep_stack, with_settings
from morula.pipeline.stained.update import live_nuclei, stained_embryo
from morula.pipeline.update import update
from morula.progress import Progress, counted, silent
from morula.results import Results, is_results, open_results, writing
from morula.results.folder import MATCH
from morula.segment import ModelChoice
from morula.tables.reading import TABLE_ENDINGS


def match_stained(
    results: Paths,
    stacks: Paths | None = None,
    *,
    channel: int | str | None = None,
    stains: Mapping[str, int | str | Path] | None = None,
    fates: Mapping[str, str] | None = None,
    thresholds: Mapping[str, float] | None = None,
    voxel_size: VoxelSize | None = None,
    labels: str | Path | None = None,
    model: ModelChoice | None = None,
    nucleus_size: float | None = None,
    frame: int | None = None,
    changes: Mapping[int, int | None] | None = None,
    forget: bool = False,
    progress: Progress = silent,
) -> MatchSummary:
    """Lay fixed, stained embryos on the last frames of their movies, and add the stains to the lineages and reports.

    Each stack goes to the movie that it fits. If none fits any, that is an error, and nothing is changed.

    Args:
        results: Results folders, or the folder that holds them.
        stacks: Images or tables of `z_um,y_um,x_um`, or a folder of them. Without any, the kept one is used again.
        channel: The channel of the nuclei: its number from 1, or its name. One named after a DNA dye is found.
        stains: By name, a channel, another file, or a table's column. By default all other channels are stains.
        fates: By stain, `ICM` or `TE` for its positive cells, `TE/ICM` for positive and negative ones, or `none`.
        thresholds: By stain, the level above which a nucleus is positive. By default it is found.
        voxel_size: Of the stacks, in micrometres along z, y and x. Needed where the files do not state it.
        labels: A label image of the stack, to use in place of segmenting.
        model: As for `morula.run`. The default is the bundled one.
        nucleus_size: The width of a typical stained nucleus in micrometres. By default it is found.
        frame: The frame to match, if not the last.
        changes: For stained labels, the label in the movie's frame that is right, or None for no cell.
        forget: Take the stained embryo out of the results.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    folders, files = _folders(paths(results)), [file for path in paths(stacks) for file in _stacks_in(path)]
    named = {name: str(source) for name, source in (stains or {}).items()}
    how = StackReading(
        number_or_name(channel), named, voxel_size, Path(labels) if labels else None, model, nucleus_size
    )
    _check_options(len(folders), len(files), how, bool(changes), forget)
    settings = fates or {}, thresholds or {}, frame
    found: list[tuple[StainedStack, StackImages | None]] = []
    for folder in folders if files else ():
        _live_points(open_results(folder), frame)
    for file in counted(files, "Finding the stained nuclei", progress):
        if file.suffix.lower() in TABLE_ENDINGS:
            found += [(with_settings(stack, *settings), None) for stack in read_stained_table(file, named)]
        else:
            stack, own = read_stained_images(file, how, progress)
            found.append((with_settings(stack, *settings), own))
    leads = _leads(folders, [stack for stack, _ in found], frame, progress)
    pairs = which_is_which(leads.to_numpy()) if found else {}
    if found and not pairs:
        raise _refusal(folders, [stack for stack, _ in found], frame)

    matches = []
    for row, folder in enumerate(folders):
        if found and row not in pairs:
            continue
        with writing(folder) as opened:
            if forget:
                forget_stack(opened)
            else:
                stack, images = found[pairs[row]] if found else (with_settings(_kept(opened), *settings), None)
                _keep(opened, stack, images, bool(found), changes)
            update(opened, start="measure", through="report", progress=progress)
            embryo, notes = stained_embryo(opened)
            name = leads.columns[pairs[row]] if found else embryo.name if embryo else None
            matches.append(Match(folder, name, embryo, (*notes, *opened.notes)))
    unfit = [f"{stack.name} {why}." for stack, _ in found if (why := why_unfit(stack.points_um))]
    return MatchSummary(tuple(matches), leads, tuple(unfit))


def _keep(
    results: Results,
    stack: StainedStack,
    images: StackImages | None,
    is_new: bool,
    changes: Mapping[int, int | None] | None,
) -> None:
    if not is_new and not fit_clouds(_live_points(results, stack.frame), stack.points_um).is_same_embryo:
        raise _refusal([results.path], [stack], stack.frame)
    if changes:
        Changes(results, stack, live_nuclei(results, stack.frame)).add(changes)
    if is_new:
        keep_stack(results, stack, images)
    else:
        results.begin("measure")
        stack.write(results.path / MATCH)


def _check_options(folders: int, files: int, how: StackReading, changed: bool, forget: bool) -> None:
    if not files and how != StackReading(None, {}, None, None, None, None):
        raise MorulaError("These options say how to read a stack, and no stack is given. Name it after the results.")
    if forget and (files or changed):
        raise MorulaError(f"{option('forget')} takes the stained embryo out. Give it with the results folder alone.")
    if changed and max(folders, files) > 1:
        raise MorulaError(f"{option('changes')} names the nuclei of one embryo. Give it with one results folder.")
    if files > 1 and (how.labels or any(Path(each.partition("#")[0]).is_file() for each in how.stains.values())):
        raise MorulaError("A file of labels or of a stain belongs to one stack. Match the stacks one at a time.")


def _folders(given: Sequence[Path]) -> list[Path]:
    found = [each for path in given for each in results_in(path) or [open_results(path).path]]
    if not found:
        raise MorulaError("No results folder is given. Name the one that `morula run` made of the embryo's movie.")
    return list({folder.resolve(): folder for folder in found}.values())


def results_in(path: Path) -> list[Path]:
    """Give the results folder that this is, or those that it holds."""
    return [path] if is_results(path) else sorted(filter(is_results, path.glob("*")))


def _stacks_in(path: Path) -> list[Path]:
    """A folder holds several stacks or tables, unless its files are the planes of one."""
    if not path.is_dir() or ending_of(path):
        return [path]
    tables = sorted(file for file in path.iterdir() if file.suffix.lower() == ".csv" and not is_clutter(file))
    if tables and not any(map(ending_of, path.iterdir())):
        return tables
    files = image_files(path)
    return files if stored_frame(files[0], 0, 0).contents().shape[0] > 1 else [path]


def _kept(results: Results) -> StainedStack:
    if not (stack := StainedStack.of(results.path)):
        raise MorulaError(f"{results.path} has no stained embryo yet. Name its stack after the results folder.")
    return stack


def _live_points(results: Results, frame: int | None) -> Floats:
    points = live_nuclei(results, frame)[POSITION].to_numpy(float)
    if why := why_unfit(points):
        which = "The last frame" if frame is None else f"Frame {frame}"
        raise MorulaError(
            f"{which} of {results.path} {why}. Choose a frame that shows the embryo with {option('frame')}."
        )
    return points


def _leads(
    folders: Sequence[Path], stacks: Sequence[StainedStack], frame: int | None, progress: Progress
) -> pd.DataFrame:
    """A row for each results folder, and a column for each stack."""
    leads = np.zeros((len(folders), len(stacks)))
    live = [_live_points(open_results(folder), frame) for folder in folders if stacks]
    for row, column in counted(list(np.ndindex(leads.shape)), "Matching", progress):
        if not why_unfit(points := stacks[column].points_um):
            leads[row, column] = max(fit_clouds(live[row], points).lead, 0)
    names = [stack.name for stack in stacks]
    names = [name + f" (stack {at})" * (names.count(name) > 1) for at, name in enumerate(names, 1)]
    return pd.DataFrame(leads, list(map(str, folders)), names)


def _refusal(folders: Sequence[Path], stacks: Sequence[StainedStack], frame: int | None) -> MorulaError:
    remedy = "Check the channel of the nuclei and the voxel size, and that the stack holds one whole embryo."
    if len(folders) > 1 or len(stacks) > 1:
        return MorulaError(f"No stack fits any of the movies, so nothing was changed. {remedy}")
    if why := why_unfit(stacks[0].points_um):
        return MorulaError(f"{stacks[0].name} {why}. {remedy}")
    live = live_nuclei(open_results(folders[0]), frame)
    return MorulaError(
        f"{stacks[0].name} does not fit {folders[0]}, so nothing was changed: no way of laying its "
        f"{len(stacks[0].points_um)} nuclei on the {len(live)} cells of frame {live['t'].iloc[0]} stands out. It is "
        f"another embryo, or has changed too much since. {remedy}"
    )
