"""A short simulated movie whose labels have one fault of each kind."""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from morula.images import Labels, write_labels
from morula.images.tiff import write_tiff
from morula.pipeline.inputs import attach_images
from morula.pipeline.label_import import import_labels
from morula.pipeline.measure import update_measurements
from morula.pipeline.track import update_tracking
from morula.pipeline.workers import start_workers
from morula.progress import silent
from morula.results import writing
from morula.simulate import Microscope, render, simulate_embryo

MICROSCOPE = Microscope(shape=(48, 120, 120))
EXTRA_LABEL = 90


@dataclass(frozen=True)
class Flawed:
    """Each nucleus is (t, label), with the truth's labels."""

    results: Path
    truth: dict
    """Each frame's true labels."""
    parents: dict
    """Each nucleus's true parent."""
    halved: tuple
    """Its right half has EXTRA_LABEL."""
    fused: tuple
    swallowed: tuple
    """It has the label of `fused`."""
    missed: tuple
    mother: tuple
    daughters: tuple

    def centre(self, nucleus):
        return tuple(np.argwhere(self.truth[nucleus[0]] == nucleus[1]).mean(axis=0))

    def wrong_links(self, lineage):
        """Nuclei whose parent is not the true one, going by where they are."""
        keys = [
            (t, int(self.truth[t][tuple(np.round(np.divide(place, MICROSCOPE.voxel_size)).astype(int))]))
            for t, *place in lineage.nuclei[["t", "z_um", "y_um", "x_um"]].itertuples(index=False)
        ]
        found = sorted((keys[row], keys[parent]) for row, parent in enumerate(lineage.parents) if parent >= 0)
        true = sorted(pair for pair in self.parents.items() if pair[0][0] in self.truth and pair[1][0] in self.truth)
        return set(found) ^ set(true)

    def copy(self, folder):
        """The same results in another folder; the movie stays where it is."""
        return Flawed(**{**vars(self), "results": shutil.copytree(self.results, folder / self.results.name)})


@cache
def flawed_once(temporary):
    return make_flawed(temporary / "flawed")


def make_flawed(folder):
    """Six frames: the halved nucleus is in the second, the fused pair in the third, the miss in the fourth."""
    embryo = simulate_embryo(seed=1, frames=30, polar_bodies=0)
    lineage = embryo.lineage
    keys = [(int(t), int(label)) for t, label in lineage.index]
    parents = {keys[row]: keys[parent] for row, parent in enumerate(lineage.parents) if parent >= 0}
    mother = next(key for key, count in zip(keys, lineage.child_counts, strict=True) if count == 2 and key[0] >= 4)
    frames = range(mother[0] - 4, mother[0] + 2)
    truth = {}
    for t in frames:
        rendering = render(embryo, t, MICROSCOPE)
        write_tiff(folder / "images" / f"f{t}.tif", rendering.image, MICROSCOPE.voxel_size)
        truth[t] = rendering.labels.read()

    def largest(t, rank):
        return t, int(np.argsort(np.bincount(truth[t].ravel())[1:])[-1 - rank]) + 1

    halved, fused, missed = largest(frames[1], 0), largest(frames[2], 2), largest(frames[3], 4)
    places = lineage.nuclei[lineage.nuclei["t"] == fused[0]].set_index("label")[["z_um", "y_um", "x_um"]]
    swallowed = fused[0], int(((places - places.loc[fused[1]]) ** 2).sum(axis=1).sort_values().index[1])
    labels = {t: voxels.copy() for t, voxels in truth.items()}
    own = np.argwhere(truth[halved[0]] == halved[1])
    labels[halved[0]][tuple(own[own[:, 2] > own[:, 2].mean()].T)] = EXTRA_LABEL
    labels[fused[0]][truth[fused[0]] == swallowed[1]] = fused[1]
    labels[missed[0]][truth[missed[0]] == missed[1]] = 0
    for t in frames:
        write_labels(folder / "labels" / f"f{t}.tif", Labels.from_array(labels[t]), MICROSCOPE.voxel_size)
    results = folder / "embryo é 1"
    make_results(folder / "images", folder / "labels", results)
    daughters = tuple(child for child, parent in parents.items() if parent == mother)
    return Flawed(results, truth, parents, halved, fused, swallowed, missed, mother, daughters)


def make_results(images, labels, results, **options):
    """Everything but the report, which takes longest."""
    with writing(results, create=True) as folder, start_workers() as workers:
        attach_images(folder, movie=images, labels=labels, **{"interval": 15, **options})
        import_labels(folder, workers, silent)
        update_tracking(folder)
        update_measurements(folder)
    return results


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def label_bytes(results):
    return {path.name: path.read_bytes() for path in (results / "labels").iterdir()}
