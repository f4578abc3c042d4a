"""The movies in a folder, each under a name for its results."""

from contextlib import suppress
from pathlib import Path

from morula.errors import MorulaError
from morula.images.files import ENDINGS, OTHER_ENDINGS, ending_of, image_files, is_clutter, main_file
from morula.images.readers import stored_frame
from morula.pipeline.settings import POOLED
from morula.results import is_results
from morula.words import listed


def find_movies(folder: Path, output: Path) -> tuple[dict[str, Path], list[str]]:
    """Give each folder of frames and each file of a whole movie in `folder`, and a note on what was left out.

    A file that cannot be read counts as a movie, so that its run says what is wrong.
    """
    if not folder.is_dir():
        raise MorulaError(f"{folder} is not a folder. Choose the folder that holds the movies.")
    entries = [each for each in sorted(folder.iterdir()) if not is_clutter(each) and not _holds_results(each, output)]
    mains = dict.fromkeys(main_file(each) for each in entries if ending_of(each, (*ENDINGS, *OTHER_ENDINGS)))
    paths = [each for each in entries if (_has_frames(each) if each in mains else each.is_dir() and _has_images(each))]
    movies: dict[str, Path] = {}
    for path in sorted(paths, key=Path.is_file):
        ending = path.is_file() and ending_of(path, (*ENDINGS, *OTHER_ENDINGS))
        name = (path.name[: -len(ending)] if ending else path.name).strip(". ")
        while name.casefold() in (POOLED, *map(str.casefold, movies)):
            name += "_" + (path.suffix[1:] or "movie")
        movies[name] = path
    if not movies:
        raise MorulaError(
            f"{folder} holds no movies. Choose the folder that has a folder of frames, or one file, for each embryo."
        )
    others = [each.name for each in entries if each not in paths and main_file(each) not in paths]
    return dict(sorted(movies.items())), [f"Left out, as no movies: {listed(others)}."] * bool(others)


def _holds_results(path: Path, output: Path) -> bool:
    """The results may be kept among the movies."""
    if path.resolve() == output.resolve() or (path.name == POOLED and path.parent.resolve() == output.resolve()):
        return True
    return path.is_dir() and is_results(path)


def _has_frames(file: Path) -> bool:
    with suppress(MorulaError):
        return stored_frame(file).contents().times > 1
    return True


def _has_images(folder: Path) -> bool:
    with suppress(MorulaError):
        return bool(image_files(folder))
    return False
