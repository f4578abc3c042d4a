"""What the user should know about how one embryo's input was taken, on the command line and in the report."""

from collections.abc import Iterator

from morula.mentions import option
from morula.zygote.records import Settings


def notes_on(pixel_um: float, settings: Settings, interval: float | None, focal_planes: int) -> Iterator[str]:
    """A sentence or two for each matter."""
    if settings.well_diameter:
        yield f"A well of {settings.well_diameter:g} um gives pixels of {pixel_um:g} um."
    if settings.start is not None and not interval:
        yield f"{option('start')} has no effect without {option('interval')}."
    if focal_planes > 1:
        yield f"Pronuclei and the cleavage were looked for in {focal_planes} focal planes. The middle one is shown."
