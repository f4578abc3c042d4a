import shutil

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from typer.testing import CliRunner

from morula import MorulaError, cartilage
from morula.cartilage.card import CartilageCard
from morula.cartilage.training import cross_validation
from morula.cartilage.training.record import CartilageTrainingRecord
from morula.cli import app
from morula.commands.parsing import parse_hold_out
from morula.masks.folder import holding_masks
from morula.networks.folder import read_card
from tests.cartilage.scans import QUICK, pair, saved, shell
from tests.marks import keras_warnings

pytestmark = keras_warnings


@pytest.fixture
def taught(monkeypatch):
    """The scans and slices that each network learns from."""
    seen, fitted = [], cross_validation._fitted

    def watched(specimens, *rest):
        seen.append([(each.scan.planes.name, each.indices) for each in specimens])
        return fitted(specimens, *rest)

    monkeypatch.setattr(cross_validation, "_fitted", watched)
    return seen


def test_held_out_slices_are_scored_and_not_learnt(shell_model):
    (row,) = pd.read_csv(shell_model.folder / "scores.csv").itertuples()
    assert row.slices == 2 and shell_model.learnt_from.startswith("6 slices of 1 scan")
    assert row.dice > 0.95
    assert row.surface_mean_um < 3
    assert not list(shell_model.folder.glob("checkpoint*"))


@pytest.mark.parametrize(
    ("seeds", "learnt", "scored"), [([1], list(range(6)), ("scan1", 2)), ([1, 2], list(range(8)), ("scan2", 8))]
)
def test_a_share_holds_out_the_last_specimens_or_the_last_slices_of_one(tmp_path, taught, seeds, learnt, scored):
    scans, masks = zip(*(pair(tmp_path, seed) for seed in seeds), strict=True)
    (score,) = cartilage.train(tmp_path / "model", images=scans, masks=masks, hold_out=0.25, **QUICK).scores
    assert taught == [[("scan1", learnt)]] and (score.scan, score.slices) == scored


def test_a_typed_hold_out_is_a_share_only_with_a_decimal_point():
    assert [parse_hold_out(text) for text in ("0.25", ".5", "0", "0,2", "4-6")] == [0.25, 0.5, {0}, {0, 2}, {4, 5, 6}]


def test_folds_keep_specimens_apart_even_under_two_names(tmp_path, taught):
    first, second = pair(tmp_path, 1), pair(tmp_path, 2)
    copy = (shutil.copy(first[0], tmp_path / "copy.tif"), first[1])
    inputs = [word for scan, mask in (first, second, copy) for word in ("--images", scan, "--masks", mask)]
    options = ["--folds", 2, "--depth", 1, "--steps", 2, "--patch", 16, "--no-selu", "--no-deep-supervision"]
    arguments = ["cartilage", "train", "-o", tmp_path / "model", *inputs, *options]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    scores = pd.read_csv(tmp_path / "model" / "scores.csv")
    learnt = [{name for name, _ in network} for network in taught]
    assert learnt == [{"scan1", "scan2"} - {scored} for scored in (*scores["scan"], None)]
    assert "The median Dice is" in result.output
    assert not read_card(tmp_path / "model", CartilageCard).architecture.selu


def test_an_interrupted_training_ends_as_an_unbroken_one_and_is_never_replaced(tmp_path, taught):
    scan, mask = pair(tmp_path)
    steps = []

    def train(name, **options):
        return cartilage.train(tmp_path / name, images=[scan], masks=[mask], **QUICK, **options)

    def interrupt(task, done, total):
        if (task, done) == ("Training", 2):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("broken", progress=interrupt)
    train("broken", progress=lambda task, done, total: steps.append(done) if task == "Training" else None)
    assert steps == [2, 3, 4]
    train("whole")
    whole, broken = (load_file(*(tmp_path / name).glob("*.safetensors")) for name in ("whole", "broken"))
    # TensorFlow's threads add gradients up in any order, so the last bits vary.
    assert all(np.allclose(whole[name], broken[name], rtol=0, atol=1e-6) for name in whole)
    assert train("whole").steps == 4
    assert len(taught) == 3
    with pytest.raises(MorulaError, match="other settings"):
        train("whole", seed=1)


def test_corrected_slices_fine_tune_a_model(shell_model, tmp_path, taught):
    image, mask = shell(3)
    out = tmp_path / "out"
    cartilage.segment(saved(tmp_path / "new.tif", image), out, model=shell_model.folder)
    with pytest.raises(MorulaError, match="no corrected slices"):
        cartilage.train(tmp_path / "tuned", [out])
    with holding_masks(out) as masks:
        masks.correct(4, mask[4].astype(np.uint8), "paint", "As it should be")
    with pytest.raises(MorulaError, match="keeps the network"):
        cartilage.train(tmp_path / "tuned", [out], model=shell_model.folder, depth=3)
    tuned = cartilage.train(tmp_path / "tuned", [out], model=shell_model.folder, steps=2, patch=16)
    assert taught == [[("new", [4])]]
    assert CartilageTrainingRecord.read(tuned.folder).own_dice > 0.95
    assert len(read_card(tuned.folder, CartilageCard).intensities) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 2}, "as many specimens"),
        ({"folds": 1}, "`folds=1`"),
        ({"depth": 7}, "`depth=7`"),
        ({"steps": 0}, "`steps=0`"),
        ({"patch": 10**5}, "smaller `patch=`"),
        ({"hold_out": {99}}, "none of the labelled"),
        ({"hold_out": 1.5}, "`hold_out=1.5`"),
        ({"model_voxel_size": 0.006}, "would become"),
        ({"masks": []}, "once for each scan"),
        ({}, "other files in it"),
    ],
)
def test_mistakes_are_refused_before_training(tmp_path, options, message):
    scan, mask = pair(tmp_path)
    with pytest.raises(MorulaError, match=message):
        cartilage.train(tmp_path, **{"images": [scan], "masks": [mask], **options})
