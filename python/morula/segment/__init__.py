"""Finding the nuclei in a frame."""

from morula.segment.models import Model, find_model
from morula.segment.volume import segment_volume

__all__ = ["Model", "find_model", "segment_volume"]
