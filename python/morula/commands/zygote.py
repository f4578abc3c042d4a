"""`morula zygote`."""

from pathlib import Path

from morula.commands.description import MICROMETRES, MINUTES, Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.shared import (
    CALIBRATION,
    CORRECTED,
    GROUPS,
    INTERVAL,
    MODEL,
    NEW_MODEL,
    OUTPUT,
    PIXEL_SIZE,
    SEED,
    SELDOM,
    START_MODEL,
    STEPS,
    group_fields,
    training_fields,
)

MOVIES = Option(
    "source",
    list[str],
    "A folder of frames, a TIFF, a video, or a folder of those. Or a results folder, after correcting it.",
    required=True,
    positional=True,
    metavar="MOVIE...",
    label="Movie",
    hint="or a folder of movies",
    picks="file_or_folder",
)
WELL_DIAMETER = Option(
    "well_diameter",
    float,
    "The well's diameter. It gives the pixel size; an EmbryoSlide's is 250.",
    unit=MICROMETRES,
    label="Well diameter",
    hint="in place of the pixel size",
)
START_TIME = Option(
    "start",
    float,
    "The time from insemination to the first frame.",
    unit=MINUTES,
    label="Start",
    hint="since insemination, if known",
)
OWN_MODEL = MODEL.but(kind=Path, help="A model of your own, from `train`.", metavar="FOLDER")
LABELS = CORRECTED.but(
    name="labels",
    help="Results folders, whose corrected frames are used; or a CSV table of masks, patient and images.",
    default=(),
    label="Checked masks",
    hint="of one movie, or a folder of such",
)
START = START_MODEL.but(help="A model of your own, in place of the bundled one.", hint=MODEL.hint)
LABELLED = (
    LABELS,
    Option("images", list[str], "One embryo's frames.", metavar="MOVIE"),
    Option("masks", list[str], "Their class masks or colour outlines.", metavar="MOVIE"),
    PIXEL_SIZE,
)

MEASURE = Command(
    "zygote measure",
    "morula.zygote:measure",
    "Outline and measure the cytoplasm, the zona and the pronuclei in every frame. For research only.",
    [
        MOVIES,
        OUTPUT.but(required=False, metavar="OUT"),
        PIXEL_SIZE,
        WELL_DIAMETER,
        INTERVAL,
        START_TIME,
        OWN_MODEL,
        GROUPS,
    ],
)
TRAIN = Command(
    "zygote train",
    "morula.zygote:train",
    "Teach the model your own labelled frames. Repeat the command to resume.",
    [
        NEW_MODEL,
        *LABELLED,
        START,
        Option("simulated", bool, "Learn from the simulator alone.", default=False),
        STEPS,
        SEED,
    ],
)
EVALUATE = Command(
    "zygote evaluate",
    "morula.zygote:evaluate",
    "Score the model on labelled frames, and what training would gain, by cross-validation over patients.",
    [
        OUTPUT.but(help="A new folder for the scores.", metavar="OUT"),
        *LABELLED,
        START,
        Option("folds", int, "Split the patients into N folds. With 0 the model is only scored.", default=5),
        STEPS,
        SEED,
    ],
)
TRAIN_ENHANCER = Command(
    "zygote train-enhancer",
    "morula.zygote:train_enhancer",
    "Put a CycleGAN before the model, to make poor frames look like good ones.",
    [
        Option(
            "movies",
            list[str],
            "Frames of the kind to enhance; no labels.",
            required=True,
            positional=True,
            metavar="MOVIE...",
        ),
        NEW_MODEL,
        Option("like", list[str], "Frames as they should look; else the simulator's.", metavar="MOVIE"),
        PIXEL_SIZE,
        START,
        STEPS,
        SEED,
    ],
)
COMMANDS = MEASURE, TRAIN, EVALUATE, TRAIN_ENHANCER

DIALOGS = (
    Dialog(
        "Measure Zygotes",
        MEASURE,
        [
            "Cytoplasm, zona and pronuclei of day-one embryos. For research only",
            Field(MOVIES, "movie"),
            Field(OUTPUT, "results", of=MOVIES, suffix="_morula"),
            CALIBRATION,
            Field(PIXEL_SIZE, of=MOVIES),
            Field(WELL_DIAMETER, of=MOVIES),
            Field(INTERVAL, of=MOVIES),
            Field(START_TIME, of=MOVIES),
            *group_fields(MOVIES, "movies"),
            SELDOM,
            Field(OWN_MODEL),
        ],
        manual="zygote",
        workflow="zygote",
        then="Correct",
    ),
    Dialog(
        "Train Zygote Model",
        TRAIN,
        [
            "Learn from the frames that you corrected or checked",
            Field(LABELS.but(required=True), "checked"),
            Field(PIXEL_SIZE.but(hint="if the masks were drawn from nothing"), remembered=False),
            *training_fields(START),
        ],
        manual="zygote-training",
        workflow="zygote",
        then="Measure Zygotes",
    ),
)
