"""The settings of a run, from a dialog's fields. Their other half is `morula.menu.RunFields` in Java."""

from typing import get_args

import morula
from morula.errors import MorulaError
from morula.fiji.fields import Fields, voxel_size
from morula.images.fiji.open_images import OpenImage
from morula.specimen import Specimen

SPECIMENS: dict[str, Specimen] = {name: name for name in get_args(Specimen)}
"""The dialog's other choice, "as before", leaves the folder's own."""


def run_options(given: Fields) -> Fields:
    """Give the options of `morula.run`, with the calibration as it was typed."""
    if given["embryo"] is not None and given["embryo"] % 1:
        raise MorulaError(f"There is no embryo {given['embryo']}. Give a whole number.")
    return {
        "movie": given["movie"],
        "voxel_size": voxel_size(given["voxel_size"]),
        "interval": given["interval"],
        **_choices(given),
        "signals": _signals(given["signals"], given["movie"]),
        "model": given["model"],
        "nucleus_size": given.get("nucleus_size"),
        "mend": {"yes": True, "no": False}.get(given.get("mend", "")),
        "labels": given["labels"],
        "embryo": None if given["embryo"] is None else int(given["embryo"]),
        "specimen": SPECIMENS.get(given.get("specimen", "")),
    }


def prefer_stated(options: Fields, given: Fields, image: OpenImage | None = None) -> list[str]:
    """The dialog remembers its values, perhaps from another microscope, so what the movie states replaces them.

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


def _choices(given: Fields) -> Fields:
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
