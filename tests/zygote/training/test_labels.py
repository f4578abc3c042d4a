import io

import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from morula.errors import MorulaError
from morula.masks.folder import holding_masks
from morula.zygote import classes, measure
from morula.zygote.network.maps import FRAME_MAPS
from morula.zygote.training.colour_outlines import mask_of_outlines
from morula.zygote.training.evaluate_command import split_by_patient
from morula.zygote.training.labelled import MaskedFrame, read_labelled
from morula.zygote.training.labelled_batches import labelled_sample
from morula.zygote.training.scores import overlaps
from morula.zygote.training.sources import list_embryos
from tests.zygote.training.cases import BLUE, CIRCLES, PIXEL_UM, RED, YELLOW, disc, drawn, save_embryo

TRUE = classes.paint(
    classes.Regions(*(disc(*one[1:]) for one in CIRCLES[:3]), tuple(disc(*c[1:]) for c in CIRCLES[3:]))
)


def read(images, masks, pixel_size=PIXEL_UM):
    return read_labelled(list_embryos([], [str(images)], [str(masks)]), pixel_size)


@pytest.mark.parametrize(("width", "form"), [(1, "PNG"), (3, "PNG"), (5, "PNG"), (3, "JPEG")])
def test_colour_outlines_give_the_areas_inside_the_middle_of_their_lines(width, form):
    drawn(width=width).save(saved := io.BytesIO(), form, quality=90)
    scores = overlaps(mask_of_outlines(np.asarray(Image.open(saved))), TRUE)
    assert scores["cytoplasm"] > 0.99 and scores["zona"] > 0.97 and scores["pronuclei"] > 0.93


def test_zona_that_is_not_drawn_is_hidden_and_not_scored():
    mask = mask_of_outlines(np.asarray(drawn(arcs={RED: 270})))
    assert mask[60, 160] == classes.HIDDEN and mask[160, 60] == classes.ZONA
    wrong_there = TRUE.copy()
    wrong_there[:100, 120:][wrong_there[:100, 120:] == classes.ZONA] = 0
    assert overlaps(wrong_there, mask)["zona"] > 0.94 > overlaps(wrong_there, TRUE)["zona"]


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (drawn(CIRCLES[:2]), "no yellow"),
        (drawn(CIRCLES[1:]), "only one red"),
        (drawn(arcs={YELLOW: 200}), "yellow outline is not closed"),
        (drawn(CIRCLES[:4], arcs={BLUE: 270}), "blue outlines is not closed"),
    ],
)
def test_unfinished_outlines_are_refused(picture, message):
    with pytest.raises(MorulaError, match=message):
        mask_of_outlines(np.asarray(picture))


def test_a_frame_teaches_what_is_drawn_in_it():
    mask = mask_of_outlines(np.asarray(drawn(CIRCLES[2:])))
    sample = labelled_sample(
        MaskedFrame("", "", 0, mask * 50, mask, 1.0), lambda plane: plane, np.random.default_rng(0)
    )
    targets = sample.full_frame().targets
    assert (targets[..., FRAME_MAPS.index("embryo")] < 0).all()
    assert targets[..., FRAME_MAPS.index("cytoplasm")].astype(float).sum() * 2.288**2 == pytest.approx(9500, rel=0.1)
    assert (sample.depths["centres"] > 0).sum() * 0.572**2 == pytest.approx(2 * np.pi * 4**2, rel=0.15)


def test_masks_find_their_frames_by_number(tmp_path):
    frames = read(*save_embryo(tmp_path, 0, labelled=(2, 4)))
    assert [one.t for one in frames] == [2, 4]
    assert (frames[1].image == np.asarray(Image.open(tmp_path / "frames" / "RUN4.png"))).all()


def test_a_folder_of_outlines_may_hold_frames_with_none(tmp_path):
    for name, pictures in {"frames": [drawn([]).convert("L")] * 2, "drawn": [drawn([]), drawn()]}.items():
        (tmp_path / name).mkdir()
        for t, picture in enumerate(pictures):
            picture.save(tmp_path / name / f"t{t}.png")
    assert [one.t for one in read(tmp_path / "frames", tmp_path / "drawn")] == [1]


@pytest.mark.parametrize(
    ("masks", "message"),
    [
        ([TRUE * 30] * 2, "values up to"),
        ([np.digitize(TRUE, [1, 3, 4]).astype(np.uint8)] * 2, "the cytoplasm has 8"),
        ([TRUE] * 5, "do not match"),
        ([TRUE[:200]] * 2, "Export them alike"),
        ([TRUE * 0] * 2, "no labelled frame"),
    ],
)
def test_masks_that_would_be_misread_are_refused(tmp_path, masks, message):
    tifffile.imwrite(tmp_path / "frames.tif", np.array([TRUE] * 2))
    tifffile.imwrite(tmp_path / "masks.tif", np.array(masks))
    with pytest.raises(MorulaError, match=message):
        read(tmp_path / "frames.tif", tmp_path / "masks.tif")


def test_only_the_checked_frames_of_results_are_labels(tmp_path):
    measure(save_embryo(tmp_path, 0)[0], tmp_path / "out", pixel_size=PIXEL_UM)
    with pytest.raises(MorulaError, match="no labelled frame"):
        read_labelled(list_embryos([tmp_path / "out"], [], []), None)
    mended = np.pad(TRUE, 10)
    with holding_masks(tmp_path / "out") as masks:
        masks.correct(3, mended, "paint", "Painted")
    (frame,) = read_labelled(list_embryos([tmp_path / "out"], [], []), None)
    assert (frame.t, frame.pixel_um) == (3, PIXEL_UM) and (frame.mask == mended).all()


def test_a_table_names_patients_and_paths_from_its_own_folder(tmp_path):
    (tmp_path / "labels.csv").write_text("Our embryos\nPatient;Images;Masks\nAb;a;a-masks\n\nAB ;b;b-masks\n")
    embryos = list_embryos([tmp_path / "labels.csv"], [], [])
    assert [(one.patient, one.images) for one in embryos] == [("ab", str(tmp_path / name)) for name in "ab"]
    with pytest.raises(MorulaError, match="named twice"):
        list_embryos([tmp_path / "labels.csv"] * 2, [], [])


@given(st.lists(st.integers(0, 8), min_size=1, max_size=40), st.integers(1, 6))
def test_every_frame_is_in_one_fold_and_every_patient_too(patients, folds):
    frames = [MaskedFrame("", str(patient), t, TRUE, TRUE, 1.0) for t, patient in enumerate(patients)]
    parts = split_by_patient(frames, folds)
    assert len(parts) == min(folds, len(set(patients)))
    assert sorted(one.t for part in parts for one in part) == list(range(len(frames)))
    assert sum(len({one.patient for one in part}) for part in parts) == len(set(patients))
