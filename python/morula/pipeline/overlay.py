"""The pictures of a results folder's images: cuts with outlines, and the registered overlay movie."""

import base64
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from functools import partial

import numpy as np
from PIL import Image

from morula import __version__
from morula.analyse.analysis import Analysis
from morula.arrays import Floats
from morula.atomic import replacing, write_text
from morula.folders.digests import digest
from morula.images import Frame
from morula.lineage import POSITION
from morula.pipeline.workers import start_workers
from morula.progress import Progress, counted
from morula.register.transforms import poses_at, registered_positions
from morula.report.embryo.outlines import Cut, cut_through
from morula.report.embryo.overlay import Viewpoint, field_of_view, movie_palette, overlay_frame
from morula.report.embryo.terms import Clock, clone_colours
from morula.results import Results
from morula.results.folder import OVERLAY

CUT_FRAMES = 4
QUICK_FRAMES, QUICK_VOXELS = 60, 2.5e8
"""A movie within both takes about a second, and is made without being asked for."""
FRAME_MS = 120
PAGE_FRAMES = 220
"""At most so many frames are also held in the page."""
PAGE_BYTES = 6_000_000
PAGE_QUALITY = 60


def frame_cuts(results: Results, images: Mapping[int, Frame]) -> dict[int, list[Cut]]:
    """A few frames with nuclei, evenly spread."""
    frames, cuts = results.nuclei()["t"].unique().tolist(), {}
    for place in np.unique(np.linspace(0, len(frames) - 1, CUT_FRAMES if frames else 0).round().astype(int)):
        t = frames[place]
        if (labels := results.labels.read(t)).voxels.size:
            with images[t].open() if t in images else nullcontext() as volume:
                cuts[t] = cut_through(labels, volume, results.voxel_size)
    return cuts


def update_overlay(
    results: Results, analysis: Analysis, images: Mapping[int, Frame], wanted: bool | None, progress: Progress
) -> dict[int, str]:
    """The movie's frames as data addresses, by frame number. One that is out of date is made again, or removed."""
    frames, path, kept = results.manifest.frames, results.path / OVERLAY, results.work / "overlay.json"
    labels = [results.labels.digest(t) for t in frames]
    key = digest(__version__, results.step("track").key, labels, results.manifest.interval_min)
    with suppress(FileNotFoundError, ValueError):
        stored = json.loads(kept.read_bytes())
        if stored["key"] == key and path.exists() and (stored["imaged"] or not images):
            return {int(t): address for t, address in stored["frames"].items()}
    results.discard(OVERLAY)
    quick = len(frames) <= QUICK_FRAMES and len(frames) * np.prod(results.manifest.shape or 0) <= QUICK_VOXELS
    if not (quick if wanted is None else wanted) or len(frames) < 2 or analysis.nuclei.empty:
        return {}

    addresses: dict[int, str] = {}
    in_page = set(frames[:: -(-len(frames) // PAGE_FRAMES)])

    def pictures() -> Iterator[Image.Image]:
        for t, picture in _draw_frames(results, analysis, images, progress):
            if t in in_page:
                picture.save(packed := io.BytesIO(), "WEBP", quality=PAGE_QUALITY, method=1)
                addresses[t] = "data:image/webp;base64," + base64.b64encode(packed.getvalue()).decode()
            yield picture.quantize(palette=movie_palette(), dither=Image.Dither.NONE)

    rest = pictures()
    with results.guarding(OVERLAY), replacing(path) as draft:
        next(rest).save(draft, save_all=True, append_images=rest, duration=FRAME_MS, loop=0, optimize=False)
    addresses = dict(list(addresses.items())[:: -(-sum(map(len, addresses.values())) // PAGE_BYTES)])
    write_text(kept, json.dumps({"key": key, "imaged": bool(images), "frames": addresses}))
    return addresses


def _draw_frames(
    results: Results, analysis: Analysis, images: Mapping[int, Frame], progress: Progress
) -> Iterator[tuple[int, Image.Image]]:
    nuclei, transforms, clock = analysis.nuclei.copy(), results.transforms(), Clock(analysis)
    nuclei[POSITION] = registered_positions(nuclei, transforms)
    nuclei["colour"] = nuclei["track"].map(clone_colours(analysis.cells).set_axis(analysis.cells["track"]))
    middle, side = field_of_view(nuclei[POSITION].to_numpy(float))
    frames = results.manifest.frames

    def draw(t: int, pose: Floats) -> Image.Image:
        pose[:3, 3] -= middle
        camera = Viewpoint(pose, side)
        own = nuclei[nuclei["t"] == t]
        colours = dict(zip(own["label"], own["colour"], strict=True))
        caption = f"Frame {t}" + (f"   {clock.at(analysis.sources[0].name, t):.2f} h" if analysis.is_timed else "")
        with images[t].open() if t in images else nullcontext() as volume:
            return overlay_frame(results.labels.read(t), volume, results.voxel_size, camera, colours, caption)

    with start_workers() as workers:
        jobs = (partial(draw, t, pose) for t, pose in zip(frames, poses_at(transforms, frames), strict=True))
        for t, future in zip(counted(frames, "Drawing the movie", progress), workers.run(jobs), strict=True):
            yield t, future.result()
