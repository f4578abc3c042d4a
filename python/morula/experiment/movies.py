"""The movies of many embryos, each under the name of its results folder."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from morula.errors import MorulaError
from morula.folder_names import Input
from morula.folders.inputs import EarlierResults, name_inputs
from morula.images.files import ENDINGS, OTHER_ENDINGS, ending_of, image_files, is_clutter, main_file
from morula.images.readers import stored_frame
from morula.pipeline.settings import POOLED
from morula.results import is_results, open_results
from morula.words import listed

MOVIE_ENDINGS = (*ENDINGS, *OTHER_ENDINGS)


def name_movies(movies: Iterable[Path], output: Path) -> dict[str, Path]:
    """Return each movie, as an absolute path, by the name of its results folder in `output`."""
    inputs = {Input(_own_name(movie), movie): movie for movie in (each.expanduser().absolute() for each in movies)}
    return name_inputs(inputs, list(_earlier_results(output)), [POOLED])


def find_movies(folder: Path, output: Path) -> tuple[dict[str, Path], list[str]]:
    """Give each folder of frames and each file of a whole movie in `folder`, and a note on what was left out.

    A file that cannot be read counts as a movie, so that its run says what is wrong.
    """
    if not folder.is_dir():
        raise MorulaError(f"{folder} is not a folder. Choose the folder that holds the movies.")
    entries = [each for each in sorted(folder.iterdir()) if not is_clutter(each) and not _holds_results(each, output)]
    mains = dict.fromkeys(main_file(each) for each in entries if ending_of(each, MOVIE_ENDINGS))
    paths = [each for each in entries if (_has_frames(each) if each in mains else each.is_dir() and _has_images(each))]
    if not paths:
        raise MorulaError(
            f"{folder} holds no movies. Choose the folder that has a folder of frames, or one file, for each embryo."
        )
    others = [each.name for each in entries if each not in paths and main_file(each) not in paths]
    movies = dict(sorted(name_movies(paths, output).items()))
    return movies, [f"Left out, as no movies: {listed(others)}."] * bool(others)


def _own_name(movie: Path) -> str:
    """A movie is called after its folder, or after its file without the ending."""
    if "*" in movie.name:
        return movie.parent.name
    if movie.is_dir():
        return movie.name
    return movie.name[: -len(ending)] if (ending := ending_of(movie, MOVIE_ENDINGS)) else movie.stem


def _earlier_results(output: Path) -> Iterator[EarlierResults[Path]]:
    for folder in filter(is_results, output.glob("*/")):
        with suppress(MorulaError):  # A damaged folder fails when its movie's turn comes.
            # Only a settings file chooses a position, and it names its folders itself.
            if (movie := open_results(folder).manifest.movie) and movie.position is None:
                yield EarlierResults(folder.name, movie.places(folder), movie.is_at)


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
