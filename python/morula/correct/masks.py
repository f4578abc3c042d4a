"""Opening a folder of masks to draw in, with the classes of its workflow."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from morula.errors import MorulaError
from morula.images import open_planes
from morula.masks.editor import MaskEditor
from morula.masks.folder import MaskClass, holding_masks, is_masks, open_masks, writing_masks


def start_masks(images: str | Path, folder: str | Path, *, workflow: str | None = None) -> None:
    """Make a folder of empty masks to draw in, or tell an existing one where its images are now.

    `workflow` is `cartilage`, which is the default for a new folder, or `zygote`.
    """
    old = open_masks(folder) if is_masks(folder) else None
    workflow = workflow or (old.workflow if old else "cartilage")
    kinds = old.classes if old and old.workflow == workflow else _classes_of(workflow)
    planes = open_planes(replace(old.record.source, path=str(images)) if old else images)
    size = (old and old.voxel_size) or planes.voxel_size
    with writing_masks(folder, planes, kinds, workflow=workflow, method=None, voxel_size=size):
        pass


@contextmanager
def correcting_masks(folder: str | Path) -> Iterator[MaskEditor]:
    """Open a folder of masks for correction, as its only writer."""
    with holding_masks(folder) as masks:
        yield MaskEditor(masks)


def _classes_of(workflow: str) -> Sequence[MaskClass]:
    if workflow == "cartilage":
        return [MaskClass("cartilage")]
    if workflow == "zygote":
        from morula.zygote.classes import CLASSES

        return [MaskClass(name, within) for name, within in CLASSES.items()]
    raise MorulaError(f"There are no masks for the workflow {workflow}. Choose cartilage or zygote.")
