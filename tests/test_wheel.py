import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.movies import MORULA

ROOT = Path(__file__).resolve().parents[1]


def test_the_demo_runs_from_a_wheel_built_from_the_source_archive(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        for model in ("/segment/bundled/", "/zygote/bundled/"):
            assert 1e5 < sum(file.file_size for file in archive.infolist() if model in file.filename) < 5e6
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}, "text": True}
    used = subprocess.check_output([sys.executable, "-c", "import morula; print(morula.__file__)"], **options)
    assert Path(used.strip()).is_relative_to(tmp_path)
    assert "8 cells to 16" in subprocess.check_output([*MORULA, "demo"], **options)
