import shutil

import numpy as np
import pytest
import zarr

import morula.stage
from morula.stage.annotations import read_annotations
from morula.stage.timeline import frame_labels
from tests.stage.toys import STAGES, toy_movie


@pytest.fixture(scope="session")
def authors(data, tmp_path_factory):
    """Toy movies, stored and named as the authors' images are: for some rows of each real file, the faulty ones too."""
    folder = tmp_path_factory.mktemp("zenodo")
    for name, rows in (("training", (0, 22, 37, 45, 53, 54, 76)), ("test", (10, 55))):
        shutil.copyfile(data / "nematode" / f"{name}_annotations.csv", folder / f"{name}.csv")
        listed = list(read_annotations(folder / f"{name}.csv").intervals.items())
        for embryo, intervals in (listed[row] for row in rows):
            movie = toy_movie(frame_labels(intervals, STAGES, intervals[-1].end + 3))[:, None, None]
            path = embryo.path(folder / "unpacked" / "cropped_embryos")
            zarr.create_array(path, data=movie.astype(np.uint16), chunks=movie.shape, zarr_format=2)
    return folder


@pytest.fixture(scope="session")
def trained(authors, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    return morula.stage.train(authors, folder, annotations=authors / "training.csv", input_size=64, steps=50)
