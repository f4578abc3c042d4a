"""Movies and label images, and the file formats that hold them."""

from morula.images.labels import Labels
from morula.images.movie import WHOLE, ArrayVolume, Frame, Movie, Region, Shape, Volume, VoxelSize

__all__ = ["WHOLE", "ArrayVolume", "Frame", "Labels", "Movie", "Region", "Shape", "Volume", "VoxelSize"]
