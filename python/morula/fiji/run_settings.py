"""The settings of a run, from the fields of Run Pipeline and of Run Pipeline on Many Movies."""

import morula
from morula.commands.description import Keywords
from morula.commands.run import RUN
from morula.errors import MorulaError
from morula.images.fiji.open_images import OpenImage


def run_options(given: Keywords) -> Keywords:
    """Return the options of `morula.run` but for its output, with the calibration as it was typed."""
    options = {name: value for name, value in given.items() if RUN.option(name) and name != "output"}
    return options | {"signals": _signals(given["signals"], given["movie"])}


def prefer_stated(options: Keywords, given: Keywords, image: OpenImage | None = None) -> list[str]:
    """Put the calibration that the movie states into `options`, and return notes on what it replaced.

    The dialog remembers its values, perhaps from another microscope.
    An open image's calibration comes before its file's, since a person may have put it right in Image > Properties.
    """
    if not (image or options["voxel_size"] or options["interval"]):
        return []
    movie, notes = morula.open_movie(given["movie"], **_choices(given)), []
    for name in ("voxel_size", "interval"):
        typed, in_file = options[name], getattr(movie, name)
        stated = (image and getattr(image, name)) or in_file
        if not stated or (typed and given["override"]):
            continue
        if typed not in (None, stated):
            owner = "image's" if image else "files'"
            notes.append(f"The {owner} own {name.replace('_', ' ')}, {stated}, was used and not {typed}.")
        if typed or stated != in_file:
            options[name] = stated
    return notes


def _choices(given: Keywords) -> Keywords:
    return {name: given.get(name) for name in ("channel", "position", "frames", "crop", "axes")}


def _signals(rows: list[list[str | None]], movie: str) -> dict[str, str]:
    signals: dict[str, str] = {}
    for number, (name, source, channel) in enumerate(rows, 1):
        if source or channel:
            if not name or name in signals:
                raise MorulaError(f"Signal {number} has no name of its own. Give it one, such as Cdx2.")
            signals[name] = (source or movie) + (f"#{channel}" if channel else "")
        elif name:
            raise MorulaError(f"Signal {number}, {name}, has no movie and no channel. Give one, or clear its name.")
    return signals
