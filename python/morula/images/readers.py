"""The class that reads each format. A format's library is imported only for its own files."""

import importlib
from pathlib import Path

from morula.images.files import (
    BOOKMARK_ENDING,
    HDF5_ENDINGS,
    NDTIFF_INDEX,
    NIFTI_ENDINGS,
    PICTURE_ENDINGS,
    TIFF_ENDINGS,
    VIDEO_ENDINGS,
    ending_of,
)
from morula.images.stored import StoredFrame

BIO_FORMATS = "fiji.bioformats.BioFormatsFrame"
READERS = {
    **dict.fromkeys((*TIFF_ENDINGS, ".lsm", ".stk"), "tiff.TiffFrame"),
    BOOKMARK_ENDING: "fiji.bookmarks.BookmarkFrame",
    ".klb": "formats.klb.KlbFrame",
    ".lux.h5": "formats.hdf5.luxendo.LuxendoFrame",
    ".nd2": "formats.nd2.Nd2Frame",
    ".zarr": "formats.ome_zarr.ZarrFrame",
    ".czi": "formats.czi.CziFrame",
    ".lif": "formats.lif.LifFrame",
    ".ims": "formats.hdf5.imaris.ImarisFrame",
    ".xml": "formats.hdf5.bdv.BdvFrame",
    ".npy": "formats.npy.NpyFrame",
    ".nrrd": "formats.nrrd.NrrdFrame",
    ".companion.ome": "tiff.ome_set.OmeSetFrame",
    NDTIFF_INDEX.lower(): "formats.ndtiff.NdTiffFrame",
    **dict.fromkeys(HDF5_ENDINGS, "formats.hdf5.plain.Hdf5Frame"),
    **dict.fromkeys(PICTURE_ENDINGS, "formats.pictures.PictureFrame"),
    **dict.fromkeys(VIDEO_ENDINGS, "formats.video.VideoFrame"),
    **dict.fromkeys(NIFTI_ENDINGS, "formats.nifti.NiftiFrame"),
}
"""Each ending's module in this package, and its class. Any other file is read by Fiji's Bio-Formats."""


def stored_frame(path: Path, time: int | None = None, channel: int | None = None) -> StoredFrame:
    """Return a frame of the class that reads this file."""
    ending = ending_of(path, tuple(READERS))
    module, _, name = (READERS[ending] if ending else BIO_FORMATS).rpartition(".")
    reader: type[StoredFrame] = getattr(importlib.import_module(f"{__package__}.{module}"), name)
    return reader(path, time, channel)
