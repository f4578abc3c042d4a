"""`morula stage`."""

from pathlib import Path
from typing import Literal

from morula.commands import shared
from morula.commands.description import MICROMETRES, Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.shared import (
    CALIBRATION,
    FIJI,
    HOLD_OUT,
    NEW_MODEL,
    PIXEL_SIZE,
    SEED,
    START_MODEL,
    STEPS,
    TIME_LIMIT,
    training_fields,
)

MOVIE = Option(
    "movie",
    str,
    "An ND2, TIFF, Zarr or video file, a folder of pictures, or a folder or glob of such.",
    required=True,
    positional=True,
    label="Movie",
    picks="file_or_folder",
)
CROPS = Option(
    "crops",
    list[Path],
    "Folders of cropped embryos.",
    required=True,
    positional=True,
    label="Cropped embryos",
    picks="folder",
)
ONE_CROPS = CROPS.but(kind=Path, help="A folder of cropped embryos.")
OUTPUT = shared.OUTPUT.but(help="The folder to write.", metavar="OUT")
MODEL = Option(
    "model",
    Path,
    "What `morula stage train` or `import` wrote.",
    required=True,
    metavar="FOLDER",
    label="Model",
    hint="from Train Stage Classifier, or imported",
    picks="folder",
)
EMBRYO_SIZE = Option(
    "embryo_size",
    tuple[float, float],
    "An embryo's rough size. By default the model's, or a nematode's 65 32.5.",
    unit=MICROMETRES,
    metavar="LENGTH WIDTH",
    label="Embryo size",
    hint="roughly; empty for the model's, or a nematode's",
    parts={"embryo_size": "Embryo's length", "embryo_width": "width"},
)
INTERVAL = shared.INTERVAL.but(help="The time from one frame to the next.")
CHANNEL = shared.CHANNEL.but(
    help="The bright-field channel of several, from 1.",
    label="Channel",
    hint="a number or a name, if the movie has several",
)
PLATE = Option(
    "plate",
    Path,
    "A table with the columns well and condition.",
    metavar="CSV",
    label="Plate table",
    hint="each well's condition",
    picks="file",
)
ANNOTATIONS = Option(
    "annotations",
    list[Path],
    "Labels. By default annotations.csv in CROPS.",
    metavar="CSV",
    label="Annotation file",
    hint="empty: among the crops",
    picks="file",
)
STAGES = Option(
    "stages",
    str,
    "The stages in order. By default the folder's, or a nematode's seven.",
    metavar="A,B,C|CSV",
    label="Stages",
    hint="in order, with commas; empty: as before, or the nematode's",
    picks="file",
)
START = START_MODEL.but(
    help="Fine-tune this model, or your copy of timm/resnet18.a1_in1k.",
    hint="empty: download the published ResNet-18, once",
)
CHECKPOINT = Option(
    "checkpoint",
    Path,
    "A .ckpt file of Arcadia Science's classifier.",
    required=True,
    positional=True,
    metavar="CKPT",
    label="Their .ckpt file",
    picks="file",
)
CROPPING = PIXEL_SIZE, EMBRYO_SIZE, INTERVAL, CHANNEL, PLATE

CROP = Command(
    "stage crop",
    "morula.stage:crop",
    "Find the embryos of each field, and cut out a movie of each. Repeat the command to resume.",
    [MOVIE, OUTPUT, *CROPPING],
)
LABEL = Command(
    "stage label",
    "morula.fiji:label_stages",
    "Mark the first frame of each stage, in Fiji.",
    [
        ONE_CROPS,
        ANNOTATIONS.but(kind=Path, help="Where labels are saved. By default annotations.csv in CROPS."),
        STAGES,
        FIJI,
    ],
)
TRAIN = Command(
    "stage train",
    "morula.stage:train",
    "Teach a ResNet-18 your labelled embryos. Repeat the command to resume.",
    [
        CROPS,
        NEW_MODEL,
        ANNOTATIONS,
        STAGES,
        START,
        Option("input_size", int, "The side of the pictures that the network sees.", default=96, metavar="PIXELS"),
        STEPS.but(help="Batches of 32 frames. By default 80 for each stage."),
        TIME_LIMIT,
        HOLD_OUT.but(help="The share of the embryos that is kept for scoring."),
        SEED,
    ],
)
IMPORT = Command(
    "stage import",
    "morula.stage:import_model",
    "Make a model of the paper's authors' classifier. Nothing in the file is run.",
    [CHECKPOINT, NEW_MODEL],
)
RUN = Command(
    "stage run",
    "morula.stage:run",
    "Crop, classify and report on a whole plate. MOVIE may be a folder of cropped embryos. Repeat it to resume.",
    [
        MOVIE,
        OUTPUT,
        MODEL,
        *CROPPING,
        Option("method", Literal["viterbi", "paper"], "How the frames' stages become a timeline.", default="viterbi"),
    ],
)
EVALUATE = Command(
    "stage evaluate",
    "morula.stage:evaluate",
    "Score a model on labelled embryos that it did not learn from.",
    [CROPS, OUTPUT, MODEL, ANNOTATIONS],
)
COMMANDS = CROP, LABEL, TRAIN, IMPORT, RUN, EVALUATE

CROPPING_FIELDS = (
    CALIBRATION,
    Field(PIXEL_SIZE, of=MOVIE),
    Field(INTERVAL, of=MOVIE),
    "If needed",
    Field(EMBRYO_SIZE),
    Field(CHANNEL, of=MOVIE),
    Field(PLATE, of=MOVIE),
)
LABEL_FIELDS = Field(CROPS), Field(ANNOTATIONS, of=CROPS), Field(STAGES)
DIALOGS = (
    Dialog(
        "Crop Embryos",
        CROP,
        [
            "Cut out each embryo",
            Field(MOVIE),
            Field(OUTPUT.but(label="Save in"), "crops", of=MOVIE, suffix="_crops"),
            *CROPPING_FIELDS,
        ],
        manual="stage",
        workflow="stage",
        then="Label Stages",
    ),
    Dialog(
        "Label Stages",
        LABEL,
        ["Mark where each stage begins", *LABEL_FIELDS],
        manual="correcting",
        workflow="stage",
        plugin="morula.menu.LabelStages",
    ),
    Dialog(
        "Train Stage Classifier",
        TRAIN,
        ["Learn from the embryos you labelled", *LABEL_FIELDS, *training_fields(START), Field(TIME_LIMIT)],
        manual="stage",
        workflow="stage",
        then="Classify Stages",
    ),
    Dialog(
        "Import Stage Classifier",
        IMPORT,
        [
            "Import Arcadia Science's published classifier. Nothing in the file is run",
            Field(CHECKPOINT),
            Field(NEW_MODEL, "model", of=CHECKPOINT, suffix="_model"),
        ],
        manual="stage",
        workflow="stage",
        then="Classify Stages",
    ),
    Dialog(
        "Classify Stages",
        RUN,
        [
            "Find the embryos, their stages and their outcomes",
            Field(MOVIE.but(hint="or cropped embryos")),
            Field(OUTPUT, "results", of=MOVIE, suffix="_stages"),
            Field(MODEL),
            *CROPPING_FIELDS,
        ],
        manual="stage",
        workflow="stage",
    ),
)
