"""The real zip, from the command that makes it to the demo's report. It downloads from PyPI and conda-forge."""

import io
import platform
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from morula.extras import MODULES
from tests.fiji.desktop import wait_for
from tests.fiji.setup.sites import entries, pin, pins_of, repin, zipped

ROOT = Path(__file__).parents[3]
SET_UP = "Set Up or Update Python"
WORKING = f"{SET_UP}: working"
MOST_CORE_BYTES = 1.3e9
MINUTES_TO_SET_UP = 10
WINDOWS_PATH_LIMIT = 260
LONG_WINDOWS_HOME = "C:/Users/firstname.secondname.INSTITUTE/AppData/Local/morula/"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    subprocess.run([sys.executable, ROOT / "jars/release.py", "-o", folder], check=True)
    (file,) = folder.iterdir()
    return file


def test_the_zip_suits_an_update_site_and_pins_the_whole_core_for_every_computer(release, tmp_path):
    # Fiji's updater takes only files of these kinds from the plugins folder.
    assert all(re.fullmatch(r"plugins/.*\.(jar|ijm|txt)", name) for name in entries(release))
    shutil.unpack_archive(release, tmp_path)
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    core = {canonicalize_name(each.name) for each in map(Requirement, needs) if not each.marker}
    tested = set((ROOT / "constraints.txt").read_text().splitlines())
    for computer in "win-64", "osx-64", "osx-arm64", "linux-64", "linux-aarch64":
        pins = pins_of(tmp_path, computer)
        assert {"micromamba", "uv", "python", "core", "morula"} <= {row[0] for row in pins}
        assert all(int(size) and re.fullmatch("[0-9a-f]{64}", sha256) for *_, size, sha256 in pins)
        assert core <= {path.split("/")[0] for part, _, path, *_ in pins if part == "core"}
    wheels = [path for part, _, path, *_ in pins_of(tmp_path) if part in ("core", "train")]
    assert {f"{path.split('/')[0]}=={path.split('/')[1].split('-')[1]}" for path in wheels} <= tested


def test_windows_gets_pytorch_for_cuda_from_the_index_that_is_named(mirror, tmp_path):
    version = re.search(r"^torch==([\d.]+)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)[1]
    links = [f"/torch-{version}%2Bcu130-cp311-cp311-{system}.whl" for system in ("linux_x86_64", "win_amd64")]
    mirror.files["/cuda/torch/"] = "".join(f'<a href="{link}#sha256=abc{n}">' for n, link in enumerate(links)).encode()
    mirror.files[links[1]] = b"torch"
    options = ["-o", tmp_path, "--only", "win-64", "--cuda", index := f"{mirror.address}/cuda"]
    subprocess.run([sys.executable, ROOT / "jars/release.py", *options], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.zip")), tmp_path)
    assert ["gpu", index, f"torch{unquote(links[1])}", "5", "abc1"] in pins_of(tmp_path, "win-64")


def choose_mirror(imagej, address):
    imagej.press(SET_UP, "Mirrors...")
    for field in (widget for widget in imagej.window("Mirrors") if widget.kind == "JTextField"):
        imagej.click(field)
        imagej.xdotool("key", "ctrl+a", "BackSpace")
        imagej.xdotool("type", address)
    imagej.answer("Mirrors", "OK")


def outcome(imagej, title):
    """Return the text of the window that follows some long work; a dialog of a failure fails the test."""
    wait_for(lambda: imagej.widgets(f"{title}|Morula"), seconds=60 * MINUTES_TO_SET_UP)
    assert imagej.widgets(title), imagej.text("Morula")
    return imagej.text(title)


def layers(home):
    return sorted(path.name for path in home.glob("morula-*-*"))


def empty_wheel(project, modules):
    about = f"{project}-1.dist-info"
    metadata = {f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {project}\nVersion: 1\n", f"{about}/RECORD": ""}
    return zipped(
        {f"{module}.py": "" for module in modules}
        | metadata
        | {f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}
    )


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="needs Linux on x86")
def test_from_the_zip_to_the_demos_report_by_clicks_and_on_to_an_extra_an_update_and_removal(
    release, clean_imagej, home, mirror, start_imagej, tmp_path, monkeypatch
):
    with zipfile.ZipFile(release) as archive:
        archive.extractall(clean_imagej)
    (programs := tmp_path / "bin").mkdir()
    for name in "java", "which", "xdotool":
        (programs / name).symlink_to(shutil.which(name))
    (programs / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    (programs / "xdg-open").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    # The settings of a user's other Python would break this one.
    monkeypatch.setenv("PYTHONHOME", str(tmp_path))
    monkeypatch.setenv("UV_PYTHON_PLATFORM", "windows")
    imagej = start_imagej(clean_imagej)
    user = Path(imagej.run('return getDirectory("home");'))

    # The first try fails, on a mirror that has nothing.
    imagej.choose("Run the Demo...")
    megabytes = sum(int(row[3]) for row in pins_of(clean_imagej) if row[1] != "zip" and row[0] not in MODULES) / 1e6
    assert 0 <= int(re.search(r"downloads (\d+) MB", imagej.text(SET_UP))[1]) - megabytes < 1
    choose_mirror(imagej, mirror.address)
    imagej.answer(SET_UP, "Set up")
    assert re.search(f"Cannot download .* from {mirror.address}.*404", imagej.text("Morula"))
    imagej.answer("Morula", "OK")

    # The second is cancelled when it has installed everything but not yet tried it.
    imagej.choose("Run the Demo...")
    choose_mirror(imagej, "")
    imagej.answer(SET_UP, "Set up")
    wait_for(
        lambda: "Trying" in str(imagej.widgets(WORKING)) or imagej.widgets("Morula"), seconds=60 * MINUTES_TO_SET_UP
    )
    assert len(layers(home)) == 2, imagej.text("Morula")
    unpacked = [len(str(path.relative_to(home))) for path in (home / "morula-scratch/mamba").rglob("*")]
    assert max(unpacked) + len(LONG_WINDOWS_HOME) < WINDOWS_PATH_LIMIT
    imagej.answer(WORKING, "Cancel")
    assert "cancelled" in imagej.text("Morula")
    assert (layers(home), imagej.children()) == ([], [])
    imagej.answer("Morula", "OK")

    imagej.choose("Run the Demo...")
    assert "downloads 0 MB" in imagej.text(SET_UP)
    imagej.answer(SET_UP, "Set up")
    outcome(imagej, "Run the Demo")
    imagej.answer("Run the Demo", "OK")
    assert "Cells: 8 to 16" in outcome(imagej, "Run the Demo: finished")
    imagej.answer("Run the Demo: finished", "Open report")
    opened = wait_for(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text().strip())
    assert Path(unquote(urlsplit(opened).path)) == user / "morula-demo/report.html"
    assert "Lineage" in (user / "morula-demo/report.html").read_text()
    assert {path.name for path in user.iterdir()} <= {"morula-demo", ".java", ".imagej"}
    core, first_morula = layers(home)
    libraries = [
        file for folder in (f"{core}/lib/python3.11/site-packages", first_morula) for file in (home / folder).rglob("*")
    ]
    assert sum(file.stat().st_size for file in libraries if file.suffix != ".pyc") < MOST_CORE_BYTES

    # Training asks for its extra. Empty modules from the mirror stand in for TensorFlow's 2 GB.
    pins = [row for row in pins_of(clean_imagej) if row[0] not in ("train", "uv")]
    pins.append(mirror.offer("uv", "uv", "uv-1-py3-none-any.whl", zipped({"uv": Path(find_uv_bin()).read_bytes()})))
    for name in MODULES["train"]:
        pins.append(mirror.offer("train", name, f"{name}-1-py3-none-any.whl", empty_wheel(name, [name])))
    repin(clean_imagej, pins)
    imagej.start('run("Train Zygote Model...", "checked=nowhere model=model");')
    assert "needs Morula's extra for training" in imagej.text(SET_UP)
    choose_mirror(imagej, f"{mirror.address}/simple")
    imagej.answer(SET_UP, "Set up")
    assert "nowhere" in outcome(imagej, "Morula")
    imagej.answer("Morula", "OK")
    assert len(before := layers(home)) == 3

    # A newer Morula replaces only itself, and a broken one replaces nothing.
    ((_, _, name, *_),) = (row for row in pins if row[0] == "morula")
    files = entries(io.BytesIO(entries(clean_imagej / "plugins/Morula/morula-python.jar")[name]))
    for change, words in (b"raise SystemExit('broken')", "broken"), (b"# newer", "Morula is ready"):
        wheel = zipped(files | {"morula/__init__.py": files["morula/__init__.py"] + change})
        repin(
            clean_imagej,
            [*(row for row in pins if row[0] != "morula"), pin("morula", "zip", name, wheel)],
            {name: wheel},
        )
        assert layers(home) == before
        imagej.choose(f"{SET_UP}...")
        assert "has been updated" in imagej.text(SET_UP)
        imagej.answer(SET_UP, "Set up")
        assert words in outcome(imagej, "Morula")
        imagej.answer("Morula", "OK")
    assert set(before) - set(layers(home)) == {first_morula} and len(layers(home)) == 3

    (home / "notes.txt").write_text("mine")
    imagej.run('run("Correct...", "results=[" + getArgument() + "]");', user / "morula-demo")
    imagej.choose("Remove Python...")
    imagej.answer("Remove Python", "Remove")
    assert "in use" in imagej.text("Morula") and len(layers(home)) == 3
    imagej.kill()
    wait_for(lambda: not any(str(home) in str(each.info) for each in psutil.process_iter(["cmdline"])))
    imagej = start_imagej(clean_imagej)
    imagej.choose("Remove Python...")
    imagej.answer("Remove Python", "Remove")
    assert "is removed" in imagej.text("Morula")
    assert [path.name for path in home.glob("[!.]*")] == ["notes.txt"]
