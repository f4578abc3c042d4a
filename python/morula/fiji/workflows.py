"""What the menu's commands for stages, zygotes and cartilage ask of Python. Each is one public function."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import morula
from morula.errors import MorulaError
from morula.fiji.fields import Fields, groups_of, reply, voxel_size, whole
from morula.progress import Progress


def _start_masks(given: Fields, progress: Progress) -> Fields:
    from morula.correct.masks import start_masks

    start_masks(given["images"], given["results"], workflow=given["workflow"])
    return {"lines": []}


def _crop_embryos(given: Fields, progress: Progress) -> Fields:
    return reply(morula.stage.crop(given["movie"], given["crops"], **_cropping(given), progress=progress).lines())


def _train_stages(given: Fields, progress: Progress) -> Fields:
    options = _options(given, "annotations", "stages", "minutes")
    options |= {"model": given["start_from"], "steps": whole(given, "steps")}
    return reply(morula.stage.train(given["crops"], given["model"], **options, progress=progress).lines())


def _classify_stages(given: Fields, progress: Progress) -> Fields:
    options = _cropping(given)
    found = morula.stage.run(given["movie"], given["results"], model=given["model"], **options, progress=progress)
    return reply(found.lines(), found.report)


def _cropping(given: Fields) -> Fields:
    size = given["embryo_size"], given["embryo_width"]
    if size.count(None) == 1:
        raise MorulaError("The embryo's size is not complete. Give both its length and its width, or neither.")
    return _options(given, "pixel_size", "interval", "channel", "plate") | {
        "embryo_size": None if None in size else size
    }


def _train_zygotes(given: Fields, progress: Progress) -> Fields:
    options = {"pixel_size": given["pixel_size"], "model": given["start_from"], "steps": whole(given, "steps")}
    return reply(morula.zygote.train(_checked(given), given["model"], **options, progress=progress).lines())


def _measure_zygotes(given: Fields, progress: Progress) -> Fields:
    options = _options(given, "pixel_size", "well_diameter", "interval", "start", "model")
    options["groups"] = groups_of(given) or None
    found = morula.zygote.measure(given["movie"], given["results"], **options, progress=progress)
    return reply([*(f"{name} failed: {why}" for name, why in found.failed.items()), *found.lines()], found.report)


def _train_cartilage(given: Fields, progress: Progress) -> Fields:
    found = morula.cartilage.train(
        given["model"],
        _checked(given),
        images=_listed(given["images"]),
        masks=_listed(given["masks"]),
        labels=_listed(whole(given, "label")),
        voxel_size=_voxel_size(given),
        model=given["start_from"],
        minutes=given["minutes"],
        steps=whole(given, "steps"),
        folds=whole(given, "folds"),
        progress=progress,
    )
    return reply(found.lines())


def _segment_cartilage(given: Fields, progress: Progress) -> Fields:
    found = morula.cartilage.segment(
        given["scan"], given["results"], model=given["model"], voxel_size=_voxel_size(given), progress=progress
    )
    return reply(found.lines(), found.report)


def _measure_thickness(given: Fields, progress: Progress) -> Fields:
    from morula.masks.folder import is_masks
    from morula.results import REPORT

    mask, labels = Path(given["results"]), _listed(whole(given, "label"))
    usual = (
        mask / "thickness"
        if is_masks(mask)
        else mask.with_name(f"{Path(mask.name.removesuffix('.gz')).stem}_thickness")
    )
    found = morula.cartilage.thickness(
        mask, given["output"] or usual, voxel_size=_voxel_size(given), labels=labels, progress=progress
    )
    return reply(found.lines(), found.folder / REPORT)


def _options(given: Fields, *keys: str) -> Fields:
    """An empty field leaves the function's default."""
    return {key: given[key] for key in keys if given[key] is not None}


def _voxel_size(given: Fields) -> tuple[float, float, float] | None:
    return voxel_size([given[f"voxel_{axis}"] for axis in "zyx"])


def _listed(value: Any) -> list[Any]:
    return [] if value is None else [value]


def _checked(given: Fields) -> list[Path]:
    """The folders of masks that have something to learn from. If none has, training says why."""
    from morula.masks.folder import masks_folders, open_masks

    named = [Path(path) for path in _listed(given["checked"])]
    return [folder for path in named for folder in masks_folders(path) if open_masks(folder).checked()] or named


JOBS: dict[str, Callable[[Fields, Progress], Fields]] = {
    "start_masks": _start_masks,
    "stage_crop": _crop_embryos,
    "stage_train": _train_stages,
    "stage_run": _classify_stages,
    "zygote_train": _train_zygotes,
    "zygote_measure": _measure_zygotes,
    "cartilage_train": _train_cartilage,
    "cartilage_segment": _segment_cartilage,
    "cartilage_thickness": _measure_thickness,
}
