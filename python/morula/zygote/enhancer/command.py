"""`morula zygote train-enhancer`: a network that makes poor frames look like good ones, learnt without labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morula.arguments import Paths, paths
from morula.errors import MorulaError
from morula.extras import require_extra
from morula.folders.digests import digest
from morula.folders.training import TrainingRecord, checkpoint_in, training_in
from morula.images import find_planes, open_planes
from morula.mentions import option
from morula.networks.folder import copy_model, is_model, load_weights, save_model
from morula.networks.outcome import Training
from morula.networks.settings import check_training
from morula.progress import Progress, silent
from morula.zygote.network import Segmenter, load_segmenter
from morula.zygote.network.preparation import CELL_PIXELS, Pixels, prepare, rescaled
from morula.zygote.network.segmenter import CLOSE_UP_FOLDER, ENHANCER_FOLDER
from morula.zygote.training.simulated_batches import EMBRYO_FIELD_PIXELS, simulated_sample
from morula.zygote.training.train_command import unscored_training

FRAMES = 200
"""So many frames of each kind are read, spread over the movies."""
TILE_PIXELS, TILES_A_BATCH = 96, 4
"""A tile's side, which shows texture but no whole embryo, and the tiles of each kind in a batch."""
TILES_A_FRAME = 8
"""So many tiles cover most of an embryo."""
SPARE_FRAMES = 10
"""This many more frames are simulated, to make up for the blurred ones that are left out."""
STEPS = 1000
"""The default length of the training, which takes a few minutes."""

Tiles = NDArray[np.float16]


def train_enhancer(
    movies: Paths,
    output: str | Path,
    *,
    like: Sequence[str | Path] = (),
    pixel_size: float | None = None,
    model: str | Path | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Training[None]:
    """Copy `model`, or the bundled one, with an enhancer before it. No labels are needed. The same call resumes.

    The enhancer makes frames of `movies` look like those of `like`, or else like the simulator's.
    """
    check_training(steps, None, seed)
    require_extra("train", "Training")
    output, start = Path(output), load_segmenter(Path(model) if model else None)
    poor = _movie_tiles(paths(movies), pixel_size, start)
    good = _movie_tiles(like, pixel_size, start) if like else _simulated_tiles(len(poor) // TILES_A_FRAME)
    key = digest("train-enhancer", poor.tobytes(), good.tobytes(), start.key, steps, seed)
    with training_in(output, TrainingRecord(key=key)):
        if not is_model(output):
            _fit_enhancer(output, start, (poor, good), steps or STEPS, seed, progress)
    return unscored_training(output, f"{len(poor) // TILES_A_FRAME} frames without labels")


def _fit_enhancer(
    folder: Path, start: Segmenter, kinds: tuple[Tiles, Tiles], steps: int, seed: int, progress: Progress
) -> None:
    import keras

    from morula.networks.training import Schedule, fit
    from morula.zygote.enhancer.cycle_gan import LEARNING_RATE, MOMENTUM, CycleGan
    from morula.zygote.training.architecture import FRAME

    def batch(step: int) -> tuple[Any, ...]:
        generator = np.random.default_rng((seed, step))
        # Turned at random, or the judges would tell the kinds apart by the direction of the light.
        tiles = (
            [np.rot90(tile, int(generator.integers(4))) for tile in generator.choice(kind, TILES_A_BATCH)]
            for kind in kinds
        )
        return tuple(np.array(kind, np.float32) for kind in tiles), np.zeros(TILES_A_BATCH, np.float32)

    keras.utils.set_random_seed(seed)
    gan, optimiser = CycleGan(), keras.optimizers.Adam(LEARNING_RATE, MOMENTUM)
    schedule = Schedule(steps, LEARNING_RATE)
    fit(gan, lambda _, loss: loss, batch, schedule, checkpoint_in(folder), progress, optimiser=optimiser)
    card = start.card.model_copy(update={"enhanced": True})
    save_model(folder / ENHANCER_FOLDER, gan.enhancer, card.model_copy(update={"steps": steps, "labelled_frames": 0}))
    copy_model(start.folder / CLOSE_UP_FOLDER, folder / CLOSE_UP_FOLDER)
    load_weights(start.folder, network := FRAME.build())
    save_model(folder, network, card)


def _movie_tiles(sources: Sequence[str | Path], pixel_size: float | None, segment: Segmenter) -> Tiles:
    movies = [open_planes(one) for source in sources for one in find_planes(source).values()]
    generator, tiles = np.random.default_rng(0), []
    for movie in movies[:: -(-len(movies) // FRAMES) or 1]:
        if not (size := pixel_size or movie.pixel_um):
            raise MorulaError(
                f"{movie.source.path} states no size of square pixels. Give {option('pixel_size')} in micrometres."
            )
        chosen = np.unique(np.linspace(0, len(movie) - 1, max(FRAMES // len(movies), 1), dtype=int))
        for frame in movie.stream(chosen.tolist()):
            embryo = np.argwhere(segment(frame, size).coarse("embryo") > 0.5) * CELL_PIXELS
            tiles += _tiles(prepare(rescaled(frame, size)), embryo, generator)
    if not tiles:
        raise MorulaError(f"No embryo was found in {', '.join(map(str, sources)) or 'no movie'}. Check the pixel size.")
    return np.array(tiles)


def _simulated_tiles(frames: int) -> Tiles:
    generator = np.random.default_rng(0)
    samples = (simulated_sample(EMBRYO_FIELD_PIXELS, number) for number in range(frames + SPARE_FRAMES))
    sharp = (one for one in samples if not one.states["blurred"])
    return np.array(
        [tile for one in sharp for tile in _tiles(one.prepared, np.argwhere(one.depths["embryo"] > 0), generator)]
    )


def _tiles(prepared: Pixels, embryo: NDArray[np.intp], generator: np.random.Generator) -> list[Tiles]:
    """Return squares around random pixels of the embryo, channels last."""
    if not len(embryo):
        return []
    corners = np.clip(
        generator.choice(embryo, TILES_A_FRAME) - TILE_PIXELS // 2, 0, np.subtract(prepared.shape[1:], TILE_PIXELS)
    )
    return [
        np.moveaxis(prepared[:, y : y + TILE_PIXELS, x : x + TILE_PIXELS], 0, -1).astype(np.float16) for y, x in corners
    ]
