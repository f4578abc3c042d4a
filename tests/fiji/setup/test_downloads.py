"""What the set-up does when the network is not as it should be. All servers here are the test's own."""

import base64
import shutil
import ssl
import subprocess

import pytest

from morula.fiji.installation import JAR
from tests.fiji.conftest import need
from tests.fiji.desktop import ImageJ, wait_for
from tests.fiji.setup.sites import Mirror, pin, pins_of, repin

SET_UP = "Set Up or Update Python"
MANAGER = "/conda-forge/linux-64/micromamba-1.tar.bz2"
WHEEL = "/kept/a-1-py3-none-any.whl"
DOWNLOADED = "does not hold micromamba"
"""The files are no real packages, so a set-up that has got them all ends with these words."""


@pytest.fixture
def folder(clean_imagej, home, mirror, monkeypatch):
    shutil.copy(JAR, clean_imagej / "plugins")
    mirror.files[MANAGER] = b"manager"
    wheel = mirror.offer("core", "a", "a-1-py3-none-any.whl", b"wheel")
    repin(clean_imagej, [pin("micromamba", "conda", MANAGER.removeprefix("/conda-forge/"), b"manager"), wheel])
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror.address)
    monkeypatch.setenv("PIP_INDEX_URL", f"{mirror.address}/simple")
    for name in "http_proxy", "https_proxy", "no_proxy":
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return clean_imagej


@pytest.fixture
def said(folder, driver, tmp_path):
    """It runs a macro in a new ImageJ without a screen, and returns what that printed."""

    def run(macro=f'run("{SET_UP}...", "core");'):
        imagej = ImageJ(folder, driver, tmp_path)
        try:
            imagej.run(f'call("morula.Commands.register"); {macro}')
        finally:
            imagej.kill()
        words = " ".join(imagej.output)
        assert "Exception" not in words
        return words

    return run


def test_a_macro_without_a_screen_is_told_how_to_set_up(said, mirror):
    assert f'run("{SET_UP}...", "core");' in said('run("Export...", "results=a");')
    assert not mirror.asked


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(b"whale", "hash is not the pinned one"), (b"wh", "broke off"), (b"wheel" * 10**5, "hash")],
    ids=["changed", "cut", "long"],
)
def test_a_wrong_file_is_refused_and_the_next_try_fetches_only_that(sent, cause, said, mirror, home):
    assert DOWNLOADED in said()
    next(home.rglob("a-1-*.whl")).write_bytes(b"spoil")
    mirror.files[WHEEL] = sent
    assert cause in said()
    mirror.files[WHEEL] = b"wheel"
    assert DOWNLOADED in said()
    assert mirror.asked.count(MANAGER) == 1
    assert {file.read_bytes() for file in (home / "morula-downloads").glob("*/*")} == {b"manager", b"wheel"}


def test_cancel_does_not_wait_for_a_silent_server_and_other_set_ups_are_kept_out(folder, said, mirror, start_imagej):
    mirror.files[WHEEL] = None
    imagej = start_imagej(folder)
    imagej.choose("Run Pipeline...")
    imagej.answer(SET_UP, "Set up")
    wait_for(lambda: WHEEL in mirror.asked)
    assert "in another window" in said()
    imagej.answer(f"{SET_UP}: working", "Cancel")
    assert "cancelled" in imagej.text("Morula")
    assert mirror.asked.count(WHEEL) == 1  # After a time-out it would have asked again.
    imagej.answer("Morula", "OK")
    mirror.files[WHEEL] = b"wheel"
    imagej.choose("Run Pipeline...")
    imagej.answer(SET_UP, "Set up")
    assert DOWNLOADED in imagej.text("Morula")


def test_the_proxy_of_the_usual_variables_gets_its_password_which_is_never_shown(said, mirror, monkeypatch):
    with Mirror() as proxy:
        proxy.files, proxy.password = mirror.files, f"Basic {base64.b64encode(b'zoe:s@cret').decode()}"
        monkeypatch.setenv("http_proxy", proxy.address.replace("//", "//zoe:wrong@"))
        words = said()
        assert "Cannot download" in words and "wrong" not in words
        monkeypatch.setenv("http_proxy", proxy.address.replace("//", "//zoe:s%40cret@"))
        assert DOWNLOADED in said()
        assert mirror.address + WHEEL in proxy.asked and not mirror.asked
        said('run("Remove Python...", "");')
        proxy.asked.clear()
        monkeypatch.setenv("no_proxy", "localhost, 127.0.0.1")
        assert DOWNLOADED in said()
        assert WHEEL in mirror.asked and not proxy.asked


def test_fijis_own_proxy_is_used(said, mirror, monkeypatch):
    with Mirror() as proxy:
        proxy.files = mirror.files
        settings = {"proxyHost": "127.0.0.1", "proxyPort": proxy.server_port, "nonProxyHosts": ""}
        monkeypatch.setenv("JAVA_TOOL_OPTIONS", " ".join(f"-Dhttp.{key}={value}" for key, value in settings.items()))
        assert DOWNLOADED in said()
        assert mirror.address + WHEEL in proxy.asked and not mirror.asked


def test_an_institutes_certificate_is_trusted_only_where_the_computer_trusts_it(said, mirror, tmp_path, monkeypatch):
    need("openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    names = ["-subj", "/CN=mirror", "-addext", "subjectAltName=IP:127.0.0.1"]
    make = ["openssl", "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-keyout", key, "-out", certificate, *names]
    subprocess.run(make, check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with Mirror(context) as secure:
        secure.files = mirror.files
        monkeypatch.setenv("PIP_INDEX_URL", f"{secure.address}/simple/")
        assert "not trusted" in said()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert DOWNLOADED in said()


def test_a_wheel_may_come_from_an_index_of_its_own(folder, said, mirror):
    mirror.files["/cuda/torch/"] = b"<a href='/torch-2%2Bcu1.whl#sha256=0'>"
    mirror.files["/torch-2%2Bcu1.whl"] = b"torch"
    repin(folder, [*pins_of(folder), pin("gpu", f"{mirror.address}/cuda", "torch/torch-2+cu1.whl", b"torch")])
    assert DOWNLOADED in said() and "/cuda/torch/" not in mirror.asked
    assert DOWNLOADED in said(f'run("{SET_UP}...", "gpu");') and "/torch-2%2Bcu1.whl" in mirror.asked


def test_a_disk_that_is_too_small_is_refused_before_any_download(folder, said, mirror):
    repin(folder, [["core", "pypi", "a/a-1-py3-none-any.whl", str(10**15), "0" * 64]])
    assert "Make room" in said()
    assert not mirror.asked


def test_what_a_killed_fiji_left_is_cleared_away(said, home):
    (home / "morula-core-0123abcd/bin").mkdir(parents=True)
    (home / "morula-results").mkdir()
    said()
    assert sorted(path.name for path in home.glob("morula-*")) == ["morula-downloads", "morula-results"]


def test_set_up_and_removal_spare_the_users_files_in_a_named_folder_and_behind_a_link(said, tmp_path, monkeypatch):
    monkeypatch.setenv("MORULA_HOME", str(disk := tmp_path / "disk"))
    files = [disk / name / "mine.csv" for name in ("morula-run-20250131", "morula-scratch", "morula-downloads")]
    for file in files:
        file.parent.mkdir(parents=True)
        file.touch()
    assert DOWNLOADED in said()
    assert all(file.exists() for file in files)
    (layer := disk / "morula-python/morula-core-0123abcd").mkdir()
    (layer / "link").symlink_to(files[0].parent)
    said('run("Remove Python...", "");')
    assert all(file.exists() for file in files)
    assert not list(disk.glob("morula-python/[!.]*"))


def test_a_python_from_the_terminal_is_left_alone(headless):
    headless.output.clear()
    headless.run(f'run("{SET_UP}...", "core");')
    assert "leaves alone" in " ".join(headless.output)
