from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import zarr
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

import morula.stage
from morula.errors import MorulaError
from morula.folders.lock import holding
from morula.networks.folder import read_network
from morula.networks.from_keras import layers_of
from morula.networks.runtime import compile_batches
from morula.stage.annotations import read_annotations, save_annotations
from morula.stage.classifier import Classifier, open_embryo
from morula.stage.features import moving_features, network_input
from morula.stage.folder import PlateRecord
from morula.stage.layout import find_movies
from morula.stage.timeline import Interval
from morula.stage.training.published import published_file, read_tensors
from tests.faults.disks import full_disk
from tests.marks import keras_warnings
from tests.stage.toys import toy_movie

pytestmark = keras_warnings


def reference_features(picture, tensors):
    """PyTorch's ResNet-18, from its definition, in double precision. Channels are first."""

    def windows(value, size, stride, fill):
        padded = np.pad(value, ((0, 0), (size // 2,) * 2, (size // 2,) * 2), constant_values=fill)
        return sliding_window_view(padded, (size, size), axis=(1, 2))[:, ::stride, ::stride]

    def convolved(value, name, norm, stride):
        kernel = tensors[f"{name}.weight"]
        sums = np.tensordot(kernel, windows(value, kernel.shape[-1], stride, 0), ((1, 2, 3), (0, 3, 4)))
        gain, bias, mean, variance = (
            tensors[f"{norm}.{part}"][:, None, None] for part in ("weight", "bias", "running_mean", "running_var")
        )
        return (sums - mean) / np.sqrt(variance + 1e-5) * gain + bias

    value = windows(convolved(picture.astype(float), "conv1", "bn1", 2).clip(0), 3, 2, -np.inf).max(axis=(3, 4))
    for block in (f"layer{level}.{number}" for level in (1, 2, 3, 4) for number in (0, 1)):
        shrinks = f"{block}.downsample.0.weight" in tensors
        branch = convolved(value, f"{block}.conv1", f"{block}.bn1", 1 + shrinks).clip(0)
        shortcut = convolved(value, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else value
        value = (convolved(branch, f"{block}.conv2", f"{block}.bn2", 1) + shortcut).clip(0)
    return value.mean(axis=(1, 2))


def test_features_equal_those_of_the_published_weights():
    from morula.stage.training.resnet import resnet18, set_published

    tensors, features = read_tensors(published_file()), np.random.default_rng(0).normal(size=(1, 2, 96, 96))
    set_published(model := resnet18(96, 2, None), tensors)
    expected = reference_features(features[0, [0, 0, 1]], tensors)
    assert expected.max() > 0.5
    assert np.allclose(model(np.moveaxis(features, 1, -1))[0], expected, atol=1e-4)
    network = compile_batches(layers_of(model), exact=True)
    assert np.allclose(network(features.astype(np.float32)).ravel(), expected, atol=1e-4)


def test_training_on_the_authors_layout_with_their_files(authors, trained, tmp_path):
    notes = " ".join(trained.notes)
    assert trained.learnt_from == "7 embryos" and "117 of 124 embryos have no movie" in notes and "reversed" in notes
    evaluation = morula.stage.evaluate(authors, tmp_path, model=trained.folder, annotations=authors / "test.csv")
    scores = pd.read_csv(tmp_path / "scores.csv").set_index("method")
    assert scores.loc["viterbi", "accuracy"] > 0.9 and scores.loc["viterbi", "embryos"] == 2
    confusion = pd.read_csv(tmp_path / "figures" / "confusion.csv")
    assert confusion["frames"].sum() == 3 * scores.loc["viterbi", "frames"] and evaluation.report.exists()


def test_the_network_runs_in_32_bits_on_any_processor(authors, trained):
    classifier, planes = Classifier(trained.folder), open_embryo(next(iter(find_movies(authors).values())))
    features = network_input(np.array(list(moving_features(planes, 64))[::6]))
    exact = compile_batches(read_network(trained.folder), exact=True)(features).reshape(len(features), -1)
    assert np.allclose(classifier.classify(planes)[0][::6], softmax(exact, axis=1), rtol=1e-3, atol=1e-7)


def test_a_model_calls_a_real_worm_unknown_and_its_own_kind_not(data, authors, trained, tmp_path):
    frames = toy_movie([1] * 8)[:, None, None].astype(np.uint16)
    morula.stage.run(data / "worm_eggs" / "field1.tif", tmp_path / "out", model=trained.folder, pixel_size=1.1)
    assert PlateRecord.read(tmp_path / "out").verdict.state == "failed"
    zarr.create_array(tmp_path / "out" / "toy" / "fov0" / "embryo-1-1.zarr", data=frames, zarr_format=2)
    mixed = morula.stage.run(tmp_path / "out", tmp_path / "mixed", model=trained.folder)
    assert mixed.outcomes["outcome"].tolist() == ["unknown", "unknown", "proliferation"]
    assert mixed.outcomes["confidence"].isna().tolist() == [True, True, False]
    assert mixed.verdict.state == "check" and mixed.verdict.line in mixed.lines()
    assert "2 of 3 embryos" in mixed.verdict.reason and "2 of 3 embryos" in mixed.report.read_text(encoding="utf-8")
    assert pd.read_csv(mixed.folder / "conditions.csv").set_index("outcome").loc["unknown", "count"] == 2
    assert len(read_annotations(mixed.folder / "predicted_annotations.csv").intervals) == 1


def test_training_goes_on_from_a_model_with_other_stages(authors, trained, tmp_path):
    embryo = next(each for each in find_movies(authors) if str(each) not in Classifier(trained.folder).card.learnt_from)
    save_annotations(labels := tmp_path / "own.csv", {embryo: [Interval("früh", 0, 9), Interval("spät", 60, 69)]})
    options = {"annotations": labels, "stages": "früh,spät", "input_size": 64, "steps": 2}
    card = Classifier(morula.stage.train(authors, tmp_path / "model", model=trained.folder, **options).folder).card
    assert card.stages.names == ("früh", "spät") and card.durations == [10, 10] and len(card.learnt_from) == 8


def test_a_full_disk_and_a_second_writer_give_a_message(authors, trained, tmp_path):
    options = {"annotations": authors / "test.csv", "model": trained.folder, "input_size": 64, "steps": 1}
    for _ in ("at the record", "at the features"):
        with full_disk(tmp_path, 0), pytest.raises(MorulaError, match="free space"):
            morula.stage.train(authors, tmp_path, **options)
        with suppress(ZeroDivisionError):
            morula.stage.train(authors, tmp_path, progress=lambda *_: 1 / 0, **options)
    with holding(tmp_path), pytest.raises(MorulaError, match="nother"):
        morula.stage.train(authors, tmp_path, **options)


def test_a_model_is_neither_overwritten_nor_scored_on_what_it_learnt(authors, trained, tmp_path):
    options = {"annotations": authors / "training.csv", "input_size": 64}
    assert morula.stage.train(authors, trained.folder, steps=50, **options).learnt_from == "7 embryos"
    with pytest.raises(MorulaError, match="other settings"):
        morula.stage.train(authors, trained.folder, steps=51, **options)
    with pytest.raises(MorulaError, match="flatter"):
        morula.stage.evaluate(authors, tmp_path, model=trained.folder, annotations=authors / "training.csv")


def test_wrong_starting_weights_are_refused(authors, tmp_path):
    options = {"annotations": authors / "test.csv", "model": tmp_path}
    with pytest.raises(MorulaError, match="neither"):
        morula.stage.train(authors, tmp_path / "model", **options)
    (tmp_path / "model.safetensors").write_text("a page about an error")
    with pytest.raises(MorulaError, match="damaged"):
        morula.stage.train(authors, tmp_path / "model", **options)
