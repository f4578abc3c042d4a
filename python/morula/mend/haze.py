"""Labels on lumps of haze, such as yolk: they hardly stand out from it, and the network sees them only now and then.

Neither sign is enough. Deep nuclei are as faint, but descend from clear ones or are seen throughout. So a whole family
is judged: a first nucleus with all its descendants.
"""

import numpy as np
import pandas as pd
from scipy import ndimage

from morula.arrays import Bools
from morula.images.regions import region_around
from morula.lineage import KEY, NO_PARENT, Lineage, Status
from morula.lineage.mending import Mending
from morula.mend.draft import DraftFrame, MovieDraft
from morula.mend.search import SHELL
from morula.segment.resampling import binned

STEADY = 0.75
"""A family that the network sees in this share of the frames with nuclei is no haze, however faint."""
HAZY_RIM = 0.75
"""The light around a label over that inside it. Real nuclei have 0.2 to 0.6, and 0.7 deep in a worm embryo."""
SAMPLES = 5
"""So many of a family's nuclei are looked at."""
DARK_PERCENTILE = 10
"""The percentile of the light in the box around a frame's labels that counts as none."""
DARK_STEP = 4
"""The dark level is read from the means of squares with so many pixels along a side, which have less noise."""
LEAST_RIM_VOXELS = 1.5
"""The least reach of the rim around a label, so that a tiny label has voxels in it."""


def find_haze(draft: MovieDraft, lineage: Lineage, accepted: Bools) -> Bools:
    """Which nuclei of the lineage belong to a family of haze. The `accepted` ones are the network's labels."""
    nuclei = lineage.nuclei[KEY].assign(family=lineage.origins(lineage.parents != NO_PARENT))
    # Another embryo's nuclei are not linked, so each would be a family that is seen once.
    ours = nuclei[accepted & (lineage.nuclei["status"] != Status.OTHER_EMBRYO)]
    unsteady = ours[ours.groupby("family")["t"].transform("nunique") < STEADY * ours["t"].nunique()]
    # A family that reaches into a frame which a person has worked on may be theirs.
    unsteady = unsteady[~unsteady["family"].isin(nuclei["family"][nuclei["t"].isin(draft.fixed)])]
    members = unsteady.groupby("family")
    sample = unsteady[members.cumcount() % np.ceil(members["t"].transform("size") / SAMPLES) == 0]
    rims = pd.Series(np.nan, sample.index)
    for t in sample["t"].unique().tolist():
        with draft.frame(t) as frame:
            dark, labels = _dark_level(frame), sample.loc[sample["t"] == t, "label"]
            rims.loc[labels.index] = np.array([_rim(frame, label, dark) for label in labels])
    return (nuclei["family"].map(rims.groupby(sample["family"]).median()) > HAZY_RIM).to_numpy()


def remove_labels(draft: MovieDraft, nuclei: pd.DataFrame) -> None:
    """Give the voxels of these nuclei to the background."""
    for t in nuclei["t"].unique().tolist():
        with draft.frame(t) as frame:
            for label in nuclei.loc[nuclei["t"] == t, "label"].tolist():
                frame.add(Mending.REMOVED, frame.labels.only(label), label, 0)


def _dark_level(frame: DraftFrame) -> float:
    image = frame.image(frame.labels.region)
    assert image is not None
    z, y, x = np.minimum((1, DARK_STEP, DARK_STEP), image.shape).tolist()
    return float(np.nanpercentile(binned(image.astype(np.float32), (z, y, x)), DARK_PERCENTILE))


def _rim(frame: DraftFrame, label: int, dark: float) -> float:
    own, size = frame.labels.only(label), np.array(frame.voxel_size)
    radius = float(np.cbrt(np.count_nonzero(own.voxels) * size.prod() * 0.75 / np.pi))
    inner, outer = (np.subtract(SHELL, 1) * radius).tolist()
    outer = max(outer, LEAST_RIM_VOXELS * size.min())
    region = region_around(own.shape, own.corners, outer / size)
    labels, image = frame.labels.read(region), frame.image(region)
    assert image is not None
    distance = ndimage.distance_transform_edt(labels != label, size)
    shell = image[(labels == 0) & (distance > inner) & (distance < outer)]
    inside = float(image[labels == label].mean()) - dark
    return (float(shell.mean()) - dark) / inside if shell.size and inside > 0 else np.nan
