"""Stages: classifying against the same network in stock Keras, and a whole run at one and ten times the length."""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import MORULA, durations, timed_command
from morula.images import write_planes
from morula.simulate.worms import WormField

FRAMES, EGGS = 192, 6
KERAS_BATCHES = (32, 100)
"""Keras's default, and the paper's. The faster counts."""


def run(quick: bool):
    frames = FRAMES // 8 if quick else FRAMES
    with tempfile.TemporaryDirectory() as name:
        folder, field = Path(name), WormField([["fold"] * frames] * EGGS, frames)
        # In a process of its own: on Linux a child's peak memory starts from its parent's.
        timed_command(sys.executable, "-m", "benchmarks.stage_speed", folder / "model")
        for times in (1, 10):
            movie = folder / f"{times}.tif"
            repeated = itertools.chain.from_iterable(itertools.repeat(field, times))
            write_planes(movie, repeated, times * frames, pixel_size=(field.pixel_um,) * 2)
            cost = timed_command(
                *MORULA, "stage", "run", movie, "-o", folder / f"out{times}", "--model", folder / "model"
            )
            yield {
                "morula stage run": f"simulated field of {EGGS}",
                "frames": times * frames,
                "seconds": cost.seconds,
                "peak GB": cost.peak_gb,
            }
        for size in (96,) if quick else (96, 224):
            yield against_keras(folder / f"model{size}", size, next(folder.glob("out1/*/fov0/*.zarr")))


def untrained(folder: Path, size: int):
    """The published weights under a blank last layer, which is as fast as a trained one."""
    from morula.networks.folder import save_model
    from morula.stage import NEMATODE
    from morula.stage.classifier import Card
    from morula.stage.decoding import transition_chances
    from morula.stage.training.published import published_file, read_tensors
    from morula.stage.training.resnet import resnet18, set_published

    set_published(model := resnet18(size, 2, len(NEMATODE.names)), read_tensors(published_file()))
    save_model(folder, model, Card(stages=NEMATODE, input_px=size, chances=transition_chances([], NEMATODE).tolist()))
    return model


def against_keras(folder: Path, size: int, movie: Path) -> dict:
    """From the cropped movie on disk to the network's outputs. Both sides read it and make the features alike."""
    from morula.stage.classifier import Classifier, open_embryo
    from morula.stage.features import moving_features, network_input

    model, classifier, planes = untrained(folder, size), Classifier(folder), open_embryo(movie)

    def stock(batch: int) -> None:
        features = network_input(np.array(list(moving_features(planes, size))))
        model.predict(np.moveaxis(features, 1, -1), batch_size=batch, verbose=0)

    ours = min(durations(lambda: classifier.probabilities(planes), 4))
    theirs = min(min(durations(lambda batch=batch: stock(batch), 3)) for batch in KERAS_BATCHES)
    return {
        "classifying": f"simulated, {size} px",
        "Morula, frames/s": len(planes) / ours,
        "stock Keras, frames/s": len(planes) / theirs,
        "ratio": theirs / ours,
    }


if __name__ == "__main__":
    untrained(Path(sys.argv[1]), 96)
