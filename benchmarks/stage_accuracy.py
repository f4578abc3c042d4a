"""Stages: decoding against the paper's rules on simulated worms, and deaths in the real zebrafish field."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import morula.stage
from benchmarks.stage_cases import worm_crops, zebrafish_crops
from morula.stage.annotations import save_annotations

QUICK_STEPS = 40


def run(quick: bool):
    with tempfile.TemporaryDirectory() as folder:
        yield from zebrafish(Path(folder), QUICK_STEPS if quick else None)
        yield from worms(Path(folder), 12 if quick else 2, QUICK_STEPS if quick else None)


def zebrafish(folder: Path, steps: int | None):
    """Two embryos die. Each model learns from one of them and half of the living, and is scored on the other five."""
    labels = zebrafish_crops(crops := folder / "zebrafish")
    save_annotations(crops / "annotations.csv", labels)
    dead = [embryo for embryo in labels if len(labels[embryo]) > 1]
    alive = [embryo for embryo in labels if embryo not in dead]
    for k, known in enumerate(dead):
        save_annotations(taught := folder / f"{k}.csv", {embryo: labels[embryo] for embryo in (known, *alive[k::2])})
        model = folder / f"model{k}"
        morula.stage.train(crops, model, annotations=taught, stages="alive,dead", steps=steps)
        scores = morula.stage.evaluate(crops, folder / f"scores{k}", model=model).scores
        deaths = scores.transitions("viterbi")
        (true,) = deaths.dropna(subset="labelled_t").to_dict("records")
        yield {
            "data": "real zebrafish",
            "embryos found of 10": len(labels),
            "unseen death, frame": true["labelled_t"],
            "found at": true["found_t"],
            "unseen living": len(scores.truth) - 1,
            "false deaths": sum(found.any() for embryo, found in scores.decoded["viterbi"].items() if embryo in alive),
        }


def worms(folder: Path, every: int, steps: int | None):
    """The model learns from the timelines of the authors' training file, and is scored on those of their test file."""
    for name, seed in (("training", 100), ("test", 200)):
        eggs, found, false = worm_crops(folder, name, every, seed)
        yield {"data": f"simulated worms, {name}", "eggs": eggs, "cropped": found, "false crops": false}
    started = time.perf_counter()
    morula.stage.train(folder / "training", folder / "worms", steps=steps, hold_out=0)
    minutes = (time.perf_counter() - started) / 60
    scores = morula.stage.evaluate(folder / "test", folder / "scores", model=folder / "worms").scores
    # The paper's running maximum never lets go of one wrong spell, which costs it most in unfertilized eggs.
    fertilized = {
        embryo: truth for embryo, truth in scores.truth.items() if scores.stages.names[truth.max()] != "unfertilized"
    }
    summary, without = (each.summary().set_index("method") for each in (scores, replace(scores, truth=fertilized)))
    for method, row in summary.to_dict("index").items():
        yield {
            "data": "simulated worms",
            "method": method,
            **row,
            "errors / paper's": row["wrong_frames"] / summary["wrong_frames"]["paper"],
            "in fertilized eggs": without["wrong_frames"][method] / without["wrong_frames"]["paper"],
            "training, min": minutes,
        }
