"""What a model's folder says about its network and its training."""

from pydantic import BaseModel, Field, FiniteFloat

from morula.cartilage.intensities import Intensities

PAPER_DEPTH = 6


class Architecture(BaseModel, frozen=True):
    """The paper's network, and the parts of it that its ablation leaves out."""

    depth: int = Field(default=PAPER_DEPTH, ge=1, le=PAPER_DEPTH)
    """How often a slice is halved."""
    residual: bool = True
    selu: bool = True
    """With LeCun's initialisation; otherwise ReLU with He's."""
    deep_supervision: bool = True


class Card(BaseModel, frozen=True):
    """The facts in `model.json`."""

    architecture: Architecture
    pixel_um: FiniteFloat = Field(gt=0)
    """Slices are resampled to this."""
    intensities: tuple[Intensities, ...] = Field(min_length=1)
    """Of each scan that the model has learnt from, in any training."""
    steps: int
    """Of its last training."""
