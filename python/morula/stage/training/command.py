"""`morula stage train`: from labelled embryos to a model's folder."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest, file_digest
from morula.folders.training import TrainingRecord, checkpoint_in, training_in
from morula.mentions import option
from morula.networks.folder import is_model, model_key, read_card
from morula.networks.hold_out import DEFAULT_SHARE, check_share
from morula.networks.outcome import Training
from morula.networks.settings import check_training
from morula.progress import Progress, counted, silent
from morula.stage.classifier import INPUT_PX, Classifier, StageCard
from morula.stage.decoding import stage_durations, transition_chances
from morula.stage.evaluation import score
from morula.stage.features import moving_features
from morula.stage.folder import field_of
from morula.stage.labelled import LabelledEmbryo, find_labelled
from morula.stage.layout import stages_of
from morula.stage.novelty import Appearances, appearance
from morula.stage.scoring import StageScores
from morula.stage.stages import Stages, StagesGiven
from morula.stage.timeline import UNLABELLED
from morula.stage.training.examples import Examples, frame_weights, held_out
from morula.stage.training.published import published_file
from morula.words import count

DEFAULT_INPUT_PX = 96
"""The side of the network's pictures. It takes a fifth of the work of the paper's 224 pixels."""
INPUT_STEP_PX = 32
"""A ResNet halves its picture five times, so the side is a multiple of this."""
STEPS_FOR_A_STAGE, LEAST_STEPS = 80, 200
"""By default a training is the longer, the more stages it must tell apart."""
FEW_EMBRYOS = 3
"""A stage that fewer embryos show gets a note, since the network may learn those embryos in its place."""
LARGEST_FEATURE = 1e3
"""Features are kept as 16-bit floats, which a hot pixel could overflow."""


def train(
    crops: Paths,
    output: str | Path,
    *,
    annotations: Paths | None = None,
    stages: StagesGiven | None = None,
    model: str | Path | None = None,
    input_size: int = DEFAULT_INPUT_PX,
    steps: int | None = None,
    minutes: float | None = None,
    hold_out: float = DEFAULT_SHARE,
    seed: int = 0,
    progress: Progress = silent,
) -> Training[StageScores]:
    """Fine-tune a ResNet-18 on labelled embryos. Repeating the call resumes.

    `model` is an earlier stage model, or a copy of the published weights; without it those are downloaded, once.
    """
    folder, start = Path(output), Path(model) if model else None
    check_training(steps, minutes, seed)
    require_extra("train", "Training")
    _check_input_size(input_size)
    check_share(hold_out)
    named = stages_of(paths(crops)[0], stages)
    labelled, notes = find_labelled(paths(crops), paths(annotations), named)
    held = held_out([each.labels(named) for each in labelled], hold_out, seed)
    learnt = [each for number, each in enumerate(labelled) if number not in held]
    card = _card(learnt, named, input_size, notes)
    if start and is_model(start):
        if read_card(start, StageCard).features != card.features:
            raise MorulaError(
                f"{start} was imported, and takes other pictures than training makes. Leave out {option('model')}."
            )
        origin: str | None = model_key(start)
        card.learnt_from = sorted({*card.learnt_from, *read_card(start, StageCard).learnt_from})
    else:
        origin = file_digest(start := published_file(start))
    steps = steps or max(LEAST_STEPS, STEPS_FOR_A_STAGE * len(card.stages.names))
    data = [(each.intervals, each.planes.fingerprint()) for each in learnt]
    with training_in(folder, TrainingRecord(key=digest(card.model_dump_json(), data, origin, steps, minutes, seed))):
        if not is_model(folder):
            from morula.stage.training.tuning import tune

            with _scratch_file(folder) as file:
                examples, card.appearances = _examples(learnt, card, seed, file, progress)
                tune(start, examples, card, steps, minutes, checkpoint_in(folder), progress)
    unseen = [each for each in labelled if str(each.embryo) not in card.learnt_from]
    if scores := score(Classifier(folder), unseen, named, progress) if unseen else None:
        findings = [f"On {count(len(scores.truth), 'embryo')} held out:", *scores.lines()]
    else:
        findings, notes = [], [*notes, "No embryo was held out, so the model is not scored."]
    return Training(
        folder=folder,
        learnt_from=count(len(learnt), "embryo"),
        scores=scores,
        findings=findings,
        notes=notes,
    )


def _check_input_size(input_size: int) -> None:
    least, most = INPUT_PX
    if input_size % INPUT_STEP_PX or not least <= input_size <= most:
        raise MorulaError(f"{option('input_size')} must be a multiple of {INPUT_STEP_PX} from {least} to {most}.")


def _card(learnt: list[LabelledEmbryo], named: Stages, input_px: int, notes: list[str]) -> StageCard:
    """Describe a model for the stages that the labels show, and add to `notes` those that they lack."""
    shown = Counter(named.names[at] for each in learnt for at in set(each.labels(named).tolist()) - {UNLABELLED})
    if len(shown) < 2:
        raise MorulaError(f"Only {next(iter(shown))} is labelled. Label frames of at least two stages.")
    if absent := [name for name in named.names if name not in shown]:
        notes.append(f"No frame is labelled {' or '.join(absent)}, so the model will never say so.")
    if rare := [f"{name} ({shown[name]})" for name in named.names if 0 < shown[name] < FEW_EMBRYOS]:
        notes.append(f"Few embryos show {', '.join(rare)}. Label more of them, or check the results by eye.")
    stages = named.only(shown)
    fields = (field_of(Path(each.planes.source.path)) for each in learnt)
    sizes = Counter(field.embryo_size_um if field else None for field in fields)
    return StageCard(
        stages=stages,
        named=named,
        input_px=input_px,
        chances=transition_chances((each.labels(stages) for each in learnt), stages).tolist(),
        durations=stage_durations((each.labels(stages) for each in learnt), stages).tolist(),
        embryo_size_um=sizes.most_common(1)[0][0],
        interval_min=Counter(each.planes.interval for each in learnt).most_common(1)[0][0],
        learnt_from=[str(each.embryo) for each in learnt],
    )


@contextmanager
def _scratch_file(folder: Path) -> Iterator[IO[bytes]]:
    try:
        with TemporaryFile(dir=folder) as file:
            yield file
    except OSError as error:
        raise MorulaError(f"Cannot write in {folder}: {error.strerror}. Check the disk's free space.") from error


def _examples(
    learnt: list[LabelledEmbryo], card: StageCard, seed: int, file: IO[Any], progress: Progress
) -> tuple[Examples, Appearances]:
    """The features lie in a file, so the number of embryos is not limited by memory."""
    labels, weights, looks = [], [], []
    for each in counted(learnt, "Reading embryos", progress):
        own, seen = each.labels(card.stages), []
        for label, features in zip(own, moving_features(each.planes, card.input_px), strict=True):
            if label != UNLABELLED:
                file.write(features.clip(-LARGEST_FEATURE, LARGEST_FEATURE).astype(np.float16).tobytes())
                seen.append(appearance(features))
        looks.append(np.array(seen))
        labels.append(own[own != UNLABELLED])
        weights.append(frame_weights(labels[-1]))
    file.flush()
    stored = np.memmap(file, np.float16, "r").reshape(-1, 2, card.input_px, card.input_px)
    return Examples(stored, np.concatenate(labels), np.concatenate(weights), seed), Appearances.of(looks)
