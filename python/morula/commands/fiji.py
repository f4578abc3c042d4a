"""`morula fiji`, and the entries of Fiji's menu that are Java's alone."""

from pathlib import Path

from morula.commands.description import Command, Option
from morula.commands.dialog import Dialog, Field
from morula.commands.shared import FIJI, INTERVAL, OUTPUT, VOXEL_SIZE

INSTALL = Command(
    "fiji install",
    "morula.fiji:install",
    "Add Plugins > Morula to Fiji. Repeat it after updating or moving Morula.",
    [
        Option(
            "folder",
            Path,
            "A Fiji or a plain ImageJ: its folder, or its program.",
            required=True,
            positional=True,
            metavar="FIJI_DIR",
        )
    ],
)
BATCH = Command(
    "fiji batch",
    "morula.fiji:run_batch",
    "Run the pipeline on many movies, then your macro on each of their frames, without windows.",
    [
        Option(
            "movies",
            list[str],
            "Movies, or one settings file (.toml).",
            required=True,
            positional=True,
            metavar="MOVIE...",
        ),
        OUTPUT.but(help="This folder gets a results folder for each movie.", metavar="FOLDER"),
        Option("macro", Path, "An ImageJ macro to run on every frame.", required=True, metavar="FILE.ijm"),
        VOXEL_SIZE,
        INTERVAL,
        FIJI,
        Option("download", bool, "Where no Fiji is known, let PyImageJ fetch one.", default=False),
    ],
)
COMMANDS = INSTALL, BATCH

KLB = Option("open", Path, required=True, label="Open", picks="file_or_folder")
KLB_FILTER = Option("filter", str, label="Names contain", hint="for a folder that holds several cameras or channels")
KLB_DIALOG = Dialog(
    "Open KLB",
    None,
    ["One KLB file, or a folder of them as a movie", Field(KLB), Field(KLB_FILTER, of=KLB)],
    manual="fiji",
    plugin="morula.klb.OpenKlb",
)
SET_UP_DIALOG = Dialog("Set Up or Update Python", None, manual="install", plugin="morula.menu.SetUp")
REMOVE_DIALOG = Dialog("Remove Python", None, manual="install", plugin="morula.menu.RemovePython")
