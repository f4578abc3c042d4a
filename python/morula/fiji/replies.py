"""What Python says to a dialog, in that dialog's words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from morula.commands import DIALOGS
from morula.commands.dialog import Dialog
from morula.mentions import Mention, reword

Reply = dict[str, Any]
"""It has `lines` to show, and may have the path of a `report` to offer."""


def reply(lines: Sequence[str], report: Path | None = None) -> Reply:
    """Return a reply with these lines."""
    return {"lines": "\n".join(lines).splitlines(), "report": report and str(report.absolute())}


def reply_to(result: Any) -> Reply:
    """Return the reply for a function's result, which is a new model's folder or has `lines()`."""
    if isinstance(result, Path):
        return reply([f"The model is in {result.absolute()}"])
    return reply(result.lines(), getattr(result, "report", None))


def with_labels(message: str, dialog: Dialog) -> str:
    """Word the options that a message mentions as fields, and its commands as entries of the menu."""
    for each in DIALOGS:  # Where several dialogs have one command, the first stands for it.
        for command in filter(None, [each.command, *each.also_does]):
            message = message.replace(f"`morula {command.name}`", f"Morula > {each.title}")
    return reword(message, lambda mention: _as_field(mention, dialog))


def _as_field(mention: Mention, dialog: Dialog) -> str:
    if option := dialog.option(mention.name):
        return mention.as_field(option.label)
    if dialog.command and (option := dialog.command.option(mention.name)):
        return f"the command line's {option.long_flag} {mention.typed}".rstrip()
    # An earlier command stored this note.
    for other in DIALOGS:
        if option := other.option(mention.name):
            return f"{other.title}'s {mention.as_field(option.label)}"
    return mention.in_plain_words
