"""Reading a dialog's fields, and the reply to it."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from morula.errors import MorulaError

Fields = dict[str, Any]
NEXT_COMMAND = re.compile(r"\s[\w ]+:\n +morula .*")
"""A command line to type next, and the words that lead to it. The dialog has a button in its place."""


def voxel_size(lengths: Sequence[Any]) -> tuple[float, float, float] | None:
    """From a dialog's three fields."""
    z, y, x = lengths
    if None in (z, y, x) and (z, y, x) != (None, None, None):
        raise MorulaError("The voxel size is not complete. Give all of z, y and x, or none.")
    return None if z is None else (z, y, x)


def whole(given: Fields, key: str) -> int | None:
    """From a field for a number."""
    if given[key] is not None and given[key] % 1:
        raise MorulaError(f'"{given["titles"][key]}" is {given[key]}. Give a whole number.')
    return None if given[key] is None else int(given[key])


def groups_of(given: Fields) -> dict[str, str]:
    """By patterns of the embryos' names, from the fields `group1` and `names1` onwards."""
    found: dict[str, str] = {}
    for number in (key.removeprefix("group") for key in given if key.startswith("group")):
        group, part = given[f"group{number}"], given[f"names{number}"]
        if (group is None) != (part is None):
            raise MorulaError(f"Group {number} is not complete. Give its name and a part of its embryos' names.")
        if group and found.setdefault(f"*{glob.escape(part)}*", group) != group:
            raise MorulaError(f"Two groups have the embryos whose names contain {part}. Change one.")
    return found


def reply(lines: Sequence[str], report: Path | None = None) -> Fields:
    """What the command line prints, for a dialog."""
    text = NEXT_COMMAND.sub("", "\n".join(lines))
    return {"lines": text.splitlines(), "report": report and str(report.absolute())}
