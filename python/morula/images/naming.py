"""Frame numbers from file names, and the separate movies that one folder may hold."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from morula.errors import MorulaError
from morula.images.files import is_corrected, plain_name
from morula.images.limits import MAX_FRAME_NUMBER

_WORD_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
TIME_MARK = re.compile(_WORD_START + r"(t|tp|tm|time|timepoint|frame)[-_ =]?$", re.IGNORECASE)
CHANNEL_WORDS = _WORD_START + r"(c|ch|chn|chan|channel|w)[-_ =]?"
OTHER_MARK = re.compile(
    rf"({CHANNEL_WORDS}|{_WORD_START}(cm|cam|camera|view|angle|pos|position|xy|series|well|emb|embryo)[-_ =]?)$",
    re.IGNORECASE,
)
"""What comes before a number that tells movies apart."""
EMBRYO_MARK = re.compile(_WORD_START + r"(emb|embryo)[-_ =]?$", re.IGNORECASE)
SUBJECT_MARK = re.compile(_WORD_START + r"(emb|embryo|cam|camera)[-_ =]?$", re.IGNORECASE)
SINGLE_MARK = re.compile(
    _WORD_START + r"(emb|embryo|blastocyst|sample|specimen|scene|tile|field|fov|s|p|e)[-_ =]?$", re.IGNORECASE
)
"""What comes before the number of an embryo or a position, unless that is as long as a counter."""
POSITION_WORDS = (
    _WORD_START + r"(pos|position|xy|series|well|view|angle|stack|emb|embryo|blastocyst|sample|specimen|scene|tile"
    r"|field|fov|spm|s|p|e|f|m|v)[-_ =]?"
)
POSITION_MARK = re.compile(POSITION_WORDS + "$", re.IGNORECASE)
PLACE_MARK = re.compile(_WORD_START + r"(scene|tile|fov)[-_ =]?$", re.IGNORECASE)
"""What comes before the number of a position, however long that is."""
DEPTH_MARK = re.compile(_WORD_START + r"(z|zs|zpos|slice|plane|pln|section)[-_ =]?$", re.IGNORECASE)
PLANE_MARK = re.compile(_WORD_START + r"p[-_ =]?$", re.IGNORECASE)
"""StarryNite's and Opera's mark for a plane, which is a position's in other names."""
LUXENDO_MARK = re.compile(r"cam_(long|short|left|right|top|bottom|front|back)_$", re.IGNORECASE)
"""What comes before a frame's number, even where only that of the stack or the tile changes."""
COUNTER_DIGITS = 3
EMBRYOSCOPE_MARK = re.compile(r"well[-_ ]?[0-9]+[-_ ]run[-_ ]?$", re.IGNORECASE)
"""Only after a well does a run count frames: elsewhere it counts experiments."""
CLOCK_UNIT = re.compile(r"msec", re.IGNORECASE)
WEAK_MARK = re.compile(_WORD_START + r"(stack|s|p|e|z)[-_ =]?$", re.IGNORECASE)
"""What comes before a number that is a frame's only if no other number can be."""


@dataclass(frozen=True)
class Series:
    """Files that differ only in their frame number."""

    pattern: str
    """The files' path below the folder that all the files share, with `*` for the number."""
    files: list[tuple[int, Path]]
    part_of: str = ""
    """The pattern that has it together with the other embryos or positions of its name."""

    def by_number(self) -> dict[int, Path]:
        """The files in order. Corrected labels replace their twin; any other two for one frame are refused."""
        chosen: dict[int, Path] = {}
        for number, path in sorted(self.files, key=lambda file: (file[0], not is_corrected(file[1]), file[1])):
            if number > MAX_FRAME_NUMBER:
                raise MorulaError(
                    f"{path} would be frame {number}; the limit is {MAX_FRAME_NUMBER:,}. Number the files from 0."
                )
            if (first := chosen.setdefault(number, path)) != path and is_corrected(first) == is_corrected(path):
                raise MorulaError(
                    f"{first} and {path.name} are both frame {number}. Move one away, or give a pattern in quotes, "
                    f'such as "{path.parent / ("*" + path.suffix)}".'
                )
        return chosen

    def resembles(self, other: "Series") -> bool:
        """Whether the names differ only in their numbers."""
        return re.sub(r"[0-9*]+", "*", self.pattern) == re.sub(r"[0-9*]+", "*", other.pattern)

    def may_be_embryos(self) -> bool:
        """Whether the numbers follow the word "embryo", and so might not count frames."""
        return len(self.files) > 1 and EMBRYO_MARK.search(self.pattern.partition("*")[0]) is not None

    def separate_subjects(self, root: Path) -> list["Series"]:
        """Return a movie for each file if their numbers count embryos or positions, as in `embryo_1.tif`."""
        before = self.pattern.partition("*")[0]
        paths = {path: path.relative_to(root).as_posix() for _, path in sorted(self.files)}
        is_counter = any(name[len(before) :][:COUNTER_DIGITS].isdecimal() for name in paths.values())
        is_counter = is_counter and not PLACE_MARK.search(before)
        if len(dict(self.files)) < 2 or is_counter or not SINGLE_MARK.search(before):
            return [self]
        return [replace(find_series([path])[0], pattern=name, part_of=self.pattern) for path, name in paths.items()]

    def ends_in_word(self) -> bool:
        """Whether a lone file's number is part of a word, as in `Cdx2.tif`."""
        found = re.search(r"(.*[^\W\d_]{2})([0-9]+)(\.\D*)?$", plain_name(self.files[0][1]))
        if not found or len(found[2]) >= COUNTER_DIGITS or int(found[2]) != self.files[0][0]:
            return False
        return not any(TIME_MARK.search(text) for text in re.split("[0-9]+", found[1]))

    def is_position(self, position: int | str) -> bool:
        """Whether the names have this position's number, or this text."""
        return self._has(POSITION_WORDS, position)

    def is_channel(self, channel: int | str) -> bool:
        """Whether the names have this channel number, or this text."""
        return self._has(CHANNEL_WORDS, channel)

    def _has(self, words: str, wanted: int | str) -> bool:
        text = rf"{words}0*{wanted}" if isinstance(wanted, int) else re.escape(wanted)
        return re.search(rf"{text}(?!\d)", self.pattern, re.IGNORECASE) is not None

    def channel_number(self) -> int | None:
        """The number that the files' names give their channel."""
        found = re.search(rf"{CHANNEL_WORDS}([0-9]+)", self.pattern, re.IGNORECASE)
        return int(found[2]) if found else None


def is_wavelength(after: str) -> bool:
    """Whether the number before this text is one."""
    return after.lower().startswith("nm")


def shared_folder(files: list[Path]) -> Path:
    """The deepest folder that holds all the files."""
    return Path(os.path.commonpath([file.parent for file in files]))


def find_series(files: list[Path]) -> list[Series]:
    """Sort files into movies, the longest first."""
    root = shared_folder(files)
    alike: dict[tuple[str, ...], dict[Path, list[str]]] = defaultdict(dict)
    for path in files:
        parts = re.split(r"([0-9]+)", (path.parent.relative_to(root) / plain_name(path)).as_posix())
        alike[tuple(text.lower() for text in parts[::2])][path] = parts
    found = [series for names in alike.values() for series in _split(names)]
    return sorted(found, key=lambda series: (-len(series.files), series.pattern))


def _split(names: dict[Path, list[str]]) -> list[Series]:
    """The names have the same text (even parts) around their numbers (odd parts)."""
    example = next(iter(names.values()))
    columns = {at: [int(parts[at]) for parts in names.values()] for at in range(1, len(example), 2)}
    # A clock in milliseconds, as in a lattice light sheet's names, differs even between the channels of a frame.
    clocks = {at for at in columns if CLOCK_UNIT.match(example[at + 1]) and len(set(columns[at])) > 1}
    time = _time_column(example, {at: column for at, column in columns.items() if at not in clocks}) if clocks else None
    if not time or len(set(columns[time])) == 1:
        time, clocks = _time_column(example, columns), set()
    numbers = columns[time] if time else [0] * len(names)
    # Numbers that follow from the frame number, such as its copy in a folder's name or a clock time, name no movie.
    following = clocks | {
        at
        for at, column in columns.items()
        if time and len(set(column)) > 1 and len(set(zip(numbers, column, strict=True))) == len(set(numbers))
        if column == numbers or not (OTHER_MARK.search(example[at - 1]) or WEAK_MARK.search(example[at - 1]))
    }
    movies: dict[str, Series] = {}
    for number, (path, parts) in zip(numbers, names.items(), strict=True):
        pattern = "".join("*" if at == time or at in following else part for at, part in enumerate(parts))
        movies.setdefault(pattern.lower(), Series(pattern + path.suffix, [])).files.append((number, path))
    return list(movies.values())


def _time_column(parts: list[str], columns: dict[int, list[int]]) -> int | None:
    last = len(parts) - 2

    def is_counter(at: int) -> bool:
        """Whether a number counts frames, as in `Cam_00012` and a final `embryo_7`, but not `Cam_1` or
        `embryo_7_t1`."""
        padded = len(parts[at]) >= COUNTER_DIGITS and SUBJECT_MARK.search(parts[at - 1])
        return bool(padded or (at == last and EMBRYO_MARK.search(parts[at - 1])))

    if runs := [at for at in columns if EMBRYOSCOPE_MARK.search("".join(parts[max(0, at - 3) : at]))]:
        return runs[-1]
    if last in columns and LUXENDO_MARK.search(parts[last - 1]) and len(parts[last]) >= COUNTER_DIGITS:
        return last
    possible = [at for at in columns if is_counter(at) or not OTHER_MARK.search(parts[at - 1])]
    possible = [at for at in possible if not is_wavelength(parts[at + 1])]
    marked = [at for at in possible if TIME_MARK.search(parts[at - 1])]
    weak = [at for at in possible if is_counter(at) or WEAK_MARK.search(parts[at - 1])]
    varying = [at for at in possible if len(set(columns[at])) > 1]

    def likeness(at: int) -> tuple[bool, bool, int, int, int]:
        values = columns[at]
        return at in marked, at not in weak, len(set(values)), min(values) - max(values), at

    if marked and set(varying) <= set(weak):
        return marked[-1]
    if varying:
        return max(varying, key=likeness)
    # A lone volume: its number ends the name, as in `Cam_Long_00012.lux`, unlike in `8_cell`.
    ends_name = last in possible and parts[-1][:1] in ("", ".") and columns[last][0] <= MAX_FRAME_NUMBER
    return last if ends_name else None
