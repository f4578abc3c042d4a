"""Kills, full disks and second writers, for each command of `morula cartilage`."""

import pytest

from morula import MorulaError, cartilage
from morula.folders.lock import holding
from tests.cartilage.scans import QUICK, nearly, pair, saved, weights_of, with_stray_piece
from tests.faults.disks import full_disk
from tests.faults.kills import each_restored, kill_moments, restore, some_of
from tests.faults.writes import contents, differing
from tests.marks import keras_warnings

pytestmark = keras_warnings
INEXACT = ("training.json", "model.json", "network-")


@pytest.fixture(params=["train", "segment", "thickness"])
def command(request, shell_model, tmp_path):
    out, (scan, mask) = tmp_path / "out", pair(tmp_path)
    stray = saved(tmp_path / "stray.tif", with_stray_piece()[0][:3])
    return {
        "train": lambda: cartilage.train(out, images=[scan], masks=[mask], hold_out={7}, **QUICK),
        "segment": lambda: cartilage.segment(stray, out, model=shell_model.folder, largest=1),
        "thickness": lambda: cartilage.thickness(mask, out),
    }[request.param]


def test_a_repeat_after_a_fault_ends_as_an_unbroken_run(command, tmp_path):
    out = tmp_path / "out"
    unbroken, moments = kill_moments(out, command)
    exact, weights = contents(out, INEXACT), weights_of(out)

    def check(fault):
        command()
        assert not differing(contents(out, INEXACT), exact), fault
        assert weights_of(out) == nearly(weights), fault

    for name in each_restored(out, moments, most=2):
        check(name)
    for after in some_of(range(1, len(unbroken) - 1), 1):
        restore(out, {})
        with full_disk(out, after), pytest.raises(MorulaError, match="free space"):
            command()
        check(f"a full disk after {after} files")
    with holding(out), pytest.raises(MorulaError, match="in use"):
        command()
