"""A dialog's input that names an open image, as a path that the pipeline and the corrector can open at any time."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, reduce
from pathlib import Path

import numpy as np

from morula.atomic import remove, write_text
from morula.commands.description import Keywords
from morula.errors import MorulaError
from morula.images import open_movie
from morula.images.fiji.bookmarks import Bookmark
from morula.images.fiji.open_images import OpenImage, open_images
from morula.images.files import BOOKMARK_ENDING
from morula.results.manifest import Manifest
from morula.words import listed

PREFIX = "open image:"
"""A field names an open image with this text and its title, as in `morula.images.OpenImages`."""
TITLE_LETTERS = 60
"""A bookmark's name keeps so many letters of the title, since Windows limits the length of a path."""


def named_image(text: str | None) -> OpenImage | None:
    """Return the image that a field names, or None if it names a path. Without a title it is the one in front."""
    if not text or not text.lower().startswith(PREFIX):
        return None
    title, images = text[len(PREFIX) :].strip(), open_images()
    if found := next((image for image in images if title in ("", image.title.strip())), None):
        return found
    others = f" Those that are open are {listed([image.title for image in images])}." if images else ""
    raise MorulaError(f"No image {title and f'called {title} '}is open.{others} Open it, or give a file or a folder.")


@contextmanager
def as_paths(given: Keywords) -> Iterator[Keywords]:
    """Yield Run Pipeline's fields with a path in place of each open image. An error names the image again."""
    results, titles = Path(given["output"]).absolute(), {}

    @cache
    def path(text: str | None) -> str | None:
        if not (image := named_image(text)):
            return text
        found = _path_of(image, results)
        if found.suffix == BOOKMARK_ENDING:
            titles[str(found)] = titles[str(found.resolve())] = f'"{image.title}"'
        return str(found)

    try:
        signals = [[name, path(source), channel] for name, source, channel in given["signals"]]
        yield given | {"movie": path(given["movie"]), "labels": path(given["labels"]), "signals": signals}
    except MorulaError as error:
        error.args = (reduce(lambda text, name: text.replace(name, titles[name]), titles, str(error)),)
        raise
    finally:
        _remove_unused_bookmarks(results)


def unsaved_note(image: OpenImage | None, path: str) -> list[str]:
    """Return a note if the image will be lost with its window."""
    if not image or not path.endswith(BOOKMARK_ENDING) or Bookmark.read(Path(path)).in_file():
        return []
    return [
        f'Morula has no copy of "{image.title}". To see it in the corrector or to run it again, have it open in Fiji; '
        "or save it, and run it once more with the same results folder."
    ]


def _path_of(image: OpenImage, results: Path) -> Path:
    """Return the image's own file or folder if Morula reads the same movie from it, and else a new bookmark."""
    hyperstack = image.hyperstack()
    with suppress(MorulaError):
        if image.source and all(_holds(image.source, image, channel) for channel in range(image.shape[2])):
            return image.source
    title = re.sub(r"[^\w -]+", "_", image.title)[:TITLE_LETTERS].strip()
    # Digits at the end of a single stack's name would be taken for its frame number.
    checksum = f"{image.checksum():08x}".translate(str.maketrans("0123456789", "ghijklmnop"))
    path = results / f"{title}.{checksum}{BOOKMARK_ENDING}"
    bookmark = Bookmark(title=image.title, shape=image.shape, sample=hyperstack.sample_checksum(), source=image.source)
    write_text(path, bookmark.model_dump_json(indent=1))
    return path


def _remove_unused_bookmarks(results: Path) -> None:
    """Remove the bookmarks of images that were refused, or that a file has replaced."""
    if bookmarks := list(results.glob(f"*{BOOKMARK_ENDING}")):
        manifest = Manifest.read(results) or Manifest()
        used = {each.relative for each in (manifest.movie, manifest.labels, *manifest.signals.values()) if each}
        for path in bookmarks:
            if path.name not in used:
                remove(path)


def _holds(source: Path, image: OpenImage, channel: int) -> bool:
    """Return whether a file holds the image. Some tools draw without marking it as changed, so planes are compared."""
    hyperstack, (times, depth, channels, _, _) = image.hyperstack(), image.shape
    movie = open_movie(source, channel=channel + 1 if channels > 1 else None)
    if (len(movie.frames), movie.shape) != (times, hyperstack.shape):
        return False
    frames, places = list(movie.frames.values()), hyperstack.sample()
    places += [] if image.is_virtual else itertools.product(range(times), range(depth))
    for t, group in itertools.groupby(places, lambda place: place[0]):
        with frames[t].open() as volume:
            for _, z in group:
                volume.release(keep=(region := (slice(z, z + 1), slice(None), slice(None))))
                if not np.array_equal(volume.read(region)[0], hyperstack.plane(t, z, channel), equal_nan=True):
                    return False
    return True
