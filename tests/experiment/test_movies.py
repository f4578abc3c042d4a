"""Which entries of a folder are movies."""

import shutil

import numpy as np
import pytest
import tifffile
import zarr

from morula.errors import MorulaError
from morula.experiment.movies import find_movies, name_movies
from morula.pipeline.inputs import attach_images
from morula.results import writing


def test_folders_and_whole_movies_count_and_get_folders_of_their_own(tmp_path):
    for name, frames in {"a.tif": 2, "a/t1.tif": 1, "pooled.TIF": 2, "b é.ome.tif": 3, "still.tif": 1}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        tifffile.imwrite(tmp_path / name, np.zeros((frames, 5, 8, 8), np.uint8), metadata={"axes": "TZYX"})
    for name in "broken.tif", "notes.txt", "._a.tif", "old/x/morula.json", "old/x/labels/t1.tif", "out/y/t1.tif":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("{}")
    movies, notes = find_movies(tmp_path, tmp_path / "out")
    assert {name: path.name for name, path in movies.items()} == {
        "a": "a",
        "a_tif": "a.tif",
        "b é.ome": "b é.ome.tif",
        "broken": "broken.tif",
        "pooled_TIF": "pooled.TIF",
    }
    assert notes == ["Left out, as no movies: notes.txt, old, still.tif."]
    with pytest.raises(MorulaError, match="holds no movies"):
        find_movies(tmp_path / "a", tmp_path / "out")


def test_a_folder_keeps_its_whole_name_so_that_its_earlier_results_are_resumed(tmp_path):
    zarr.save_array(tmp_path / "e1.zarr", np.ones((2, 1, 5, 8, 8), np.uint8))
    assert list(find_movies(tmp_path, tmp_path / "out")[0]) == ["e1.zarr"]


def test_movies_of_one_name_get_folders_of_their_own(tmp_path):
    movies = [tmp_path / name for name in ("a/raw/*.tif", "b/raw/*.tif", "c.tif", "c.klb", "d.lux.h5")]
    assert list(name_movies(movies, tmp_path / "out")) == ["a_raw", "b_raw", "c_tif", "c_klb", "d"]


def test_folders_that_version_0_1_named_are_resumed_also_after_the_movies_moved(tmp_path):
    files = {"a_raw": "a/raw.tif", "b_raw": "b/raw.tif", "b_other.lux": "b/other.lux.tif"}
    for value, (name, file) in enumerate(files.items()):
        (movie := tmp_path / "old" / file).parent.mkdir(parents=True, exist_ok=True)
        tifffile.imwrite(movie, np.full((2, 5, 8, 8), value, np.uint8), metadata={"axes": "TZYX"})
        with writing(tmp_path / "out" / name, create=True) as results:
            attach_images(results, movie=movie, voxel_size=(2, 1, 1))
    for place in ("old", "new"):
        folder = (tmp_path / "old").rename(tmp_path / place)
        movies = {name: folder / file for name, file in files.items()}
        assert name_movies(movies.values(), tmp_path / "out") == movies
        assert list(name_movies([movies["b_raw"]], tmp_path / "out")) == ["b_raw"]


def test_stored_results_are_known_by_their_movies_pixels(data, tmp_path):
    """They were made from `/data/lab/histone`, beside a namesake."""
    shutil.copytree(data / "stored_v1" / "results", tmp_path / "out" / "lab_histone")
    own = shutil.copytree(data / "stored_v1" / "histone", tmp_path / "drive" / "histone")
    other = shutil.copytree(data / "stored_v1" / "Cdx2", tmp_path / "backup" / "histone")
    assert name_movies([other, own], tmp_path / "out") == {"backup_histone": other, "lab_histone": own}
