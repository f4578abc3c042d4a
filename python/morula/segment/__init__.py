"""Finding the nuclei in a frame."""

from morula.segment.choice import ModelChoice, find_models, model_names
from morula.segment.models import Model, find_model
from morula.segment.unusable import UnusableFrame
from morula.segment.volume import segment_volume

__all__ = ["Model", "ModelChoice", "UnusableFrame", "find_model", "find_models", "model_names", "segment_volume"]
