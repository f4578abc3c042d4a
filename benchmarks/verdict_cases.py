"""Inputs with a known verdict, made from the real stacks or from nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage
from scipy.spatial import KDTree

import morula
from benchmarks.timing import REAL_DATA
from morula.images import VoxelSize
from morula.results.manifest import Verdict

Stacks = Callable[[], list[np.ndarray]]
USUAL = (2.0, 0.832, 0.832)
MOUSE = (1.75, 0.8, 0.8)
SETS: dict[str, tuple[str, slice, VoxelSize]] = {
    "worm": ("worm_movie/images", slice(70, 73), (1.0, 0.44, 0.44)),
    "early worm": ("worm_movie/images", slice(0, 4), (1.0, 0.44, 0.44)),
    "mouse_dim": ("mouse_dim/images", slice(3), USUAL),
    "mouse_stacks": ("mouse_stacks/embryo10/images", slice(7), MOUSE),
    "organoid": ("organoid/images", slice(2), (2.0, 0.26, 0.26)),
    "fly": ("fly_movie", slice(3), (2.03, 0.406, 0.406)),
    "fixed_blastocysts": ("fixed_blastocysts", slice(4), (2.0, 0.48, 0.48)),
    "organoid_stacks": ("organoid_stacks/images", slice(4), (5.0, 0.6, 0.6)),
}
UNRELATED = ("mouse_stacks", "fixed_blastocysts", "organoid_stacks")
EMBRYOS = ("worm", "mouse_dim", "mouse_stacks")


@dataclass(frozen=True)
class Case:
    name: str
    stacks: Stacks
    voxel_size: VoxelSize
    states: Sequence[str]
    """Those that are right."""
    cause: str | None = None
    tracked: bool = False

    def verdict(self, folder: Path) -> Verdict:
        (folder / "movie").mkdir()
        for t, stack in enumerate(self.stacks()):
            tifffile.imwrite(folder / "movie" / f"t{t}.tif", stack, photometric="minisblack")
        morula.segment_movie(folder / "movie", folder / "out", voxel_size=self.voxel_size)
        if self.tracked:
            morula.track_nuclei(folder / "out")
        return morula.open_results(folder / "out").manifest.verdict

    def is_right(self, verdict: Verdict) -> bool:
        return verdict.state in self.states and self.cause in (None, *verdict.causes)


def real(name: str) -> list[np.ndarray]:
    folder, frames, _ = SETS[name]
    return [tifffile.imread(path) for path in sorted((REAL_DATA / folder).glob("*.tif"))[frames]]


def negative(name: str) -> list[np.ndarray]:
    return [stack.max() - stack for stack in real(name)[-2:]]


def halved(name: str, axis: int, side: int) -> list[np.ndarray]:
    """Cut through the middle of the last stack's light."""
    stacks = real(name)[-2:]
    smooth = ndimage.gaussian_filter(stacks[-1].astype(np.float32), 2)
    middle = int(np.median(np.nonzero(smooth > np.percentile(smooth, 99.5))[axis]))
    return [np.split(stack, [middle], axis)[side] for stack in stacks]


def noise(blur: float) -> list[np.ndarray]:
    white = np.random.default_rng(0).normal(1000, 200, (2, 30, 96, 96))
    return list(ndimage.gaussian_filter(white, (0, blur, blur, blur)).astype(np.uint16))


def membranes(cells: int, cytoplasm: float) -> list[np.ndarray]:
    """The walls between the cells of a ball 80 micrometres wide."""
    rng, shape = np.random.default_rng(cells), (50, 120, 120)
    places = (np.indices(shape).reshape(3, -1).T - np.divide(shape, 2)) * USUAL
    radius = np.linalg.norm(places, axis=1)
    nearest, second = KDTree(rng.choice(places[radius < 34], cells)).query(places, 2)[0].T
    from_wall = np.minimum(np.where(radius < 40, (second - nearest) / 2, np.inf), np.abs(radius - 40))
    light = np.exp(-((from_wall / 1.2) ** 2)) + cytoplasm * (radius < 40)
    light = ndimage.gaussian_filter(light.reshape(shape), 0.6)
    return [(100 + rng.poisson(150 * light + 5)).astype(np.uint16) for _ in range(2)]


def cases() -> Iterator[Case]:
    doubted = ("check", "failed")
    for name, (_, _, size) in SETS.items():
        yield Case(name, partial(real, name), size, ("good", "check"), tracked=name not in UNRELATED)
    for name in UNRELATED:
        yield Case(f"{name} as a movie", partial(real, name), SETS[name][2], ("failed",), "movie", tracked=True)
    for name in (*EMBRYOS, "fly"):
        yield Case(f"{name}, negative", partial(negative, name), SETS[name][2], ("failed",), "channel")
    for name in EMBRYOS:
        z, y, x = size = SETS[name][2]
        for factor in (0.5, 2):
            wrong = (z, factor * y, factor * x)
            yield Case(f"{name}, pixels x {factor}", partial(real, name), wrong, doubted, "voxel size")
        for axis, side in np.ndindex(3, 2):
            label = f"{name}, {('first', 'second')[side]} half along {'zyx'[axis]}"
            yield Case(label, partial(halved, name, axis, side), size, doubted, "field")
    for blur in (0, 1.5):
        yield Case(f"noise, blurred by {blur}", partial(noise, blur), USUAL, ("failed",), "channel")
    for cells, cytoplasm in ((8, 0), (30, 0.2), (100, 0)):
        yield Case(f"membranes of {cells} cells", partial(membranes, cells, cytoplasm), USUAL, ("failed",), "channel")
