"""What a shell does for a program on Linux and macOS, and leaves to the program on Windows."""

import glob
import io
import os
import sys
from pathlib import Path


def prepare(words: list[str]) -> list[str]:
    """Let any name be printed into a log file, and return the command's words with `~` as the home folder."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return [str(Path.home()) + word[1:] if word[:2] in ("~", "~/", f"~{os.sep}") else word for word in words]


def each_match(paths: list[Path] | None) -> list[Path]:
    """Return the folders or files that a list of them stands for, where some are patterns such as `results/*`."""
    return [match for path in paths or () for match in _matches(path) or [path]]


def _matches(path: Path) -> list[Path]:
    # Brackets are common in the names of folders, and no shell of Windows takes them for a pattern.
    return [] if path.exists() else sorted(map(Path, glob.glob(str(path).replace("[", "[[]"))))  # noqa: PTH207
