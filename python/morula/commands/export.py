"""`morula export`."""

from typing import Literal

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.shared import OUTPUT, RESULTS

FORMAT = Option(
    "format",
    Literal["trackmate", "mastodon", "ctc", "geff", "blastospim", "blastospim-transforms", "registered", "rois"],
    "ctc (Cell Tracking Challenge), geff, trackmate (also for MaMuT), mastodon, blastospim, blastospim-transforms, "
    "registered (label images without the embryo's turning), or rois (for the ROI Manager and AnnotatorJ).",
    required=True,
    metavar="FORMAT",
    label="Format",
)
PATH = OUTPUT.but(
    help="The file or folder to write.", metavar="PATH", label="Save as", hint="empty: in the results, under export"
)
CELLS_ONLY = Option(
    "cells_only",
    bool,
    "Leave out polar bodies, debris and the like.",
    default=False,
    label="Leave out polar bodies and debris",
)
IMAGE = Option(
    "image",
    bool,
    "For trackmate: write a small copy of a movie that it cannot open.",
    default=True,
    label="Write no image for TrackMate",
)

EXPORT = Command(
    "export",
    "morula:export_results",
    "Write the lineage for another program.",
    [RESULTS, FORMAT, PATH, CELLS_ONLY, IMAGE],
)

DIALOG = Dialog(
    "Export",
    EXPORT,
    [
        "Write the lineage for another program",
        Field(RESULTS),
        Field(FORMAT),
        Field(PATH.but(required=False), of=RESULTS),
        Field(CELLS_ONLY),
        Field(IMAGE, "no_image"),
    ],
    manual="formats",
)
