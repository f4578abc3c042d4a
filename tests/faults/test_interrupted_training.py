import json
import shutil

import pytest

import morula
from morula import MorulaError
from morula.folders.lock import locked
from morula.images.tiff import TiffFrame, write_tiff
from morula.segment import find_model
from tests.faults.disks import full_disk
from tests.faults.kills import each_restored, kill_moments, killed, restore
from tests.faults.writes import contents, differing
from tests.marks import keras_warnings

pytestmark = keras_warnings
STEPS = 4
EVERY_STEP = "import morula.networks.training\nmorula.networks.training.CHECKPOINT_SECONDS = 0"
TIMED = ["training.json", ".training"]


class Stop(Exception):
    pass


@pytest.fixture(scope="module")
def training(filmed, tmp_path_factory):
    """The command as a function and as arguments, its folder, what it writes, and each moment on the way."""
    folder = shutil.copytree(filmed, tmp_path_factory.mktemp("training") / "embryo")
    model, out = shutil.copytree(find_model().folder, folder / "start"), folder / "model"
    config = json.loads((model / "config.json").read_text()) | {"train_patch_size": [16, 32, 32]}
    (model / "config.json").write_text(json.dumps(config))
    arguments = ["train", "-o", out, "--images", folder / "images", "--labels", folder / "truth", "--model", model]

    def train(**more):
        data = {"images": [folder / "images"], "labels": [folder / "truth"], "frames": {0}}
        return morula.train_model(out, **data, model=model, steps=STEPS, **more)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("morula.networks.training.CHECKPOINT_SECONDS", 0)
        _, moments = kill_moments(out, train)
    unbroken = contents(out, TIMED)
    assert unbroken["weights_best.h5"] != (model / "weights_best.h5").read_bytes()
    unfinished = {name: state for name, state in moments.items() if "config.json" not in state}
    return train, [*arguments, "--frames", 0, "--steps", STEPS], out, unbroken, unfinished


def first_step(train):
    """From which a training would go on."""

    def stop(task, done, _):
        if task == "Training":
            raise Stop(done)

    with pytest.raises(Stop) as stopped:
        train(progress=stop)
    return stopped.value.args[0]


def test_a_killed_process_resumes_to_the_same_weights(training):
    train, arguments, out, unbroken, _ = training
    restore(out, {})
    killed(out, arguments, at=3, named="checkpoint-*", setup=EVERY_STEP)
    assert first_step(train) == 2
    train()
    assert not differing(contents(out), unbroken | {"training.json": contents(out)["training.json"]})


def test_no_kill_leaves_half_a_model(training):
    train, _, out, unbroken, moments = training
    for _ in each_restored(out, moments, len(moments)):
        with pytest.raises(MorulaError, match="not a StarDist model"):
            find_model(out)
    for name in each_restored(out, dict(list(moments.items())[len(moments) // 2 :]), 1):
        train()
        assert not differing(contents(out, TIMED), unbroken), name


def test_a_disk_that_fills_at_the_weights_costs_no_step(training):
    train, _, out, _, moments = training
    restore(out, list(moments.values())[-1])
    with pytest.raises(MorulaError, match=r"Cannot write .*weights_best\.h5.* free space"), full_disk(out, 3):
        train()
    assert first_step(train) == STEPS


def test_a_checkpoint_of_other_images_is_not_resumed(training):
    train, _, out, _, moments = training
    restore(out, list(moments.values())[-1])
    path = out.parent / "images" / "f0.tif"
    original = path.read_bytes()
    write_tiff(path, TiffFrame(out.parent / "signal" / "f0.tif").read(), morula.open_movie(path).voxel_size)
    try:
        assert first_step(train) == 0
    finally:
        path.write_bytes(original)


def test_a_second_training_is_refused(training):
    train, _, out, _, moments = training
    restore(out, before := list(moments.values())[-1])
    with locked(out, out / ".training" / "lock"), pytest.raises(MorulaError, match="in use"):
        train()
    assert not differing(contents(out), before)
