"""Which folder of a command's output belongs to each of many inputs.

An input whose results are there already keeps their folder, whatever other inputs come and go. So a run is resumed, and
its corrections are found, even where a first run of today's inputs would choose other names.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Generic, TypeVar

from morula.errors import MorulaError
from morula.folder_names import Input, distinct_names, folder_name, name_key

Job = TypeVar("Job")
"""What a workflow needs to open one input."""

COUNTER = re.compile(r"([-_](\d{1,2}|movie))+$")
"""The end of a name that only told an input from a namesake."""


@dataclass(frozen=True)
class EarlierResults(Generic[Job]):
    """What one folder of the output records of its input."""

    name: str
    places: Sequence[Path]
    """Where its input may be now, as `likely_places` gives them."""
    made_from: Callable[[Job], bool]
    """Whether an input somewhere else has the same pixels. This reads an image."""
    position: int | None = None


def name_inputs(
    jobs: Mapping[Input, Job], earlier: Collection[EarlierResults[Job]], reserved: Collection[str] = ()
) -> dict[str, Job]:
    """Return the jobs in their order, by the names of their folders. An input that is given twice counts once.

    `reserved` are the names of the command's own files and folders.
    """
    once: dict[tuple[Path, int | None], tuple[Input, Job]] = {}
    for given, job in jobs.items():
        each = replace(given, path=given.path.expanduser().resolve())
        once.setdefault((each.path, each.position), (each, job))
    jobs = dict(once.values())
    free = {old.name: old for old in sorted(earlier, key=lambda old: old.name) if old.name not in reserved}
    kept: dict[Input, str] = {}
    fresh = distinct_names(jobs, reserved)
    for each, old in _in_place(jobs, free.values(), fresh):
        if each not in kept and old.name in free:
            kept[each] = free.pop(old.name).name
    for each, old in _elsewhere(set(jobs) - set(kept), free.values(), fresh):
        with suppress(MorulaError):  # A damaged input fails in its turn.
            if each not in kept and old.name in free and old.made_from(jobs[each]):
                kept[each] = free.pop(old.name).name
    return {name: jobs[each] for each, name in distinct_names(jobs, reserved, kept).items()}


def _in_place(
    inputs: Collection[Input], earlier: Collection[EarlierResults[Job]], fresh: Mapping[Input, str]
) -> Iterator[tuple[Input, EarlierResults[Job]]]:
    """Pair folders with the inputs at their recorded places. Those that have the input's `fresh` name come first."""
    at = {(each.path, each.position): each for each in inputs}
    pairs = [(each, old) for old in earlier for place in old.places if (each := at.get((place, old.position)))]
    pairs.sort(key=lambda pair: pair[1].name != fresh[pair[0]])
    return ((each, old) for each, old in pairs if _is_named_after(old.name, each, fresh[each]))


def _elsewhere(
    inputs: Collection[Input], earlier: Collection[EarlierResults[Job]], fresh: Mapping[Input, str]
) -> list[tuple[Input, EarlierResults[Job]]]:
    """Pair folders with the inputs that may have moved away from them. Paths that end most alike come first."""
    pairs = [
        (each, old)
        for each in sorted(inputs, key=lambda each: each.path)
        for old in earlier
        # A pattern such as `RUN*.jpg` is the same for every embryo, so its folder's name must be the same too.
        if old.position == each.position
        and _shared_end(each, old) > ("*" in each.path.name)
        and _is_named_after(old.name, each, fresh[each])
    ]
    return sorted(pairs, key=lambda pair: -_shared_end(*pair))


def _shared_end(each: Input, old: EarlierResults[Job]) -> int:
    """Count the last parts in which an input's path and a recorded one agree."""
    parts = zip(reversed(each.path.parts), reversed(old.places[-1].parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], parts)))


def _is_named_after(name: str, each: Input, fresh: str) -> bool:
    """Whether Morula could have made this name for an input. A folder that a person renamed `e1_old` is left alone."""
    own = name_key(folder_name(each.name))
    if name_key(fresh) != own:
        # A name starts with the folders that told it from its namesakes, and those may have been renamed since.
        name = re.sub(rf"^.*_(?={re.escape(own)})", "", name_key(name))
    return _words(COUNTER.sub("", name)) <= _words(f"{own} {each.path}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name_key(text)))
