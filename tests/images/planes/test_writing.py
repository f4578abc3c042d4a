import json

import nibabel
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.images import open_planes, write_planes, writing_zarr
from morula.images.tiff import writer
from tests.images.imagej import in_imagej
from tests.images.volumes import SEEDS, SHAPES, noise

DTYPES = st.sampled_from(["u1", "u2", "i2", "u4", "f4", ">u2"])
LENGTHS = st.sampled_from([0.208, 1.0, 6.0, 141.113])
PIXEL_SIZES = st.none() | st.tuples(LENGTHS, LENGTHS)
INTERVALS = st.sampled_from([None, 0.5, 1.0, 15.0])
PLANES = noise((5, 30, 40))


@given(SHAPES, DTYPES, SEEDS, PIXEL_SIZES, st.none() | LENGTHS, INTERVALS)
def test_a_tiff_reads_back(tmp_path, shape, dtype, seed, pixel_size, step, interval):
    voxels = noise(shape, dtype, seed)
    write_planes(tmp_path / "a.tif", iter(voxels), len(voxels), pixel_size=pixel_size, step=step, interval=interval)
    planes = open_planes(tmp_path / "a.tif")
    np.testing.assert_array_equal(planes.read(), voxels)
    assert planes.dtype == np.dtype(dtype).newbyteorder("=")
    assert (planes.pixel_size, planes.step, planes.interval) == (pixel_size, pixel_size and step, interval)


@given(SHAPES, DTYPES, SEEDS, st.sampled_from(["a.nii", "a.nii.gz"]), PIXEL_SIZES, LENGTHS)
def test_a_nifti_reads_back(tmp_path, shape, dtype, seed, name, pixel_size, step):
    voxels = noise(shape, dtype, seed)
    write_planes(tmp_path / name, iter(voxels), len(voxels), pixel_size=pixel_size, step=step)
    planes = open_planes(tmp_path / name)
    np.testing.assert_array_equal(planes.read(), voxels)
    np.testing.assert_array_equal(np.asarray(nibabel.load(tmp_path / name, mmap=False).dataobj).T, voxels)
    assert planes.pixel_size == pixel_size and planes.step == (step if pixel_size and len(voxels) > 1 else None)


@given(st.integers(1, 70), SHAPES, DTYPES, PIXEL_SIZES, INTERVALS)
def test_a_zarr_reads_back(tmp_path, count, shape, dtype, pixel_size, interval):
    voxels = noise((count, *shape[1:]), dtype)
    with writing_zarr(tmp_path / "a.zarr", count, shape[1:], dtype, pixel_size=pixel_size, interval=interval) as append:
        for plane in voxels:
            append(plane)
    planes = open_planes(tmp_path / "a.zarr")
    np.testing.assert_array_equal(planes.read(), voxels)
    assert (planes.pixel_size, planes.step, planes.interval) == (pixel_size, None, interval)


def test_a_zarr_is_laid_out_as_the_specification_says(tmp_path):
    with writing_zarr(tmp_path / "a.zarr", 1, (30, 40), "u2", pixel_size=(2, 3), interval=5) as append:
        append(PLANES[0])
    (image,) = json.loads((tmp_path / "a.zarr/.zattrs").read_text())["multiscales"]
    assert image["version"] == "0.4" and "".join(axis["name"] for axis in image["axes"]) == "tczyx"
    assert image["datasets"][0]["coordinateTransformations"] == [{"type": "scale", "scale": [300, 1, 1, 2, 3]}]
    assert (tmp_path / "a.zarr/0/0/0/0/0/0").is_file()


def test_a_mask_lies_on_its_oblique_scan(tmp_path):
    affine = np.array([[0, -0.006, 0, 3], [0.006, 0, 0, -2], [0, 0, -0.009, 1], [0, 0, 0, 1]])
    scan = nibabel.Nifti1Image(PLANES.T * 0.37, affine, dtype=np.int16)
    scan.set_qform(affine, "scanner")
    scan.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"from the scanner"))
    scan.to_filename(tmp_path / "scan.nii.gz")
    planes = open_planes(tmp_path / "scan.nii.gz")
    write_planes(path := tmp_path / f"mask{planes.mask_ending}", (plane > 20 for plane in planes), 5, like=planes)
    mask = nibabel.load(path)
    np.testing.assert_array_equal(mask.get_fdata(), scan.get_fdata() > 20)
    np.testing.assert_allclose([mask.get_sform(), mask.get_qform()], [affine] * 2, atol=1e-6)
    with pytest.raises(MorulaError, match="not on the grid"):
        write_planes(path, PLANES[:4], 4, like=planes)


def test_a_stack_too_large_for_a_classic_tiff(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "CLASSIC_BYTES", 5000)
    write_planes(tmp_path / "a.tif", PLANES, 5, pixel_size=(6, 6), step=6)
    with tifffile.TiffFile(tmp_path / "a.tif") as tiff:
        assert tiff.is_bigtiff
    np.testing.assert_array_equal(open_planes(tmp_path / "a.tif").read(), PLANES)
    assert open_planes(tmp_path / "a.tif").voxel_size == (6, 6, 6)


@pytest.mark.parametrize("name", ["a.tif", "a.nii.gz", "a.zarr"])
def test_a_write_that_stops_early_leaves_nothing(tmp_path, name):
    with pytest.raises(ValueError, match=r"shorter|1 of its 6"):
        if name == "a.zarr":
            with writing_zarr(tmp_path / name, 6, (30, 40), "u2") as append:
                append(PLANES[0])
        else:
            write_planes(tmp_path / name, PLANES, 6)
    assert not list(tmp_path.iterdir())


def test_imagej_opens_a_scan_and_a_movie(tmp_path):
    scan, movie = noise((3, 300, 700), "f4"), PLANES
    write_planes(tmp_path / "scan.tif", scan, 3, pixel_size=(6, 7), step=9)
    write_planes(tmp_path / "movie.tif", movie, 5, pixel_size=(0.5, 0.5), interval=15)
    lines = in_imagej([tmp_path / "scan.tif", tmp_path / "movie.tif"])
    assert lines == ["c=1 z=3 t=1 9.000 6.000 7.000 um", "c=1 z=1 t=5 1.000 0.500 0.500 um"]
    np.testing.assert_array_equal(open_planes(tmp_path / "scan.tif.saved.tif").read(), scan)
    assert open_planes(tmp_path / "movie.tif.saved.tif").interval == 15
