"""Java inside Python or beside it, with the jars of a Fiji or an ImageJ on this computer. Nothing is downloaded."""

import atexit
import os
import re
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import Any

import jpype
import jpype.config

from morula.errors import MorulaError
from morula.fiji.installation import JAR, imagej_jars
from morula.mentions import option

OLDEST_JAVA = 11
JVM_LIBRARY = {"win32": "jvm.dll", "darwin": "libjvm.dylib"}.get(sys.platform, "libjvm.so")
JAVA_PLACES = ("java", "jre", "ImageJ.app/jre")
"""Fiji and ImageJ keep the Java that they bring somewhere below one of these."""
OPTIONS = (
    "-XX:MaxRAMPercentage=50",  # Java's own limit, a quarter of the memory, is too little for a few whole frames.
    "--add-opens=java.base/java.lang=ALL-UNNAMED",  # Fiji patches ImageJ 1 as it loads.
    "--add-opens=java.desktop/java.awt=ALL-UNNAMED",  # TrackMate reads the font of its display settings so.
    *["--add-opens=java.desktop/sun.awt.X11=ALL-UNNAMED"] * (sys.platform == "linux"),  # Fiji names its windows there.
)


def start_java(folder: Path, *, headless: bool) -> None:
    """Start Java. A process can do so only once, so a later call only checks that it asks for the same."""
    if jpype.isJVMStarted():
        started_from = java_class("java.lang.System").getProperty("plugins.dir")
        if started_from and Path(str(started_from)).resolve() not in (folder.resolve(), (folder / "plugins").resolve()):
            raise MorulaError(f"Java is running with {started_from}. To use {folder}, start Python again.")
        return
    jars = [str(jar) for jar in _jars(folder)]
    options = [*OPTIONS, f"-Djava.awt.headless={str(headless).lower()}"]
    try:
        jpype.startJVM(*options, jvmpath=_own_java(folder), classpath=jars, interrupt=False)
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException, OSError, RuntimeError) as error:
        raise MorulaError(
            f"Cannot start Java {OLDEST_JAVA} or newer, which Python needs to run {folder} ({error}). "
            "Use the latest Fiji, which brings its own, or install Java and set JAVA_HOME."
        ) from error
    if threading.current_thread() is threading.main_thread():
        # JPype takes this signal over, and crashes on it unless Python has a handler of its own.
        signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGTERM) or signal.SIG_DFL)
    set_property("plugins.dir", folder)
    set_property("morula.python", sys.executable)
    # Ending Java would wait for ImageJ's threads, which never end. Left running, it must not call a dying Python.
    jpype.config.destroy_jvm = False
    atexit.register(java_class("org.jpype.ref.JPypeReferenceQueue").getInstance().stop)
    if has_class("net.imagej.patcher.LegacyInjector"):
        java_class("net.imagej.patcher.LegacyInjector").preinit()  # It is too late once any ImageJ class is used.


def java_command(folder: Path, main_class: str) -> list[str]:
    """Return the command that runs a class in a process of its own. Any Java from 8 on will do for that."""
    # Fiji's hundreds of jars, one by one, would be too long a command for Windows.
    first = (JAR, *imagej_jars(folder))
    places = dict.fromkeys(str(jar if jar in first else jar.with_name("*")) for jar in _jars(folder))
    own = [each.parent for place in JAVA_PLACES for each in folder.glob(f"{place}/**/bin/java*")]
    homes = [str(each) for each in sorted(set(own), key=lambda each: (-_version(each.parent), each))]
    given = [str(Path(home, "bin"))] if (home := os.environ.get("JAVA_HOME")) else []
    if not (java := shutil.which("java", path=os.pathsep.join([*homes, *given, *os.get_exec_path()]))):
        raise MorulaError(f"{folder} has no Java, and nor has this computer. Use a Fiji that brings its own.")
    return [java, "-XX:+IgnoreUnrecognizedVMOptions", *OPTIONS, "-cp", os.pathsep.join(places), main_class]


def java_class(name: str) -> Any:
    """Return the Java class with this full name."""
    if not jpype.isJVMStarted():
        raise MorulaError("ImageJ is not running in this Python. Call morula.fiji.start() or imagej.init() first.")
    return jpype.JClass(name)


def set_property(name: str, value: str | Path) -> None:
    """Set a system property. As an option at Java's start, a path could lose its accents."""
    java_class("java.lang.System").setProperty(name, str(value))


def has_class(name: str) -> bool:
    """Return whether the running Java has this class, without loading it."""
    loader = java_class("java.lang.ClassLoader").getSystemClassLoader()
    return loader.getResource(name.replace(".", "/") + ".class") is not None


def _jars(folder: Path) -> list[Path]:
    if not imagej_jars(folder):
        raise MorulaError(f"{folder} has no ij.jar. Give the folder of a whole Fiji or ImageJ with {option('fiji')}.")
    # Ours comes first, so that it matches this Python whichever version is installed in that folder.
    found = [jar for place in ("jars", "plugins") for jar in sorted((folder / place).rglob("*.jar"))]
    return list(dict.fromkeys([JAR, *imagej_jars(folder), *found]))


def _own_java(folder: Path) -> str | None:
    """Return the newest Java that came with this Fiji or ImageJ; or None, for the computer's, if that is too old."""
    libraries = [each for place in JAVA_PLACES for each in folder.glob(f"{place}/**/server/{JVM_LIBRARY}")]
    versions = {library: _version(library.parents[2]) for library in libraries}
    newest = max(versions, key=versions.__getitem__, default=None)
    return str(newest) if newest and versions[newest] >= OLDEST_JAVA else None


def _version(home: Path) -> int:
    """Return the first number of a Java's version, which is 1 for Java 8, or 0 if it states none."""
    release = home / "release"
    found = release.is_file() and re.search(r'JAVA_VERSION="(\d+)', release.read_text(encoding="utf-8"))
    return int(found[1]) if found else 0
