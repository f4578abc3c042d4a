"""The real plugin in a real ImageJ, worked with clicks and keys."""

import re
import shutil

import numpy as np
import tifffile

import morula
from tests.correct.flawed import EXTRA_LABEL, iou, make_results
from tests.fiji.corrector.window import TITLE, Window
from tests.fiji.desktop import is_running, wait_for


def labels_on_disk(flawed, t):
    return morula.open_results(flawed.results).labels.read(t).read()


def ended(processes):
    return wait_for(lambda: not any(map(is_running, processes)), "the children to end")


def test_four_repairs_survive_a_kill(flawed, start_imagej):
    last = flawed.daughters[0][0]
    stranger = next(child for child in flawed.parents if child[0] == last and child not in flawed.daughters)
    with morula.correcting(flawed.results) as session:
        session.division(flawed.mother, flawed.daughters[0], stranger)
    imagej = start_imagej()
    window = Window(imagej, flawed.results)
    assert "M Merge with another" in window.text("KeyList")

    t, (z, y, x) = flawed.halved[0], flawed.centre(flawed.halved)
    window.click(t, (z, y, x - 3), f"Nucleus {flawed.halved[1]} ")
    window.key("m", "Click the other piece")
    window.click(t, (z, y, x + 3), f"Merged nucleus {EXTRA_LABEL} ")

    window.click(flawed.fused[0], flawed.centre(flawed.fused), f"Nucleus {flawed.fused[1]} ")
    window.key("s", "Split nucleus")

    window.key("a", "Click the middle of the missed")
    window.click(flawed.missed[0], flawed.centre(flawed.missed), "Added nucleus")

    window.click(flawed.mother[0], flawed.centre(flawed.mother), f"Nucleus {flawed.mother[1]} .* divides")
    window.key("d", "Click one daughter")
    wait_for(lambda: window.position[0] == last)
    window.click(last, flawed.centre(flawed.daughters[0]), "Click the other daughter")
    window.click(last, flawed.centre(flawed.daughters[1]), "as dividing.* 5 edits saved")

    children = imagej.children()
    imagej.kill()
    ended(children)
    window = Window(start_imagej(), flawed.results)
    window.until("5 edits saved")
    for nucleus in (flawed.halved, flawed.fused, flawed.swallowed, flawed.missed):
        labels, truth = labels_on_disk(flawed, nucleus[0]), flawed.truth[nucleus[0]] == nucleus[1]
        assert iou(labels == np.bincount(labels[truth]).argmax(), truth) > 0.8
    assert not flawed.wrong_links(morula.open_results(flawed.results).lineage())

    window.key("ctrl+z", "Undid: Marked .* 4 edits saved")
    wait_for(lambda: window.position[0] == flawed.mother[0])
    children = window.imagej.children()
    window.imagej.run("close();")
    ended(children)
    assert (
        morula.open_results(flawed.results).lineage().nuclei.set_index(["t", "label"]).loc[stranger, "parent_label"]
        == flawed.mother[1]
    )


def test_looking_drawing_rois_and_a_python_that_dies_in_an_edit(flawed, start_imagej, tmp_path):
    imagej = start_imagej()
    window = Window(imagej, flawed.results)
    first, last = min(flawed.truth), max(flawed.truth)
    nucleus = (first, 1)
    window.click(first, flawed.centre(nucleus), "Nucleus 1 ")
    wait_for(
        lambda: (
            [*window.targets("SideViews")] == ["xz", f"Selected frame {first} C1", f"After frame {first + 1} C1", "yz"]
        )
    )
    child = next(child for child, parent in flawed.parents.items() if parent == nucleus)
    window.key("Right", f"Nucleus {child[1]} .* was 1 in frame {first}")
    wait_for(lambda: window.position == (child[0], round(flawed.centre(child)[0])))

    tree = window.part("TreeView")
    imagej.xdotool("mousemove", tree.x + tree.width - 16, tree.y + 39, "click", 1)
    window.until(f"in frame {last - 1}")
    wait_for(lambda: window.position[0] == last)

    # ImageJ's own commands get the whole slice, though the window has read only what it shows.
    imagej.xdotool("key", "--repeat", 8, "plus")
    window.go(last, window.position[1] + 1)
    imagej.run('run("Duplicate...", "title=copy"); saveAs("Tiff", getArgument()); close();', tmp_path / "copy.tif")
    movie = morula.open_results(flawed.results).movie()
    assert np.array_equal(tifffile.imread(tmp_path / "copy.tif"), movie.frames[last].read()[window.position[1]])
    window.focus()
    window.key("w", "")

    window.key("Escape", "Click a nucleus to select it")
    window.go(last, 1)
    window.key("o", "Drag round")
    square = [(49.5, 49.5), (49.5, 69.5), (69.5, 69.5), (69.5, 49.5)]
    window.drag(square, "1 edit saved")
    window.go(last, 3)
    window.drag(square, "2 edits saved")
    window.key("i", "3 edits saved")
    window.key("e", "Drag to rub out")
    window.drag([(60, 60)], "4 edits saved")
    drawn = labels_on_disk(flawed, last)
    assert (drawn[1:3, 50:70, 50:70] == drawn.max()).all()
    assert drawn[3, 60, 60] == 0

    window.key("Escape", r"^(?!.*Drag)")
    count = window.key("t", r"Put (\d+) ROIs")[1]
    wait_for(lambda: imagej.widgets("ROI Manager") and imagej.run('return "" + roiManager("count");') == count)
    window.focus()
    window.key("Delete", "Deleted nucleus")
    window.key("shift+t", "Imported .* 6 edits saved")
    assert np.array_equal(labels_on_disk(flawed, last), drawn)

    window.key("n", "rame .* R: right as it is")
    editor = next(child for child in imagej.children() if child.cmdline()[-1].endswith("service"))
    t, z = window.position
    editor.suspend()
    imagej.xdotool("key", "r")
    wait_for(lambda: "Working" in window.text("Banner"))
    imagej.xdotool("key", "Down")
    wait_for(lambda: f"frame {t}, slice {z + 2}," in window.text("ImageView"), "the window to go on while Python hangs")
    editor.kill()
    assert "Every edit that you saw in the window is saved" in imagej.text("Morula")
    assert not imagej.widgets(TITLE)
    imagej.answer("Morula", "Reopen")
    Window(imagej).until("6 edits saved")
    assert not [line for line in imagej.output if "Exception" in line or "Traceback" in line]


def test_a_damaged_frame_gives_a_dialog_and_the_others_stay_usable(flawed, start_imagej, tmp_path):
    manifest = morula.open_results(flawed.results).manifest
    images = shutil.copytree(manifest.movie.path, tmp_path / "own images")
    make_results(images, manifest.labels.path, folder := tmp_path / "own results")
    (_, first), (_, second), (third, _), *_ = morula.open_movie(images).frames.items()
    second.path.write_bytes(b"II*")
    window = Window(imagej := start_imagej(), folder)
    imagej.xdotool("key", "Right")
    assert re.search(f"cannot be shown.*{second.path.name}", " ".join(imagej.text("Morula").split()))
    imagej.answer("Morula", "OK")
    window.focus()
    imagej.xdotool("key", "Right")
    assert window.position[0] == third

    imagej.run("close();")
    first.path.write_bytes(b"II*")
    imagej.run('run("Correct...", "results=[" + getArgument() + "]");', folder)
    assert re.search(f"Only the labels.*{first.path.name}", " ".join(imagej.text("Morula").split()))
