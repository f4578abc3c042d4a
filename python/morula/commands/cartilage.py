"""`morula cartilage`."""

from pathlib import Path
from typing import Literal

from morula.commands.description import MICROMETRES, Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.parsing import parse_hold_out
from morula.commands.shared import (
    CALIBRATION,
    CORRECTED,
    NEW_MODEL,
    OPTIONAL_OUTPUT,
    OUTPUT,
    SEED,
    START_MODEL,
    STEPS,
    TIME_LIMIT,
    VOXEL_SIZE,
    training_fields,
)

CHECKED = CORRECTED.but(
    help="Results folders, whose corrected slices are used.",
    label="Checked masks",
    hint="of one scan, or a folder of such",
)
IMAGES = Option("images", list[str], "One specimen's scan.", metavar="SCAN", label="Scan", picks="file_or_folder")
MASKS = Option(
    "masks", list[str], "Its mask, once for each --images.", metavar="MASK", label="Its mask", picks="file_or_folder"
)
LABELS = Option(
    "labels",
    list[int],
    "The structure's value in a mask that has several.",
    flag="--label",
    label="Label",
    hint="the structure's value, if the mask has several",
)
START = START_MODEL.but(hint="a model to fine-tune, if any")
FOLDS = Option(
    "folds",
    int,
    "Cross-validate by specimen first.",
    metavar="K",
    label="Folds",
    hint="to score it by cross-validation",
)
MODEL = Option(
    "model",
    Path,
    "Made by `morula cartilage train` or `import`; none is bundled.",
    required=True,
    metavar="FOLDER",
    label="Model",
    hint="from Train Cartilage Model, or imported",
    picks="folder",
)
KERAS_FILE = Option(
    "file",
    Path,
    "One of the Keras models of Matula and colleagues.",
    required=True,
    positional=True,
    metavar="H5",
    label="Their .h5 file",
    picks="file",
)
SCANS = Option(
    "sources",
    list[str],
    "TIFF stacks, folders of slices, NIfTI files, or a folder of these.",
    required=True,
    positional=True,
    metavar="SCAN...",
    label="Scan",
    picks="file_or_folder",
)
MASK = Option(
    "mask",
    str,
    "A TIFF stack, a folder of slices, a NIfTI file, or a folder that `segment` wrote.",
    required=True,
    positional=True,
    label="Mask",
    hint="or a results folder",
    picks="file_or_folder",
)

TRAIN = Command(
    "cartilage train",
    "morula.cartilage:train",
    "Teach a model a structure from scans with masks, or from corrected slices. Repeat the command to resume.",
    [
        NEW_MODEL,
        CHECKED,
        IMAGES,
        MASKS,
        LABELS,
        Option(
            "empty_slices",
            Literal["auto", "background", "unlabelled"],
            "What a mask's empty slices mean. auto: background only past where the structure tapers off.",
            default="auto",
        ),
        VOXEL_SIZE,
        START,
        FOLDS,
        Option(
            "hold_out",
            str,
            "What is kept for scoring: a share, such as 0.2, or slices, such as 60-79.",
            parse=parse_hold_out,
            metavar="SHARE|SLICES",
        ),
        STEPS,
        TIME_LIMIT.but(help="A time limit for each network."),
        Option(
            "model_voxel_size",
            float,
            "The size that slices are resampled to. By default the scans' own.",
            unit=MICROMETRES,
        ),
        Option("patch", int, "The side of the squares that are learnt from.", metavar="PX"),
        Option("batch", int, "Patches in a step."),
        Option("learning_rate", float, "The learning rate at its highest.", metavar="RATE"),
        Option("cross_entropy", float, "The cross-entropy's weight beside the Dice loss.", metavar="W"),
        Option("neighbours", int, "Slices on each side that the network sees too, from 0 to 3."),
        SEED,
        # The paper's ablation. All are on by default.
        Option("depth", int, "Levels, at most 6. The plain U-Net has 4."),
        Option("residual", bool, "Shortcuts past each block."),
        Option("selu", bool, "SELU, or else ReLU."),
        Option("deep_supervision", bool, "A loss at each level."),
        Option("augment", bool, "Turn, warp and recolour the patches.", default=True),
    ],
)
IMPORT = Command(
    "cartilage import",
    "morula.cartilage:import_model",
    "Make a model of one of the paper's authors'. Nothing in the file is run.",
    [KERAS_FILE, NEW_MODEL],
)
SEGMENT = Command(
    "cartilage segment",
    "morula.cartilage:segment_scans",
    "Write each scan's mask and a report. Repeat the command to resume, or to take in corrections.",
    [SCANS, OUTPUT, MODEL, VOXEL_SIZE, Option("largest", int, "Keep only the N largest separate pieces.")],
)
THICKNESS = Command(
    "cartilage thickness",
    "morula.cartilage:thickness",
    "Measure wall thickness: a stack for Fiji, a histogram, a coloured mesh and a report.",
    [MASK, OUTPUT, VOXEL_SIZE, LABELS],
)
COMPARE = Command(
    "cartilage compare",
    "morula.cartilage:compare",
    "Compare two masks of one scan: Dice, surface distance and wall thickness.",
    [
        MASK,
        Option("truth", str, "The mask to compare it with, such as one drawn by hand.", required=True, metavar="MASK"),
        OUTPUT,
        VOXEL_SIZE,
        LABELS,
        LABELS.but(name="truth_labels", flag="--truth-label"),
    ],
)
COMMANDS = TRAIN, IMPORT, SEGMENT, THICKNESS, COMPARE

CALIBRATION_FIELDS = CALIBRATION, Field(VOXEL_SIZE, remembered=False)
DIALOGS = (
    Dialog(
        "Train Cartilage Model",
        TRAIN,
        [
            "Learn from the slices that you drew or checked",
            Field(CHECKED, "checked"),
            "Or from a scan with a mask from another program",
            Field(IMAGES),
            Field(MASKS, of=IMAGES),
            Field(LABELS, "label", of=IMAGES),
            *CALIBRATION_FIELDS,
            *training_fields(START),
            Field(TIME_LIMIT),
            Field(FOLDS),
        ],
        manual="cartilage",
        workflow="cartilage",
        then="Segment Cartilage",
    ),
    Dialog(
        "Import Cartilage Model",
        IMPORT,
        [
            "Import a published model of Matula and colleagues. Nothing in the file is run",
            Field(KERAS_FILE),
            Field(NEW_MODEL, "model", of=KERAS_FILE, suffix="_model"),
        ],
        manual="cartilage",
        workflow="cartilage",
        then="Segment Cartilage",
    ),
    Dialog(
        "Segment Cartilage",
        SEGMENT,
        [
            "Make a scan's mask. Checked slices are kept",
            Field(SCANS, "scan"),
            Field(OUTPUT, "results", of=SCANS, suffix="_masks"),
            Field(MODEL),
            *CALIBRATION_FIELDS,
        ],
        manual="cartilage",
        workflow="cartilage",
        then="Correct",
    ),
    Dialog(
        "Measure Wall Thickness",
        THICKNESS,
        [
            "The largest sphere that fits at each voxel",
            Field(MASK, "results"),
            Field(OPTIONAL_OUTPUT.but(hint="empty: with the mask"), of=MASK),
            Field(LABELS, "label", of=MASK),
            *CALIBRATION_FIELDS,
        ],
        manual="thickness",
        workflow="cartilage",
    ),
)
