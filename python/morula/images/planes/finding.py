"""The movies or scans that a file, a tree of folders or a glob holds."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from morula.errors import MorulaError
from morula.folder_names import Input, distinct_names
from morula.images.files import NIFTI_ENDINGS, PICTURE_ENDINGS, PLANE_ENDINGS, VIDEO_ENDINGS, ending_of, is_clutter
from morula.images.naming import TIME_MARK, Series, find_series, shared_folder
from morula.images.readers import stored_frame
from morula.images.stored import reading

FORMAT_NAMES = "TIFF, JPEG, PNG, BMP, ND2, Zarr, NIfTI or video"
WHOLE_ENDINGS = (".nd2", ".zarr", *VIDEO_ENDINGS, *NIFTI_ENDINGS)
"""A file of these formats is never one plane of a longer movie."""
MAX_DEPTH = 5
"""This many levels of folders are searched, as in `clinic/patient/slide/well/F0`."""
RESULT_FILES = ("morula.json", "masks.json", "report.html")
"""A folder with one of these is an output of Morula's, which is not searched unless it is named."""
FOCAL_PLANE = re.compile(r"[_ /]F([-+]?[0-9]+)(?=[_ /.]|$)", re.IGNORECASE)
"""An EmbryoScope's offset from the central focal plane, in the name of a folder or a file."""


@dataclass(frozen=True)
class FoundMovie:
    """One movie or scan."""

    path: Path
    """The movie's file, or the pattern of its files."""
    label: Path
    """The movie's file without the ending, or its folder, followed by whatever else tells it from its neighbours."""
    series: Series | None = None
    position: int | None = None
    other_planes: tuple[str, ...] = ()
    """The paths of the same movie in other focal planes, from the folder of `path`."""


def find(source: str | Path, channel: int | str | None) -> list[FoundMovie]:
    """Return the movies or scans in the natural order of their names. Finding none is an error."""
    path = Path(source).expanduser().absolute()
    with reading(path):
        if path.is_file() and not ending_of(path, PLANE_ENDINGS):
            raise MorulaError(f"{source} is not in a format that Morula reads. Export it as {FORMAT_NAMES}.")
        if not path.exists() and not glob.has_magic(str(source)):
            raise MorulaError(f"{source} does not exist. Check the path, and that its drive is connected.")
        if path.exists():
            files = list(_files(path, MAX_DEPTH))
        elif exact := _with_pattern(path):
            return exact
        else:
            # Brackets in the name of a folder that exists are part of its name.
            root = next(folder for folder in path.parents if folder.is_dir())
            matches = [match for match in root.glob(str(path.relative_to(root))) if _is_searched(match)]
            files = [file for match in matches for file in _files(match, MAX_DEPTH)]
        folders = defaultdict(list)
        for file in sorted(set(files)):
            folders[file.parent].append(file)
        found = [movie for files in folders.values() for movie in _in_folder(files, channel)]
    if not found:
        raise MorulaError(f"{source} has no images. Name a file or folder in {FORMAT_NAMES} format.")
    return sorted(_central(_without_strays(found)), key=lambda movie: _natural(str(movie.label)))


def named(found: list[FoundMovie]) -> dict[str, FoundMovie]:
    """Name each movie by its path below the folder that holds them all. The names can be those of folders."""
    root = shared_folder([movie.label for movie in found])
    plain = [re.sub(r"[^\w.+ -]+", "_", movie.label.relative_to(root).as_posix()) for movie in found]
    movies = {Input(name, movie.path, movie.position): movie for name, movie in zip(plain, found, strict=True)}
    return {name: movies[each] for each, name in distinct_names(movies).items()}


def _is_searched(path: Path) -> bool:
    return not is_clutter(path) and not (path.is_dir() and any((path / name).exists() for name in RESULT_FILES))


def _files(path: Path, depth: int) -> Iterator[Path]:
    ending = ending_of(path, PLANE_ENDINGS)
    if not path.is_dir():
        yield from [path] if ending else []
    elif ending == ".zarr" and not _is_zarr_group(path):
        yield path
    elif depth:
        for entry in filter(_is_searched, path.iterdir()):
            yield from _files(entry, depth - 1)


def _is_zarr_group(path: Path) -> bool:
    from morula.images.formats.ome_zarr import is_image

    with suppress(MorulaError):  # A damaged image fails when it is opened.
        return not is_image(path)
    return False


def _with_pattern(path: Path) -> list[FoundMovie]:
    """Return the movie that a pattern of our own stands for. As a glob, `t*.png` would also match `t1_mask.png`."""
    if not path.parent.is_dir():
        return []
    start = path.name.partition("*")[0].lower()
    beside = [file for file in path.parent.iterdir() if file.name.lower().startswith(start) and not is_clutter(file)]
    files = sorted(file for file in beside if ending_of(file, PLANE_ENDINGS) and not file.is_dir())
    return [movie for movie in _in_folder(files, None) if movie.path == path]


def _in_folder(files: list[Path], channel: int | str | None) -> list[FoundMovie]:
    whole = {file for file in files if ending_of(file, PLANE_ENDINGS) in WHOLE_ENDINGS}
    parts = [file for file in files if file not in whole]
    movies = []
    for series in find_series(parts) if parts else []:
        is_timed = TIME_MARK.search(series.pattern.partition("*")[0])
        # Of the first and the last file one may be damaged, or still being written.
        if len(series.files) > 1 and (is_timed or _is_plane(series.files[0][1]) or _is_plane(series.files[-1][1])):
            movies.append(series)
        else:
            whole.update(file for _, file in series.files)
    movies = [series for series in movies if channel is not None and series.is_channel(channel)] or movies
    found = [movie for file in sorted(whole) for movie in _in_file(file)]
    for series in movies:
        folder = files[0].parent
        stem = re.sub(r"[-_ ]*(run|t|frame)?[-_ ]*\*", "", Path(series.pattern).stem, flags=re.IGNORECASE)
        stem = stem or Path(series.pattern).stem.replace("*", "") or "frames"
        found.append(FoundMovie(folder / series.pattern, folder / stem if len(movies) > 1 else folder, series))
    return found


def _in_file(file: Path) -> list[FoundMovie]:
    ending = ending_of(file, PLANE_ENDINGS) or ""
    label = file.parent / (re.sub(rf"(\.ome)?{re.escape(ending)}$", "", file.name, flags=re.IGNORECASE) or file.name)
    with suppress(MorulaError):  # A damaged file fails when it is opened.
        if ending == ".nd2" and (names := stored_frame(file).positions()):
            return [
                FoundMovie(file, label / f"{re.sub(r'[/.]', '_', name)}", position=at) for at, name in enumerate(names)
            ]
    return [FoundMovie(file, label)]


def _is_plane(file: Path) -> bool:
    if file.suffix.lower() in PICTURE_ENDINGS:
        return True
    with suppress(MorulaError):
        if ending_of(file, PLANE_ENDINGS) not in WHOLE_ENDINGS:
            contents = replace(stored_frame(file, 0), flat=True).contents()
            return contents.times == contents.shape[0] == 1
    return False


def _without_strays(found: list[FoundMovie]) -> list[FoundMovie]:
    """A lone picture among movies is a preview or a figure."""
    movies = [movie for movie in found if movie.series or len(found) == 1 or not _is_plane(movie.path)]
    return movies or found


def _central(found: list[FoundMovie]) -> list[FoundMovie]:
    """Of movies that differ only in their focal plane, keep the central one. Wells F1 and F2 lack an F-1."""
    alike: dict[tuple[Path, int | None], list[tuple[int, FoundMovie]]] = defaultdict(list)
    root = shared_folder([movie.path for movie in found])
    for movie in found:
        offsets = FOCAL_PLANE.findall(f"/{movie.path.relative_to(root).as_posix()}")
        alike[_without_focus(movie.path, root), movie.position].append((int(offsets[-1]) if offsets else 0, movie))
    kept = []
    for movies in alike.values():
        if len(movies) > 1 and min(offset for offset, _ in movies) < 0:
            central = min(movies, key=lambda movie: abs(movie[0]))[1]
            paths = (movie.path for _, movie in sorted(movies, key=lambda movie: movie[0]) if movie is not central)
            others = tuple(Path(os.path.relpath(path, central.path.parent)).as_posix() for path in paths)
            kept.append(replace(central, label=_without_focus(central.label, root), other_planes=others))
        else:
            kept += [movie for _, movie in movies]
    return kept


def _without_focus(path: Path, root: Path) -> Path:
    text = f"/{path.relative_to(root).as_posix()}"
    marks = list(FOCAL_PLANE.finditer(text))
    return root / (text[: marks[-1].start()] + text[marks[-1].end() :]).lstrip("/") if marks else path


def _natural(text: str) -> list[int | str]:
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split(r"([0-9]+)", text))]
