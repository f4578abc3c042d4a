"""The names of the folders in which a command keeps the results of many inputs."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, zip_longest
from pathlib import Path

NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*\x00-\x1f]+')
"""Windows refuses these characters in a name. It also drops dots and spaces at the end."""


@dataclass(frozen=True)
class Input:
    """One movie or scan among many."""

    name: str
    """What it is called if no other input is called the same."""
    path: Path
    """A file, a folder, or the pattern of a folder's files."""
    position: int | None = None
    """Which position of the microscope it is, in a file that holds several."""


def folder_name(text: str) -> str:
    """Make a text into a name that Windows, macOS and Linux all take for a folder, and that none of them hides."""
    return NOT_IN_NAMES.sub("_", text).strip(". ") or "movie"


def name_key(name: str) -> str:
    """Two names with the same key are one folder on a Mac, which ignores letter case and how an accent is encoded."""
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).casefold())


def distinct_names(
    inputs: Collection[Input], reserved: Iterable[str] = (), kept: Mapping[Input, str] = {}
) -> dict[Input, str]:
    """Give each input a folder's name that no other has, and that is not `reserved`. Their order does not matter.

    An input has the name that is `kept` for it, else its own. Namesakes are told apart by the folders that they are
    in (`monday_head`), then by their files' endings (`head_tif`), and last by a number (`head_2`).
    """
    namesakes = defaultdict(list)
    for each in sorted(inputs, key=_by_path):
        namesakes[name_key(folder_name(each.name))].append(each)
    names, own_files = dict(kept), set(map(name_key, reserved))
    taken = own_files | set(map(name_key, kept.values()))
    # Inputs without a namesake come first, so that no lengthened name takes theirs.
    for group in sorted(namesakes.values(), key=len):
        placed = dict(zip(group, _with_folders(group), strict=True))
        for each in (each for each in group if each not in kept):
            endings = {_ending(other) for other in group if name_key(placed[other]) == name_key(placed[each])}
            needs_ending = len(endings) > 1 or name_key(placed[each]) in own_files
            name = _joined(placed[each], _ending(each)) if needs_ending else placed[each]
            numbered = chain([name], (f"{name}_{number}" for number in count(2)))
            names[each] = next(text for text in numbered if name_key(text) not in taken)
            taken.add(name_key(names[each]))
    return {each: names[each] for each in inputs}


def _by_path(each: Input) -> tuple[str, str, int]:
    return name_key(path := each.path.as_posix()), path, -1 if each.position is None else each.position


def _with_folders(namesakes: Sequence[Input]) -> list[str]:
    """Put before each name the nearest folders of its path that tell it from the others, unless it has them."""
    names = [folder_name(each.name) for each in namesakes]
    above = (
        [folder.name for folder in each.path.parents if f"_{name_key(folder.name)}_" not in f"_{name_key(each.name)}_"]
        for each in namesakes
    )
    for folders in zip_longest(*above, fillvalue=""):
        longer = [_joined(_word(folder), name) for folder, name in zip(folders, names, strict=True)]
        if len(set(map(name_key, longer))) > len(set(map(name_key, names))):
            names = longer
    return names


def _ending(each: Input) -> str:
    """Return the ending of an input's file, unless its name has that already, as a folder's has."""
    return "" if each.name.endswith(each.path.suffix) else _word(each.path.suffix)


def _word(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text).strip("._-")


def _joined(*words: str) -> str:
    return "_".join(filter(None, words))
