"""Training by a recipe, and writing the weights into a model's folder."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from morula.folders.digests import digest
from morula.folders.sources import sample_digest
from morula.progress import Progress, counted
from morula.segment import Model
from morula.segment.config import Config
from morula.train.batches import PatchBatches
from morula.train.folder import read_settings, write_settings
from morula.train.labelled import LabelledFrame
from morula.train.recipes import Recipe

WEIGHTS = "weights_best.h5"


def fit_recipe(
    recipe: Recipe,
    base: Model | None,
    draft: Path,
    steps: int,
    minutes: float | None,
    seed: int,
    progress: Progress,
    snapshots: Sequence[float] = (),
) -> tuple[int, float]:
    """The steps and the seconds that it took. At each share of the run in `snapshots`, the weights are also kept."""
    from morula.networks.training import Schedule, fit
    from morula.train.network import TrainableNetwork, new_config

    settings = read_settings(base) if base else new_config(recipe.voxel_size)
    config = base.config if base else Config.model_validate(settings)
    network = TrainableNetwork(config, base.weights if base else None, seed)
    write_settings(draft, settings, recipe.input)
    scenes = recipe.scenes(network.layout.patch, partial(counted, task="Reading frames", progress=progress))
    key = digest(base and base.key, recipe.input, seed, *map(_content, recipe.frames))

    def before_step(task: str, done: int, total: int) -> None:
        for share in snapshots:
            if done >= share * total and not snapshot_path(draft, share).exists():
                network.write_weights(snapshot_path(draft, share))
        progress(task, done, total)

    batches = PatchBatches(scenes, network.layout, recipe.input, seed)
    schedule, checkpoint = Schedule(steps, recipe.learning_rate, minutes), draft.with_name(f"checkpoint-{key}.npz")
    run = fit(network.model, network.losses, batches, schedule, checkpoint, before_step)
    network.write_weights(draft / WEIGHTS)
    return run.steps, run.seconds


def snapshot_path(draft: Path, share: float) -> Path:
    """Beside the draft, where it outlasts an interruption."""
    return draft.with_name(f"snapshot-{share:g}.h5")


def _content(frame: LabelledFrame) -> str:
    labels = frame.read_labels()
    with frame.open() as volume:
        image = sample_digest(volume, labels)
    return digest(frame.name, frame.voxel_size, image, labels.offset, labels.voxels.tobytes())
