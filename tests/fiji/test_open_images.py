"""Run Pipeline on the images that are open in ImageJ."""

from pathlib import Path

import numpy as np
import pytest
import tifffile

import morula
from morula.errors import MorulaError
from tests.fiji.corrector.window import Window
from tests.fiji.desktop import wait_for
from tests.fiji.test_menu import RUN, boxes, printed, refusal
from tests.movies import SMALL, modified

OPEN = "open(getArgument());"
LOG = 'return getInfo("log");'
STATED = (
    'Stack.setXUnit("nm"); run("Properties...", "pixel_width=800 pixel_height=800 voxel_depth=2100 frame=[90 sec]");'
)


@pytest.fixture(scope="module")
def files(embryo_folder, tmp_path_factory):
    """A hyperstack of the histone and a signal, and one of its labels."""
    folder = tmp_path_factory.mktemp("hyperstacks")
    stacks = {
        name: np.array([tifffile.imread(embryo_folder / name / f"f{t}.tif") for t in (1, 2, 3)], np.uint16)
        for name in ("images", "signal", "truth")
    }
    depth, _, width = SMALL.voxel_size
    for name, voxels in ("a.tif", [stacks["signal"], stacks["images"]]), ("labels.tif", [stacks["truth"]]):
        stated = {"axes": "TZCYX", "unit": "um", "spacing": depth}
        tifffile.imwrite(folder / name, np.stack(voxels, 2), imagej=True, resolution=(1 / width,) * 2, metadata=stated)
    return folder


@pytest.fixture
def in_batch(headless):
    """Without a screen, images last only as long as their macro; so that macro runs the pipeline too."""

    def run(macro, path, options):
        path_then_options = 'p = split(getArgument(), "|"); ' + macro.replace("getArgument()", "p[0]")
        whole = f'setBatchMode(true); {path_then_options} run("Run Pipeline...", p[1]); return "finished";'
        result, output = printed(headless, whole, f"{path}|{options}")
        assert "Exception" not in output
        return result == "finished", output

    return run


def options(files, results):
    return f"results=[{results}] channel=2 name1=Cdx2 channel1=1 labels=[{files}/labels.tif]"


@pytest.fixture(scope="module")
def from_file(files):
    morula.run(
        files / "a.tif", files / "out", channel=2, labels=files / "labels.tif", signals={"Cdx2": f"{files}/a.tif#1"}
    )
    return morula.open_results(files / "out").nuclei()[["t", "label", "histone_mean", "Cdx2_mean"]]


def test_an_image_as_it_was_opened_is_read_from_its_file_with_its_own_calibration(start_imagej, files, tmp_path):
    imagej = start_imagej()
    imagej.run('run("TIFF Virtual Stack...", "open=[" + getArgument() + "]");' + STATED, files / "a.tif")
    assert imagej.run(RUN, f"Run Pipeline|{options(files, tmp_path)} interval=5") == "finished"
    assert "The image's own interval, 1.5, was used" in imagej.run(LOG)
    results = morula.open_results(tmp_path)
    assert (Path(results.manifest.movie.path), results.voxel_size) == (files / "a.tif", (2.1, 0.8, 0.8))
    assert results.manifest.interval_min == 1.5 and not list(tmp_path.glob("*.fiji-image"))


def test_an_unsaved_image_is_streamed_and_found_again(start_imagej, files, from_file, tmp_path):
    imagej, out = start_imagej(), tmp_path / "out"
    command = f"Run Pipeline|{options(files, out)}"
    imagej.run(OPEN + 'run("Duplicate...", "title=[my é: 1] duplicate");', files / "a.tif")
    assert imagej.run(RUN, command) == "finished" and 'no copy of "my é: 1"' in imagej.run(LOG)
    assert morula.open_results(out).nuclei()[from_file.columns].equals(from_file)
    (bookmark,), before = out.glob("*.fiji-image"), modified(out / "labels")
    assert bookmark.stat().st_size < 1000

    with pytest.raises(MorulaError, match='"my é: 1" is not open in Fiji'):
        morula.open_results(out).movie()
    morula.measure_nuclei(out)
    assert morula.open_results(out).nuclei()[from_file.columns].equals(from_file)

    imagej.run('run("Duplicate...", "duplicate"); run("Flip Horizontally", "stack");')
    refused = imagej.start(RUN, command)
    assert "another input" in imagej.text("Morula")
    imagej.answer("Morula", "OK")
    assert refused.result(10) != "finished" and list(out.glob("*.fiji-image")) == [bookmark]

    imagej.run('close(); selectImage("my é: 1"); saveAs("Tiff", getArgument());', tmp_path / "saved.tif")
    assert imagej.run(RUN, command) == "finished"
    assert modified(out / "labels") == before and not bookmark.exists()
    assert len(morula.open_results(out).movie().frames) == 3


def test_a_part_of_a_plain_stack_with_stated_axes(in_batch, files, from_file, tmp_path):
    tifffile.imwrite(tmp_path / "plain.tif", tifffile.imread(files / "a.tif").reshape(-1, *SMALL.shape[1:]))
    voxels = " ".join(f"voxel_{axis}={size}" for axis, size in zip("zyx", SMALL.voxel_size, strict=True))
    macro, out = f"{OPEN} setPixel(0, 0, 7);", tmp_path / "out"
    chosen = f"axes=TZ{SMALL.shape[0]}C2 frames=1-2 crop=x=0-109"
    finished, output = in_batch(macro, tmp_path / "plain.tif", f"{options(files, out)} {chosen} {voxels}")
    assert finished and "channel 2; frames 1-2; crop x=0-109." in output, output
    results = morula.open_results(out)
    assert results.manifest.shape == (*SMALL.shape[:2], 110) and list(out.glob("*.fiji-image"))
    np.testing.assert_allclose(results.nuclei()["Cdx2_mean"], from_file.query("t > 0")["Cdx2_mean"], atol=0.1)


def test_one_voxel_drawn_without_a_trace_keeps_the_file_from_standing_in(in_batch, files, tmp_path):
    drawn = OPEN + 'Stack.setPosition(1, 2, 2); setPixel(0, 0, 4321); setOption("Changes", false);'
    _, output = in_batch(drawn, files / "a.tif", f"results=[{tmp_path}]")
    assert output.startswith('Morula: "a.tif" has 2 channels') and not list(tmp_path.glob("*.fiji-image"))


@pytest.mark.parametrize(
    ("image", "message"),
    [
        ('newImage("a", "RGB ramp", 20, 20, 5);', "Make Composite"),
        ('newImage("a", "8-bit ramp", 20, 20, 5);', '"a" does not state its voxel size'),
        ('newImage("a", "8-bit ramp", 20, 20, 5); setVoxelSize(0.5, 0.5, 1, "um");', "does not state its voxel size"),
        ('newImage("a", "8-bit ramp", 20, 20, 1);', '"Movie" is empty'),
    ],
)
def test_an_image_that_cannot_be_right_is_refused(in_batch, tmp_path, image, message):
    finished, output = in_batch(image, "none", f"results=[{tmp_path}]")
    assert not finished and message in output, output


def test_a_title_that_no_image_has(headless, tmp_path):
    output = refusal(headless, "Run Pipeline", f"movie=[open image: b] results=[{tmp_path}]")
    assert "No image called b is open" in output


def test_the_dialog_offers_the_image_in_front_and_the_corrector_shows_it(start_imagej, files, tmp_path):
    imagej = start_imagej()
    imagej.run(OPEN, files / "a.tif")
    imagej.choose("Run Pipeline...")
    assert [box.text for box in boxes(imagej, "Run Pipeline")[:2]] == ["open image: a.tif", f"{files}/a_morula"]
    imagej.answer("Run Pipeline", "Cancel")

    imagej.run('run("Add...", "value=7 stack"); open(getArgument());', files / "labels.tif")
    given = f"movie=[open image: a.tif] labels=[open image: labels.tif] channel=2 results=[{tmp_path}]"
    assert imagej.run(RUN, f"Run Pipeline|{given}") == "finished"
    imagej.run('selectImage("a.tif"); rename("renamed");')
    window = Window(imagej, tmp_path)
    t, z = window.position
    expected = tifffile.imread(files / "a.tif")[t, z, 1, 50, 60] + 7
    shown = f'selectImage("Morula: {tmp_path.name}"); return "" + getPixel(60, 50);'
    wait_for(lambda: imagej.run(shown) == str(expected), "the image in the corrector")
