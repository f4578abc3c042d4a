"""Movies and label images, and the file formats that hold them."""

from morula.images.label_reading import read_labels
from morula.images.labels import Labels
from morula.images.movie import WHOLE, ArrayVolume, Frame, Movie, Region, Shape, Volume, VoxelSize
from morula.images.opening import open_frames, open_movie
from morula.images.tiff import write_labels

__all__ = [
    "WHOLE",
    "ArrayVolume",
    "Frame",
    "Labels",
    "Movie",
    "Region",
    "Shape",
    "Volume",
    "VoxelSize",
    "open_frames",
    "open_movie",
    "read_labels",
    "write_labels",
]
