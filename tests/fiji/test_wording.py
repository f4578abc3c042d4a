"""One mistake, as Python, the command line, Fiji and a page word it."""

import numpy as np
import pytest
import tifffile

import morula
from morula.cli.flags import with_flags
from morula.commands import cartilage, match, run
from morula.fiji.menu import BY_TITLE
from morula.fiji.replies import with_labels
from morula.mentions import option
from morula.report.page import Check, Page, Section, write_page
from tests.fiji.test_menu import refusal
from tests.movies import command


def test_a_missing_voxel_size_is_a_keyword_a_flag_and_a_field(headless, tmp_path):
    tifffile.imwrite(movie := tmp_path / "bare --axes.tif", np.ones((8, 16, 16), np.uint16), metadata={"axes": "ZYX"})
    start = f"{movie} does not state its voxel size. Give it in micrometres, such as "
    with pytest.raises(morula.MorulaError) as raised:
        morula.run(movie, tmp_path / "python")
    assert (str(raised.value), raised.value.options) == (f"{start}`voxel_size=(2, 0.208, 0.208)`.", ("voxel_size",))
    assert command("run", movie, "-o", tmp_path / "cli").stderr == f"Error: {start}--voxel-size 2 0.208 0.208.\n"
    said = refusal(headless, "Run Pipeline", f"movie=[{movie}] results=[{tmp_path}/fiji]")
    assert said == f'Morula: {start}"Voxel size" 2 0.208 0.208.'


@pytest.mark.parametrize(
    ("message", "described", "flag", "title", "field"),
    [
        (option("labels"), run.RUN, "--labels", "Run Pipeline", '"Own labels"'),
        (option("labels", [0]), cartilage.TRAIN, "--label 0", "Train Cartilage Model", '"Label" 0'),
        (option("output"), cartilage.TRAIN, "-o", "Train Cartilage Model", '"Save the model in"'),
        (option("model"), cartilage.TRAIN, "--model", "Train Cartilage Model", '"Start from"'),
        (option("patch"), cartilage.TRAIN, "--patch", "Train Cartilage Model", "the command line's --patch"),
        (option("mend", False), run.RUN, "--no-mend", "Run Pipeline", '"no" under "Mend labels"'),
        (option("stains", {"Sox2": 3}), match.MATCH, "--stain Sox2=3", "Match Stained Embryo", '"Stain" Sox2=3'),
        (option("crop"), match.MATCH, "--crop", "Match Stained Embryo", 'Run Pipeline\'s "Crop"'),
        ("`morula track`", match.MATCH, "`morula track`", "Match Stained Embryo", "Morula > Run Pipeline"),
    ],
)
def test_an_option_is_worded_for_the_command_at_hand(message, described, flag, title, field):
    assert with_flags(message, described) == flag
    assert with_labels(message, BY_TITLE[title]) == field


def test_a_page_uses_plain_words(tmp_path):
    note = f"Give {option('nucleus_size', 0)}."
    write_page(tmp_path / "a.html", Page("a", "b", [Section("c", [note, [Check("d", "note", note)]])]))
    assert (tmp_path / "a.html").read_text(encoding="utf-8").count("Give &#34;nucleus size&#34; 0.") == 2
