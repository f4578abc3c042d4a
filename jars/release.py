"""Make the zip that a user unpacks into Fiji. It needs Morula's `dev` extra, PyPI and conda-forge.

python jars/release.py [-o FOLDER] [--only linux-64 ...] [--cuda https://download.pytorch.org/whl/cu130]
"""

import argparse
import hashlib
import io
import os
import tarfile
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import imagecodecs
import pooch
from hatchling.builders.wheel import WheelBuilder
from pins import COMPUTERS, ROOT, Pin, as_text, conda_pins, wheel_pins, with_cuda

from morula import __version__
from morula.fiji.installation import BUNDLE, JAR
from morula.fiji.manual import MANUAL, manual_jar

CHANNEL = os.environ.get("CONDA_CHANNEL_ALIAS", "https://conda.anaconda.org").rstrip("/") + "/conda-forge"
VISUAL_C = ("msvcp140.dll", "vcruntime140.dll", "vcruntime140_1.dll")
"""Micromamba does not start without these, and a new Windows does not have them."""
READABLE = 0o644


def pack(entries: dict[str, bytes]) -> bytes:
    """Return a zip with no dates, so that the same entries give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, READABLE << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def bundle(computers: list[str], cuda: str | None) -> bytes:
    """Return the jar that `Bundle.java` reads: Morula's wheel, and a list of files for each kind of computer."""
    with tempfile.TemporaryDirectory() as folder:
        (wheel,) = map(Path, WheelBuilder(str(ROOT)).build(directory=folder, versions=["standard"]))
        entries = {wheel.name: wheel.read_bytes()}
    with ThreadPoolExecutor() as threads:
        resolved = list(threads.map(partial(_wheels, cuda=cuda), computers))
    for computer, wheels in zip(computers, resolved, strict=True):
        pins = [*conda_pins(computer), *wheels, _carried("morula", wheel.name, entries[wheel.name])]
        if computer == "win-64":
            libraries = _visual_c(next(pin for pin in pins if "/vc14_runtime-" in pin.path))
            pins += [_carried("micromamba", name, content) for name, content in libraries.items()]
            entries |= libraries
        entries[f"{computer}.tsv"] = as_text(pins).encode()
        parts = dict.fromkeys(pin.part for pin in wheels)
        sizes = {part: sum(pin.size for pin in wheels if pin.part == part) for part in parts}
        print(f"{computer}: wheels of", ", ".join(f"{size / 1e6:.0f} MB for {part}" for part, size in sizes.items()))
    return pack(entries)


def _wheels(name: str, cuda: str | None) -> list[Pin]:
    computer = COMPUTERS[name]
    if not (cuda and name == "win-64"):
        return wheel_pins(computer)
    pins = wheel_pins(computer._replace(extras=[*computer.extras, "gpu"]))
    return [with_cuda(pin, cuda.rstrip("/")) if pin.path.startswith("torch/") else pin for pin in pins]


def _carried(part: str, name: str, content: bytes) -> Pin:
    return Pin(part, "zip", name, len(content), hashlib.sha256(content).hexdigest())


def _visual_c(pin: Pin) -> dict[str, bytes]:
    """Return the libraries that micromamba needs on Windows. The plugin cannot unpack their package without it."""
    with tempfile.TemporaryDirectory() as folder:
        file = pooch.retrieve(f"{CHANNEL}/{pin.path}", pin.sha256, path=folder)
        with zipfile.ZipFile(file) as package:
            packed = package.read(next(name for name in package.namelist() if name.startswith("pkg-")))
    with tarfile.open(fileobj=io.BytesIO(imagecodecs.zstd_decode(packed))) as files:
        return {name: files.extractfile(name).read() for name in VISUAL_C}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="the folder for the zip")
    parser.add_argument("--only", nargs="+", choices=COMPUTERS, help="leave out the other kinds of computer")
    parser.add_argument("--cuda", metavar="INDEX", help="PyTorch's index, with which Windows gets the extra gpu")
    arguments = parser.parse_args()
    pooch.get_logger().setLevel("WARNING")
    entries = {f"plugins/{JAR.name}": JAR.read_bytes()}
    entries[f"plugins/{BUNDLE}"] = bundle(arguments.only or list(COMPUTERS), arguments.cuda)
    for script in sorted((ROOT / "fiji-scripts").glob("*.ijm")):
        entries[f"plugins/Morula/{script.name}"] = script.read_bytes()
    entries[f"plugins/{MANUAL}"] = manual_jar(ROOT)
    entries["plugins/Morula/LICENSE.txt"] = (ROOT / "LICENSE").read_bytes()
    arguments.output.mkdir(parents=True, exist_ok=True)
    (file := arguments.output / f"Morula-{__version__}.zip").write_bytes(pack(entries))
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
