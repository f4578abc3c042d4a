import errno

import pytest

from morula import MorulaError
from morula.atomic import replacing


def test_a_full_disk_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    path = tmp_path / "nuclei.csv"
    path.write_text("old")
    with pytest.raises(MorulaError, match=r"nuclei\.csv: No space left"), replacing(path) as partial:
        partial.write_text("half of the n")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("nuclei.csv", "old")]
