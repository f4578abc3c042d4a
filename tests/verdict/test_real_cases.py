import pytest

from benchmarks.verdict_cases import cases

CASES = {case.name: case for case in cases()}


@pytest.mark.parametrize(
    "name",
    [
        "worm",
        "mouse_dim",
        "mouse_stacks",
        "fixed_blastocysts as a movie",
        "worm, negative",
        "worm, pixels x 0.5",
        "worm, pixels x 2",
        "mouse_dim, pixels x 0.5",
        "mouse_stacks, pixels x 2",
        "worm, first half along z",
        "mouse_stacks, second half along x",
        "noise, blurred by 0",
        "noise, blurred by 1.5",
        "membranes of 8 cells",
        "membranes of 30 cells",
    ],
)
@pytest.mark.usefixtures("data")
def test_the_verdict_is_right(name, tmp_path):
    assert CASES[name].is_right(verdict := CASES[name].verdict(tmp_path)), verdict.line
