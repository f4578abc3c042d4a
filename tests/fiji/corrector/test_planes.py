"""Masks and stages in the real window, worked with clicks and keys."""

import numpy as np

from morula.masks.folder import open_masks
from morula.stage.annotations import read_annotations
from tests.fiji.corrector.window import Window
from tests.fiji.desktop import is_running, wait_for
from tests.masks.cases import EMBRYOS, compute, rings, write_crops, write_frames

FAULTY = (
    "dataset_id,fov_id,new_embryo_id,stage_1,t_start_1,t_end_1,stage_2,t_start_2,t_end_2,notes\n"
    "plate é,0,0030-0100,proliferation,0,9,bean,20,12,ask Ada\n"
    "elsewhere,1,0001-0001,bean,5,,,,,\n"
)


def test_masks_are_drawn_checked_and_undone_across_a_kill(start_imagej, tmp_path):
    compute(images := write_frames(tmp_path / "frames"), folder := tmp_path / "out")
    (images / "frame8.tif").write_bytes(b"II*\0")
    window = Window(imagej := start_imagej(), folder)
    window.click(2, (0, 30, 40), "Chose pronucleus")
    window.key("e", "rub out pronucleus")
    window.drag([(30, 40), (30, 42)], "1 of 4 frames checked")
    window.key("1", "rub out zona")
    window.key("f", "fill it with zona")
    window.drag([(2, 2), (2, 12), (12, 12), (12, 2)], "2 edits saved")
    plane = open_masks(folder).read(2)
    assert (plane[30, 41], plane[7, 7], plane[26, 40]) == (2, 1, 3)
    window.key("Escape", "Choose a class")
    imagej.xdotool("key", "Right", "Right", "r", "Left")
    window.until("Marked frame 6 as right")
    assert window.text("Timeline") == "checked 2-2; checked 6-6"

    bar = window.part("Timeline")
    imagej.xdotool("mousemove", bar.x + bar.width - 30, bar.y + 20, "click", 1)
    assert "Frame 8 cannot be shown" in imagej.text("Morula")
    imagej.answer("Morula", "OK")

    children = imagej.children()
    imagej.kill()
    wait_for(lambda: not any(map(is_running, children)))
    window = Window(start_imagej(), folder)
    assert window.position == (6, 0)
    for left in ("2 edits", "1 edit", "0 edits"):
        window.key("ctrl+z", f"Undid.*{left} saved")
    assert window.position == (2, 0)
    assert np.array_equal(open_masks(folder).read(2), rings()) and not open_masks(folder).checked()


def test_stages_are_labelled_by_keys_and_a_faulty_row_is_named_and_kept(start_imagej, tmp_path):
    (path := write_crops(tmp_path) / "annotations.csv").write_text(FAULTY, "utf-8")
    imagej = start_imagej()
    imagej.run('run("Label Stages...", "crops=[" + getArgument() + "]");', tmp_path)
    window = Window(imagej)
    assert "bean is reversed" in imagej.run('return getInfo("log");')
    imagej.xdotool("key", "2", "shift+Right", "3", "Right", "Right", "7", "shift+Right", "x")
    window.until("after 22 have no stage.*2 of 3 embryos labelled")
    assert window.text("Timeline") == "proliferation 0-9; bean 10-11; death 12-22"
    saved = read_annotations(path).intervals
    assert saved[EMBRYOS[0]] == (("proliferation", 0, 9), ("bean", 10, 11), ("death", 12, 22))
    assert "bean,20,12" in path.read_text("utf-8-sig")

    window.key("n", "Embryo 2 of 3")
    wait_for(lambda: imagej.run('selectImage(1); return "" + getPixel(20, 20);') == "1000")
    imagej.xdotool("key", "space")
    wait_for(lambda: window.position[0] == 29)
    window.key("1", "movie ends at frame 19")
    window.key("f", "Embryo 3 of 3.*bean is reversed")
    imagej.xdotool("key", "Tab")
    wait_for(lambda: window.position[0] == 10)
    window.key("3", "The faulty row is kept in")
    assert "bean,20,12" in next(tmp_path.glob("*.bak")).read_text("utf-8-sig")
    assert all(cells in path.read_text("utf-8-sig") for cells in ("bean,10,29", "ask Ada", "bean,5,,"))
    window.key("ctrl+z", "Undid")
    window.key("ctrl+z", "Embryo 1 of 3")
    assert read_annotations(path).intervals[EMBRYOS[0]][-1] == ("death", 12, 29)


def test_imagej_opens_a_mask_as_a_plain_file(headless, tmp_path):
    compute(write_frames(tmp_path / "frames"), tmp_path / "out")
    macro = 'setBatchMode(true); open(getArgument()); return "" + getPixel(40, 30) + "," + getPixel(40, 8);'
    assert headless.run(macro, open_masks(tmp_path / "out").path(2)) == "3,1"
