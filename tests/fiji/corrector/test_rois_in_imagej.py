"""ImageJ itself says which pixels a ROI covers."""

import zipfile

import numpy as np
import tifffile

from morula.images import Labels
from morula.images.rois.reading import read_sections
from morula.images.rois.writing import label_rois

FILL_EACH = """
folder = getArgument();
names = getFileList(folder);
setBatchMode(true);
for (i = 0; i < names.length; i++) {
    newImage("mask", "8-bit black", WIDTH, HEIGHT, 1);
    open(folder + "/" + names[i]);
    setColor(1);
    fill();
    saveAs("Tiff", folder + "/" + names[i] + ".tif");
    close();
}
"""


def filled_by_imagej(headless, folder, shape):
    headless.run(FILL_EACH.replace("WIDTH", str(shape[1])).replace("HEIGHT", str(shape[0])), folder)
    return {path: tifffile.imread(f"{path}.tif") > 0 for path in folder.glob("*.roi")}


def test_imagej_fills_exported_rois_to_the_same_pixels(headless, tmp_path):
    voxels = np.random.default_rng(0).choice([0, 1, 2], (1, 14, 15), p=(0.2, 0.6, 0.2)).astype(np.uint16)
    [(_, rois)] = label_rois(Labels.from_array(voxels))
    assert any(roi.composite for roi in rois)
    for roi in rois:
        roi.tofile(tmp_path / f"{roi.name}.roi")
    masks = filled_by_imagej(headless, tmp_path, voxels.shape[1:])
    assert np.array_equal(sum(int(path.name[2]) * mask for path, mask in masks.items()), voxels[0])


def test_real_rois_cover_what_imagej_says(headless, data, tmp_path):
    for path in (data / "formats" / "roi").glob("*.roi"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    with zipfile.ZipFile(data / "formats" / "roi" / "img_ROIs.zip") as archive:
        archive.extractall(tmp_path)
    masks = filled_by_imagej(headless, tmp_path, (700, 700))
    assert len(masks) > 10
    for path, expected in masks.items():
        [section] = read_sections(path, (500, 700, 700), 0)
        assert np.array_equal(np.argwhere(section.mask) + section.corner, np.argwhere(expected)), path.name
