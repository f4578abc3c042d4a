"""ImageJ with its windows, started from Python."""

import os
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from morula.errors import MorulaError
from morula.fiji.gateway import start_imagej
from morula.fiji.java import java_class

if TYPE_CHECKING:
    from morula.stage.stages import StagesGiven

POLL_S = 0.2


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
    in_menu = f"Start Fiji yourself, and choose Plugins > Morula > {command.rstrip('.')}."
    if sys.platform == "darwin":
        raise MorulaError(f"macOS does not let this Python open Fiji's windows. {in_menu}")
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        raise MorulaError("There is no screen to show Fiji on (DISPLAY is not set). Run this on a desktop.")
    try:
        start_imagej(fiji, headless=False)
    except MorulaError as error:
        raise MorulaError(f"{error} Or: {in_menu}") from error
    ij = java_class("ij.IJ")
    main_window = ij.getInstance()
    main_window.exitWhenQuitting(False)
    text = " ".join(f"{key}=[{value}]" for key, value in options.items())
    try:
        ij.run(command, text)
    except java_class("java.lang.RuntimeException") as error:
        if str(error.getMessage()) != str(java_class("ij.Macro").MACRO_CANCELED):
            raise
    if message := str(java_class("morula.Errors").take()):
        main_window.dispose()
        raise MorulaError(message)
    while main_window.isDisplayable():
        time.sleep(POLL_S)
