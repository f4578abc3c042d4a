"""`morula zygote train`: from labelled frames to a model's folder."""

from collections.abc import Sequence
from pathlib import Path

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest
from morula.folders.training import TrainingRecord, training_in
from morula.mentions import option
from morula.networks.folder import is_model
from morula.networks.outcome import Training
from morula.networks.settings import check_training
from morula.progress import Progress, silent
from morula.words import count
from morula.zygote.network import load_segmenter
from morula.zygote.training.labelled import key_of, read_labelled
from morula.zygote.training.sources import list_embryos


def train(
    labels: Paths,
    output: str | Path,
    *,
    images: Sequence[str] = (),
    masks: Sequence[str] = (),
    pixel_size: float | None = None,
    model: str | Path | None = None,
    simulated: bool = False,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Training[None]:
    """Fine-tune `model`, or the bundled one, on your labelled frames. The same call resumes.

    `labels` are corrected results folders, or tables of embryos; `images` and `masks` are pairs of movies. With
    `simulated` and neither, `model` learns from the simulator alone; without a `model`, new networks do.
    """
    labels, output = paths(labels), Path(output)
    check_training(steps, None, seed)
    require_extra("train", "Training")
    if simulated and (labels or images or masks):
        raise MorulaError(f"{option('simulated')} takes no labels. Leave out either it or them.")
    start = None if simulated and not model else load_segmenter(Path(model) if model else None)
    frames = [] if simulated else read_labelled(list_embryos(labels, images, masks), pixel_size)
    key = digest("train", key_of(frames), start and start.key, steps, seed)
    with training_in(output, TrainingRecord(key=key)):
        if not is_model(output):
            from morula.zygote.training.fitting import fit_model

            fit_model(output, start, frames, steps, seed, progress)
    own = f"{count(len(frames), 'frame')} of {count(len({one.embryo for one in frames}), 'embryo')}"
    return unscored_training(output, own if frames else "simulated frames")


def unscored_training(folder: Path, learnt_from: str) -> Training[None]:
    """Describe a finished zygote model. Scoring one is a command of its own, which holds out whole patients."""
    return Training(
        folder=folder,
        learnt_from=learnt_from,
        notes=["The model is not scored. `morula zygote evaluate` does that."],
    )
