"""Reading the values that are typed as text, such as `Cdx2=2` or `3,7-9`."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path

from morula.errors import MorulaError
from morula.mentions import option

NUMBER_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


def parse_channel(text: str) -> int | str:
    """Return a channel's number, or else its name."""
    return int(text) if text.isdecimal() else text


def parse_numbers(text: str, name: str = "frames", things: str = "frames") -> set[int]:
    """Return the numbers in a list of numbers and ranges, between commas or spaces. `name` is the option's."""
    numbers: set[int] = set()
    for part in text.replace(",", " ").split() or [text]:
        if not (found := NUMBER_RANGE.fullmatch(part)) or int(found[2] or found[1]) < int(found[1]):
            raise MorulaError(
                f"{option(name, text)} is not a list of {things}. Write numbers and ranges, such as 3,7-9."
            )
        numbers.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return numbers


def parse_hold_out(text: str) -> float | set[int]:
    """Return a share, which has a decimal point, or else the numbers of slices."""
    return float(text) if re.fullmatch(r"\s*[0-9]*\.[0-9]+\s*", text) else parse_numbers(text, "hold_out", "slices")


def parse_signals(texts: Sequence[str]) -> dict[str, str]:
    """Return each signal's movie, by the signal's name."""
    signals: dict[str, str] = {}
    for name, movie in _pairs(texts, "signals", "NAME=MOVIE, such as Cdx2=channel_2"):
        if name in signals:
            raise MorulaError(f"Two signals are named {name}. Give each its own name.")
        signals[name] = movie
    return signals


def parse_intensities(texts: Sequence[str]) -> dict[str, list[str]]:
    """Return each signal's tables, in the order given."""
    tables: dict[str, list[str]] = {}
    for name, table in _pairs(texts, "intensities", "NAME=CSV"):
        tables.setdefault(name, []).append(table)
    return tables


def parse_groups(texts: Sequence[str]) -> dict[str, str]:
    """Return each embryo's group, by the embryo's name."""
    groups: dict[str, str] = {}
    for group, name in _pairs(texts, "groups", "GROUP=EMBRYO"):
        if groups.setdefault(name, group) != group:
            raise MorulaError(f"{name} is in two groups, {groups[name]} and {group}. Put it in one.")
    return groups


def parse_group_rows(rows: list[list[str | None]]) -> dict[str, str] | None:
    """Return the same from a dialog, where each row has a group and a part of its embryos' names."""
    groups: dict[str, str] = {}
    for number, (group, part) in enumerate(rows, 1):
        if (group is None) != (part is None):
            raise MorulaError(f"Group {number} is not complete. Give its name and a part of its embryos' names.")
        if group and part and groups.setdefault(f"*{glob.escape(part)}*", group) != group:
            raise MorulaError(f"Two groups have the embryos whose names contain {part}. Change one.")
    return groups or None


def parse_start_times(texts: Sequence[str]) -> dict[str, float]:
    """Return hours by embryo, from texts such as `wt*=68.5`. A decimal comma is as good as a point."""
    found: dict[str, float] = {}
    for text in texts:
        name, _, hours = (part.strip() for part in text.rpartition("="))
        if not name or not re.fullmatch(r"-?[0-9]*[.,]?[0-9]+", hours):
            raise _not_understood("start_times", text, "EMBRYO=HOURS, such as wt1=68.5")
        if found.setdefault(name, time := float(hours.replace(",", "."))) != time:
            raise MorulaError(f"{name} has two start times, {found[name]:g} and {time:g}. Give it one.")
    return found


def parse_stains(texts: Sequence[str]) -> dict[str, str]:
    """Return each stain's channel, file or column, by the stain's name."""
    return _each_once(texts, "stains", "NAME=CHANNEL, such as Cdx2=2")


def parse_fates(texts: Sequence[str]) -> dict[str, str]:
    """Return the fate that each stain marks, by the stain's name."""
    return _each_once(texts, "fates", "NAME=FATE, such as Sox2=ICM")


def parse_thresholds(texts: Sequence[str]) -> dict[str, float]:
    """Return each stain's threshold, by the stain's name."""
    levels = _each_once(texts, "thresholds", "NAME=LEVEL, such as Cdx2=120.5", r"[^=]+=-?\d+(\.\d*)?")
    return {name: float(level) for name, level in levels.items()}


def parse_changes(texts: Sequence[str]) -> dict[int, int | None]:
    """Return the movie's label, or None, for each stained label that a person has matched."""
    labels = _each_once(texts, "changes", "STAINED=LABEL, such as 12=7 or 12=none", r"\d+=(\d+|none)")
    return {int(stained): int(label) if label.isdecimal() else None for stained, label in labels.items()}


def parse_methods(texts: list[str]) -> list[str] | dict[str, str]:
    """Return the paths to score; by their methods' names, if any is written as NAME=PATH."""
    pairs = [text.split("=", 1) if "=" in text and not Path(text).exists() else [text, text] for text in texts]
    if len(dict(pairs)) < len(pairs):
        raise MorulaError("Two of the methods are the same or have one name. Give each once, as NAME=PATH.")
    return texts if all(name == path for name, path in pairs) else dict(pairs)


def _pairs(texts: Sequence[str], name: str, form: str, pattern: str = r"\s*[^=\s][^=]*=.+") -> list[list[str]]:
    """Split each NAME=VALUE. `name` is the option's, and `form` tells the user what fits the pattern."""
    for text in texts:
        if not re.fullmatch(pattern, text, re.IGNORECASE):
            raise _not_understood(name, text, form)
    return [text.split("=", 1) for text in texts]


def _each_once(texts: Sequence[str], name: str, form: str, pattern: str = ".+=.+") -> dict[str, str]:
    values: dict[str, str] = {}
    for key, value in _pairs(texts, name, form, pattern):
        if values.setdefault(key, value) != value:
            raise MorulaError(f"{option(name)} is given twice for {key}. Give it once.")
    return values


def _not_understood(name: str, text: str, form: str) -> MorulaError:
    return MorulaError(f"{option(name, text)} is not understood. Write it as {form}.")
