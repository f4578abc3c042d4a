"""Movies and label images, and the file formats that hold them."""

from morula.images.given_labels import read_given_labels
from morula.images.label_reading import read_labels
from morula.images.labels import Labels
from morula.images.movie import WHOLE, ArrayVolume, Frame, Movie, PixelSize, Region, Shape, Volume, VoxelSize
from morula.images.opening import open_frames, open_movie
from morula.images.planes.opening import find_planes, open_planes, other_focal_planes
from morula.images.planes.sequence import Planes, PlanesSource
from morula.images.planes.writing import write_planes
from morula.images.planes.zarr_writing import writing_zarr
from morula.images.tiff import write_labels

__all__ = [
    "WHOLE",
    "ArrayVolume",
    "Frame",
    "Labels",
    "Movie",
    "PixelSize",
    "Planes",
    "PlanesSource",
    "Region",
    "Shape",
    "Volume",
    "VoxelSize",
    "find_planes",
    "open_frames",
    "open_movie",
    "open_planes",
    "other_focal_planes",
    "read_given_labels",
    "read_labels",
    "write_labels",
    "write_planes",
    "writing_zarr",
]
