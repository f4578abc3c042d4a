"""`zygote.json`: how a results folder was made. It also tells such a folder from a user's own."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from morula.arguments import checked_options
from morula.errors import MorulaError
from morula.folders.outputs import OutputRecord
from morula.folders.records import Positive
from morula.mentions import option
from morula.results.manifest import Verdict

FRAMES, SERIES, EMBRYOS, COHORT, REPORT = "frames.csv", "series.csv", "embryos.csv", "cohort.csv", "report.html"
OUTPUTS = (FRAMES, SERIES, EMBRYOS, COHORT, REPORT)
COMPARISONS = "comparisons.csv"
COHORT_OUTPUTS = (*OUTPUTS, COMPARISONS)


class ZygoteSettings(BaseModel):
    """The options of `measure`, as the user gave them."""

    pixel_size: Positive | None = None
    well_diameter: Positive | None = None
    interval: Positive | None = None
    start: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    model: Path | None = None

    def over(self, earlier: "ZygoteSettings") -> "ZygoteSettings":
        """These settings, with the earlier ones where none is given now."""
        replaced = {"pixel_size", "well_diameter"} if self.pixel_size or self.well_diameter else set()
        return ZygoteSettings(**earlier.model_dump(exclude=replaced) | self.model_dump(exclude_none=True))


class ZygoteRecord(OutputRecord):
    """The record of one embryo, or of a cohort with a folder for each of its `embryos`."""

    FILE = "zygote.json"

    settings: ZygoteSettings = ZygoteSettings()
    embryos: list[Annotated[str, Field(pattern=r"^[^/\\]*[^/\\.][^/\\]*$")]] = []
    pixel_um: float | None = None
    flags: dict[int, str] | None = None
    """Each frame's flag by its number, as found when the masks were computed."""
    one_cell_t: int | None = None
    """The frame up to which the flags took a person's word that the embryo has not cleaved."""
    verdict: Verdict | None = None
    groups: dict[str, str] = {}
    """The group of each embryo of a cohort, by the embryo's name."""


def checked_settings(**given: object) -> ZygoteSettings:
    """The settings, or an error for those that cannot be meant."""
    settings = checked_options(ZygoteSettings, **given)
    if settings.pixel_size and settings.well_diameter:
        raise MorulaError(f"{option('pixel_size')} and {option('well_diameter')} both set the scale. Give one of them.")
    return settings
