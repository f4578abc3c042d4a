"""What a model expects of its input. A StarDist folder says so in one more file, `input.json`."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat

from morula import atomic

INPUT_FILE = "input.json"


class ModelInput(BaseModel):
    """The content of `input.json`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    voxel_size_um: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    """Frames are resampled to this; without it the network gets their own voxels."""
    scaling: Literal["log_levels", "levels", "percentiles", "blastospim"] = "percentiles"
    """`levels`: background 0, nuclei 1; `log_levels` then compresses. `percentiles`: as usual in StarDist.
    `blastospim`: that, on 8 bits."""
    # A model's key is a digest of this file, so the field is left out where it is not used.
    nucleus_size_um: PositiveFloat | None = Field(default=None, exclude_if=lambda size: size is None)
    """The typical width of the nuclei that it learnt from. With this, frames are zoomed until theirs are alike."""

    @property
    def has_levels(self) -> bool:
        """Whether it is one of Morula's own scalings."""
        return self.scaling in ("levels", "log_levels")

    def write(self, folder: Path) -> None:
        """Store this in a model's folder."""
        atomic.write_text(folder / INPUT_FILE, self.model_dump_json() + "\n")
