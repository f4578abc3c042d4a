import errno
import sys
import threading

import pytest

from morula import MorulaError, atomic
from morula.atomic import replacing


def test_a_full_disk_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "nuclei.csv"
    path.write_text("old")
    with pytest.raises(MorulaError, match=r"nuclei\.csv: No space left"), replacing(path) as partial:
        partial.write_text("half of the n")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("nuclei.csv", "old")]


@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows holds a file that is open")
def test_a_file_that_stays_open_in_another_program_is_kept_and_named(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "PATIENCE_S", 0.2)
    (path := tmp_path / "nuclei.csv").write_text("old")
    with path.open(), pytest.raises(MorulaError, match=r"nuclei\.csv.*close the file"):
        atomic.write_text(path, "new")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("nuclei.csv", "old")]


@pytest.mark.parametrize("change", [atomic.remove, lambda path: atomic.write_text(path, "new")])
def test_a_change_waits_for_a_reader(tmp_path, change):
    (path := tmp_path / "nuclei.csv").write_text("old")
    closing = threading.Timer(0.2, path.open().close)
    closing.start()
    change(path)
    closing.join()
    assert "old" not in [file.read_text() for file in tmp_path.iterdir()]


def test_an_earlier_export_comes_back_if_the_new_one_cannot_take_its_place(tmp_path, monkeypatch):
    def rename(source, path):
        if (source / "mark").read_text() == "new":
            raise PermissionError(errno.EACCES, "Access is denied")
        source.replace(path)

    atomic.write_text(tmp_path / "export" / "mark", "old")
    monkeypatch.setattr(atomic, "rename", rename)
    with (
        pytest.raises(MorulaError, match="denied"),
        atomic.replacing_folder(tmp_path / "export", "mark", "mark") as new,
    ):
        (new / "mark").write_text("new")
    assert [(path.parent.name, path.read_text()) for path in tmp_path.glob("*/*")] == [("export", "old")]


def test_whether_a_folder_is_writable_is_found_by_trying_and_leaves_nothing(tmp_path):
    assert atomic.is_writable(tmp_path)
    assert not atomic.is_writable(tmp_path / "absent")
    assert list(tmp_path.iterdir()) == []
