"""Stages: classifying against the same network in stock Keras, and a whole run at one and ten times the length."""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import MORULA, durations, timed_command
from morula.images import write_planes
from tests.stage.simulate import WormField

FRAMES, EGGS = 192, 6
KERAS_BATCHES = (32, 100)
"""Keras's default, and the paper's. The faster counts."""
REPEATS = 3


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
        movies = sorted(folder.glob("out1/*/fov0/*.zarr"))
        for size, embryos in ((96, EGGS),) if quick else ((96, EGGS), (224, 2)):
            yield against_keras(folder / f"model{size}", size, movies[:embryos])


def untrained(folder: Path, size: int):
    """The published weights under a blank last layer, which is as fast as a trained one."""
    from morula.networks.folder import save_model
    from morula.stage import NEMATODE
    from morula.stage.classifier import StageCard
    from morula.stage.decoding import transition_chances
    from morula.stage.training.published import published_file, read_tensors
    from morula.stage.training.resnet import resnet18, set_published

    set_published(model := resnet18(size, 2, len(NEMATODE.names)), read_tensors(published_file()))
    chances = transition_chances([], NEMATODE).tolist()
    save_model(folder, model, StageCard(stages=NEMATODE, input_px=size, chances=chances))
    return model


def against_keras(folder: Path, size: int, movies: list[Path]) -> dict:
    """From cropped movies on disk to the network's outputs. Both sides read them and make the features alike.

    Keras gets all frames in one call, which spreads its overhead. Each side's best time counts, so neither's start-up.
    """
    from morula.stage.classifier import Classifier, open_embryo
    from morula.stage.features import moving_features, network_input

    model, classifier, embryos = untrained(folder, size), Classifier(folder), [open_embryo(each) for each in movies]
    frames = sum(map(len, embryos))

    def stock(batch: int) -> None:
        features = network_input(np.array([each for planes in embryos for each in moving_features(planes, size)]))
        model.predict(np.moveaxis(features, 1, -1), batch_size=batch, verbose=0)

    ours = min(durations(lambda: [classifier.classify(planes) for planes in embryos], REPEATS))
    theirs = min(min(durations(lambda batch=batch: stock(batch), REPEATS)) for batch in KERAS_BATCHES)
    return {
        "classifying": f"simulated, {size} px",
        "frames": frames,
        "Morula, frames/s": frames / ours,
        "stock Keras, frames/s": frames / theirs,
        "ratio": theirs / ours,
    }


if __name__ == "__main__":
    untrained(Path(sys.argv[1]), 96)
