"""A folder with one movie's or scan's class masks. `docs/correcting.md` describes its files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from morula.atomic import remove_file
from morula.errors import MorulaError
from morula.folders.digests import digest
from morula.folders.lock import holding, remove_partial_files
from morula.folders.places import place_of
from morula.images import Planes, VoxelSize
from morula.masks.record import MaskClass, MaskRecord, sample_of
from morula.masks.stack import CURRENT, LOG, UNCORRECTED, Masks
from morula.results.folder import MANIFEST

__all__ = [
    "MaskClass",
    "Masks",
    "holding_masks",
    "is_masks",
    "masks_folder",
    "masks_folders",
    "open_masks",
    "writing_masks",
]

RECORD = MaskRecord.FILE
TAKEN = (MANIFEST, CURRENT, UNCORRECTED, LOG)


def is_masks(folder: str | Path) -> bool:
    """Whether a path is a folder of masks."""
    return (Path(folder) / RECORD).is_file()


def masks_folders(folder: Path) -> list[Path]:
    """Return a folder of masks itself, or those inside it."""
    return [folder] if is_masks(folder) else sorted(path.parent for path in folder.glob(f"*/{RECORD}"))


def masks_folder(folder: Path) -> Path:
    """Return a folder of masks itself, or the only one inside it."""
    inner = masks_folders(folder)
    if len(inner) > 1:
        raise MorulaError(f"{folder} holds the masks of {len(inner)} movies or scans. Choose one, such as {inner[0]}.")
    if not inner:
        raise MorulaError(
            f"{folder} is not a results folder: it has no morula.json and no {RECORD}. Choose one that Morula made."
        )
    return inner[0]


def open_masks(folder: str | Path) -> Masks:
    """Open a folder of masks for reading."""
    if not (record := MaskRecord.read(Path(folder))):
        raise MorulaError(f"{folder} holds no masks: it has no {RECORD}. Give the folder of one movie or scan.")
    return Masks(Path(folder), record)


@contextmanager
def holding_masks(folder: str | Path) -> Iterator[Masks]:
    """Open an existing folder of masks as its only writer."""
    with holding(open_masks(folder).folder):
        yield _settled(open_masks(folder))


@contextmanager
def writing_masks(
    folder: str | Path,
    planes: Planes,
    classes: Sequence[MaskClass],
    *,
    workflow: str,
    method: str | None,
    voxel_size: VoxelSize | None = None,
) -> Iterator[Masks]:
    """Make or open the folder for the masks of these images, as its only writer.

    Planes computed by another `method` (a digest of the model and the settings) or from other files are dropped.
    With None for it, those of the same images stay. A person's planes are never dropped.
    """
    folder = Path(folder)
    if not is_masks(folder) and (taken := [name for name in TAKEN if (folder / name).exists()]):
        raise MorulaError(f"{folder} already has {taken[0]}, so it cannot take these masks. Choose another folder.")
    absolute, relative = place_of(planes.source.path, folder)
    record = MaskRecord(
        workflow=workflow,
        classes=tuple(classes),
        source=replace(planes.source, path=absolute),
        relative=relative,
        sample=sample_of(planes),
        numbers=planes.numbers,
        shape=planes.shape,
        voxel_size_um=voxel_size,
        computed_by=method and digest(method, planes.fingerprint()),
    )
    with holding(folder):
        if is_masks(folder):
            _give_way(_settled(open_masks(folder)), record, planes)
        record.write(folder)
        yield Masks(folder, record)


def _settled(masks: Masks) -> Masks:
    """Clear up after a kill, and log what other programs have changed."""
    for name in (CURRENT, UNCORRECTED):
        remove_partial_files(masks.folder, name)
    masks.log.settle()
    for number in masks.numbers:
        masks.adopt(number)
    return masks


def _give_way(old: Masks, new: MaskRecord, planes: Planes) -> None:
    """Drop what the new record would not be true of, or refuse if that is a person's work."""
    history = old.log.history()
    edited = {number for edit in (*history.done, *history.undone) for number in edit.frames}
    same = old.record.belongs_to(planes) and old.classes == new.classes and edited <= set(new.numbers)
    if not same and (history.done or new.computed_by is None):
        names = ", ".join(each.name for each in old.classes)
        raise MorulaError(
            f"{old.folder} holds {'corrected ' * bool(history.done)}masks of other images or classes "
            f"({old.record.source.path}: {names}). Choose another folder."
        )
    if not same:
        remove_file(old.log.path)
    new.computed_by = new.computed_by or old.record.computed_by
    new.voxel_size_um = new.voxel_size_um or (old.voxel_size if same else None)
    for number in old.numbers:
        if not same or new.computed_by != old.record.computed_by or number not in new.numbers:
            old.drop_computed(number)
