"""`pip install .` needs no compiler on any computer and Python that the manual names. These tests ask the index."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"
CLAIMED = SpecifierSet(tomllib.loads(PYPROJECT.read_text())["project"]["requires-python"])
PYTHONS = list(CLAIMED.filter(f"3.{minor}" for minor in range(30)))
INTEL_MAC = "x86_64-apple-darwin"
COMPUTERS = [
    "x86_64-pc-windows-msvc",
    "aarch64-apple-darwin",
    INTEL_MAC,
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_35",
]
# Numba left Intel Macs before it came to Python 3.14.
CASES = [
    (computer, python) for computer in COMPUTERS for python in PYTHONS if (computer, python) != (INTEL_MAC, "3.14")
]


def resolved(computer, python, *options):
    target = ["--python", sys.executable, "--python-platform", computer, "--python-version", python]
    words = [find_uv_bin(), "pip", "compile", "--quiet", "--no-annotate", "--no-header", *target, *options, PYPROJECT]
    return subprocess.check_output(words, env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0"}, text=True).split()


@pytest.mark.parametrize(("computer", "python"), CASES)
def test_the_newest_versions_that_the_core_allows_are_all_wheels(computer, python):
    wheels = resolved(computer, python, "--only-binary", ":all:")
    assert any(line.startswith("openvino==") for line in wheels)
    assert resolved(computer, python) == wheels


def test_the_oldest_and_the_newest_python_are_run():
    script = (PYPROJECT.parent / "scripts" / "test_platforms").read_text()
    assert f"OLDEST={PYTHONS[0]}\nNEWEST={PYTHONS[-1]}\n" in script
