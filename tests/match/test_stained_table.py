import pytest

from morula.errors import MorulaError
from morula.pipeline.stained.from_table import read_stained_table

TABLE = """embryo,z_um,y_um,x_um,fate,Cdx2,remark
a,1,2,3,,120.5,dim
a,4,5,6,,8.25,
b,7,8,9,,1e-05,2
"""


def read(folder, text):
    (folder / "fixed.csv").write_text(text)
    return read_stained_table(folder / "fixed.csv", {})


def test_columns_of_numbers_are_stains_and_an_empty_one_gives_no_fates(tmp_path):
    first, second = read(tmp_path, TABLE)
    assert first.stains == second.stains == ["Cdx2"]
    assert first.nuclei["Cdx2_mean"].tolist() == [120.5, 8.25]
    assert "fate" not in first.nuclei


def test_a_stain_with_a_mistyped_cell_is_refused_and_not_passed_over(tmp_path):
    with pytest.raises(MorulaError, match="Cdx2 is '#DIV/0!' in row 2"):
        read(tmp_path, TABLE.replace("8.25", "#DIV/0!"))


def test_an_embryo_that_is_named_only_in_its_first_row_is_refused(tmp_path):
    with pytest.raises(MorulaError, match="embryo is empty in row 2"):
        read(tmp_path, TABLE.replace("a,4", ",4"))
