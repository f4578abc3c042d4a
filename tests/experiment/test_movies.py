"""Which entries of a folder are movies."""

import numpy as np
import pytest
import tifffile
import zarr

from morula.errors import MorulaError
from morula.experiment.movies import find_movies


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
