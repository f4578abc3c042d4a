"""Oversized and hostile files are refused by a process that has little memory and time."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from morula.errors import MorulaError
from morula.images import open_frames, open_planes
from morula.images.rois.reading import read_sections
from morula.lineage.formats import read_lineage
from tests.images import hostile
from tests.images.planes.formats import PLANES, WRITERS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")

SPARE_BYTES = 2**29
CPU_SECONDS = 20
DAMAGED_CASES = 150


def capped(read, *arguments):
    import resource

    import psutil

    used = psutil.Process().memory_info().data, sum(psutil.Process().cpu_times()[:2])
    resource.setrlimit(resource.RLIMIT_DATA, (used[0] + SPARE_BYTES, resource.RLIM_INFINITY))
    resource.setrlimit(resource.RLIMIT_CPU, (int(used[1]) + CPU_SECONDS, resource.RLIM_INFINITY))
    return read(*arguments)


def as_frames(path):
    next(iter(open_frames(path).frames.values())).read()


def as_planes(path):
    open_planes(path)[0]


def as_rois(path):
    read_sections(path, (9, 9, 9))


CASES = [
    pytest.param(read, *case, id=f"{name} {read.__name__}")
    for read, cases in [
        (as_frames, hostile.IMAGES),
        (as_planes, hostile.IMAGES | hostile.PLANES),
        (read_lineage, hostile.LINEAGES),
        (as_rois, hostile.ROIS),
    ]
    for name, case in cases.items()
]


@pytest.fixture(scope="module")
def reader():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        yield process


@pytest.mark.parametrize(("read", "make", "message"), CASES)
def test_it_is_refused_in_one_line(reader, tmp_path, read, make, message):
    path = make(tmp_path)
    with pytest.raises(MorulaError) as error:
        reader.submit(capped, read, path).result()
    text = str(error.value)
    assert str(path) in text and "\n" not in text and message in text.replace(str(tmp_path), "")
    assert not (tmp_path / "ran").exists()


def damage_at_random(path, name):
    """Any error but ours is raised. Returns the cuts after which fewer or other planes came without a word."""
    WRITERS[name](path, PLANES)
    files = sorted(file for file in [path, *path.rglob("*")] if file.is_file())
    random, unnoticed = np.random.default_rng(0), []
    for case in range(DAMAGED_CASES):
        file = files[random.integers(len(files))]
        stored = np.frombuffer(sound := file.read_bytes(), np.uint8).copy()
        if is_cut := case % 3 == 0:
            stored = stored[: random.integers(len(stored))]
        else:
            near_an_end = random.integers(-300, 400, 2) % len(stored)
            stored[near_an_end] = random.choice([0, 255, random.integers(256)], 2)
        file.write_bytes(stored.tobytes())
        try:
            planes = open_planes(path)
            planes[len(planes) // 2]
            same = [np.array_equal(*pair) for pair in zip(planes, PLANES, strict=False)] == [True] * len(PLANES)
            if is_cut and not same and not planes.notes:
                unnoticed.append((file.name, len(stored), len(sound)))
        except MorulaError as error:
            assert str(path) in str(error) and "\n" not in str(error)
        file.write_bytes(sound)
    return unnoticed


@pytest.mark.parametrize("name", WRITERS)
def test_a_damaged_file_gives_one_line_and_a_cut_is_noticed(reader, tmp_path, name):
    assert reader.submit(capped, damage_at_random, tmp_path / name, name).result() == []
