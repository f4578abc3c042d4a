"""`morula zygote train`."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from morula.errors import MorulaError
from morula.progress import Progress, silent
from morula.results.digests import digest
from morula.zygote.network import load_segmenter
from morula.zygote.training.folder import Job, holding, is_trained
from morula.zygote.training.labelled import key_of, list_embryos, read_labelled


@dataclass(frozen=True)
class Trained:
    """A finished model."""

    folder: Path
    learnt_from: str

    def lines(self) -> list[str]:
        """What to tell the user."""
        return [
            f"Learnt from {self.learnt_from}. The model is in {self.folder}.",
            "It is not scored: `morula zygote evaluate` does that. To use it:",
            f"  morula zygote measure MOVIE -o OUT --model {shlex.quote(str(self.folder))}",
        ]


def train(
    labels: str | Path | Sequence[str | Path],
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
) -> Trained:
    """Teach `model`, or the bundled one, your labelled frames. The same call resumes.

    `labels` are corrected results folders, or tables of embryos; `images` and `masks` are pairs of movies. With
    `simulated` and neither, new networks learn from the simulator alone, as the bundled ones did.
    """
    labels, output = [labels] if isinstance(labels, str | Path) else labels, Path(output)
    if simulated and (labels or images or masks or model):
        raise MorulaError("--simulated starts from nothing and takes no labels. Leave out either it or them.")
    start = None if simulated else load_segmenter(Path(model) if model else None)
    frames = [] if simulated else read_labelled(list_embryos(labels, images, masks), pixel_size)
    inputs = digest(key_of(frames), start and start.key)
    with holding(output, Job(command="train", inputs=inputs, settings={"steps": steps, "seed": seed})):
        if not is_trained(output):
            from morula.zygote.training.teaching import teach

            teach(output, start, frames, steps, seed, progress)
    embryos = len({one.embryo for one in frames})
    own = f"{len(frames):,} frame{'s' * (len(frames) > 1)} of {embryos} embryo{'s' * (embryos > 1)}"
    return Trained(output, own if frames else "simulated frames")
