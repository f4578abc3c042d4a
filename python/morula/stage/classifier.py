"""A trained model, ready to classify."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, PositiveFloat, model_validator
from scipy.special import softmax

from morula.errors import MorulaError
from morula.images import Planes, open_planes
from morula.networks.folder import model_key, read_card, read_network
from morula.networks.runtime import Network, compile_for_size
from morula.stage.decoding import Probabilities, paper_rules, posteriors, viterbi
from morula.stage.features import WINDOW_FRAMES, moving_features, network_input, paper_features
from morula.stage.novelty import Appearances, appearance
from morula.stage.stages import Stages
from morula.stage.timeline import FrameStages

INPUT_PX = (64, 320)
"""The least and the largest side of the network's pictures."""
BATCH_FRAMES = 32
"""So many frames are classified at a time."""
Method = Literal["viterbi", "paper"]


class StageCard(BaseModel):
    """What `model.json` says about a stage classifier."""

    stages: Stages
    named: Stages | None = None
    """All that the user named, of which the labels may have shown only some."""
    input_px: int = Field(ge=INPUT_PX[0], le=INPUT_PX[1])
    chances: list[list[float]]
    """The chance of going from the row's stage to the column's in one frame."""
    durations: list[PositiveFloat] = []
    """Each stage's mean number of frames. Without them, all count alike."""
    embryo_size_um: tuple[float, float] | None = None
    interval_min: float | None = None
    learnt_from: list[str] = []
    appearances: Appearances | None = None
    """How the training frames look. Without that, nothing can be called unknown."""
    features: Literal["morula", "paper", "paper raw"] = "morula"
    """What the network takes. The paper's are for its authors' models."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not np.array_equal(np.sign(self.chances), self.stages.possible):
            raise ValueError("a chance for each possible step")
        if len(self.durations) not in (0, len(self.stages.names)):
            raise ValueError("a duration for each stage")
        return self


class Classifier:
    """The model in a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.card, self.key = folder, read_card(folder, StageCard), model_key(folder)

    @cached_property
    def _network(self) -> Network:
        # Shorter numbers would be faster, but would move a doubtful change of stage from one processor to the next.
        return compile_for_size(read_network(self.folder), (self.card.input_px,) * 2)

    def classify(self, frames: Iterable[NDArray[Any]]) -> tuple[Probabilities, NDArray[np.float32]]:
        """For each frame of one embryo: each stage's probability, and its novelty, which is NaN if not known.

        With Morula's own features, only a batch of frames is in memory at a time.
        """
        card, logits, novelty = self.card, [], []
        is_own = card.features == "morula"
        if is_own:
            features = moving_features(frames, card.input_px)
        else:
            features = paper_features(frames, card.input_px, raw=card.features == "paper raw")
        while len(batch := np.array(list(islice(features, BATCH_FRAMES)))):
            logits.append(self._network(network_input(batch) if is_own else batch).reshape(len(batch), -1).copy())
            if card.appearances:
                novelty.append(card.appearances.novelty(np.array([appearance(each) for each in batch])))
            else:
                novelty.append(np.full(len(batch), np.nan, np.float32))
        return np.asarray(softmax(np.concatenate(logits), axis=1), np.float32), np.concatenate(novelty)

    def decode(self, probabilities: Probabilities, method: Method) -> FrameStages:
        """Each frame's place in the card's stages."""
        if method == "paper":
            return paper_rules(probabilities, self.card.stages)
        chances, durations = np.array(self.card.chances), np.array(self.card.durations or 1.0)
        return viterbi(posteriors(probabilities, chances, durations), self.card.stages.possible)


def open_embryo(path: Path) -> Planes:
    """A cropped embryo's movie."""
    planes = open_planes(path)
    if len(planes) < WINDOW_FRAMES:
        raise MorulaError(f"{path} has under {WINDOW_FRAMES} frames. Remove it, or crop a longer movie.")
    return planes
