"""Help, Preview, the progress window and many movies, in the real dialogs."""

import os
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np
import pytest
import tifffile

import morula
from morula.tables import read_table
from tests.fiji.desktop import wait_for
from tests.movies import SMALL

MANY = "Run Pipeline on Many Movies"


@pytest.mark.parametrize("screen_size", ["1366x768"])
def test_help_preview_and_many_movies(start_imagej, embryo_folder, tmp_path, monkeypatch):
    browser = tmp_path / "xdg-open"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.new"; mv "$0.new" "$0.url"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (movies := tmp_path / "movies").mkdir()
    frames = np.stack([frame.read() for frame in morula.open_movie(embryo_folder / "images").frames.values()])
    metadata = {"axes": "TZYX", "spacing": SMALL.voxel_size[0], "unit": "um"}
    tifffile.imwrite(movies / "b.tif", frames, imagej=True, resolution=[1 / SMALL.voxel_size[1]] * 2, metadata=metadata)
    (movies / "a.tif").write_bytes(b"II*")
    imagej = start_imagej()
    for key, path in ("movie", movies / "b.tif"), ("many.movies", movies), ("many.output", tmp_path / "out"):
        imagej.run(f'call("ij.Prefs.set", "morula.{key}", getArgument());', path)

    def pressed(button, outcome):
        """A click is lost while a new window is not yet on the screen."""
        imagej.press("Run Pipeline", button)
        try:
            return wait_for(outcome, seconds=5)
        except AssertionError:
            return False

    imagej.choose("Run Pipeline...")
    assert imagej.window("Run Pipeline")[0].height < 700
    wait_for(lambda: pressed("Help", browser.with_suffix(".url").exists))
    page = Path(url2pathname(urlparse(browser.with_suffix(".url").read_text()).path))
    assert "<title>Running the pipeline</title>" in page.read_text(encoding="utf-8")
    wait_for(lambda: pressed("Preview", lambda: imagej.widgets("Preview.*")))
    assert "Frame 1: 8 nuclei." in imagej.text("Preview") and "Verdict: good." in imagej.text("Preview")
    imagej.answer("Preview", "Close")
    imagej.answer("Run Pipeline", "Cancel")
    assert sorted(path.name for path in movies.iterdir()) == ["a.tif", "b.tif"]

    imagej.choose(MANY)
    imagej.answer(MANY, "OK")
    wait_for(lambda: any(": 8 nuclei." in part.text for part in imagej.widgets(f"{MANY}: working")), "the latest frame")
    said = imagej.text(f"{MANY}: finished")
    assert "finished 1 movie" in said and "a failed:" in said
    assert read_table(tmp_path / "out/summary.csv", [])["cells_last"].fillna(0).tolist() == [0, 8]
    assert not [line for line in imagej.output if "Exception" in line or "Traceback" in line]
