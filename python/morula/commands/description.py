"""What describes a command and its options."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple, get_origin

from morula.progress import Progress

Keywords = dict[str, Any]
"""The values of options, by their names. One that was left out is None."""


class Unit(NamedTuple):
    """A unit, as the help, a dialog and a usage line write it."""

    word: str
    symbol: str
    metavar: str


MICROMETRES = Unit("micrometres", "µm", "UM")
MINUTES = Unit("minutes", "minutes", "MINUTES")


@dataclass(frozen=True)
class Option:
    """One value that a user can give to a command."""

    name: str
    """Its keyword in the command's function. Messages mention it by this name."""
    kind: Any
    """The type of what is typed: `str`, `Path`, `int`, `float`, `bool`, a `Literal`, a tuple, or a list of one."""
    help: str = ""
    _: KW_ONLY
    unit: Unit | None = None
    """It is added to the help's first sentence, and shown after the field."""
    default: Any = None
    """The same as the function's. A switch, which can only be turned on, has False."""
    required: bool = False
    parse: Callable[[Any], Any] | None = None
    """Turns what was typed into what the function takes."""

    positional: bool = False
    """Whether the command line takes it without a flag."""
    flag: str = ""
    """Its flag, unless that is the name with hyphens."""
    metavar: str = ""
    """What stands for the value in the help, unless the unit does."""

    label: str = ""
    """The label of its field in a dialog. Where the default is True, the field is a box that turns it off."""
    hint: str = ""
    """A few words after the field, which follow the unit."""
    picks: Literal["file", "folder", "file_or_folder"] | None = None
    """What the buttons beside the field can choose."""
    parts: Mapping[str, str] | None = None
    """A tuple has a field for each part. These are their names in a macro, and their labels."""

    @property
    def is_repeated(self) -> bool:
        return get_origin(self.kind) is list

    @property
    def long_flag(self) -> str:
        return self.flag or f"--{self.name.replace('_', '-')}"

    def but(self, **changes: Any) -> "Option":
        """Return the option with what differs in one command or dialog."""
        return replace(self, **changes)

    def read(self, typed: Any) -> Any:
        """Return the function's argument for what was typed."""
        if typed is None or typed == []:
            return self.default
        return self.parse(typed) if self.parse else typed


@dataclass(frozen=True)
class Command:
    """One command, which is one public function."""

    name: str
    """Its words after `morula`, such as `stage crop`."""
    function: str
    """Such as `morula.stage:crop`, which is imported when it is called. It is empty if the options choose one."""
    help: str
    options: Sequence[Option] = ()

    def option(self, name: str) -> Option | None:
        """Return the option that has this keyword, if the command has one."""
        return next((option for option in self.options if option.name == name), None)

    def call(self, given: Keywords, progress: Progress, **exactly: Any) -> Any:
        """Call the function. A None in `given` leaves the function's default, and one in `exactly` is passed on."""
        function = resolve_name(self.function)
        if "progress" in inspect.signature(function).parameters:
            exactly["progress"] = progress
        return function(**{name: value for name, value in given.items() if value is not None} | exactly)
