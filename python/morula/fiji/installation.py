"""Putting the plugin into a Fiji, and finding that Fiji again."""

import os
import sys
from pathlib import Path

import platformdirs

from morula.atomic import copy_file, remove_file, write_bytes, write_text
from morula.errors import MorulaError
from morula.fiji.manual import MANUAL, manual_jar
from morula.folders.guard import guarding

JAR_NAME = "Morula_.jar"
PYTHON_RECORD = "morula-python.txt"
"""The file beside the jar from which the plugin reads which Python to call."""
BUNDLE = "Morula/morula-python.jar"
"""The zip puts this into `plugins`. Where it is, the plugin sets up and calls a Python of its own instead."""
KEPT_SCRIPTS = "macros/Morula"
"""Where replaced scripts of unknown origin are kept. Anywhere in `plugins`, each would be an entry of the menu."""

_IN_WHEEL = Path(__file__).with_name("plugin")
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[3]
"""The folder that holds `jars/`, `fiji-scripts/` and the manual: a folder of the wheel, or the top of a checkout."""
JAR = SHIPPED / "jars" / JAR_NAME

LAUNCHER_DEPTH = 4
"""A launcher lies at most this many steps below Fiji's folder, as in `Fiji.app/Contents/MacOS/fiji-macos`."""
NAMED = "[FfIi]*[Jj]*"
"""This matches the names of Fiji, of ImageJ, and of their downloads, such as `fiji-win64` and `ij154`."""


def install(folder: str | Path) -> Path:
    """Add Plugins > Morula to a Fiji or a plain ImageJ, and remember that folder, which is returned."""
    fiji = checked(folder)
    plugins = fiji / "plugins"
    copy_file(JAR, plugins / JAR_NAME)
    write_bytes(plugins / MANUAL, manual_jar(SHIPPED))
    scripts = list((SHIPPED / "fiji-scripts").glob("*.ijm"))
    with guarding(plugins / "Morula", [script.name for script in scripts], home=fiji / KEPT_SCRIPTS):
        for script in scripts:
            copy_file(script, plugins / "Morula" / script.name)
    # Not resolved: a virtual environment's Python is a link to one that has no Morula.
    write_text(plugins / PYTHON_RECORD, sys.executable + "\n")
    remove_file(plugins / BUNDLE)
    write_text(_memory(), str(fiji))
    return fiji


def find_fiji(folder: str | Path | None = None) -> Path | None:
    """Return the folder given, else the one in `FIJI_DIR`, else the one that Morula was last installed into."""
    if chosen := folder or os.environ.get("FIJI_DIR"):
        return checked(chosen)
    remembered = Path(_memory().read_text(encoding="utf-8")) if _memory().is_file() else None
    return remembered if remembered and remembered.is_dir() else None


def describe() -> str:
    """Return one line on which Fiji will be used, and whether its menu calls this Morula."""
    try:
        fiji = find_fiji()
    except MorulaError as error:
        return f"FIJI_DIR is wrong. {error}"
    if fiji is None:
        return "none is known; `morula fiji install FIJI_DIR` adds Morula to Fiji's menu"
    if (fiji / "plugins" / BUNDLE).is_file():
        return f"{fiji} has Morula from the zip, with a Python of its own"
    expected = {JAR_NAME: JAR.read_bytes(), PYTHON_RECORD: f"{sys.executable}\n".encode()}
    files = {fiji / "plugins" / name: content for name, content in expected.items()}
    if all(file.is_file() and file.read_bytes() == content for file, content in files.items()):
        return f"{fiji} has this Morula in its menu"
    return f"{fiji} does not have this Morula in its menu; run `morula fiji install` on it"


def checked(folder: str | Path) -> Path:
    """Return the folder that holds ImageJ's jars and plugins, given whatever a user may call Fiji.

    That may be the folder itself, something in it (the launcher, `plugins`, or a Mac's `Fiji.app`), a link to that, or
    the folder that the download was unpacked into.
    """
    # A Windows path that ends in a backslash keeps its closing quote.
    path = Path(str(folder).rstrip('"')).expanduser().absolute()
    if not path.exists() and Path(f"{path}.app").is_dir():  # The Finder hides this ending.
        path = Path(f"{path}.app")
    around = [path, *path.resolve().parents[:LAUNCHER_DEPTH]] if path.exists() else []
    if whole := next(filter(_is_whole, around), None):
        return whole
    inside = [each for depth in (NAMED, f"{NAMED}/{NAMED}") for each in sorted(path.glob(depth)) if _is_whole(each)]
    if not inside and ((path / "plugins").is_dir() or imagej_jars(path)):
        return path
    if len(inside) == 1:
        return inside[0]
    if inside:
        raise MorulaError(f"{path} holds several: {', '.join(map(str, inside))}. Give the one that you use.")
    raise MorulaError(
        f"{path} is not a Fiji or an ImageJ: it has no plugins folder and no ij.jar. "
        "Give the folder that holds `plugins`; it is often called Fiji.app or Fiji."
    )


def _is_whole(folder: Path) -> bool:
    return (folder / "plugins").is_dir() and bool(imagej_jars(folder))


def imagej_jars(folder: Path) -> list[Path]:
    """Return ImageJ 1's own jar, wherever Fiji and ImageJ keep it."""
    places = ("ij.jar", "jars/ij.jar", "jars/ij-[0-9]*.jar", "ImageJ.app/Contents/Java/ij.jar", "Contents/Java/ij.jar")
    return [jar for place in places for jar in sorted(folder.glob(place))]


def _memory() -> Path:
    return platformdirs.user_config_path("morula", appauthor=False) / "fiji.txt"
