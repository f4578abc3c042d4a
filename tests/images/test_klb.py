import bz2
import itertools
import tracemalloc
import zlib

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.images import blocks, open_movie, read_labels
from morula.images.formats import klb
from morula.images.formats.klb import HEADER, KlbFrame
from tests.images.klb_files import write_klb
from tests.images.volumes import SEEDS, SHAPES, label_arrays, noise, regions


def spelled_out(voxels, steps, codec):
    """The bytes of a KLB of `(t, c, z, y, x)`, made from the format's description and not by our writer."""
    encode = [bytes, bz2.compress, zlib.compress][codec]
    starts = itertools.product(*(range(0, size, step) for size, step in zip(voxels.shape, steps, strict=True)))
    stored = [encode(voxels[tuple(map(slice, start, np.add(start, steps)))].tobytes()) for start in starts]
    header = HEADER.pack(2, *voxels.shape[::-1], *[1.0] * 5, 1, codec, b"", *steps[::-1])
    return header + np.cumsum(list(map(len, stored)), dtype="<u8").tobytes() + b"".join(stored)


@pytest.fixture
def decoded(monkeypatch):
    """The blocks that were decoded."""
    calls, decode = [], klb._KlbVolume.decode
    monkeypatch.setattr(klb._KlbVolume, "decode", lambda self, block: calls.append(block) or decode(self, block))
    return calls


@given(SHAPES, st.sampled_from(klb.DTYPES), SEEDS, st.data())
def test_any_region_reads_back(tmp_path, shape, dtype, seed, draws):
    voxels, region = noise(shape, dtype, seed), draws.draw(regions(shape))
    write_klb(tmp_path / "a.klb", voxels, (2, 0.208, 0.208))
    frame = KlbFrame(tmp_path / "a.klb")
    np.testing.assert_array_equal(frame.read(region), voxels[region], strict=True)
    assert frame.contents().voxel_size == (2, 0.208, 0.208)


@given(label_arrays())
def test_labels_read_back(tmp_path, voxels):
    write_klb(tmp_path / "a.klb", voxels)
    np.testing.assert_array_equal(read_labels(KlbFrame(tmp_path / "a.klb")).read(), voxels)


@given(st.tuples(*[st.integers(1, 5)] * 5), st.integers(0, 2), st.integers(0, 2), st.integers(1, 3))
def test_times_channels_and_codecs(tmp_path, steps, codec, t, channel):
    voxels = noise((3, 3, 4, 6, 7))
    (tmp_path / "a.klb").write_bytes(spelled_out(voxels, steps, codec))
    movie = open_movie(tmp_path / "a.klb", channel=channel)
    np.testing.assert_array_equal(movie.frames[t].read(), voxels[t, channel - 1])
    assert movie.voxel_size is None


def test_the_keller_labs_file_equals_its_tiff(data):
    expected = tifffile.imread(data / "formats/klb/img.tif")
    np.testing.assert_array_equal(KlbFrame(data / "formats/klb/img.klb").read(), expected)


def test_the_keller_labs_library_reads_ours(tmp_path):
    pyklb = pytest.importorskip("pyklb")
    write_klb(tmp_path / "a.klb", voxels := noise((11, 100, 130)))
    np.testing.assert_array_equal(pyklb.readfull(str(tmp_path / "a.klb")), voxels)


def test_only_the_blocks_asked_for_are_decoded_and_only_once(tmp_path, decoded):
    write_klb(tmp_path / "a.klb", noise((16, 192, 192)))
    with KlbFrame(tmp_path / "a.klb").open() as volume:
        volume.read(np.s_[:3, :10, :100])
        volume.read(np.s_[2:5, 5:20, 90:110])
        assert sorted(decoded) == [(0, 0, 0), (0, 0, 96)]
        volume.release(np.s_[:1, :1, :1])
        volume.read(np.s_[:3, :10, :100])
        assert decoded[2:] == [(0, 0, 96)]
        assert volume.stored_sizes().shape == (2, 2, 2)


def test_kept_blocks_stay_within_the_budget(tmp_path, decoded, monkeypatch):
    monkeypatch.setattr(blocks, "KEPT_BYTES", 8 * 96 * 96 * 2)
    write_klb(tmp_path / "a.klb", voxels := noise((16, 96, 96)))
    with KlbFrame(tmp_path / "a.klb").open() as volume:
        for z in (0, 1, 8, 0):
            np.testing.assert_array_equal(volume.read(np.s_[z : z + 1, :, :]), voxels[z : z + 1])
    assert [block[0] for block in decoded] == [0, 8, 0]


def test_the_empty_part_of_real_labels_is_neither_decoded_nor_allocated(data, decoded):
    frame = open_movie(data / "mouse_8cell/labels").frames[6]
    tracemalloc.start()
    labels = read_labels(frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (labels.shape, len(labels.centres()[0])) == ((81, 2048, 2048), 8)
    assert len(decoded) < 60
    assert peak < 30e6


def test_another_codec_is_named(tmp_path):
    stored = bytearray(spelled_out(noise((1, 1, 2, 3, 3)), (1, 1, 2, 3, 3), 0))
    stored[42] = 4
    (tmp_path / "a.klb").write_bytes(stored)
    with pytest.raises(MorulaError, match="codec 4"):
        open_movie(tmp_path / "a.klb")


def test_a_header_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a.klb").write_bytes(HEADER.pack(2, *[60_000] * 3, 1, 1, *[1.0] * 5, 1, 1, b"", 96, 96, 8, 1, 1))
    with pytest.raises(MorulaError, match="the limit is"):
        open_movie(tmp_path / "a.klb")


FUZZED = noise((1, 1, 4, 6, 7))
PLACES = st.integers(0, 42) | st.integers(HEADER.size - 20, 1200)


@settings(max_examples=400)
@given(st.integers(1, 2), st.dictionaries(PLACES, st.integers(0, 255), max_size=3), st.none() | st.integers(0, 1200))
def test_damaged_bytes_give_the_same_values_or_one_line(tmp_path, codec, changes, end):
    stored = bytearray(spelled_out(FUZZED, (1, 1, 2, 4, 4), codec))
    for place, value in changes.items():
        stored[place % len(stored)] = value
    (path := tmp_path / "a.klb").write_bytes(stored[:end])
    try:
        voxels = KlbFrame(path).read()
    except MorulaError as error:
        assert str(path) in str(error)
        assert "\n" not in str(error)
    else:  # No checksum covers the header, so the shape or the type may differ; the values may not.
        assert set(voxels.view(np.uint8).ravel()) <= set(FUZZED.view(np.uint8).ravel())
        assert voxels.shape != FUZZED.shape[2:] or voxels.tobytes() == FUZZED.tobytes()
