"""Images and labels between NumPy and ImageJ, and PyImageJ's gateway."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morula import MorulaError, fiji
from morula.fiji.java import java_class
from morula.images import Labels
from tests.images.volumes import noise

VOXEL_SIZE = (2.0, 0.4, 0.2)
SIZES = {"t": 2, "c": 3, "z": 4, "y": 5, "x": 6}


def there_and_back(voxels, *voxel_size, **options):
    image = fiji.to_imagej(voxels, *voxel_size, **options)
    last = image.getStack().getProcessor(image.getStackIndex(1, image.getNSlices(), 1)).getf(1, 2)
    return fiji.from_imagej(image), list(map(int, image.getDimensions())), float(last)


@given(st.permutations("tczyx"), st.sampled_from(["u1", "u2", ">u2", "i2", "f4"]))
def test_axes_in_any_order_keep_their_meaning(in_plain, order, dtype):
    voxels = noise(tuple(SIZES.values()), np.dtype(dtype).newbyteorder("=")).astype(dtype)
    given_as = voxels.transpose(["tczyx".index(axis) for axis in order])
    image, dimensions, last = in_plain(there_and_back, given_as, VOXEL_SIZE, axes="".join(order), interval=15)
    np.testing.assert_array_equal(image.voxels, voxels)
    assert (image.axes, image.voxel_size, image.interval) == ("tczyx", VOXEL_SIZE, 15)
    assert (dimensions, last) == ([6, 5, 3, 4, 2], voxels[0, 0, -1, 2, 1])


@pytest.mark.parametrize("planes", [1, 3])
def test_a_volume_is_slices_and_has_no_invented_calibration(in_either, planes):
    image, dimensions, _ = in_either(there_and_back, noise((planes, 5, 6)))
    assert (dimensions, image.voxels.shape) == ([6, 5, 1, planes, 1], (planes, 5, 6))
    assert (image.voxel_size, image.interval) == (None, None)


def labels_there_and_back(labels):
    return fiji.labels_from_imagej(fiji.labels_to_imagej(labels, VOXEL_SIZE))


@pytest.mark.parametrize("label", [0, 1, 65_535, 65_536, 2**24])
def test_labels_come_back_exactly(in_plain, label):
    labels = Labels(np.full((1, 2, 1), label, "u4"), (1, 2, 3), (3, 5, 6))
    np.testing.assert_array_equal(in_plain(labels_there_and_back, labels).read(), labels.read())


def as_labels(voxels):
    return fiji.labels_from_imagej(fiji.to_imagej(voxels))


def test_what_would_change_on_the_way_is_refused(in_plain):
    with pytest.raises(MorulaError, match="exactly"):
        in_plain(fiji.to_imagej, np.full((1, 1, 1), 2**24 + 1))
    with pytest.raises(MorulaError, match="not labels"):
        in_plain(as_labels, np.full((1, 1, 1), 0.5))
    with pytest.raises(MorulaError, match="axes"):
        in_plain(fiji.to_imagej, np.zeros((2, 2, 2, 2)))


def signed():
    image = java_class("ij.IJ").createImage("a", "16-bit black", 1, 1, 1)
    image.getProcessor().set(0, 0, 2**15 - 5)
    image.getCalibration().setSigned16BitCalibration()
    return fiji.from_imagej(image).voxels.item()


def test_signed_pixels_keep_their_sign(in_plain):
    assert in_plain(signed) == -5


def through_the_gateway(voxels):
    ij = fiji.start()
    image = fiji.to_imagej(voxels, VOXEL_SIZE, axes="tzyx")
    array = ij.py.from_java(image)
    ij.IJ.run(image, "Add...", "value=1 stack")
    return array.dims, [float(array[dim][1]) for dim in array.dims[1:]], fiji.from_imagej(image)


def test_pyimagej_sees_the_same_axes_and_calibration(in_fiji):
    voxels = noise((2, 4, 5, 6)) // 2
    dims, steps, changed = in_fiji(through_the_gateway, voxels)
    assert (dims, steps) == (("t", "pln", "row", "col"), list(VOXEL_SIZE))
    np.testing.assert_array_equal(changed.voxels, voxels + 1)


def test_nothing_is_fetched_or_started_unless_asked(imagej_folder, tmp_path, monkeypatch):
    with pytest.raises(MorulaError, match=r"lacks the jars.*download=True"):
        fiji.start(imagej_folder)
    monkeypatch.delenv("FIJI_DIR", raising=False)
    monkeypatch.setattr("platformdirs.user_config_path", lambda name, **_: tmp_path)
    with pytest.raises(MorulaError, match="knows of no Fiji"):
        fiji.start()
    assert "imagej" not in sys.modules


def test_the_command_line_starts_without_java():
    code = "import sys, morula.cli; sys.exit(bool({'jpype', 'imagej', 'scyjava'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
