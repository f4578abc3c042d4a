"""Both KLB readers on the same damaged files: they refuse the same ones, and agree on the rest.

MORULA_FUZZ_CASES sets the number of files, for a longer search.
"""

import os
import struct

import numpy as np

from morula import MorulaError
from morula.images.formats import klb
from tests.fiji.test_open_klb import read
from tests.images.test_klb import spelled_out

CASES = int(os.environ.get("MORULA_FUZZ_CASES", "600"))
EDGES = [0, 1, 2, 3, 7, 255, 2**16, 2**16 + 1, 2**31 - 1, 2**31, 2**32 - 1]
FIELDS = [*range(1, 21, 4), *range(299, 319, 4)]
"""Where the sizes and the block sizes are."""


def damaged_file(random):
    shape = (*random.integers(1, 3, 2), *random.integers(1, [4, 20, 20]))
    voxels = random.geometric(random.choice([0.01, 0.3, 0.95]), shape).astype("u2") * random.choice([1, 257]).item()
    stored = bytearray(spelled_out(voxels, [random.integers(-(-n // 2), n + 2) for n in shape], random.integers(3)))
    for _ in range(random.integers(1, 3)):
        at = random.integers(klb.HEADER.size, max(len(stored), klb.HEADER.size + 1))
        match random.integers(8):
            case 0:
                struct.pack_into("<I", stored, random.choice(FIELDS), random.choice(EDGES))
            case 1:
                stored[random.choice([0, 41, 42, *FIELDS])] = random.integers(12)
            case 2:
                struct.pack_into("<f", stored, random.choice([21, 25, 29]), random.choice([np.nan, np.inf, -1, 1e-45]))
            case 3:
                end = [0, 1, 2**31, 2**63 - 1, 2**63, 2**64 - 1][random.integers(6)]
                place = klb.HEADER.size + 8 * random.integers(4)
                stored[place : place + 8] = struct.pack("<Q", end)
            case 4:
                stored[at : at + random.integers(9)] = random.bytes(random.integers(9))
            case 5:
                stored[at : at + 12] = bytes([random.choice([0, 255, 0xAA])]) * 12
            case _:
                stored[at % len(stored)] ^= 1 << random.integers(8)
    return stored


def in_python(path):
    contents = klb.KlbFrame(path).contents()
    frames = [klb.KlbFrame(path, t, c).read() for t in range(contents.times) for c in range(len(contents.channels))]
    return np.array(frames), contents.voxel_size


def in_java(path):
    image = read(path)
    return image.voxels, image.voxel_size


def outcome(reader, path):
    try:
        voxels, voxel_size = reader(path)
    except MorulaError as error:
        assert str(path) in str(error) and "\n" not in str(error)
        return None
    with np.errstate(all="ignore"):
        return np.nan_to_num(voxels.astype("f4")).tobytes(), voxel_size


def search(path, seeds):
    """The seeds on which the readers differ, and how many files they read."""
    differing, accepted = [], 0
    for seed in seeds:
        path.write_bytes(damaged_file(np.random.default_rng(seed)))
        python, java = outcome(in_python, path), outcome(in_java, path)
        accepted += python is not None
        if python != java:
            differing.append((seed, python is not None, java is not None))
    return differing, accepted


def test_both_readers_refuse_the_same_files_and_agree_on_the_rest(in_plain, tmp_path):
    found = [in_plain(search, tmp_path / "a.klb", range(start, start + 200)) for start in range(0, CASES, 200)]
    assert [case for differing, _ in found for case in differing] == []
    assert 0.1 < sum(accepted for _, accepted in found) / CASES < 0.6
