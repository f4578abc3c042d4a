import numpy as np
import pytest
import tifffile
import zarr
from PIL import Image

from morula.errors import MorulaError
from morula.images import find_planes, open_planes
from tests.images.strays import scatter

RUNS = (1, 2, 10)


def write(folder, names):
    """A name that ends in `+` is a stack."""
    for name in names:
        (path := folder / name.rstrip("+")).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("+"):
            tifffile.imwrite(path, np.zeros((5, 6, 7), np.uint8))
        else:
            Image.new("L", (7, 6)).save(path)


def runs(*starts, ending=".jpeg"):
    return [f"{start}{run}{ending}" for start in starts for run in RUNS]


SLIDE = "D2013.01.28_S0717_I132_"
FOLDERS = {
    "a folder for each embryo": (runs("e10/t", "e2/t"), ["e2", "e10"]),
    "patients": (runs("p1/e1/t", "p2/e1/t"), ["p1_e1", "p2_e1"]),
    "wells in one folder": (runs(f"{SLIDE}WELL1_RUN", f"{SLIDE}WELL2_RUN"), [f"{SLIDE}WELL1", f"{SLIDE}WELL2"]),
    "focal planes as folders": (runs(*(f"{e}/F{f}/{SLIDE}WELL1_RUN" for e in "ab" for f in (-15, 0, 15))), ["a", "b"]),
    "focal planes as sets": (runs(*(f"set{f}/{e}/t" for e in "ab" for f in ("", "_F-15", "_F15"))), ["a", "b"]),
    "one embryo's focal planes": (runs("a/F-15/t", "a/F0/t"), ["a"]),
    "wells F1 and F2": (runs("F1/t", "F2/t"), ["F1", "F2"]),
    "numbered stacks": (["scan1.tif+", "scan2.TIF+", "scan3.tif+"], ["scan1", "scan2", "scan3"]),
    "a preview": ([*runs("a/rec"), "a/rec_spr.bmp", "overview.png"], ["a"]),
    "names that differ in case": (["a/b.tif+", "A_b.tif+"], ["a_b", "A_b_2"]),
    "masks beside": ([*runs("t"), *runs("t", ending="_mask.jpeg")], ["_mask", "t"]),
}


@pytest.mark.parametrize("case", FOLDERS)
def test_each_movie_is_found_and_opens_alone(tmp_path, case):
    names, expected = FOLDERS[case]
    write(folder := tmp_path / "F3" / "día [1]", names)
    scatter(folder)
    found = find_planes(folder)
    assert list(found) == expected
    for source in found.values():
        assert open_planes(source).numbers in (RUNS, tuple(range(5)))
        assert "15" not in source.path.removeprefix(str(folder))


def test_the_number_after_run_orders_an_embryoscopes_frames(tmp_path):
    write(tmp_path, [f"{SLIDE}WELL7_RUN{run}_t{900 - run}.jpeg" for run in RUNS])
    assert open_planes(tmp_path).numbers == RUNS


def test_several_movies_give_a_pattern_that_works(tmp_path):
    write(tmp_path, runs("well1_t", "well2_t"))
    with pytest.raises(MorulaError, match="2 movies or scans: well1, well2") as error:
        open_planes(tmp_path)
    assert open_planes(str(error.value).split('"')[1]).numbers == RUNS


def test_a_glob_of_folders_and_a_channel_in_the_names(tmp_path):
    write(tmp_path, runs("e1/c1_t", "e1/c2_t", "e2/c1_t", "e2/c2_t", "other/t"))
    found = find_planes(tmp_path / "e*", channel="2")
    assert [open_planes(source).files[0].path.name for source in found.values()] == ["c2_t1.jpeg"] * 2


def test_a_missing_picture_keeps_its_place(tmp_path):
    write(tmp_path, [f"LO{number:03}.jpg" for number in (1, 4, 10)])
    planes = open_planes(tmp_path)
    assert planes.places == (0, 1, 3) and planes.notes[0].endswith(": 7.")


def test_earlier_results_inside_the_folder_are_not_movies(tmp_path):
    write(tmp_path, [*runs("a/t"), *runs("out/a/masks/", ending=".tif")])
    (tmp_path / "out/a/masks.json").touch()
    assert list(find_planes(tmp_path)) == ["a"]


def test_a_damaged_file_fails_alone(tmp_path):
    write(tmp_path, ["scan1.tif+", "scan2.tif+"])
    for name in ("scan1.tif", "b.nd2", "c.avi", "d.nii.gz"):
        (tmp_path / name).write_bytes(b"broken")
    found = find_planes(tmp_path)
    assert len(open_planes(found.pop("scan2"))) == 5 and len(found) == 4
    for source in found.values():
        with pytest.raises(MorulaError, match="damaged"):
            open_planes(source)


def test_a_damaged_first_slice_does_not_split_its_scan(tmp_path):
    write(tmp_path / "scan", runs("slice", ending=".tif"))
    (tmp_path / "scan/slice1.tif").write_bytes(b"broken")
    assert list(find_planes(tmp_path)) == ["scan"]


def test_the_fields_of_a_zarr_plate(tmp_path):
    plate = zarr.create_group(tmp_path / "plate.zarr")
    for name in ("A/1", "B/2"):
        plate.create_array(name, data=np.ones((4, 1, 1, 6, 7), np.uint8))
    scatter(tmp_path)
    found = find_planes(tmp_path / "plate.zarr")
    assert {name: len(open_planes(source)) for name, source in found.items()} == {"A_1": 4, "B_2": 4}


@pytest.mark.parametrize(("name", "message"), [("", "has no images"), ("x", "does not exist"), ("a.txt", "format")])
def test_what_is_no_movie(tmp_path, name, message):
    (tmp_path / "a.txt").touch()
    with pytest.raises(MorulaError, match=message):
        find_planes(tmp_path / name)
