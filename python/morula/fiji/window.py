"""ImageJ with its windows, started from Python."""

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import jpype

from morula.errors import MorulaError
from morula.fiji.gateway import NO_FIJI, start_imagej
from morula.fiji.installation import find_fiji
from morula.fiji.java import java_class, java_command

if TYPE_CHECKING:
    from morula.stage.stages import StagesGiven

SESSION = "morula.Session"


def label_stages(
    crops: str | Path,
    annotations: str | Path | None = None,
    *,
    stages: "StagesGiven | None" = None,
    fiji: str | Path | None = None,
) -> None:
    """Label the stages of cropped embryos by key frames, and return when the user quits Fiji.

    Every key is saved at once in `annotations`, by default `annotations.csv` among the crops.
    """
    from morula.stage.editor import StageLabels
    from morula.stage.stages import write_stages

    # Wrong input is refused before Java takes its seconds to start.
    labels = StageLabels(Path(crops), None if annotations is None else Path(annotations), stages)
    with TemporaryDirectory() as folder:
        write_stages(table := Path(folder) / "stages.csv", labels.stages)
        options = {"crops": labels.crops.resolve(), "annotations": labels.path.resolve(), "stages": table}
        show("Label Stages...", options, fiji=fiji)


def show(command: str, options: Mapping[str, str | Path], *, fiji: str | Path | None = None) -> None:
    """Start ImageJ, run a menu command with these macro options, and return when the user quits ImageJ."""
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise MorulaError("There is no screen to show Fiji on (DISPLAY is not set). Run this on a desktop.")
    text = " ".join(f"{key}=[{value}]" for key, value in options.items())
    if jpype.isJVMStarted() and not java_class("java.awt.GraphicsEnvironment").isHeadless():
        start_imagej(fiji, headless=False)  # The user's program has a Fiji with windows already.
        refusal = str(java_class(SESSION).run(command, text))
    else:
        try:
            refusal = _in_own_process(find_fiji(fiji), command, text)
        except MorulaError as error:
            in_menu = f"Start Fiji yourself, and choose Plugins > Morula > {command.rstrip('.')}."
            raise MorulaError(f"{error} Or: {in_menu}") from error
    if refusal:
        raise MorulaError(refusal)


def _in_own_process(folder: Path | None, command: str, options: str) -> str:
    """Run a command in a Java of its own, and return any refusal. A Mac lets no Java inside Python open a window."""
    if folder is None:
        raise MorulaError(NO_FIJI)
    with TemporaryDirectory() as scratch:
        refusal = Path(scratch, "refusal.txt")
        settings = "".join(f"{each}\0" for each in (folder, sys.executable, refusal, command, options))
        with subprocess.Popen(java_command(folder, SESSION), stdin=subprocess.PIPE, bufsize=0) as java:
            assert java.stdin
            with suppress(OSError):  # A Java that cannot start has ended already.
                java.stdin.write(settings.encode())
            if java.wait():
                raise MorulaError(f"{folder} ended with the code {java.returncode}; its words are above.")
        return refusal.read_text(encoding="utf-8") if refusal.is_file() else ""
