"""What describes an entry of Fiji's menu. The fields of its dialog are also its options in a macro.

After a change to a dialog, run `python jars/build.py`: the plugin holds a copy, so that it needs no Python to show one.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from morula.commands.description import Command, Option


@dataclass(frozen=True)
class Field:
    """An option's place in a dialog."""

    option: Option
    key: str = ""
    """Its name in a macro, unless that is the option's name."""
    _: KW_ONLY
    same_row: bool = False
    """Whether it stands beside the field before it."""
    of: Option | None = None
    """The input that its value belongs to. Choosing another input empties the field."""
    suffix: str = ""
    """With this, another input proposes its own path with the suffix, so that earlier results are not overwritten."""
    remembered: bool = True
    """False for a value that would silently spoil the next input's result."""
    proposal: str = ""
    """What the dialog starts with."""
    emptied: Any = None
    """What it means when a person leaves the field empty. A macro that leaves it out gives no value."""
    button: str = ""
    """A button after the field. The field then serves that button alone, and is no option in a macro."""


@dataclass(frozen=True)
class FieldRows:
    """Rows of fields for an option that has several values. Their keys are numbered: `name1`, `name2` and so on."""

    option: Option
    """Its label, with the row's number, is that of the field that has none."""
    count: int
    fields: Sequence[Field]
    parse: Callable[[list[list[Any]]], Any] = list
    """Turns the rows' values into the option's value."""


@dataclass(frozen=True)
class Dialog:
    """One entry of Plugins > Morula."""

    title: str
    command: Command | None
    """What OK calls, unless `fiji/menu.py` has a job for this title."""
    layout: Sequence[str | Field | FieldRows] = ()
    """From top to bottom. A text is a heading."""
    _: KW_ONLY
    manual: str
    """The page in `docs` that Help opens."""
    workflow: str = ""
    """Dialogs of one workflow share their remembered values, so that each starts where the last one ended."""
    then: str = ""
    """The title of the dialog that is offered when the work is done."""
    plugin: str = "morula.menu.Task"
    """The Java class. Only an entry that does something in Fiji itself needs its own, and a script has none."""
    also_does: Sequence[Command] = ()
    """Further commands that it stands for when a message names them."""

    @property
    def fields(self) -> list[Field | FieldRows]:
        return [part for part in self.layout if not isinstance(part, str)]

    def option(self, name: str) -> Option | None:
        """Return the option that has this keyword, if the dialog has a field for it."""
        return next((field.option for field in self.fields if field.option.name == name), None)
