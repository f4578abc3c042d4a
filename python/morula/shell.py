"""Commands that are printed for the user to paste, quoted for the shell that Morula was started from."""

import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Literal

Shell = Literal["sh", "cmd", "powershell"]
WINDOWS_SHELLS: dict[str, Shell] = {
    "cmd.exe": "cmd",
    "powershell.exe": "powershell",
    "pwsh.exe": "powershell",
    "bash.exe": "sh",
}
PLAIN_ON_WINDOWS = r"[\w.:/\\-]+"
POWERSHELL_QUOTES = "['\u2018-\u201b]"
"""PowerShell also takes the typographic apostrophes for quotes."""


def morula_line(*words: str | PurePath) -> str:
    """Return a command of this Morula. It has the program's whole path unless `morula` alone would start it."""
    own = shutil.which("morula", path=sysconfig.get_path("scripts"))
    if own is None:
        return command_line(sys.executable, "-m", "morula", *words)
    found = shutil.which("morula")
    return command_line("morula" if found and Path(found).samefile(own) else own, *words)


def command_line(program: str, *words: str | PurePath, shell: Shell | None = None) -> str:
    """Return a line that gives the program exactly these words."""
    shell = shell or users_shell()
    first, *rest = (_quoted(word, shell) for word in (program, *map(_text, words)))
    # To PowerShell, a line that starts with a quote is text to print.
    return " ".join(["&"] * (shell == "powershell" and first != program) + [first, *rest])


def users_shell() -> Shell:
    """Return the nearest shell among this process's parents. Where Windows has none, as under Fiji, it is `cmd`."""
    if sys.platform != "win32":
        return "sh"
    import psutil

    with suppress(psutil.Error, OSError):  # A parent may have ended, or may not be ours to ask about.
        for parent in psutil.Process().parents():
            if shell := WINDOWS_SHELLS.get(parent.name().lower()):
                return shell
    return "cmd"


def _text(word: str | PurePath) -> str:
    looks_like_option = isinstance(word, PurePath) and str(word).startswith("-")
    return f".{os.sep}{word}" if looks_like_option else str(word)


def _quoted(word: str, shell: Shell) -> str:
    if shell == "sh":
        return shlex.quote(word)
    if re.fullmatch(PLAIN_ON_WINDOWS, word):
        return word
    if shell == "powershell":
        return "'" + re.sub(POWERSHELL_QUOTES, r"\g<0>\g<0>", word) + "'"
    # cmd.exe fills in %NAME% even between quotes, and a backslash before a quote escapes it.
    parts = word.split("%") if word.count("%") > 1 else [word]
    return "^%".join('"' + re.sub(r"\\+$", r"\g<0>\g<0>", part) + '"' for part in parts)
