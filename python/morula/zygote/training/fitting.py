"""Training both networks into a model's folder. This imports TensorFlow."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import keras

from morula.folders.training import checkpoint_in
from morula.networks.folder import copy_model, load_weights, read_card, save_model
from morula.networks.training import Schedule, fit
from morula.progress import Progress
from morula.zygote.network.segmenter import CLOSE_UP_FOLDER, ENHANCER_FOLDER, Segmenter, ZygoteCard
from morula.zygote.training.architecture import CLOSE_UP, FRAME
from morula.zygote.training.examples import ExampleBatch
from morula.zygote.training.labelled import MaskedFrame
from morula.zygote.training.labelled_batches import labelled_batches
from morula.zygote.training.simulated_batches import close_up_batches, frame_batches

FROM_NOTHING = {
    CLOSE_UP: Schedule(steps=9000, learning_rate=0.0015),
    FRAME: Schedule(steps=11000, learning_rate=0.0015),
}
FURTHER = {CLOSE_UP: Schedule(steps=6500, learning_rate=0.0012), FRAME: Schedule(steps=3500, learning_rate=0.0012)}
"""The schedules on the simulator alone, for new networks and for trained ones. The bundled model had one of each."""
ON_LABELS = Schedule(steps=400, learning_rate=0.0003)
"""The schedule on a user's frames is short and gentle, because they are few."""
BATCHES_AHEAD = 6
"""So many batches are made in advance, which bridges the steps that need new frames rendered."""
SIMULATED_EVERY = 3
"""One step in so many is simulated. Labels show no cleavage, blur, rim or empty well, which must not be forgotten."""
PARTS = (
    (CLOSE_UP, CLOSE_UP_FOLDER, close_up_batches, "Learning pronuclei"),
    (FRAME, ".", frame_batches, "Learning cytoplasm and zona"),
)
"""The networks in the order of training. The folder's own card is written last, so a model is never half there."""


def fit_model(
    folder: Path,
    start: Segmenter | None,
    frames: Sequence[MaskedFrame],
    steps: int | None,
    seed: int,
    progress: Progress,
) -> None:
    """Train `start`, or new networks, on the frames; without any, on the simulator alone. A stopped run resumes."""
    enhanced = start is not None and start.card.enhanced
    if start and enhanced:
        copy_model(start.folder / ENHANCER_FOLDER, folder / ENHANCER_FOLDER)
    for architecture, name, simulated, task in PARTS:
        keras.utils.set_random_seed(seed)
        model, batches = architecture.build(), simulated()
        if start:
            load_weights(start.folder / name, model)
        earlier = read_card(start.folder / name, ZygoteCard).steps if start and not frames else 0
        if frames:
            enhance = start.enhance if start else lambda plane: plane
            batches = _mixed(labelled_batches(frames, enhance, seed, close=architecture is CLOSE_UP), batches)
            schedule = ON_LABELS
        else:
            batches = _after(earlier, batches)
            schedule = (FURTHER if start else FROM_NOTHING)[architecture]
        schedule = replace(schedule, steps=steps or schedule.steps)
        with ThreadPoolExecutor(1) as maker:
            fit(
                model,
                architecture.loss,
                _ahead(batches, maker),
                schedule,
                checkpoint_in(folder / name),
                progress,
                task=task,
            )
        labelled = len(frames) + (start.card.labelled_frames if start else 0)
        card = ZygoteCard(
            workflow="zygote", labelled_frames=labelled, steps=earlier + schedule.steps, enhanced=enhanced
        )
        save_model(folder / name, model, card)


def _ahead(batches: Callable[[int], ExampleBatch], maker: ThreadPoolExecutor) -> Callable[[int], ExampleBatch]:
    """The next batches are made while this one is learnt from."""
    coming: dict[int, Future[ExampleBatch]] = {}

    def batch(step: int) -> ExampleBatch:
        for later in range(step, step + BATCHES_AHEAD):
            coming[later] = coming.get(later) or maker.submit(batches, later)
        return coming.pop(step).result()

    return batch


def _after(steps: int, batches: Callable[[int], ExampleBatch]) -> Callable[[int], ExampleBatch]:
    """Skip the batches that a model has already learnt from."""
    return lambda step: batches(steps + step)


def _mixed(
    own: Callable[[int], ExampleBatch], simulated: Callable[[int], ExampleBatch]
) -> Callable[[int], ExampleBatch]:
    return lambda step: own(step) if (step + 1) % SIMULATED_EVERY else simulated(step // SIMULATED_EVERY)
