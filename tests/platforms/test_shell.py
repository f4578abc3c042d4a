import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula.cli.windows import each_match, prepare
from morula.shell import command_line, morula_line

ECHO = (sys.executable, "-I", "-S", "-c", "import json, sys; print(json.dumps(sys.argv[1:]))")


def received(line):
    return json.loads(subprocess.check_output(line, shell=True, stdin=subprocess.DEVNULL))


def test_the_systems_shell_hands_on_each_word_as_it_is():
    words = [
        "plain",
        "two words",
        "Zoë's",
        "a&b",
        "(1)",
        "$HOME",
        "a;b,c=d",
        "a^b",
        "*.tif",
        "50%",
        "D:\\my disk\\",
        "~",
    ]
    assert received(command_line(*ECHO, *words)) == words


@given(st.lists(st.text("aé 胚'&()[]{}$`;,=^!#@+~\\/.-", min_size=1, max_size=8), max_size=6))
def test_any_name_survives_the_systems_shell(words):
    assert received(command_line(*ECHO, *words)) == words


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        ("cmd", '''"C:\\My Python\\morula.exe" D:\\out "Zoë's $1" "a"^%"PATH"^%"b"'''),
        ("powershell", """& 'C:\\My Python\\morula.exe' D:\\out 'Zoë''s $1' 'a%PATH%b'"""),
        ("sh", """'C:\\My Python\\morula.exe' 'D:\\out' 'Zoë'"'"'s $1' a%PATH%b"""),
    ],
)
def test_each_shell_of_windows_gets_its_own_quotes(shell, line):
    assert command_line("C:\\My Python\\morula.exe", "D:\\out", "Zoë's $1", "a%PATH%b", shell=shell) == line


def test_a_folder_is_not_taken_for_an_option():
    assert Path(word := received(command_line(*ECHO, Path("-out")))[0]) == Path("-out")
    assert not word.startswith("-")


def test_a_command_works_where_morula_is_not_on_the_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert subprocess.check_output(morula_line("--version"), shell=True, stdin=subprocess.DEVNULL).startswith(b"morula")


def test_the_home_folder_is_filled_in_and_patterns_are_left_alone(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert prepare(["~/movie", "~lock", "a/*.tif"]) == [f"{Path.home()}/movie", "~lock", "a/*.tif"]


def test_a_list_of_folders_takes_patterns_and_keeps_brackets_and_what_is_missing(tmp_path):
    for name in ("[1] b", "[1] a", "1 c"):
        (tmp_path / name).mkdir()
    found = each_match([tmp_path / "[1]*", tmp_path / "none*", tmp_path / "1 c"])
    assert [path.name for path in found] == ["[1] a", "[1] b", "none*", "1 c"]
