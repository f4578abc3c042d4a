"""The flawed movie with a signal from a second camera, and with a doubt between two parents."""

import numpy as np
import pandas as pd

from morula.images.tiff import write_tiff
from morula.pipeline.measure import update_measurements
from morula.pipeline.paired_movies import attach_signals
from morula.results import writing
from tests.correct.flawed import MICROSCOPE

SHIFT = (5, -7)
BACKGROUND, LEVEL = 100, 1000


def add_signal(flawed, folder):
    """Cdx2 is in the nuclei with odd labels, mirrored and shifted, and was not imaged in the last frame."""
    for t, truth in list(flawed.truth.items())[:-1]:
        image = np.roll(BACKGROUND + LEVEL * (truth % 2), SHIFT, (1, 2))[..., ::-1].astype(np.uint16)
        write_tiff(folder / "cdx2" / f"f{t}.tif", image, MICROSCOPE.voxel_size)
    with writing(flawed.results) as results:
        attach_signals(results, {"Cdx2": folder / "cdx2"})
        update_measurements(results, camera_shift="{},{},mirror-x".format(*SHIFT))


def add_rival(flawed):
    """The nucleus after the missed one gets the greatest doubt. Return it, its parent and the rival parent."""
    child = next(child for child, parent in flawed.parents.items() if parent == flawed.missed)
    parent, rival = flawed.parents[flawed.missed], (flawed.missed[0], flawed.missed[1] % 8 + 1)
    reason = "Linked to nucleus {1} of frame {0}, but it could be the same cell as nucleus {3} of frame {2}."
    place = np.multiply(flawed.centre(child), MICROSCOPE.voxel_size)
    with writing(flawed.results) as results:
        review = results.review()
        row = [*child, 0.9, "link", reason.format(*parent, *rival), "link", *rival, *place, None]
        results.write_table("review.csv", pd.concat([pd.DataFrame([row], columns=review.columns), review]))
    return child, parent, rival
