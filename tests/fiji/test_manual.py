"""The manual that the Help buttons open."""

import io
import posixpath
import re
import zipfile
from pathlib import Path

import pytest

from morula.commands import DIALOGS
from morula.fiji.manual import manual_jar

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def files():
    with zipfile.ZipFile(io.BytesIO(manual_jar(ROOT))) as jar:
        return {name: jar.read(name) for name in jar.namelist()}


def test_every_command_has_its_page(files):
    assert all(f"docs/{dialog.manual}.html" in files for dialog in DIALOGS)
    assert b"<table>" in files["docs/correcting.html"] and b'<h2 id="tags-and-fates">' in files["docs/correcting.html"]
    assert b'src="pictures/corrector.png"' in files["docs/correcting.html"]


def test_every_link_and_picture_leads_to_its_file_and_heading(files):
    pages = {name: content.decode() for name, content in files.items() if name.endswith(".html")}
    places = {*files, *(f"{name}#{each}" for name, page in pages.items() for each in re.findall(r' id="(.+?)"', page))}
    links = {
        name + link if link.startswith("#") else posixpath.normpath(posixpath.join(posixpath.dirname(name), link)): name
        for name, page in pages.items()
        for link in re.findall(r'(?:href|src)="([^":]+)"', page)
    }
    assert "docs/running.html#the-verdict" in links
    assert {link: name for link, name in links.items() if link not in places} == {}
