"""The jar, and its installation."""

import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from morula import MorulaError
from morula.fiji import install
from morula.fiji.child import Message
from morula.fiji.installation import BUNDLE, JAR, describe, find_fiji
from morula.fiji.menu import answer
from morula.progress import silent
from tests.fiji.conftest import DEBIAN_IJ, need
from tests.movies import command

ROOT = Path(__file__).parents[2]
JAVA_8 = 52


def test_the_jar_matches_its_source():
    need("javac", DEBIAN_IJ)
    check = subprocess.run([sys.executable, ROOT / "jars/build.py", "--check"], capture_output=True, text=True)
    assert check.returncode == 0, check.stderr


def test_the_jar_is_for_java_8():
    with zipfile.ZipFile(JAR) as jar:
        assert {jar.read(name)[7] for name in jar.namelist() if name.endswith(".class")} == {JAVA_8}


@pytest.fixture
def plain(tmp_path, monkeypatch):
    monkeypatch.delenv("FIJI_DIR", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setattr("platformdirs.user_config_path", lambda name, **_: tmp_path / name)
    folder = tmp_path / "Image J [é]"
    folder.mkdir()
    (folder / "ij.jar").touch()
    return folder


def test_install_copies_the_plugin_and_names_this_python(plain):
    assert "Plugins > Morula" in command("fiji", "install", plain).stdout
    plugins = plain / "plugins"
    assert (plugins / JAR.name).read_bytes() == JAR.read_bytes()
    assert (plugins / "morula-python.txt").read_text().strip() == sys.executable
    assert {path.name for path in (plugins / "Morula").glob("[!.]*")} == {
        "morula-manual.jar",
        *(p.name for p in (ROOT / "fiji-scripts").iterdir()),
    }


def test_an_earlier_script_is_kept_where_it_is_no_entry_of_the_menu(plain):
    script = plain / "plugins/Morula/Run_Pipeline_on_Many_Movies.ijm"
    script.parent.mkdir(parents=True)
    script.write_text("// From an earlier Morula.")
    install(plain)
    in_menu = {path.name: path.read_bytes() for path in (plain / "plugins").rglob("*.ijm")}
    assert in_menu == {path.name: path.read_bytes() for path in (ROOT / "fiji-scripts").iterdir()}
    assert [path.read_text() for path in (plain / "macros/Morula/earlier").iterdir()] == ["// From an earlier Morula."]


def test_the_folder_is_remembered_unless_another_is_named(plain, tmp_path, monkeypatch):
    assert find_fiji() is None
    install(plain)
    assert find_fiji() == plain
    (tmp_path / "other/plugins").mkdir(parents=True)
    monkeypatch.setenv("FIJI_DIR", str(tmp_path / "other"))
    assert (find_fiji(), find_fiji(plain)) == (tmp_path / "other", plain)


def test_a_plugin_of_another_version_is_noticed(plain):
    install(plain)
    assert "has this Morula" in describe()
    (plain / "plugins" / JAR.name).write_bytes(b"older")
    assert "morula fiji install" in describe()


@pytest.mark.parametrize("fields", [{"do": "report", "results": "embryo"}, {"dialog": "Unknown", "values": {}}])
def test_the_menu_of_another_version_is_told_to_install_again(fields):
    with pytest.raises(MorulaError, match=r"another version of Morula.*morula fiji install"):
        answer(Message(fields), silent)


def test_another_kind_of_folder_is_refused_and_left_alone(tmp_path):
    with pytest.raises(MorulaError, match="not a Fiji"):
        install(tmp_path)
    assert not list(tmp_path.iterdir())


MAC_LAUNCHER = "Fiji.app/Contents/MacOS/fiji-macos-arm64"


@pytest.mark.parametrize(
    ("home", "files", "names"),
    [
        ("Fiji", ["jars/ij-1.54p.jar", MAC_LAUNCHER], ["Fiji", "Fiji/Fiji.app", f"Fiji/{MAC_LAUNCHER}", "."]),
        ("Fiji.app", ["jars/ij-1.54f.jar", "Contents/MacOS/ImageJ-macosx"], ["Fiji.app/Contents", "Fiji.app/plugins"]),
        (
            "fiji-win64/Fiji.app",
            ["jars/ij-1.54f.jar", "ImageJ-win64.exe"],
            ["fiji-win64", "fiji-win64/Fiji.app/ImageJ-win64.exe", 'fiji-win64/Fiji.app"', "."],
        ),
        ("Fiji.app", ["jars/ij-1.54f.jar"], ["Fiji"]),
        ("Fiji", ["../plugins/Morula/LICENSE.txt", "jars/ij-1.54p.jar"], ["."]),  # The zip was unpacked beside it.
        ("ImageJ", ["ImageJ.app/Contents/Java/ij.jar"], ["ImageJ", "ImageJ/ImageJ.app"]),
        ("ImageJ.app", ["Contents/Java/ij.jar"], ["ImageJ.app", "."]),
    ],
)
def test_whatever_a_user_calls_fiji_leads_to_the_folder_that_has_its_plugins(home, files, names, plain, tmp_path):
    downloads = tmp_path / "Downloads"
    (downloads / home / "plugins").mkdir(parents=True)
    for file in files:
        (downloads / home / file).parent.mkdir(parents=True, exist_ok=True)
        (downloads / home / file).touch()
    (tmp_path / "link").symlink_to(downloads / home / files[-1])
    assert {install(downloads / name) for name in [*names, "../link"]} == {downloads / home}
    assert list(downloads.rglob(JAR.name)) == [downloads / home / "plugins" / JAR.name]
    with pytest.raises(MorulaError, match="not a Fiji"):
        install(downloads / home / "misspelt")


def test_of_two_fijis_in_a_folder_neither_is_guessed(tmp_path):
    for name in "Fiji", "Fiji old.app":
        (tmp_path / name / "plugins").mkdir(parents=True)
        (tmp_path / name / "ij.jar").touch()
    with pytest.raises(MorulaError, match=r"several: .*Fiji old\.app"):
        install(tmp_path)


def test_install_takes_over_from_the_zip(plain, monkeypatch):
    install(plain)
    (plain / "plugins" / BUNDLE).touch()
    assert "from the zip" in describe()
    install(plain)
    assert "has this Morula" in describe()
    monkeypatch.setenv("FIJI_DIR", "gone")
    assert "FIJI_DIR is wrong" in describe()


def test_the_wheel_installs_the_plugin(plain, tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert command("fiji", "install", plain, cwd=tmp_path / "site").returncode == 0
    assert (plain / "plugins" / JAR.name).read_bytes() == JAR.read_bytes()
    assert list((plain / "plugins/Morula").glob("*.ijm"))
