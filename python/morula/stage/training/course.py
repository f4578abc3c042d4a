"""`train`: from labelled embryos to a model's folder."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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
from morula.networks.settings import check_training
from morula.progress import Progress, counted, silent
from morula.shell import morula_line
from morula.stage.classifier import INPUT_PX, Classifier, StageCard
from morula.stage.decoding import stage_durations, transition_chances
from morula.stage.evaluation import score
from morula.stage.features import moving_features
from morula.stage.folder import field_of
from morula.stage.labelled import LabelledEmbryo, find_labelled
from morula.stage.layout import stages_of
from morula.stage.novelty import Appearances, appearance
from morula.stage.scoring import Scores
from morula.stage.stages import Stages, StagesGiven
from morula.stage.timeline import UNLABELLED
from morula.stage.training.examples import Examples, frame_weights, held_out
from morula.stage.training.published import published_file
from morula.words import count

DEFAULT_INPUT_PX = 96
STEPS_FOR_A_STAGE, LEAST_STEPS = 80, 200
FEW_EMBRYOS = 3


@dataclass(frozen=True)
class Training:
    """What `train` did."""

    folder: Path
    learnt_from: int
    scores: Scores | None
    """On the embryos that were held out."""
    notes: list[str]

    def lines(self) -> list[str]:
        """For the user."""
        lines = [*(f"Note: {note}" for note in self.notes), f"Learnt from {count(self.learnt_from, 'embryo')}."]
        if self.scores:
            lines += [f"On {count(len(self.scores.truth), 'embryo')} held out:", *self.scores.lines()]
        else:
            lines.append("No embryo was held out, so the model is not scored.")
        command = morula_line("stage", "run", "MOVIE", "-o", "OUT", "--model", self.folder)
        return [*lines, f"The model is in {self.folder}. Next:", f"  {command}"]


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
    hold_out: float = 0.2,
    seed: int = 0,
    progress: Progress = silent,
) -> Training:
    """Fine-tune a ResNet-18 on labelled embryos. Repeating the call resumes.

    `model` is an earlier stage model, or a copy of the published weights; without it those are downloaded, once.
    """
    folder, start = Path(output), Path(model) if model else None
    check_training(steps, minutes, seed)
    require_extra("train", "Training")
    _check(input_size, hold_out)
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
    return Training(folder, len(learnt), score(Classifier(folder), unseen, named, progress) if unseen else None, notes)


def _check(input_size: int, hold_out: float) -> None:
    if input_size % 32 or not INPUT_PX[0] <= input_size <= INPUT_PX[1]:
        raise MorulaError(f"{option('input_size')} must be a multiple of 32 from {INPUT_PX[0]} to {INPUT_PX[1]}.")
    if not 0 <= hold_out < 1:
        raise MorulaError(f"{option('hold_out')} is a share of the embryos, from 0 to under 1.")


def _card(learnt: list[LabelledEmbryo], named: Stages, input_px: int, notes: list[str]) -> StageCard:
    """For the stages that the labels show. It adds to `notes`."""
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
                file.write(features.clip(-1e3, 1e3).astype(np.float16).tobytes())
                seen.append(appearance(features))
        looks.append(np.array(seen))
        labels.append(own[own != UNLABELLED])
        weights.append(frame_weights(labels[-1]))
    file.flush()
    stored = np.memmap(file, np.float16, "r").reshape(-1, 2, card.input_px, card.input_px)
    return Examples(stored, np.concatenate(labels), np.concatenate(weights), seed), Appearances.of(looks)
