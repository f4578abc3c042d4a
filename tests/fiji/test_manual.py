"""The manual that the Help buttons open."""

import io
import posixpath
import re
import zipfile
from pathlib import Path

from morula.fiji.manual import manual_jar

ROOT = Path(__file__).resolve().parents[2]


def test_every_command_has_its_page_and_its_links_and_pictures_hold():
    with zipfile.ZipFile(io.BytesIO(manual_jar(ROOT))) as jar:
        files = {name: jar.read(name) for name in jar.namelist()}
    pages = dict(line.split("\t") for line in (ROOT / "jars/src/morula/help.tsv").read_text().splitlines())
    assert set(re.findall(r'"(.+?)\.*"', (ROOT / "jars/src/plugins.config").read_text())) <= set(pages)
    assert all(f"docs/{page}.html" in files for page in pages.values())
    assert b"<table>" in files["docs/correcting.html"] and b'<h2 id="tags-and-fates">' in files["docs/correcting.html"]
    links = re.findall(r'(?:href|src)="([^"#]+)', files["docs/correcting.html"].decode())
    assert "pictures/corrector.png" in links and all(posixpath.normpath(f"docs/{link}") in files for link in links)
