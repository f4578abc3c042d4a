import hashlib
import os
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from morula.errors import MorulaError
from morula.segment import find_models
from morula.segment.blastospim import BLASTOSPIM_INPUT
from morula.segment.models import BUNDLED
from morula.stage.training import published


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """A server on this machine, with archives like those that a Mac makes."""
    folder = tmp_path / "site"
    folder.mkdir()
    for name in ("early_embryo_model", "late_blastocyst_model"):
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            for file in ("config.json", "weights_best.h5"):
                archive.write(BUNDLED / file, f"{name}/{file}")
                archive.writestr(f"__MACOSX/{name}/._{file}", "")
            archive.writestr(f"{name}/weights_last.h5", "")
            archive.writestr("../../../escaped.txt", "")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("MORULA_BLASTOSPIM_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("MORULA_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        yield folder
        server.shutdown()


def test_both_models_are_fetched_once_with_their_scaling_and_thresholds(site, tmp_path):
    steps = []
    early, late = find_models(["blastospim"], lambda *step: steps.append(step))
    assert [(m.thresholds.prob, m.thresholds.nms) for m in (early, late)] == [(0.5, 0.3), (0.451, 0.5)]
    assert early.input == late.input == BLASTOSPIM_INPUT
    assert steps[-1][1] == steps[-1][2]
    assert not list(tmp_path.rglob("escaped.txt"))
    for archive in site.iterdir():
        archive.unlink()
    assert find_models(["blastospim"]) == [early, late]


def without_weights(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(BUNDLED / "config.json", "config.json")


@pytest.mark.parametrize(
    "spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:5000]), without_weights]
)
def test_a_failed_download_leaves_nothing_and_can_be_repeated(spoil, site, tmp_path):
    archive = site / "late_blastocyst_model.zip"
    good = archive.read_bytes()
    spoil(archive)
    with pytest.raises(MorulaError, match=r"Cannot download .*late_blastocyst_model\.zip.*`model="):
        find_models(["blastospim"])
    assert [path.name for path in (tmp_path / "cache/models").iterdir()] == ["early_embryo_model"]
    archive.write_bytes(good)
    assert len(find_models(["blastospim"])) == 2


def test_a_folder_can_be_the_mirror(site, monkeypatch):
    monkeypatch.setenv("MORULA_BLASTOSPIM_URL", site.as_uri())
    assert len(find_models(["blastospim"])) == 2


def test_a_download_far_larger_than_a_model_is_stopped(monkeypatch):
    monkeypatch.setattr("morula.networks.downloads.MOST_BYTES", 10**5)
    with pytest.raises(MorulaError, match="far larger"):
        find_models(["blastospim"])


def test_the_resnet_is_kept_only_with_its_published_hash(site, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", os.environ["MORULA_BLASTOSPIM_URL"])
    with pytest.raises(MorulaError, match=r": 404 [\w :]*\. Check"):
        published.published_file()
    (served := site / published.REPOSITORY / "resolve" / published.REVISION).mkdir(parents=True)
    (served / published.FILE).write_bytes(b"other weights")
    with pytest.raises(MorulaError, match="hash is not the published one"):
        published.published_file()
    assert not list((tmp_path / "cache/models").iterdir())
    monkeypatch.setattr(published, "SHA256", hashlib.sha256(b"other weights").hexdigest())
    assert published.published_file().read_bytes() == b"other weights"
    (served / published.FILE).unlink()
    assert published.published_file().is_file()
