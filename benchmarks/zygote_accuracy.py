"""The bundled zygote model: IoU on simulated embryos that it never saw, its steadiness on a real one, the enhancer."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from benchmarks.timing import REAL_DATA
from benchmarks.zygote_cases import APPEARING, GROWING, simulate_movie, true_mask
from morula.images import open_planes, write_planes
from morula.simulate.zygotes import simulate_frame
from morula.zygote import classes, train_enhancer
from morula.zygote.network import load_segmenter
from morula.zygote.outlines.class_masks import outline_frame, outline_movie
from morula.zygote.outlines.detection import detect_embryo
from morula.zygote.training.scores import STRUCTURES, overlaps

PIXEL_UM, FRAMES = 0.572, 16
FIRST_SEED = 5000
"""No training and no tuning used the seeds from here on."""
REAL_FRAMES = (10, 30, 60, 70, 80)


def _jpeg(image, quality):
    Image.fromarray(image).save(stored := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(stored))


def _poor(image):
    noise = np.random.default_rng(int(image.sum())).normal(0, 0.08 * np.median(image), image.shape)
    return _jpeg(np.clip(ndimage.gaussian_filter(image / 1, 1) + noise, 0, 255).astype(np.uint8), 60)


MOVES = {
    "mirrored": lambda plane, order: plane[::-1],
    "turned by 130 degrees": lambda plane, order: ndimage.rotate(
        plane, 130, reshape=False, order=order, mode="nearest"
    ),
    "shifted": lambda plane, order: ndimage.shift(plane, (61, -103), order=0, mode="nearest"),
}
CHANGES = {
    "twice as bright": lambda image: np.minimum(image * 2.0, 255),
    "half the contrast": lambda image: image // 2 + 60,
    "blurred by 0.7 um": lambda image: ndimage.gaussian_filter(image, 1.2),
    "JPEG at quality 50": lambda image: _jpeg(image, 50),
    "noisy and blurred": _poor,
}


def run(quick: bool) -> Iterator[dict[str, object]]:
    segment, seeds = load_segmenter(), range(FIRST_SEED, FIRST_SEED + (3 if quick else 40))

    def outlined(image, model=segment):
        return outline_frame(model(image, PIXEL_UM), PIXEL_UM, image)

    together, young, grown, alone, whole = [], [], [], [], []
    for seed in seeds:
        movie = [frame for frame in simulate_movie(seed, FRAMES) if frame.cells == 1]
        maps, truths = [segment(frame.image, PIXEL_UM) for frame in movie], [true_mask(frame) for frame in movie]
        detections = [detect_embryo(one, PIXEL_UM, frame.image) for one, frame in zip(maps, movie, strict=True)]
        masks = list(outline_movie(detections, maps[0].shape, PIXEL_UM))
        for t in range(len(movie)):
            together.append(overlaps(masks[t], truths[t]))
            (grown if t / FRAMES >= APPEARING + GROWING else young).append(together[-1])
            whole.append(overlaps(masks[t], np.where(truths[t] == classes.HIDDEN, classes.ZONA, truths[t])))
            alone.append(overlaps(outline_frame(maps[t], PIXEL_UM, movie[t].image), truths[t]))
    yield _row(f"simulated: {len(seeds)} movies", together)
    yield _row("simulated: the same, while pronuclei are young", young)
    yield _row("simulated: the same, once pronuclei are grown", grown)
    yield _row("simulated: the same, with zona under the rim", whole)
    yield _row("simulated: the same, each frame alone", alone)
    hard = [one for one in map(simulate_frame, range(seeds.start, seeds.start + 5 * len(seeds))) if _measurable(one)]
    yield _row(
        "simulated: single frames, faint pronuclei too", [overlaps(outlined(f.image), true_mask(f)) for f in hard]
    )

    if (folder := REAL_DATA / "zygote" / "AA83-7").is_dir():
        planes = open_planes(folder)
        pairs = [(image, outlined(image)) for image in planes.stream(planes.numbers.index(t) for t in REAL_FRAMES)]
        for name, move in MOVES.items():
            scores = [overlaps(outlined(move(image, 3)), move(mask, 0)) for image, mask in pairs]
            yield _row(f"real, against its own outlines: {name}", scores)
        for name, change in CHANGES.items():
            scores = [overlaps(outlined(change(image)), mask) for image, mask in pairs]
            yield _row(f"real, against its own outlines: {name}", scores)

    if not quick:
        scenes = [simulate_movie(seed, 2)[1] for seed in seeds]
        with tempfile.TemporaryDirectory() as scratch:
            unlabelled = (_poor(simulate_frame(seed, 320).image) for seed in range(100))
            write_planes(Path(scratch, "poor.tif"), unlabelled, 100)
            trained = train_enhancer(Path(scratch, "poor.tif"), Path(scratch, "model"), pixel_size=PIXEL_UM)
            models = {"no enhancer": segment, "enhancer": load_segmenter(trained.folder)}
        for kind, change in {"clean": np.asarray, "noisy and blurred": _poor}.items():
            for name, model in models.items():
                scores = [overlaps(outlined(change(one.image), model), true_mask(one)) for one in scenes]
                yield _row(f"simulated, {kind}: {name}", scores)


def _measurable(frame) -> bool:
    return frame.cells == 1 and not frame.blurred


def _row(name: str, scores: list[dict[str, float]]) -> dict[str, object]:
    table = pd.DataFrame(scores)
    means = {f"{part} IoU (median)": f"{table[part].mean():.3f} ({table[part].median():.3f})" for part in STRUCTURES}
    return {"set": name, "frames": len(table), **means}
