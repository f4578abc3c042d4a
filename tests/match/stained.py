"""Simulated embryos that are filmed, and then fixed and stained."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import tifffile

import morula
from morula.images import write_labels
from morula.images.tiff import write_tiff
from morula.lineage import KEY, POSITION, Lineage
from morula.simulate import Microscope, render, simulate_embryo
from morula.tables import write_table
from tests.match.fixation import ADDED, Fixation

FRAMES = 12
LIVE = Microscope(shape=(60, 144, 144))
CONFOCAL = Microscope(shape=(66, 150, 150), voxel_size=(1.5, 0.7, 0.7), brightness=200, fading_um=70)


@cache
def filmed(seed=1, cells=56):
    return simulate_embryo(seed=seed, frames=FRAMES, start_cells=cells, polar_bodies=0)


def last_nuclei(seed=1, cells=56):
    return filmed(seed, cells).lineage.nuclei.query(f"t == {FRAMES - 1}").reset_index(drop=True)


def tracked(folder, seed=1):
    """A results folder from a table of positions."""
    write_table(table := folder.with_suffix(".csv"), filmed(seed).lineage.nuclei[[*KEY, *POSITION, "volume_um3"]])
    morula.track_nuclei(table, folder, interval=15)
    return folder


def fixed(seed=1, fixation=Fixation()):  # noqa: B008
    """The stained nuclei, with the label that each has in the movie as `truth`. Cdx2 marks the TE."""
    live, random = last_nuclei(seed), np.random.default_rng(seed)
    points, source = fixation.apply(live[POSITION].to_numpy(), random)
    own = live.reindex(source).reset_index(drop=True)
    table = pd.DataFrame(points, columns=POSITION).assign(label=np.arange(len(points)) + 101)
    level = np.where(own["fate"] == "TE", 100, 8) * random.lognormal(0, 0.2, len(own))
    return table.assign(Cdx2=level, truth=own["label"].where(source != ADDED))


def write_stained_table(path, table):
    write_table(path, table.drop(columns="truth"))
    return path


def write_filmed(folder, seed=1):
    """The last two frames, in `folder/images` and `folder/truth`."""
    for t in (FRAMES - 2, FRAMES - 1):
        rendering = render(filmed(seed), t, LIVE)
        write_tiff(folder / "images" / f"f{t}.tif", rendering.image, LIVE.voxel_size)
        write_labels(folder / "truth" / f"f{t}.tif", rendering.labels, LIVE.voxel_size)


def write_stained_stack(path, table, seed=1):
    """An OME-TIFF with the channels Cdx2 and DAPI. Returns its true labels."""
    bodies = {body.label: body for body in filmed(seed).bodies[-1]}
    shrunk = [
        replace(body, label=row.label, centre=np.array([row.z_um, row.y_um, row.x_um]), radii=0.8 * body.radii)
        for row in table.itertuples()
        for body in [bodies.get(row.truth, bodies[1])]
    ]
    nuclei = table.assign(t=0, parent_t=None, parent_label=None, signal=table["Cdx2"] / 50)
    rendering = render(replace(filmed(seed), lineage=Lineage(nuclei), bodies=[shrunk]), 0, CONFOCAL)
    sizes = {f"PhysicalSize{axis}": size for axis, size in zip("ZYX", CONFOCAL.voxel_size, strict=True)}
    metadata = {"axes": "CZYX", "Channel": {"Name": ["Cdx2", "DAPI"]}, **sizes}
    tifffile.imwrite(path, np.stack([rendering.signal, rendering.image]), ome=True, metadata=metadata)
    return rendering.labels
