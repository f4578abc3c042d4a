"""Running each of many inputs."""

import pytest

from morula.atomic import WriteError
from morula.errors import MorulaError
from morula.folders.batch import progress_of, run_each
from morula.progress import WARNING, warn

FAULTS = {"damaged": MorulaError("It is damaged."), "gone": OSError("No drive."), "huge": MemoryError()}


def run(name):
    if fault := (FAULTS | {"full": WriteError("The disk is full."), "bug": KeyError()}).get(name):
        raise fault
    return name.upper()


@pytest.mark.parametrize("at_once", [1, 3])
def test_an_input_that_fails_does_not_stop_the_others(at_once):
    outcomes = run_each(["b", *FAULTS, "a"], run, at_once=at_once)
    assert list(outcomes.done.items()) == [("b", "B"), ("a", "A")]
    assert list(outcomes.failed.values()) == ["It is damaged.", "No drive.", "There is not enough memory for it."]
    outcomes.require_any("scans", "segmented")


def test_a_fatal_error_or_a_bug_stops_them_all():
    with pytest.raises(WriteError):
        run_each(["full", "a"], run, fatal=(WriteError,))
    with pytest.raises(KeyError):
        run_each(["bug", "a"], run)


def test_the_first_cause_is_named_when_all_fail():
    with pytest.raises(MorulaError, match=r"^None of the 3 scans could be segmented\. It is damaged\.$"):
        run_each(FAULTS, run).require_any("scans", "segmented")
    with pytest.raises(MorulaError, match=r"^It is damaged\.$"):
        run_each(["damaged"], run).require_any("scans", "segmented")


def test_a_named_warning_is_still_a_warning():
    tasks = []
    warn(progress_of("e1", lambda task, done, total: tasks.append(task)), "It is dim.")
    assert tasks == [f"{WARNING}e1: It is dim."]
