"""Plain ImageJ as a second reader of TIFFs."""

import shutil
import subprocess
from pathlib import Path

import pytest

IMAGEJ = Path("/usr/share/java/ij.jar")


def in_imagej(paths):
    """A line of axes and calibration for each file, which is also saved again as `NAME.saved.tif`."""
    if not (IMAGEJ.exists() and shutil.which("javac")):
        pytest.skip("needs a JDK and Debian's libij-java")
    command = ["java", "-Djava.awt.headless=true", "-cp", IMAGEJ, Path(__file__).with_name("Resave.java"), *paths]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
