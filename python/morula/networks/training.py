"""The training loop of every workflow: any Keras 3 model, on any Keras back end, resumable at any checkpoint."""

import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from morula.atomic import replacing
from morula.errors import MorulaError
from morula.networks.training_optimiser import Muon
from morula.progress import Progress, silent

Batches = Callable[[int], tuple[Any, ...]]
"""A function of a step's number that gives its inputs, targets and optional sample weights, the same each time."""

WARM_UP_STEPS = 40
"""The learning rate rises over these first steps, while the optimiser's running means are still unsure."""
DECAY_SHARE = 0.6
"""The learning rate falls to zero over this last share of a run."""
CHECKPOINT_SECONDS = 60.0
"""A kill loses at most this much work, and writing a checkpoint takes a small share of it."""
LOSS_MEMORY_STEPS = 100
"""One batch's loss is noisy, so the loss that is reported is a mean over about this many steps."""


@dataclass(frozen=True)
class Schedule:
    """A run ends after `steps`, or after `minutes` if those pass first. The learning rate reaches zero either way."""

    steps: int
    learning_rate: float
    minutes: float | None = None

    def share_done(self, step: int, seconds: float) -> float:
        """Return how much of the run is done, from 0 to 1."""
        return min(1.0, max(step / self.steps, seconds / (60 * self.minutes) if self.minutes else 0))

    def rate(self, step: int, seconds: float) -> float:
        """Return the learning rate: `learning_rate * min(1, (step + 1) / WARM_UP_STEPS, share left / DECAY_SHARE)`."""
        left = 1 - self.share_done(step, seconds)
        return self.learning_rate * min(1, (step + 1) / WARM_UP_STEPS, left / DECAY_SHARE)


@dataclass
class FitState:
    """How far a training has come, counting the sittings before a resume."""

    steps: int = 0
    seconds: float = 0.0
    loss: float = 0.0
    """The running mean of the loss over about `LOSS_MEMORY_STEPS`."""


def fit(
    model: Any,
    loss: Any,
    batches: Batches,
    schedule: Schedule,
    checkpoint: Path,
    progress: Progress = silent,
    *,
    task: str = "Training",
    optimiser: Any = None,
    loss_weights: Any = None,
) -> FitState:
    """Train `model` in place. The loss, its weights and the optimiser (else Muon) are what `model.compile` takes.

    Training goes on from `checkpoint` if that exists, so its name should change with the data and the settings. It is
    written every minute, on Ctrl-C and at the end, and holds numbers alone.
    """
    optimiser = optimiser or Muon(schedule.learning_rate)
    model.compile(optimizer=optimiser, loss=loss, loss_weights=loss_weights, jit_compile=False)
    optimiser.build(model.trainable_variables)
    state = [*model.weights, *optimiser.variables]
    run = _restore(state, checkpoint) if checkpoint.exists() else FitState()
    started, saved = time.monotonic() - run.seconds, run.seconds
    try:
        while (share := schedule.share_done(run.steps, run.seconds)) < 1:
            # Where the minutes end first, the steps in all are those that this pace will reach.
            progress(task, run.steps, max(run.steps + 1, round(run.steps / share)) if share else schedule.steps)
            optimiser.learning_rate = schedule.rate(run.steps, run.seconds)
            model.reset_metrics()
            value = float(model.train_on_batch(*batches(run.steps), return_dict=True)["loss"])
            if not np.isfinite(value):
                raise MorulaError("The training diverged. Check the images for extreme values, and train again.")
            run.steps, run.seconds = run.steps + 1, time.monotonic() - started
            run.loss += (value - run.loss) / min(run.steps, LOSS_MEMORY_STEPS)
            if run.seconds - saved >= CHECKPOINT_SECONDS:
                _save(state, run, checkpoint)
                saved = run.seconds
    except KeyboardInterrupt:
        _save(state, run, checkpoint)
        raise
    _save(state, run, checkpoint)
    progress(task, run.steps, run.steps)
    return run


def use_bfloat16(layers: list[Any]) -> None:
    """Let layers compute in bfloat16, where the processor does that faster than float32. Weights stay float32."""
    features = Path("/proc/cpuinfo")
    if features.exists() and "avx512_bf16" in features.read_text():
        for layer in layers:
            layer.dtype_policy = "mixed_bfloat16"


def _save(state: list[Any], run: FitState, checkpoint: Path) -> None:
    with replacing(checkpoint) as partial, partial.open("wb") as file:
        np.savez(file, *map(keras.ops.convert_to_numpy, state), run=[run.steps, run.seconds, run.loss])


def _restore(state: list[Any], checkpoint: Path) -> FitState:
    try:
        with checkpoint.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            for index, variable in enumerate(state):
                variable.assign(saved[f"arr_{index}"])
            steps, seconds, loss = saved["run"].tolist()
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise MorulaError(f"{checkpoint} is damaged or is another network's. Delete it to start afresh.") from error
    return FitState(int(steps), seconds, loss)
