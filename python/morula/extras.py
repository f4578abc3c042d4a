"""The parts of Morula that are installed only on request, and the refusal of a command that lacks one."""

import sys
from importlib.util import find_spec

from morula.errors import MorulaError
from morula.shell import command_line

MODULES = {
    "train": ("tensorflow", "keras", "stardist"),
    "gpu": ("torch",),
    "cluster": ("distributed", "cryptography"),
}
"""What each extra of `pyproject.toml` makes importable."""


class MissingExtraError(MorulaError):
    """A command needs an extra. It is named as data too, so that Fiji can offer to install it."""

    def __init__(self, extra: str, needer: str) -> None:
        super().__init__(extra, needer)
        self.extra, self.needer = extra, needer

    def __str__(self) -> str:
        return f"{self.needer} needs Morula's extra `{self.extra}`. Install it with: {install_line(self.extra)}"


def has_extra(extra: str) -> bool:
    """Return whether an extra is installed, without importing it."""
    return all(find_spec(module) for module in MODULES[extra])


def require_extra(extra: str, needer: str) -> None:
    """Refuse to go on without an extra. `needer` is the subject of the message, such as "Training"."""
    if not has_extra(extra):
        raise MissingExtraError(extra, needer)


def install_line(extra: str) -> str:
    """Return the command that adds an extra to this Python. Pip keeps the Morula that is there."""
    return command_line(sys.executable, "-m", "pip", "install") + f' "morula[{extra}]"'
