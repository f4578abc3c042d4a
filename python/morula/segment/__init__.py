"""Finding the nuclei in a frame."""

from morula.segment.choice import ModelChoice, find_models, model_names
from morula.segment.models import Model, find_model
from morula.segment.unusable import UnusableFrame
from morula.segment.volume import check_nucleus_size, segment_volume, segment_with_evidence

__all__ = [
    "Model",
    "ModelChoice",
    "UnusableFrame",
    "check_nucleus_size",
    "find_model",
    "find_models",
    "model_names",
    "segment_volume",
    "segment_with_evidence",
]
