"""`morula correct`, which is three entries in Fiji's menu."""

from pathlib import Path
from typing import Literal

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.shared import FIJI, RESULTS

IMAGES = Option(
    "images",
    str,
    "Draw masks on this scan or movie, in a new folder; or say where it has moved.",
    metavar="SCAN",
    label="Scan or movie",
    picks="file_or_folder",
)
WORKFLOW = Option(
    "workflow",
    Literal["cartilage", "zygote"],
    "Whose classes to draw on --images. By default cartilage.",
    label="Classes of",
)
EDITED = Option(
    "edited",
    Path,
    "Open no window, but take in an export edited in TrackMate or Mastodon.",
    flag="--from",
    metavar="FILE",
    label="Edited lineage",
    picks="file",
)
UNDO = Option(
    "undo",
    bool,
    "Open no window, but take back the last edit or import.",
    default=False,
    label="Undo the last edit or import",
)

CORRECT = Command(
    "correct",
    "",
    "Check and repair nuclei and their lineage, or masks, in Fiji. The keys are shown in the window.",
    [
        RESULTS.but(help="A results folder, or one of `zygote measure` or `cartilage segment`."),
        IMAGES,
        WORKFLOW,
        EDITED,
        UNDO,
        FIJI,
    ],
)

CORRECT_DIALOG = Dialog(
    "Correct",
    CORRECT,
    ["Check and repair nuclei and their lineage, or masks", Field(RESULTS)],
    manual="correcting",
    workflow="correct",
    plugin="morula.menu.Correct",
)
IMPORT_DIALOG = Dialog(
    "Import Edited Lineage",
    CORRECT,
    [
        "Take in the edits that an export got in TrackMate or Mastodon",
        Field(RESULTS),
        Field(EDITED, of=RESULTS, remembered=False),
        Field(UNDO, remembered=False),
    ],
    manual="other-trackers",
    then="Correct",
)
MASKS_DIALOG = Dialog(
    "Draw Masks",
    CORRECT,
    [
        "Draw on a few slices or frames, to train a model from them",
        Field(IMAGES.but(required=True)),
        Field(RESULTS, of=IMAGES, suffix="_masks"),
        Field(WORKFLOW.but(required=True)),
    ],
    manual="correcting",
    workflow="masks",
    plugin="morula.menu.DrawMasks",
)
