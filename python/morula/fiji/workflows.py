"""The dialogs for stages, zygotes and cartilage that do more than call their command's function."""

from collections.abc import Callable
from pathlib import Path

import morula
from morula.commands import cartilage, zygote
from morula.commands.description import Keywords
from morula.fiji.replies import Reply, reply, reply_to
from morula.progress import Progress


def _draw_masks(given: Keywords, progress: Progress) -> Reply:
    from morula.correct.masks import start_masks

    start_masks(given["images"], given["results"], workflow=given["workflow"])
    return reply([])


def _measure_zygotes(given: Keywords, progress: Progress) -> Reply:
    found = zygote.MEASURE.call(given, progress)
    return reply([*(f"{name} failed: {why}" for name, why in found.failed.items()), *found.lines()], found.report)


def _train_zygotes(given: Keywords, progress: Progress) -> Reply:
    return reply_to(zygote.TRAIN.call(given, progress, labels=_checked(given["labels"])))


def _train_cartilage(given: Keywords, progress: Progress) -> Reply:
    return reply_to(cartilage.TRAIN.call(given, progress, results=_checked(given["results"] or [])))


def _segment_cartilage(given: Keywords, progress: Progress) -> Reply:
    """Segment one scan, whose report and corrector are then offered."""
    (scan,) = given.pop("sources")
    return reply_to(morula.cartilage.segment(scan, **given, progress=progress))


def _measure_thickness(given: Keywords, progress: Progress) -> Reply:
    from morula.masks.folder import is_masks
    from morula.results import REPORT

    mask = Path(given["mask"])
    stem = Path(mask.name.removesuffix(".gz")).stem
    output = given["output"] or (mask / "thickness" if is_masks(mask) else mask.with_name(f"{stem}_thickness"))
    found = cartilage.THICKNESS.call(given, progress, output=output)
    return reply(found.lines(), found.folder / REPORT)


def _checked(places: list[str]) -> list[Path]:
    """Return the folders of masks that have something to learn from. If none has, training says why."""
    from morula.masks.folder import masks_folders, open_masks

    named = [Path(place) for place in places]
    return [folder for path in named for folder in masks_folders(path) if open_masks(folder).checked()] or named


JOBS: dict[str, Callable[[Keywords, Progress], Reply]] = {
    "Draw Masks": _draw_masks,
    "Measure Zygotes": _measure_zygotes,
    "Train Zygote Model": _train_zygotes,
    "Train Cartilage Model": _train_cartilage,
    "Segment Cartilage": _segment_cartilage,
    "Measure Wall Thickness": _measure_thickness,
}
