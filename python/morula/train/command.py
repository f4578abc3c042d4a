"""Training a segmentation model into a folder of its own."""

import json
import math
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path

from morula.atomic import copy_file, write_text
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.records import Record
from morula.folders.training import TrainingRecord
from morula.images import VoxelSize
from morula.mentions import option
from morula.networks.hold_out import DEFAULT_SHARE, hold_out_last
from morula.networks.outcome import Training
from morula.networks.settings import check_training
from morula.progress import Progress, counted, silent
from morula.segment import Model, find_model, find_models, model_names
from morula.train import recipes
from morula.train.comparison import BeforeAndAfter
from morula.train.fitting import fit_recipe
from morula.train.folder import check_free, drafting, read_settings, write_settings
from morula.train.frames import check_once_each, corrected_frames, paired_frames
from morula.train.labelled import best_thresholds, score_model
from morula.train.simulated import simulated_frames
from morula.words import count

SIMULATED = "simulated scenes"
THRESHOLD_FRAMES = 40
"""At most this many of the frames that were learnt from choose the thresholds."""


def train_model(
    output: str | Path,
    results: Sequence[str | Path] = (),
    *,
    images: Sequence[str | Path] = (),
    labels: Sequence[str | Path] = (),
    simulated: bool = False,
    frames: Collection[int] | None = None,
    voxel_size: VoxelSize | None = None,
    channel: int | str | None = None,
    model: str | Path | None = "bundled",
    thresholds_only: bool = False,
    steps: int | None = None,
    minutes: float | None = None,
    hold_out: float = DEFAULT_SHARE,
    seed: int = 0,
    progress: Progress = silent,
) -> Training[BeforeAndAfter]:
    """Write a StarDist-3D folder. After an interruption, the same call goes on from the last checkpoint.

    Args:
        results: Results folders, one for each embryo. Their corrected frames are used.
        images: Movies, one for each embryo, and in `labels` their label images.
        simulated: Learn from the simulator instead.
        frames: Use only these frame numbers, whether they were corrected or not.
        model: The model to fine-tune; None trains from scratch.
        thresholds_only: Keep the model's weights, and only choose its thresholds.
        minutes: End the training after this long, if its steps are not done by then.
        hold_out: The share of the embryos, or of one embryo's frames, that is only used for scoring.
    """
    output = Path(output)
    check_training(steps, minutes, seed)
    if not thresholds_only:
        require_extra("train", "Training")
    if thresholds_only and model is None:
        raise MorulaError(f"{option('thresholds_only')} needs a trained model. Do not start from scratch.")
    if len(images) != len(labels) or simulated == bool(results or images):
        raise MorulaError(
            f"Say what to learn from: results folders, or {option('images')} with {option('labels')} for each embryo, "
            f"or {option('simulated')} alone."
        )
    check_free(output)
    base = None if model is None else _one_model(model, progress)
    if simulated:
        expects = recipes.simulated_input(base)
        learnt, held = (simulated_frames(expects, range(half, 2 * THRESHOLD_FRAMES, 2)) for half in (0, 1))
    else:
        embryos = [corrected_frames(folder, frames) for folder in results]
        embryos += [paired_frames(*pair, frames, voxel_size, channel) for pair in zip(images, labels, strict=True)]
        check_once_each(embryos)
        learnt, held = hold_out_last(embryos, hold_out)
        if not any(frame.size_um for frame in learnt):
            raise MorulaError(f"The labels of {learnt[0].name} hold no nucleus. Give frames with labelled nuclei.")
    before = score_model(base or find_model(), counted(held, "Scoring before", progress)) if held else None

    with drafting(output) as draft:
        done, seconds = 0, 0.0
        if base and thresholds_only:
            write_settings(draft, read_settings(base), base.input)
            copy_file(base.weights, draft / base.weights.name)
        else:
            recipe = recipes.for_simulation(base) if simulated else recipes.for_frames(base, learnt)
            done, seconds = fit_recipe(recipe, base, draft, steps or recipe.steps, minutes, seed, progress)
        sample = learnt[:: math.ceil(len(learnt) / THRESHOLD_FRAMES)]
        thresholds = best_thresholds(find_model(draft), counted(sample, "Choosing thresholds", progress))
        write_text(draft / "thresholds.json", thresholds.model_dump_json() + "\n")
        after = score_model(find_model(draft), counted(held, "Scoring after", progress)) if held else None
        record = {
            **Record().model_dump(),
            "started_from": base and f"{base.folder.name} {base.key}",
            "learnt_from": [SIMULATED] if simulated else [frame.name for frame in learnt],
            "held_out": [SIMULATED] if simulated else [frame.name for frame in held],
            "steps": done,
            "minutes": round(seconds / 60, 1),
            "seed": seed,
            "before": before and asdict(before),
            "after": after and asdict(after),
        }
        write_text(draft / TrainingRecord.FILE, json.dumps(record, indent=2) + "\n")

    data, held_data = (SIMULATED if simulated else count(len(part), "frame") for part in (learnt, held))
    findings = [f"Thresholds, chosen on {data}: probability {thresholds.prob}, overlap {thresholds.nms}."]
    if scores := BeforeAndAfter(before, after) if before and after else None:
        findings += scores.lines(held_data, from_scratch=base is None)
        notes = [
            "The new model is the worse one there. Label more frames, or keep to the other model."
        ] * scores.is_worse
    else:
        notes = ["No frame was held out, so the model is not scored."]
    return Training(
        folder=output,
        learnt_from=data if done else "",
        steps=done,
        minutes=seconds / 60,
        scores=scores,
        findings=findings,
        notes=notes,
    )


def _one_model(name: str | Path, progress: Progress) -> Model:
    first, *others = find_models(model_names(name), progress)
    if others:
        raise MorulaError(f"{name} is a pair of models. Train one at a time: {first.folder} or {others[0].folder}.")
    return first
