"""What a model expects of its input. A StarDist folder says so in one more file, `input.json`."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat

from morula import atomic

INPUT_FILE = "input.json"


class ModelInput(BaseModel):
    """The content of `input.json`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    voxel_size_um: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = None
    """Frames are resampled to this; without it the network gets their own voxels."""
    scaling: Literal["levels", "percentiles", "blastospim"] = "percentiles"
    """`levels`: background 0, nuclei 1. `percentiles`: as usual in StarDist. `blastospim`: that, on 8 bits."""

    def write(self, folder: Path) -> None:
        """Store this in a model's folder."""
        atomic.write_text(folder / INPUT_FILE, self.model_dump_json() + "\n")
