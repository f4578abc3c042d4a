import json
import shutil

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import morula
from morula.commands.parsing import parse_numbers
from morula.errors import MorulaError
from morula.evaluate.labels import score_labels
from morula.images import ArrayVolume, Labels, write_labels
from morula.segment import find_model, segment_volume
from morula.segment.levels import as_input, find_levels
from morula.train.frames import corrected_frames
from tests.marks import keras_warnings
from tests.movies import SMALL, command, write_movie

pytestmark = keras_warnings


@pytest.fixture(scope="module")
def movie(tmp_path_factory):
    """Its labels in `generous` follow another custom than the bundled model's."""
    folder = tmp_path_factory.mktemp("movie")
    write_movie(folder, [0, 1])
    for t in (0, 1):
        grown = ndimage.grey_dilation(tifffile.imread(folder / "truth" / f"f{t}.tif"), (3, 5, 5))
        write_labels(folder / "generous" / f"f{t}.tif", Labels.from_array(grown), SMALL.voxel_size)
    return folder


@pytest.fixture(scope="module")
def tuned(movie, tmp_path_factory):
    def press_ctrl_c(task, done, total):
        if (task, done) == ("Training", 20):
            raise KeyboardInterrupt

    output, steps = tmp_path_factory.mktemp("models") / "my modèle", []
    options = {"images": [movie / "images"], "labels": [movie / "generous"], "steps": 60}
    with pytest.raises(KeyboardInterrupt):
        morula.train_model(output, **options, progress=press_ctrl_c)
    with pytest.raises(MorulaError, match="not a StarDist model"):
        find_model(output)
    training = morula.train_model(output, **options, progress=lambda *state: steps.append(state))
    return training, [done for task, done, _ in steps if task == "Training"]


def test_fine_tuning_resumes_and_improves_a_held_out_frame(tuned):
    training, steps = tuned
    assert steps[0] == 20
    record = json.loads((training.folder / "training.json").read_text())
    assert [name.split()[1] for name in (*record["learnt_from"], *record["held_out"])] == ["0", "1"]
    assert training.scores.after.panoptic_quality > training.scores.before.panoptic_quality + 0.2
    assert record["after"]["right"] == training.scores.after.right
    assert not (training.folder / ".training").exists()


def test_stardist_itself_loads_the_folder_and_finds_the_same_nuclei(tuned, movie):
    from stardist.models import StarDist3D

    folder, image = tuned[0].folder, tifffile.imread(movie / "images" / "f1.tif")
    stock = StarDist3D(None, folder.name, str(folder.parent))
    model = find_model(folder)
    scaled = find_levels(image, SMALL.voxel_size).scale(image, model.input)
    theirs, _ = stock.predict_instances(as_input(scaled, model.input))
    ours = segment_volume(ArrayVolume(image), SMALL.voxel_size, model, nucleus_size=model.input.nucleus_size_um)
    assert score_labels(ours, Labels.from_array(theirs.astype(np.uint16)), 0.7).f1 == 1


def test_thresholds_alone_mend_a_model_that_finds_nothing(movie, tmp_path):
    shutil.copytree(find_model().folder, tmp_path / "strict")
    (tmp_path / "strict" / "thresholds.json").write_text('{"prob": 0.9999, "nms": 0.3}')
    data = ["--images", movie / "images", "--labels", movie / "truth"]
    done = command("train", "-o", tmp_path / "new", "--model", tmp_path / "strict", "--thresholds-only", *data)
    assert "before: F1 0.000" in done.stdout, done.stderr
    assert "now: F1 1.000" in done.stdout
    assert find_model(tmp_path / "new").weights.read_bytes() == find_model().weights.read_bytes()


def test_from_scratch_the_voxels_suit_the_nuclei(movie, tmp_path):
    options = {"images": [movie / "images"], "labels": [movie / "truth"], "voxel_size": (1, 0.416, 0.416)}
    training = morula.train_model(tmp_path / "new", **options, model=None, steps=2, hold_out=0)
    assert training.scores is None
    assert find_model(training.folder).input.voxel_size_um == (1, 0.416, 0.416)


def test_a_results_folder_gives_its_corrected_frames(movie, tmp_path):
    morula.segment_movie(movie / "images", tmp_path)
    with pytest.raises(MorulaError, match="no corrected frames"):
        corrected_frames(tmp_path, None)
    shutil.copyfile(movie / "generous" / "f1.tif", tmp_path / "labels" / "t00001.tif")
    (frame,) = corrected_frames(tmp_path, None)
    assert np.array_equal(frame.read_labels().read(), tifffile.imread(movie / "generous" / "f1.tif"))
    assert "f1.tif" in frame.name
    assert len(corrected_frames(tmp_path, {0, 1})) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": []}, "Say what to learn from"),
        ({"simulated": True}, "Say what to learn from"),
        ({"frames": {7}}, "none of the chosen frames"),
        ({"hold_out": 1}, "`hold_out=1`"),
        ({"steps": 0}, "above 0"),
        ({"model": None, "thresholds_only": True}, "needs a trained model"),
        ({"model": "bundled,bundled"}, "pair of models"),
        ({"voxel_size": (0, 1, 1)}, "voxel size"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(movie, tmp_path, options, message):
    with pytest.raises(MorulaError, match=message):
        morula.train_model(tmp_path / "new", **{"images": [movie / "images"], "labels": [movie / "truth"]} | options)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("number", "voxels", "message"),
    [
        (0, np.pad(np.ones((3, 6, 6), np.uint16), 6), "same grid"),
        (0, np.zeros(SMALL.shape, np.uint16), "no nucleus"),
        (5, np.ones(SMALL.shape, np.uint16), "labels frame 5"),
    ],
)
def test_labels_that_do_not_fit_are_refused(movie, tmp_path, number, voxels, message):
    write_labels(tmp_path / "labels" / f"f{number}.tif", Labels.from_array(voxels), SMALL.voxel_size)
    with pytest.raises(MorulaError, match=message):
        morula.train_model(tmp_path / "new", images=[movie / "images"], labels=[tmp_path / "labels"])


@pytest.mark.parametrize("name", ["config.json", "notes.txt"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(MorulaError, match="folder"):
        morula.train_model(tmp_path, simulated=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_frame_lists():
    assert parse_numbers("3, 7-9 12") == {3, 7, 8, 9, 12}
    for text in ("", "9-7", "a", "-3"):
        with pytest.raises(MorulaError, match="not a list of frames"):
            parse_numbers(text)
