"""What a model's folder says about its network and its training."""

from pydantic import BaseModel, Field, FiniteFloat

from morula.cartilage.intensities import Intensities
from morula.cartilage.neighbours import DISTANCES_PX

PAPER_DEPTH = 6


class Architecture(BaseModel, frozen=True):
    """The paper's network, and the parts of it that its ablation leaves out."""

    depth: int = Field(default=PAPER_DEPTH, ge=1, le=PAPER_DEPTH)
    """How often a slice is halved."""
    residual: bool = True
    selu: bool = True
    """Whether the activation is SELU, with LeCun's initialisation; otherwise ReLU with He's."""
    deep_supervision: bool = True
    neighbours: int = Field(default=0, ge=0, le=len(DISTANCES_PX))
    """The slices on each side that the network sees too. The paper's sees none."""
    convolved_shortcuts: bool = False
    """Whether a shortcut has a convolution also where a block keeps its number of filters, as in the authors' own
    models."""


class CartilageCard(BaseModel, frozen=True):
    """The facts in `model.json`."""

    architecture: Architecture
    pixel_um: FiniteFloat = Field(gt=0)
    """Slices are resampled to this."""
    intensities: tuple[Intensities, ...]
    """The grey values of each scan that the model has learnt from, in any training. An imported model has none."""
    steps: int
    """The length of its last training."""
    dice: FiniteFloat | None = None
    """That training's median Dice, on slices that it did not learn from, else on its own."""
    mirrored_edges: bool = False
    """Whether the network learnt with a slice going on in its mirror image, and not in darkness."""
    z_scores: bool = False
    """Whether the network takes a scan standardised by its mean and standard deviation, as the authors' models do."""
