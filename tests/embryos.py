"""Small named embryos with known lineages. `true_t` and `true_label` name each nucleus's true parent."""

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from morula.lineage import POSITION
from morula.simulate import simulate_embryo

DETECTIONS = ["t", "label", *POSITION, "volume_um3"]


def steady(cells=12, frames=12, seed=0, jitter=0.7):
    """Cells that only jostle. A cell keeps its label."""
    rng = np.random.default_rng(seed)
    places = [np.zeros(3)]
    while len(places) < cells:
        place = rng.uniform(-1, 1, 3) * 17 * np.cbrt(cells)
        if 20 < np.linalg.norm(places - place, axis=1).min() < 26 and np.linalg.norm(place) < 17 * np.cbrt(cells):
            places.append(place)
    position = np.array(places) + rng.normal(0, jitter, (frames, cells, 3)).cumsum(0)
    t, label = np.mgrid[:frames, 1 : cells + 1].reshape(2, -1)
    volume = 1500 * rng.lognormal(0, 0.1, cells) * rng.lognormal(0, 0.04, (frames, cells))
    nuclei = pd.DataFrame(position.reshape(-1, 3), columns=POSITION).assign(t=t, label=label, volume_um3=volume.ravel())
    return nuclei[DETECTIONS].assign(true_t=t - 1, true_label=np.where(t > 0, label, 0))


def at(nuclei, t, label):
    """A mask. `t` is one frame or several."""
    return nuclei.t.isin(np.atleast_1d(t)) & (nuclei.label == label)


def tumbling(nuclei, seed=0):
    """Each frame is turned any way at all, and shifted."""
    rng, turned = np.random.default_rng(seed), nuclei.copy()
    for _, frame in nuclei.groupby("t"):
        moved = Rotation.random(rng=rng).apply(np.array(frame[POSITION])) + rng.normal(0, 10, 3)
        turned.loc[frame.index, POSITION] = moved
    return turned


def dividing(nuclei, t, label, axis=(0, 0, 1)):
    """The cell has become two by frame `t`. The second daughter is `label + 100`."""
    nuclei = nuclei.copy()
    later = (nuclei.t >= t) & (nuclei.label == label)
    nuclei.loc[later, "volume_um3"] *= np.where(nuclei.t[later] == t, 0.35, 0.5)
    sister = nuclei[later].assign(label=label + 100, true_label=np.where(nuclei.t[later] == t, label, label + 100))
    nuclei.loc[later, POSITION] += 10 * np.array(axis)
    sister[POSITION] -= 10 * np.array(axis)
    return pd.concat([nuclei, sister], ignore_index=True)


def two_divisions_at_once():
    return dividing(dividing(steady(), 6, 3), 6, 8, axis=(0, 1, 0))


def missed(nuclei, frames, label):
    nuclei = nuclei[~at(nuclei, frames, label)].copy()
    nuclei.loc[at(nuclei, max(frames) + 1, label), "true_t"] = min(frames) - 1
    return nuclei


def empty_frame():
    nuclei = steady()
    return nuclei[nuclei.t != 5].assign(true_t=lambda table: table.true_t.replace(5, 4))


def split(nuclei, frames, label):
    """A smaller piece, `label + 200`, comes off the nucleus."""
    nuclei, whole = nuclei.copy(), at(nuclei, frames, label)
    piece = nuclei[whole].assign(label=label + 200, true_label=0)
    piece[["x_um", "volume_um3"]] = piece[["x_um", "volume_um3"]] * [1, 0.35] + [4.5, 0]
    nuclei.loc[whole, ["x_um", "volume_um3"]] = nuclei.loc[whole, ["x_um", "volume_um3"]] * [1, 0.65] - [2.4, 0]
    return pd.concat([nuclei, piece], ignore_index=True)


def merged_pair(frames=(5, 6)):
    """Cell 99 lies against cell 1, and shares its label in these frames."""
    nuclei = steady()
    beside = nuclei[nuclei.label == 1].assign(label=99, true_label=lambda table: np.where(table.t > 0, 99, 0))
    beside[["y_um", "volume_um3"]] = beside[["y_um", "volume_um3"]] * [1, 0.7] + [12, 0]
    both = at(nuclei, frames, 1)
    nuclei.loc[both, ["y_um", "volume_um3"]] = nuclei.loc[both, ["y_um", "volume_um3"]] * [1, 1.7] + [4.9, 0]
    return missed(pd.concat([nuclei, beside], ignore_index=True), frames, 99)


def with_speck(nuclei, place, frames=None, label=300):
    """Something small that stays in one place."""
    t = np.unique(nuclei.t) if frames is None else np.array(frames)
    speck = pd.DataFrame({"t": t, "label": label, **dict(zip(POSITION, map(float, place), strict=True))})
    speck = speck.assign(volume_um3=150.0, true_t=t - 1, true_label=np.where(t > t[0], label, 0))
    return pd.concat([nuclei, speck], ignore_index=True)


def simulated(**options):
    """A developing embryo's centroids and volumes."""
    nuclei = simulate_embryo(**options).lineage.nuclei
    return nuclei[DETECTIONS].assign(true_t=nuclei.t - 1, true_label=nuclei.parent_label.fillna(0).astype(int))


def links(nuclei):
    """As `{child: parent}`: those that were found, or else the true ones."""
    columns = ["parent_t", "parent_label"] if "parent_t" in nuclei else ["true_t", "true_label"]
    linked = nuclei[nuclei[columns[1]].fillna(0) > 0]
    return {(t, label): tuple(parent) for t, label, *parent in linked[["t", "label", *columns]].to_numpy(int).tolist()}
