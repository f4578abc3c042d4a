"""Starting ImageJ inside Python."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from morula.errors import MorulaError
from morula.fiji.installation import JAR, find_fiji
from morula.fiji.java import OPTIONS, has_class, java_class, set_property, start_java
from morula.mentions import option

MAVEN_NAME = "sc.fiji:fiji"
BRIDGE_JARS = ("imglib2-imglyb", "imglib2-unsafe")
"""PyImageJ needs these jars, and Fiji does not come with them."""
NO_FIJI = (
    f"Morula knows of no Fiji. Run `morula fiji install FIJI_DIR`, or give its folder with {option('fiji')} or in the "
    "variable FIJI_DIR."
)


def start(fiji: str | Path | None = None, *, headless: bool = True, download: bool = False) -> Any:
    """Start a Fiji with Morula's commands in it, and return PyImageJ's gateway. It takes about ten seconds.

    Args:
        fiji: Its folder. By default `FIJI_DIR`, or the folder given to `morula fiji install`.
        headless: Whether to do without windows.
        download: Let PyImageJ fetch what is missing: Java, two small jars, or the whole of Fiji where none is known.
    """
    folder = find_fiji(fiji)
    if folder and _has_bridge(folder):
        start_java(folder, headless=headless)
    elif not jpype.isJVMStarted():
        if not download:
            lacking = f"{folder} lacks the jars {' and '.join(BRIDGE_JARS)}, which PyImageJ needs."
            raise MorulaError(f"{lacking if folder else NO_FIJI} With download=True, PyImageJ fetches what is missing.")
        return _download(folder, headless)
    elif not has_class("net.imglib2.python.Helpers"):
        raise MorulaError("Java is running without PyImageJ's jars. Start Python again, and call this first.")
    return _running_gateway()


def start_imagej(fiji: str | Path | None = None, *, headless: bool = True, download: bool = False) -> None:
    """Make ImageJ 1's classes and commands usable: through PyImageJ where it can, but in any Fiji or plain ImageJ."""
    if folder := find_fiji(fiji):
        start_java(folder, headless=headless)
    elif download and not jpype.isJVMStarted():
        _download(None, headless)
    elif not jpype.isJVMStarted():
        raise MorulaError(NO_FIJI)
    if not headless and java_class("java.awt.GraphicsEnvironment").isHeadless():
        raise MorulaError("Java is running without a screen in this Python. Start Python again to get a window.")
    if has_class("net.imagej.ImageJ"):
        gateway = _running_gateway()
        if not headless:
            gateway.ui().showUI()
    elif not headless and java_class("ij.IJ").getInstance() is None:
        java_class("ij.ImageJ")(java_class("ij.ImageJ").EMBEDDED)
    _add_commands()


def _has_bridge(folder: Path) -> bool:
    return all(any(folder.glob(f"jars/**/{name}*.jar")) for name in BRIDGE_JARS)


def _download(folder: Path | None, headless: bool) -> Any:
    import imagej
    import scyjava

    scyjava.config.add_classpath(str(JAR))
    scyjava.config.add_options(list(OPTIONS))
    imagej.init(str(folder or MAVEN_NAME), mode="headless" if headless else "interactive")
    set_property("morula.python", sys.executable)
    return _running_gateway()


@cache
def _running_gateway() -> Any:
    """Return the gateway. One that the user has started is joined, since a second ImageJ2 would get no ImageJ 1."""
    legacy = java_class("net.imagej.legacy.LegacyService").getInstance()
    if has_class("net.imglib2.python.Helpers"):
        import imagej  # Only now that Java runs: otherwise it would fetch a Java and jars of its own.

        gateway = java_class("net.imagej.ImageJ")(legacy.getContext()) if legacy else imagej.init(mode="headless")
    else:
        gateway = java_class("net.imagej.ImageJ")(*([legacy.getContext()] if legacy else []))
    _add_commands()
    return gateway


def _add_commands() -> None:
    if has_class("morula.Commands"):
        java_class("morula.Commands").register()
    else:  # The user has started this Java. Python can still reach our classes, but ImageJ cannot.
        jpype.addClassPath(JAR)
