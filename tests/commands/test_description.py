"""The description of the commands agrees with their functions, the front ends and the manual."""

import ast
import inspect
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin

import pytest

import morula
from morula.cli import ACTIONS
from morula.commands import COMMANDS, DIALOGS
from morula.fiji.forms import boxes, keywords
from morula.fiji.menu import BY_TITLE, JOBS

SOURCE = Path(morula.__file__).parent
DOCS = Path(__file__).resolve().parents[2] / "docs"
NO_KEYWORDS = {"from_scratch"}
"""In Python, it is `model=None`."""


def parameters(command):
    return inspect.signature(resolve_name(command.function)).parameters


def choices(kind):
    return set(get_args(kind)) if get_origin(kind) is Literal else set().union(*map(choices, get_args(kind)))


@pytest.mark.parametrize("command", [each for each in COMMANDS if each.function], ids=lambda each: each.name)
def test_the_options_are_the_functions_keywords_with_its_defaults_and_choices(command):
    taken = parameters(command)
    options = [option for option in command.options if option.name not in NO_KEYWORDS]
    assert {option.name for option in options} == set(taken) - {"progress", "stacks"}
    for option in options:
        parameter = taken[option.name]
        if parameter.default is parameter.empty:
            assert option.required or option.default is not None, option.name
        else:
            assert option.default in (None, parameter.default), option.name
        assert choices(parameter.annotation) in (set(), choices(option.kind)), option.name
        assert option.help, option.name


def test_every_option_that_a_message_mentions_exists():
    known = {option.name for command in COMMANDS for option in command.options}
    calls = [node for path in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    calls = [node for node in calls if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "option"]
    mentioned = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert "voxel_size" in mentioned and mentioned <= known


def test_the_front_ends_know_only_what_is_described():
    assert set(ACTIONS) <= {command.name for command in COMMANDS}
    assert set(JOBS) <= {*BY_TITLE, "Preview"}
    assert {dialog.then for dialog in DIALOGS} <= {*BY_TITLE, ""}


@pytest.mark.parametrize("dialog", DIALOGS, ids=lambda each: each.title)
def test_a_dialog_has_labels_and_its_macro_options_are_in_the_manual(dialog):
    keys = [box["key"] for box in boxes(dialog) if not box["button"]]
    assert len(set(keys)) == len(keys) and all(box["label"] for box in boxes(dialog))
    table = dict(re.findall(r"^\| `(.+?)\.*` \| (.*) \|$", (DOCS / "fiji.md").read_text(encoding="utf-8"), re.M))
    row = table[dialog.title]
    row += "".join(text for title, text in table.items() if title in row)  # Such as "as in Analyse Embryos".
    assert [key for key in keys if f"`{re.sub(r'[2-9]$', '1', key)}`" not in row] == []
    required = {box["key"] for box in boxes(dialog) if box["required"] and not box["choices"]}
    assert not keys or set(re.findall(r"\*\*`(\w+)`", table[dialog.title])) == required


def filled(title, is_macro=True, **values):
    """The function's arguments for a dialog in which only these boxes were touched."""
    untouched = {
        box["key"]: False if box["kind"] == "FLAG" else [*box["choices"], None][0] for box in boxes(BY_TITLE[title])
    }
    given = keywords(BY_TITLE[title], untouched | values, is_macro=is_macro)
    return {name: value for name, value in given.items() if value is not None}


def test_a_dialogs_boxes_become_the_functions_arguments():
    assert filled("Export", results="a", no_image=True) == {
        "results": "a",
        "format": "trackmate",
        "cells_only": False,
        "image": False,
    }
    typed = {"model": "new", "start_from": "old", "label": 2.0, "voxel_z": 6.0, "voxel_y": 5.0, "voxel_x": 4.0}
    assert filled("Train Cartilage Model", **typed) == {
        "output": "new",
        "model": "old",
        "labels": [2],
        "voxel_size": (6, 5, 4),
    }
    assert filled("Measure Zygotes", group3="control", names3="wt[") == {"groups": {"*wt[[]*": "control"}}
    assert filled("Run Pipeline", mend="no")["mend"] is False


def test_a_person_takes_a_nucleus_size_back_by_emptying_it_and_a_macro_keeps_it():
    assert filled("Run Pipeline", is_macro=False)["nucleus_size"] == 0
    assert "nucleus_size" not in filled("Run Pipeline")


@pytest.mark.parametrize(
    "dialog", [each for each in DIALOGS if each.plugin.endswith(".Task")], ids=lambda each: each.title
)
def test_a_dialog_without_a_job_has_only_its_commands_options(dialog):
    assert dialog.title in JOBS or all(dialog.command.option(field.option.name) for field in dialog.fields)
