import pytest

import morula
from morula import MorulaError

HEADER = "t,label,z_um,y_um,x_um,volume_um3\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no rows"),
        ("0,1,1,1,1,5\n0,1,2,2,2,5\n", "differ from the other labels"),
        ("0,1,1,,1,5\n", "y_um"),
        ("0,1,1,inf,1,5\n", "y_um"),
        ("0.5,1,1,1,1,5\n", "whole number"),
        ("0,0,1,1,1,5\n", "whole number from 1"),
        ("0,1,1,1,1,-5\n", "volume_um3"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, rows, message):
    (tmp_path / "nuclei.csv").write_text(HEADER + rows)
    with pytest.raises(MorulaError, match=message):
        morula.track_nuclei(tmp_path / "nuclei.csv", tmp_path / "out")


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_lineage(finished_once, tmp_path):
    nuclei = morula.open_results(finished_once / "out").nuclei().iloc[:, :6]
    nuclei.to_csv(tmp_path / "clean.csv", index=False)
    text = nuclei[::-1].rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    (tmp_path / "saved.CSV").write_bytes(f"\ufeffEmbryo 1;;;;;\r\n\r\n{text};;;;;\r\n".encode())
    assert morula.track_nuclei(tmp_path / "clean.csv", tmp_path / "a").tracks == 8
    morula.track_nuclei(tmp_path / "saved.CSV", tmp_path / "b")
    assert (tmp_path / "a" / "nuclei.csv").read_text() == (tmp_path / "b" / "nuclei.csv").read_text()
