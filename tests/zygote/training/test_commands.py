import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from morula.cli import app
from morula.errors import MorulaError
from morula.networks.folder import copy_model
from morula.zygote import evaluate, train, train_enhancer
from morula.zygote.network import load_segmenter
from morula.zygote.network.preparation import prepare
from morula.zygote.training import fitting
from morula.zygote.training.simulated_batches import close_up_batches, frame_batches
from tests.marks import keras_warnings
from tests.zygote.training.cases import PIXEL_UM, save_embryo

pytestmark = keras_warnings


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    root = tmp_path_factory.mktemp("labels")
    rows = [(*save_embryo(root / str(seed), seed), patient, PIXEL_UM) for seed, patient in enumerate("aabc")]
    pd.DataFrame(rows, columns=["images", "masks", "patient", "pixel_size_um"]).to_csv(root / "all.csv", index=False)
    return root / "all.csv"


def test_training_changes_both_networks_and_never_replaces_a_model(table, tmp_path):
    arguments = ["zygote", "train", str(table), "-o", str(tmp_path), "--steps", "2"]
    assert "Learnt from 8 frames of 4 embryos" in CliRunner().invoke(app, arguments, catch_exceptions=False).output
    model, image = load_segmenter(tmp_path), np.asarray(Image.open(table.parent / "0" / "frames" / "RUN3.png"))
    before, after = load_segmenter()(image, PIXEL_UM), model(image, PIXEL_UM)
    for name in ("cytoplasm", "centres"):
        assert 0 < np.abs(after.coarse(name) - before.coarse(name)).max() < 0.3
    assert model.card.labelled_frames == 8 and not list(tmp_path.rglob("*.npz"))
    train(table, tmp_path, steps=2)
    with pytest.raises(MorulaError, match="other settings"):
        train(table, tmp_path, steps=3)
    assert load_segmenter(tmp_path).key == model.key


def test_a_folder_with_other_files_is_left_alone(table):
    with pytest.raises(MorulaError, match="has other files"):
        train(table, table.parent)


def test_no_fold_learns_from_the_patients_that_it_is_scored_on(table, tmp_path, monkeypatch):
    taught = []

    def fit_model(folder, start, frames, *_):
        taught.append({one.patient for one in frames})
        for part in ("pronuclei", "."):
            copy_model(start.folder / part, folder / part)

    monkeypatch.setattr(fitting, "fit_model", fit_model)
    done = evaluate(table, tmp_path)
    assert taught == [{"a", "b", "c"} - set(part["patient"]) for _, part in done.scores.groupby("fold")]
    assert done.notes == ["3 patients make 3 folds."] and len(done.scores) == 16
    summary = pd.read_csv(tmp_path / "summary.csv").query("fold == 'all' and structure == 'cytoplasm'")
    assert summary["frames"].tolist() == [8, 8] and (summary["iou_mean"] > 0.95).all()
    assert evaluate(table, tmp_path).lines() == done.lines() and len(taught) == 3


def test_an_enhancer_learns_from_unlabelled_frames_and_runs_before_the_networks(table, tmp_path):
    train_enhancer(table.parent / "0" / "frames", tmp_path, pixel_size=PIXEL_UM, steps=3)
    prepared = prepare(np.random.default_rng(0).uniform(90, 110, (64, 64)).astype(np.float32))
    assert 0 < np.abs(load_segmenter(tmp_path).enhance(prepared) - prepared).max() < 0.1
    assert load_segmenter().enhance(prepared) is prepared
    assert evaluate(table, tmp_path / "scores", model=tmp_path, folds=0).scores["cytoplasm_iou"].mean() > 0.95


@pytest.mark.parametrize("supply", [frame_batches, close_up_batches])
def test_a_resumed_training_gets_the_same_simulated_batches(supply):
    running = supply()
    running(1)
    for first, again in zip(running(2), supply()(2), strict=True):
        assert np.isfinite(first).all() and (first == again).all()


def test_a_model_learns_further_from_simulated_batches_that_it_has_not_seen(tmp_path, monkeypatch):
    def batches():
        return lambda step: step

    first = []
    monkeypatch.setattr(fitting, "PARTS", [(design, name, batches, task) for design, name, _, task in fitting.PARTS])
    monkeypatch.setattr(fitting, "fit", lambda model, loss, batches, *_, **__: first.append(batches(0)))
    start = load_segmenter()
    train([], tmp_path, simulated=True, model=start.folder, steps=2)
    assert first[-1] == start.card.steps and load_segmenter(tmp_path).card.steps == start.card.steps + 2
