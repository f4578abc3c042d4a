"""How a message names an option, so that each front end can word it in its own way.

A message holds a mention, which is a keyword argument between backticks: `interval=`, or `interval=15` with a value.
Python users read it as it is. It is plain text, so it survives worker processes and `morula.json`. The command line
shows it as a flag, Fiji as a dialog's field, and a page in plain words.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
LITERAL_PART = rf"{QUOTED}|True|False|nan|inf|[-+\d.e,:()\[\]{{}} ]"
"""A value has these parts alone, so that a backtick in a user's own text does not start a mention."""
MENTION = re.compile(rf"`([a-z_]+)=((?:{LITERAL_PART})*)`")


@dataclass(frozen=True)
class Mention:
    """An option that a message names."""

    name: str
    """The option's keyword in Python, such as `voxel_size`."""
    value: object = None
    """The value that the message gives for it, or None."""

    @property
    def typed(self) -> str:
        """The value as a person types it outside Python, such as `2 0.2 0.2` or `Cdx2=2`."""
        match self.value:
            case None:
                return ""
            case dict():
                return " ".join(f"{name}={value}" for name, value in self.value.items())
            case list() | tuple():
                return " ".join(map(str, self.value))
        return str(self.value)

    def as_field(self, label: str) -> str:
        """Word it as the field with this label."""
        if isinstance(self.value, bool):
            return f'"{"yes" if self.value else "no"}" under "{label}"'
        return f'"{label}" {self.typed}'.rstrip()

    @property
    def in_plain_words(self) -> str:
        """The option's wording where the front end is not known, such as `"voxel size"`."""
        return self.as_field(self.name.replace("_", " "))


def option(name: str, value: object = None) -> str:
    """Return the mention of an option, for a message. `name` is its keyword in Python."""
    return f"`{name}={'' if value is None else _literal(value)}`"


def mentions(message: str) -> list[Mention]:
    """Return the options that a message names."""
    return [_read(found) for found in MENTION.finditer(message)]


def reword(message: str, wording: Callable[[Mention], str]) -> str:
    """Return the message with each mention in a front end's words."""
    return MENTION.sub(lambda found: wording(_read(found)), message)


def in_plain_words(message: str) -> str:
    """Word a message for a page or a table, whose reader may use any of the front ends."""
    return reword(message, lambda mention: mention.in_plain_words)


def _literal(value: object) -> str:
    match value:
        case bool() | Integral():
            return str(value)
        case Real():
            return f"{value:g}"
        case tuple():
            return f"({', '.join(map(_literal, value))})"
        case list():
            return f"[{', '.join(map(_literal, value))}]"
        case Mapping():
            return "{" + ", ".join(f"{_literal(key)}: {_literal(each)}" for key, each in value.items()) + "}"
    return repr(str(value))


def _read(found: re.Match[str]) -> Mention:
    name, text = found.groups()
    try:
        return Mention(name, ast.literal_eval(text) if text else None)
    except (ValueError, SyntaxError, TypeError):  # Python has no literal for nan, and a user's text may be anything.
        return Mention(name, text)
