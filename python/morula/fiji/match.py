"""What Match Stained Embryo asks of Python. Its other half is `morula.menu.Match` in Java."""

import morula
from morula.errors import MorulaError
from morula.fiji.fields import Fields, reply, voxel_size, whole
from morula.progress import Progress

FATES = {
    "as its name says": None,
    "ICM": "ICM",
    "TE": "TE",
    "ICM and the rest TE": "ICM/TE",
    "TE and the rest ICM": "TE/ICM",
    "no fate": "none",
}
"""What the dialog offers for a stain's positive cells."""


def match(given: Fields, progress: Progress) -> Fields:
    """Call `morula.match_stained` with the dialog's fields."""
    stains, fates, thresholds = dict[str, str](), dict[str, str](), dict[str, float]()
    for number in (key.removeprefix("name") for key in given if key.startswith("name")):
        name, channel = given[f"name{number}"], given[f"channel{number}"]
        fate, threshold = FATES[given[f"fate{number}"]], given[f"threshold{number}"]
        if not name and (channel or fate or threshold is not None):
            raise MorulaError(f"Stain {number} has no name. Give it one, such as Cdx2.")
        if name in stains:
            raise MorulaError(f"Two stains are named {name}. Give each its own name.")
        stains |= {name: channel or name} if name and given["stack"] else {}
        fates |= {name: fate} if fate else {}
        thresholds |= {} if threshold is None else {name: threshold}
    reading = {key: given[key] for key in ("channel", "labels", "model", "nucleus_size") if given["stack"]}
    found = morula.match_stained(
        given["results"],
        given["stack"],
        stains=stains,
        fates=fates,
        thresholds=thresholds,
        voxel_size=voxel_size([given[f"voxel_{axis}"] for axis in "zyx"]),
        frame=whole(given, "frame"),
        forget=given["forget"],
        progress=progress,
        **reading,
    )
    return reply([line.strip() for line in found.lines()], found.report)
