"""Files that only Bio-Formats reads, through a real Fiji."""

import numpy as np
import pytest
import tifffile

import morula
from morula.errors import MorulaError
from morula.images.fiji.bioformats import series_of
from morula.images.fiji.pipe import FIJI
from tests.images.volumes import noise

FAKE = "a é&sizeX=60&sizeY=12&sizeZ=3&sizeC=2&sizeT=4&physicalSizeX=0.5&physicalSizeY=0.5&physicalSizeZ=2"
"""Bio-Formats makes up an image from such a name. Squares along its top hold the series, the plane, z, c and t."""


@pytest.fixture(scope="module", autouse=True)
def own_java():
    FIJI.close()
    yield
    FIJI.close()


def write_ics(path, voxels):
    """The Image Cytometry Standard: a header in text, and a file of raw voxels."""
    lines = [
        "\t\nics_version\t1.0\nlayout\tparameters\t5\nlayout\torder\tbits\tx\ty\tz\tt",
        "\t".join(map(str, ["layout\tsizes\t16", *voxels.shape[::-1]])),
        "representation\tformat\tinteger\nrepresentation\tsign\tunsigned\nrepresentation\tbyte_order\t2\t1",
        "parameter\tscale\t1\t0.25\t0.25\t2\t600000\nparameter\tunits\tbits\tmicrometers\tmicrometers\tmicrometers\tms",
    ]
    path.write_text("\n".join(lines) + "\n")
    path.with_suffix(".ids").write_bytes(voxels.astype(">u2").tobytes())
    return path


def test_without_a_fiji_the_error_says_how_to_get_one(tmp_path, monkeypatch):
    monkeypatch.delenv("FIJI_DIR", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    with pytest.raises(MorulaError, match=r"a\.ics is not in a format that Morula reads without Fiji.*fiji install"):
        morula.open_movie(write_ics(tmp_path / "a.ics", noise((1, 2, 3, 4))))


def test_a_plain_imagej_says_that_it_has_no_bio_formats(imagej_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("FIJI_DIR", str(imagej_folder))
    with pytest.raises(MorulaError, match="this ImageJ has none"):
        morula.open_movie(write_ics(tmp_path / "a.ics", noise((1, 2, 3, 4))))
    FIJI.close()


def test_voxels_and_calibration(real_fiji, tmp_path):
    voxels = noise((3, 4, 20, 30))
    movie = morula.open_movie(write_ics(tmp_path / "é 胚.ics", voxels))
    assert (movie.voxel_size, movie.interval) == ((2, 0.25, 0.25), 10)
    np.testing.assert_array_equal([frame.read() for frame in movie.frames.values()], voxels)


def test_the_times_of_the_planes_give_an_interval_that_is_not_stated(real_fiji, tmp_path):
    (path := tmp_path / f"{FAKE}.fake").touch()
    times = [f"DeltaT_{6 * t}={seconds}\nDeltaTUnit_{6 * t}=s\n" for t, seconds in enumerate([0, 600, 1200, 5000])]
    path.with_suffix(".fake.ini").write_text("[series_0]\n" + "".join(times))
    assert morula.open_movie(path, channel=1).interval == 10


def test_a_pattern_names_a_file_for_each_frame(real_fiji, tmp_path):
    voxels = noise((6, 1, 4, 20, 30))
    for t, frame in enumerate(voxels, 8):
        write_ics(tmp_path / f"t{t}.ics", frame)
    frames = morula.open_movie(tmp_path / "*.ics").frames
    assert list(frames) == list(range(8, 14))
    np.testing.assert_array_equal([frame.read() for frame in frames.values()], voxels[:, 0])


@pytest.mark.parametrize("kind", ["uint8", "uint16&little=false&dimOrder=XYTCZ", "float", "uint8&rgb=2"])
def test_each_plane_has_its_own_time_channel_and_depth(real_fiji, tmp_path, kind):
    (path := tmp_path / f"{FAKE}&pixelType={kind}.fake").touch()
    movie = morula.open_movie(path, channel=2)
    assert (movie.shape, movie.voxel_size, movie.interval) == ((3, 12, 60), (2, 0.5, 0.5), None)
    assert movie.frames[3].read()[:, 0, 20:50:10].tolist() == [[z, 1, 3] for z in range(3)]


def test_a_file_that_is_cut_short_or_no_image_is_refused(real_fiji, tmp_path):
    path = write_ics(tmp_path / "a.ics", noise((3, 4, 20, 30)))
    path.with_suffix(".ids").write_bytes(path.with_suffix(".ids").read_bytes()[:-2000])
    with pytest.raises(MorulaError, match="cut short"):
        morula.open_movie(path).frames[2].read()
    (tmp_path / "a.docx").write_text("words")
    with pytest.raises(MorulaError, match="not in a format that Morula or Bio-Formats reads"):
        morula.open_movie(tmp_path / "a.docx")


def test_a_real_file_agrees_with_its_own_library(real_fiji, data):
    import nd2

    path = data / "formats/nd2/pims_cluster.nd2"
    (image,) = series_of(path).values()
    planes = [image.plane(*place) for place in np.ndindex(image.sizes[:3])]
    np.testing.assert_array_equal(np.reshape(planes, image.sizes), nd2.imread(path))


def run_second_series(path, labels, results):
    """As Bio-Formats' importer opens a series: in memory, with its file as its origin."""
    from morula.fiji import to_imagej
    from morula.fiji.java import java_class

    image = to_imagej(np.load(path.with_name("second.npy")), (2, 0.5, 0.5), axes="tzcyx", title="series 2")
    origin = java_class("ij.io.FileInfo")()
    origin.directory, origin.fileName = str(path.parent), path.name
    image.setFileInfo(origin)
    java_class("ij.IJ").run(image, "Run Pipeline...", f"channel=2 labels=[{labels}] results=[{results}]")


def test_an_open_series_is_found_in_its_file_once_it_is_closed(in_fiji, tmp_path):
    (path := tmp_path / f"{FAKE}&series=3.fake").touch()
    image = list(series_of(path).values())[1]
    voxels = np.reshape([image.plane(*place) for place in np.ndindex(image.sizes[:3])], image.sizes)
    np.save(tmp_path / "second.npy", voxels)
    labels = np.zeros((4, 3, 12, 60), np.uint16)
    labels[..., 2:10, 2:10], labels[..., 2:10, 32:40] = 1, 2
    tifffile.imwrite(tmp_path / "labels.tif", labels, imagej=True, metadata={"axes": "TZYX"})
    in_fiji(run_second_series, path, tmp_path / "labels.tif", tmp_path / "out")
    frames = morula.open_results(tmp_path / "out").movie().frames
    np.testing.assert_array_equal([frame.read() for frame in frames.values()], voxels[:, :, 1])
