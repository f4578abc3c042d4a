"""The same planes in every format."""

import nibabel
import numpy as np
import tifffile
import zarr
from PIL import Image

from tests.images.klb_files import write_klb
from tests.images.nd2_files import write_nd2
from tests.images.videos import write_video
from tests.images.volumes import noise

PLANES = noise((12, 16, 24), np.uint8)


def pictures(ending):
    def write(folder, planes):
        folder.mkdir()
        for number, plane in enumerate(planes, 1):
            Image.fromarray(plane).save(folder / f"f{number}{ending}")

    return write


WRITERS = {
    "png": pictures(".PNG"),
    "bmp": pictures(".bmp"),
    "tif": pictures(".tif"),
    "plain.tif": tifffile.imwrite,
    "packed.tif": lambda path, planes: tifffile.imwrite(path, planes, compression="zlib"),
    "time.tif": lambda path, planes: tifffile.imwrite(path, planes, imagej=True, metadata={"axes": "TYX"}),
    "unnamed.tif": lambda path, planes: tifffile.imwrite(path, planes, imagej=True),
    "a.ome.tif": lambda path, planes: tifffile.imwrite(path, planes, metadata={"axes": "ZYX"}),
    "a.klb": write_klb,
    "a.nii": lambda path, planes: nibabel.Nifti2Image(planes.T, None).to_filename(path),
    "a.nii.gz": lambda path, planes: nibabel.Nifti1Image(planes.T, None).to_filename(path),
    "a.avi": write_video,
    "a.mkv": write_video,
    "tyx.zarr": lambda path, planes: zarr.create_array(path, data=planes, chunks=(5, 8, 8)),
    "tczyx.zarr": lambda path, planes: zarr.create_array(path, data=planes[:, None, None], zarr_format=2),
    "a.nd2": lambda path, planes: write_nd2(path, planes[:, None], ["A1"]),
}
