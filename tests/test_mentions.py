"""Messages name options as data."""

import ast
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import morula
from morula.mentions import Mention, in_plain_words, mentions, option

SOURCE = Path(morula.__file__).parent
FLAG = re.compile(r"(?<![\w-])--(?!add-opens)[a-z]| -o\b")


def texts(node):
    """The strings of a file, but for its docstrings."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif not is_docstring:
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def test_no_message_spells_a_flag():
    """Write `option("voxel_size")`, and each front end words it."""
    files = [path for path in SOURCE.rglob("*.py") if path.relative_to(SOURCE).parts[0] not in ("cli", "commands")]
    strings = [(path, node) for path in files for node in texts(ast.parse(path.read_bytes()))]
    assert [f"{path}:{node.lineno}" for path, node in strings if FLAG.search(node.value)] == []


@pytest.mark.parametrize(
    "value", [None, False, 0, 2**32, 0.208, (2, 0.2, 0.2), [3], {"Cdx2": "a#2"}, 'D:\\it\'s "`é`"', "`crop=`", ""]
)
def test_a_mention_is_read_back_whole(value):
    assert mentions(f"It's {option('frames', value)}, in `raw`.") == [Mention("frames", value)]


def test_values_are_written_as_a_person_would():
    assert option("interval", np.float32(7.5)) == "`interval=7.5`"
    assert option("output", Path("out")) == "`output='out'`"
    assert in_plain_words(option("pixel_size", float("nan"))) == '"pixel size" nan'
    assert in_plain_words(f"Give {option('mend', False)}.") == 'Give "no" under "mend".'


@pytest.mark.parametrize("name", ["Tom`s data", "a`b`c", "day=1/dose=5", "`a=", "it's `a='", "`dose=high`"])
def test_a_backtick_or_an_equals_sign_in_a_users_name_stays_text(name):
    assert in_plain_words(f"{name} has no size. Give {option('axes')}.") == f'{name} has no size. Give "axes".'


def test_text_that_only_looks_like_a_mention_does_not_hide_the_message():
    assert in_plain_words("`a={[]: 1}` is damaged.").endswith("{[]: 1} is damaged.")


def test_an_error_keeps_its_options_on_the_way_from_a_worker():
    error = morula.MorulaError(f"Give {option('workers', 2)} or {option('scheduler')}.")
    assert pickle.loads(pickle.dumps(error)).options == ("workers", "scheduler")
