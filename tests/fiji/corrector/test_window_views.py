"""Seeing, judging, finding and tagging in the real window, on a laptop's screen."""

import numpy as np
import pytest

import morula
from tests.fiji.corrector.signalled import add_rival, add_signal
from tests.fiji.corrector.window import TITLE, Window
from tests.fiji.desktop import is_running, wait_for


@pytest.mark.parametrize("screen_size", ["1366x768"])
def test_channels_the_embryo_a_rival_names_tags_and_fates(flawed, start_imagej, tmp_path):
    add_signal(flawed, tmp_path)
    child, parent, rival = add_rival(flawed)
    names = morula.open_results(flawed.results).nuclei().set_index(["t", "label"])["name"]
    window, first = Window(imagej := start_imagej(), flawed.results), min(flawed.truth)
    assert all(part.x + part.width <= 1367 and part.y + part.height <= 769 for part in imagej.window(TITLE))

    def colour_at(nucleus):
        (x, y), view = window.on_screen(*flawed.centre(nucleus)[1:]), window.part("ImageView")
        return window.pixels("ImageView")[y - view.y, x - view.x]

    window.go(first, flawed.centre((first, 1))[0])
    window.choose("KeyList", "Channel")
    window.choose("KeyList", "Cdx2 over nuclei")
    wait_for(lambda: "Cdx2 over nuclei" in window.text("ImageView") and abs(colour_at((first, 1))[1] - 170) < 5)
    window.choose("KeyList", "Cdx2 alone")
    wait_for(lambda: np.abs(colour_at((first, 1)) - 170).max() < 5, "the signal in grey")
    window.choose("KeyList", "Z Project all slices")
    wait_for(lambda: "all slices" in window.text("ImageView") and colour_at((first, 3))[1] > 160)
    imagej.xdotool("key", "z", "q")

    window.choose("KeyList", "View")
    window.choose("KeyList", ".*Large embryo view")
    wait_for(lambda: not window.text("SideViews") and window.part("EmbryoView").width > 400)
    view = window.part("EmbryoView")
    imagej.xdotool("mousemove", view.x + 30, view.y + 60, "mousedown", 1)
    order = list(window.targets("EmbryoView"))
    imagej.xdotool("mousemove", view.x + 30 + 262, view.y + 60, "mouseup", 1)  # Half a turn.
    wait_for(lambda: list(window.targets("EmbryoView")) == order[::-1], "the far side")
    window.choose("EmbryoView", order[0])
    window.until(f"of cell {order[0]} ")
    imagej.xdotool("key", "shift+w")

    window.key("n", "could be the same cell")
    window.choose("SideViews", f"Before frame {parent[0]} {names[parent]}")
    window.until(f"Nucleus {parent[1]} of cell {names[parent]} ")
    window.choose("SideViews", f"Before frame {rival[0]} {names[rival]}")
    wait_for(lambda: window.position[0] == rival[0])
    window.key("f", f"Nucleus {child[1]} .* {rival[1]} in frame {rival[0]}")
    window.key("ctrl+z", "0 edits saved")

    window.choose("KeyList", ".*Find a cell...")
    window.reply("Find a cell", names[flawed.mother].lower(), f"of cell {names[flawed.mother]} ")
    window.choose("KeyList", "Tags and fates")
    window.choose("KeyList", ".*Tag with progeny...")
    window.reply("Tag with progeny", "dyes", "tagged dyes.* 1 edit saved")
    window.choose("KeyList", "1 Fate is ICM")
    window.until("to ICM.* 2 edits saved")
    assert (flawed.results / "fates.csv").read_text().endswith(",ICM\n")
    window.choose("KeyList", "Colour by")
    window.choose("KeyList", "Tag dyes")
    wait_for(
        lambda: not (window.pixels("TreeView") == (0x4F, 0xC3, 0xF7)).all(axis=2).any(), "the tracks' colours to go"
    )
    assert (window.pixels("TreeView") == (0xFF, 0xE0, 0x4D)).all(axis=2).any()

    children = imagej.children()
    imagej.run("close();")
    wait_for(lambda: not any(map(is_running, children)))
    nuclei = morula.open_results(flawed.results).nuclei().query("dyes_tag == 'yes'")
    assert set(nuclei["name"]) == {names[nucleus] for nucleus in (flawed.mother, *flawed.daughters)}
    assert not [line for line in imagej.output if "Exception" in line or "Traceback" in line]
