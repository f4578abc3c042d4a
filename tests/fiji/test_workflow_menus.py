"""The menu's commands for stages, zygotes and cartilage, as macros in a plain ImageJ."""

import re

import pytest

from morula.correct import correcting_masks, start_masks
from morula.images import write_planes
from morula.stage.layout import find_movies
from tests.cartilage.scans import pair
from tests.fiji.test_menu import RUN, printed, refusal
from tests.stage.fields import EGGS, LENGTH, WIDTH, field


def test_crop_embryos(headless, tmp_path):
    write_planes(tmp_path / "plate é.tif", frames := field("dark"), len(frames))
    options = f"movie=[{tmp_path}/plate é.tif] crops=[{tmp_path}/crops] embryo_size={LENGTH} embryo_width={WIDTH}"
    assert re.search('Give.* "Pixel size"', refusal(headless, "Crop Embryos", options))
    assert f"Found {len(EGGS)} embryos" in printed(headless, RUN, f"Crop Embryos|{options} pixel_size=1,0")[1]
    assert len(find_movies(tmp_path / "crops")) == len(EGGS)


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("Train Stage Classifier", "crops=nowhere model=[{}] steps=5 minutes=1 stages=alive,dead"),
        ("Import Stage Classifier", "checkpoint=nowhere model=[{}]"),
        ("Import Cartilage Model", "file=nowhere model=[{}]"),
        ("Classify Stages", "movie=nowhere results=[{}] model=nowhere pixel_size=1 interval=5 channel=1"),
        ("Measure Zygotes", "movie=nowhere results=[{}] pixel_size=0.5 interval=15 start=60 group1=a names1=a"),
        ("Train Zygote Model", "checked=nowhere model=[{}] pixel_size=0.5 steps=5"),
        ("Train Cartilage Model", "checked=nowhere model=[{}] voxel_z=6 voxel_y=6 voxel_x=6 steps=5 label=1"),
        ("Segment Cartilage", "scan=nowhere results=[{}] model=nowhere"),
        ("Measure Wall Thickness", "results=nowhere output=[{}] label=1"),
    ],
)
def test_each_form_reaches_its_function(headless, tmp_path, command, options):
    said = refusal(headless, command, options.format(tmp_path / "out"))
    assert "nowhere" in said and "fault of its own" not in said


def test_the_report_of_another_workflow_opens(headless, tmp_path):
    start_masks(pair(tmp_path)[0], folder := tmp_path / "masks é")
    with correcting_masks(folder) as editor:
        for number in editor.masks.numbers:
            editor.paint(number, "cartilage", [(20, 10), (20, 60)], 2)
    assert "Wall thickness: median" in printed(headless, RUN, f"Measure Wall Thickness|results=[{folder}]")[1]
    assert "report.html" in printed(headless, RUN, f"Open Report|results=[{folder}/thickness]")[1]
