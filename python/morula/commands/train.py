"""`morula train`."""

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.parsing import parse_numbers
from morula.commands.shared import (
    CHANNEL,
    CORRECTED,
    HOLD_OUT,
    MODEL,
    NEW_MODEL,
    SEED,
    START_MODEL,
    STEPS,
    TIME_LIMIT,
    VOXEL_SIZE,
    training_fields,
)

START = MODEL.but(help="Fine-tune this: bundled (the default), or a StarDist-3D folder.", label=START_MODEL.label)

TRAIN = Command(
    "train",
    "morula:train_model",
    "Teach a segmentation model your own images. Repeat the command to resume.",
    [
        NEW_MODEL,
        CORRECTED,
        Option("images", list[str], "One embryo's images.", metavar="MOVIE"),
        Option("labels", list[str], "Their labels, once for each --images.", metavar="MOVIE"),
        Option("simulated", bool, "Learn from the simulator instead.", default=False),
        Option("frames", str, "Use only these frames, corrected or not.", parse=parse_numbers, metavar="3,7-9"),
        VOXEL_SIZE,
        CHANNEL,
        START,
        Option("from_scratch", bool, "Start from an untrained network.", default=False),
        Option("thresholds_only", bool, "Keep the weights; choose thresholds.", default=False),
        STEPS.but(help="How many batches to learn from."),
        TIME_LIMIT,
        HOLD_OUT.but(help="The share of the embryos or frames that is kept for scoring."),
        SEED,
    ],
)

DIALOG = Dialog(
    "Learn from Corrections",
    TRAIN,
    [
        "Learn from the frames that you corrected",
        Field(
            CORRECTED.but(required=True, label="Corrected results", hint="of one embryo, or a folder of such"),
            "corrected",
        ),
        *training_fields(START),
        Field(TIME_LIMIT),
    ],
    manual="training",
    workflow="nuclei",
)
