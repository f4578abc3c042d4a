"""The image files that a folder, a glob or a path stands for."""

import glob
import re
from fnmatch import fnmatch
from pathlib import Path

from morula.errors import MorulaError
from morula.images.stored import reading

TIFF_ENDINGS = (".tif", ".tiff", ".tf8", ".btf")
ENDINGS = (*TIFF_ENDINGS, ".klb", ".lux.h5", ".nd2", ".zarr")
NDTIFF_INDEX = "NDTiff.index"
HDF5_ENDINGS = (".h5", ".hdf5", ".hdf")
OTHER_ENDINGS = (".czi", ".lif", ".ims", ".lsm", ".stk", ".npy", ".nrrd", *HDF5_ENDINGS)
"""A folder's files of these count only where it has none of `ENDINGS`, as tools leave them beside a movie."""
FORMAT_NAMES = "TIFF, OME-Zarr, CZI, LIF, ND2, Imaris, BigDataViewer, HDF5, KLB, NRRD or .npy"
PICTURE_ENDINGS = (".jpg", ".jpeg", ".png", ".bmp")
VIDEO_ENDINGS = (".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".wmv")
NIFTI_ENDINGS = (".nii", ".nii.gz")
PLANE_ENDINGS = (*ENDINGS, *PICTURE_ENDINGS, *VIDEO_ENDINGS, *NIFTI_ENDINGS)
"""What is read plane by plane. Beside a movie of stacks, a picture or a video is a preview."""
BOOKMARK_ENDING = ".fiji-image"
"""The ending of a file that stands for an image that is open in Fiji."""
LABEL, CORRECTED = ".label", "_SegmentationCorrected"
"""What BlastoSPIM's tools add to an image's name, for its labels and for their correction."""
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "#recycle", "System Volume Information", "lost+found")
XML_START_BYTES = 2**14
"""The root element comes within these, even after a licence."""
MAX_DEPTH = 3
"""Levels of folders that are searched: a Luxendo experiment has `raw/stack_0_channel_1/Cam_left_00000.lux.h5`."""


def ending_of(path: Path, endings: tuple[str, ...] = ENDINGS) -> str | None:
    """The ending that tells a file's format; None if it is not an image."""
    if ending := next((ending for ending in endings if path.name.lower().endswith(ending)), None):
        return ending
    return (
        ".zarr"
        if path.is_dir() and any((path / name).is_file() for name in ("zarr.json", ".zattrs", ".zarray"))
        else None
    )


def is_corrected(path: Path) -> bool:
    """Whether these are labels that a person corrected in BlastoSPIM's tools."""
    return path.stem.lower().endswith(CORRECTED.lower())


def plain_name(path: Path) -> str:
    """The name without its ending. Corrected labels have the name of the labels that they replace."""
    name = path.stem if path.suffix.lower() in (*ENDINGS, *OTHER_ENDINGS, *PICTURE_ENDINGS) else path.name
    if is_corrected(path):
        name = name[: -len(CORRECTED)]
        return name + LABEL if name.endswith(".lux") or _has_labels_like(path.parent, name) else name
    return name


def _has_labels_like(folder: Path, stem: str) -> bool:
    """Whether the folder has `STEM.label` of any frame. Where it has, `STEM` alone is an image."""
    like = re.compile("[0-9]+".join(map(re.escape, re.split("[0-9]+", stem + LABEL))), re.IGNORECASE)
    return any(like.fullmatch(file.stem) for file in folder.glob("*"))


def image_files(source: str | Path) -> list[Path]:
    """Absolute paths, sorted; at least one."""
    path = Path(source).expanduser().absolute()
    with reading(path):
        if path.is_file() and path.suffix.lower() == ".nd":
            return image_files(path.with_name(f"{glob.escape(path.stem)}_[wWsStT][0-9]*"))
        if path.is_file() or (path.exists() and ending_of(path)):
            return [main_file(path)]
        if not path.exists() and not glob.has_magic(str(source)):
            raise MorulaError(f"{source} does not exist. Check the path, and that its drive is connected.")
        files = _images(list(path.iterdir())) if path.is_dir() else _matches(path)
    if not files:
        raise MorulaError(f"{source} has no images. Name a folder of {FORMAT_NAMES} files, or one file.")
    return sorted(files)


def main_file(path: Path) -> Path:
    """Return the file that lists this one's images, if it is one part of an NDTiff, BigDataViewer or Imaris movie."""
    if "NDTiffStack" in path.name or "MagellanStack" in path.name:
        mains = [path.with_name(NDTIFF_INDEX)]
    elif path.suffix.lower() == ".h5" and not ending_of(path):
        # The parts of NAME are NAME-00-00.h5 for BigDataViewer, and NAME--C00--T00000.h5 for Imaris.
        stems = path.stem, re.sub(r"(-[0-9]+-[0-9]+|--C[0-9]+--T[0-9]+)$", "", path.stem)
        mains = [path.with_name(stem + ending) for stem in stems for ending in (".ims", ".xml")]
    else:
        return path
    return next((main for main in mains if main.is_file() and (main.suffix != ".xml" or _is_bdv(main))), path)


def _is_bdv(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<SpimData" in file.read(XML_START_BYTES)


def _images(entries: list[Path]) -> list[Path]:
    files = _shallowest(entries, ENDINGS) or _shallowest(entries, OTHER_ENDINGS)
    return list({main_file(file) for file in files})


def _shallowest(entries: list[Path], endings: tuple[str, ...]) -> list[Path]:
    """The images among the entries; if there are none, those in their folders, and so on."""
    for _ in range(MAX_DEPTH):
        entries = [entry for entry in entries if not is_clutter(entry)]
        if images := [entry for entry in entries if ending_of(entry, endings)]:
            return images
        folders = [entry for entry in entries if entry.is_dir() and not (entry / "morula.json").exists()]
        entries = [entry for folder in folders for entry in folder.iterdir()]
    return []


def is_clutter(path: Path) -> bool:
    """Hidden files such as macOS's `._` twins, a drive's own folders, Luxendo's links and MetaMorph's thumbnails."""
    name = path.name
    return name.startswith((".", *SYSTEM_FOLDERS)) or fnmatch(name, "main*.lux.h5") or fnmatch(name, "*_w[0-9]*_thumb*")


def _matches(pattern: Path) -> list[Path]:
    # Brackets in the name of a folder that exists are part of its name.
    root = next(folder for folder in pattern.parents if folder.is_dir())
    entries = list(root.glob(str(pattern.relative_to(root))))
    # Files that only Bio-Formats reads count where the pattern spells out their ending.
    named = (entry for entry in entries if entry.suffix == pattern.suffix != "" and not is_clutter(entry))
    files = _images(entries) or list(filter(Path.is_file, named))
    # A pattern that picks the labels means their corrections too.
    endings = {file.suffix for file in files}
    twins = (twin for folder in {file.parent for file in files} for twin in folder.glob(f"*{CORRECTED}.*"))
    wanted = {
        twin
        for twin in twins
        if ending_of(twin) and not is_clutter(twin)
        if any(fnmatch(plain_name(twin) + ending, pattern.name) for ending in endings)
    }
    return list({*files, *wanted})
