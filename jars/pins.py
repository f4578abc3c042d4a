"""Work out every file that the plugin downloads for its own Python, with its size and its hash.

The wheels are resolved from `pyproject.toml` whenever a zip is made. Python itself and micromamba change seldom, so
their pins are kept in `conda-pins.tsv`. To renew those, with micromamba installed, run: python jars/pins.py
"""

import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

import requests
from packaging import tags
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
CONDA_PINS = Path(__file__).with_name("conda-pins.tsv")
TIMEOUT_S = 60
PYTHON = (3, 11)
"""This is the Python that `constraints.txt` is tested with."""
MACOS = (13, 0)
"""This is the oldest macOS that the wheels must run on. `Computer.java` refuses an older one."""


class Computer(NamedTuple):
    """A kind of computer has a name in uv, wheels that suit it, best first, and extras that Fiji offers there."""

    triple: str
    wheel_platforms: Sequence[str]
    extras: Sequence[str]


def _linux(processor: str, glibc: int, extras: Sequence[str]) -> Computer:
    wheels = [f"manylinux_2_{minor}_{processor}" for minor in range(glibc, 4, -1)]
    older = [f"manylinux{year}_{processor}" for year in (2014, 2010, 1)]
    return Computer(f"{processor}-manylinux_2_{glibc}", wheels + older, extras)


# TensorFlow has no wheel for Intel Macs, nor StarDist for Linux on ARM. PyPI's PyTorch for Windows has no CUDA.
COMPUTERS = {
    "win-64": Computer("x86_64-pc-windows-msvc", ["win_amd64"], ["train"]),
    "osx-arm64": Computer("aarch64-apple-darwin", list(tags.mac_platforms(MACOS, "arm64")), ["train", "gpu"]),
    "osx-64": Computer("x86_64-apple-darwin", list(tags.mac_platforms(MACOS, "x86_64")), []),
    "linux-64": _linux("x86_64", 28, ["train", "gpu"]),
    "linux-aarch64": _linux("aarch64", 35, []),
}
"""The keys are conda's names for them."""


class Pin(NamedTuple):
    """One file is one row of the list that `Pin.java` reads."""

    part: str
    """This is `micromamba`, `uv`, `python`, `core`, `morula`, or the name of an extra."""
    source: str
    """This is `conda`, `pypi`, the address of another index, or `zip` for a file that the zip itself carries."""
    path: str
    """This is the file's name, after its folder in the channel or its project in the index."""
    size: int
    sha256: str


def as_text(rows: Iterable[Sequence[object]]) -> str:
    """Return rows as lines with tabs."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def conda_pins(computer: str) -> list[Pin]:
    """Return the pins of micromamba and of Python."""
    rows = csv.reader(CONDA_PINS.read_text().splitlines(), delimiter="\t")
    return [Pin(part, "conda", path, int(size), sha256) for kind, part, path, size, sha256 in rows if kind == computer]


def wheel_pins(computer: Computer) -> list[Pin]:
    """Return the pins of uv, of the core, and of what each extra adds to it."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "uv.in").write_text("uv\n")
        chosen = _versions(computer, scratch, [scratch / "uv.in"], [])
        pins = _wheels("uv", computer, scratch, chosen)
        core = _versions(computer, scratch, [ROOT / "pyproject.toml"], chosen)
        pins += _wheels("core", computer, scratch, core)
        chosen += core
        for extra in computer.extras:
            # Each extra may be installed alone, so what two of them need is in both, in one version.
            needed = _versions(computer, scratch, [ROOT / "pyproject.toml", "--extra", extra], chosen)
            pins += _wheels(extra, computer, scratch, [line for line in needed if line not in core])
            chosen += [line for line in needed if line not in chosen]
    return pins


def with_cuda(pin: Pin, index: str) -> Pin:
    """Return the same version of PyTorch for Windows, from one of its makers' indexes for CUDA."""
    name, version, rest = pin.path.partition("/")[2].split("-", 2)
    page = requests.get(f"{index}/{name}/", timeout=TIMEOUT_S)
    page.raise_for_status()
    wheel = rf"{name}-{re.escape(version)}(?:\+|%2B)cu\d+-{re.escape(rest)}"
    if not (link := re.search(rf'href="([^"]*?({wheel}))#sha256=(\w+)', page.text)):
        sys.exit(f"{index} has no {name} {version} for Windows. Give the index of another version of CUDA.")
    file = requests.head(urljoin(page.url, link[1]), allow_redirects=True, timeout=TIMEOUT_S)
    file.raise_for_status()
    return Pin(pin.part, index, f"{name}/{unquote(link[2])}", int(file.headers["Content-Length"]), link[3])


def _versions(computer: Computer, scratch: Path, wanted: list[str | Path], fixed: list[str]) -> list[str]:
    # Uv prefers the versions that its output file holds, so the tested ones are left only where they have no wheel.
    (output := scratch / "versions.txt").write_text(CONSTRAINTS.read_text())
    (scratch / "fixed.txt").write_text("\n".join(fixed))
    _compile(computer, *wanted, "--constraints", scratch / "fixed.txt", "--no-annotate", "--no-header", "-o", output)
    return output.read_text().splitlines()


def _wheels(part: str, computer: Computer, scratch: Path, versions: list[str]) -> list[Pin]:
    (scratch / "exact.in").write_text("\n".join(versions))
    _compile(computer, scratch / "exact.in", "--no-deps", "-o", lock := scratch / f"pylock.{part}.toml")
    interpreter = "cp{}{}".format(*PYTHON)
    suited = [
        *tags.cpython_tags(PYTHON, [interpreter], computer.wheel_platforms),
        *tags.compatible_tags(PYTHON, interpreter, computer.wheel_platforms),
    ]
    pins = []
    for package in tomllib.loads(lock.read_text())["packages"]:
        wheels = {wheel.get("name") or wheel["url"].rpartition("/")[2]: wheel for wheel in package["wheels"]}
        by_tag = {tag: name for name in wheels for tag in parse_wheel_filename(name)[3]}
        name = next(by_tag[tag] for tag in suited if tag in by_tag)
        pins.append(
            Pin(part, "pypi", f"{package['name']}/{name}", wheels[name]["size"], wheels[name]["hashes"]["sha256"])
        )
    return pins


def _compile(computer: Computer, *arguments: str | Path) -> None:
    target = ["--python-platform", computer.triple, "--python-version", "{}.{}".format(*PYTHON)]
    command = [find_uv_bin(), "pip", "compile", "--quiet", "--python", sys.executable, "--only-binary", ":all:"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "{}.{}".format(*MACOS)}
    if subprocess.run([*command, *target, *arguments], env=environment, check=False).returncode:
        sys.exit(f"The wheels for {computer.triple} could not be resolved.")


def _solve_conda(computer: str) -> list[tuple[str, str, str, int, str]]:
    def micromamba(*arguments: str) -> Any:
        systems = {"CONDA_OVERRIDE_GLIBC": "2.28", "CONDA_OVERRIDE_OSX": "{}.{}".format(*MACOS)}
        settings = os.environ | systems | {"CONDA_OVERRIDE_WIN": "10"}
        channel = ["--json", "--override-channels", "--channel", "conda-forge", "--platform", computer]
        return json.loads(subprocess.check_output(["micromamba", *arguments, *channel], env=settings))

    # The plugin can unpack bzip2, but not the zstd of a .conda file.
    managers = [each for each in micromamba("search", "micromamba")["result"]["pkgs"] if each["fn"].endswith(".bz2")]
    newest = max(managers, key=lambda each: [int(number) for number in re.findall(r"\d+", each["fn"])])
    with tempfile.TemporaryDirectory() as folder:
        plan = micromamba("create", "--dry-run", "--prefix", f"{folder}/python", "python={}.{}".format(*PYTHON))
    # Pip and what it brings are left out, as uv installs the wheels.
    python = [("python", each) for each in plan["actions"]["LINK"] if each.get("noarch") != "python"]
    packages = [("micromamba", newest), *python]
    return [(computer, part, f"{each['subdir']}/{each['fn']}", each["size"], each["sha256"]) for part, each in packages]


if __name__ == "__main__":
    CONDA_PINS.write_text(as_text(row for computer in COMPUTERS for row in _solve_conda(computer)))
