"""TIFF: plain stacks, ImageJ hyperstacks and OME-TIFF in; ImageJ stacks out."""

from morula.images.tiff.reader import TiffFrame
from morula.images.tiff.writer import write_labels, write_tiff

__all__ = ["TiffFrame", "write_labels", "write_tiff"]
