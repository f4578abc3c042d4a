import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morula.errors import MorulaError
from morula.tables import numbers, read_table, write_table

COLUMNS = ["t", "label", "z_um"]
CLEAN = pd.DataFrame({"t": [0, 1], "label": [1, 2], "z_um": [1.5, -1234.25]})
SAVED = {
    "clean": "t,label,z_um\n0,1,1.5\n1,2,-1234.25\n",
    "Windows": "\ufefft,label,z_um\r\n0,1,1.5\r\n1,2,-1234.25",
    "old Mac": "t,label,z_um\r0,1,1.5\r1,2,-1234.25\r",
    "German": "sep=;\nt;label;z_um\n0;1;1,5\n1;2;-1.234,25\n",
    "tabs": "T\tLabel\tZ (µm)\n0\t1\t1.5\n1\t2\t\N{MINUS SIGN}1234.25\n",
    "title": "Embryo 3, day 2; t in frames\n\nt,label,z_um\n0,1,1.5\n,,\n\n1,2,-1234.25\n,,\n",
    "spaces": ' t , label , z_um \n 0 , 1.0 , 1.5 \n1, 2, "-1,234.25"\n',
    "row names": '"","t","label","z_um",\n"1",0,1,1.5,\n"2",1,2,-1234.25,\n',
    "trailing separators": "t,label,z_um\n0,1,1.5,\n1,2,-1234.25,\n",
    "joined": "t,label,z_um\n0,1,1.5\nt,label,z_um\n1,2,-1234.25\n",
    "dashes": "t,label,z_um\n-,-,-\n\N{FULLWIDTH DIGIT ZERO},1,1.5\n1,2,-1234.25\n",
    "units": "t,label,z_um\nframe,-,µm\n0,1,1.5\n1,2,-1234.25\n",
}
REFUSED = {
    "t,label\n0,1\n": "no column z_um",
    "": "empty",
    "t,label,z_um,Z_UM\n": "two columns",
    "t,label,z_um\n0,1,1.5\n1,2,3,5\n": "Line 3",
    "t,label,z_um\n1,2,3,5,7\n": "Line 2",
    't,label,z_um\n1,2,"3\n': "quotes",
    "t\tlabel\tz_um\n0\t1\t1,234\n": "two ways",
    "t;label;z_um;volume\n0;1;1,5;1.234\n": "decimal commas",
}


def saved(folder, text):
    (folder / "a.csv").write_text(text, encoding="utf-8", newline="")
    return folder / "a.csv"


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it(tmp_path, way):
    pd.testing.assert_frame_equal(read_table(saved(tmp_path, SAVED[way]), COLUMNS), CLEAN)


@pytest.mark.parametrize("text", REFUSED)
def test_a_wrong_or_ambiguous_table_is_refused(tmp_path, text):
    with pytest.raises(MorulaError, match=REFUSED[text]):
        read_table(saved(tmp_path, text), COLUMNS)


def test_another_encoding_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text(SAVED["clean"], encoding="utf-16")
    with pytest.raises(MorulaError, match="CSV UTF-8"):
        read_table(tmp_path / "a.csv", COLUMNS)


def test_a_cell_that_is_no_number_is_named(tmp_path):
    path = saved(tmp_path, "t,label,z_um\n0,1,1.5\n1,2,about 3\n")
    with pytest.raises(MorulaError, match="z_um is 'about 3' in row 2"):
        numbers(path, read_table(path, COLUMNS), "z_um")


def test_a_header_alone_is_an_empty_table(tmp_path):
    write_table(tmp_path / "a.csv", CLEAN[:0])
    assert read_table(tmp_path / "a.csv", COLUMNS).shape == (0, 3)


def test_large_labels_beside_empty_cells_are_not_rounded(tmp_path):
    write_table(tmp_path / "a.csv", CLEAN.assign(parent_label=[None, 4_000_000_001]))
    assert read_table(tmp_path / "a.csv", COLUMNS)["parent_label"][1] == 4_000_000_001


AWKWARD = [
    "=1+1",
    "@SUM(A1)",
    "-x",
    "\t=1",
    "007",
    "1e5",
    "1,5",
    "Oct4",
    "1-2",
    "NA",
    "TRUE",
    "'a",
    "a\rb",
    'a"\r\n',
    "é",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1)


@settings(max_examples=120)
@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_text_stays_text_and_reads_back(tmp_path, texts):
    table = pd.DataFrame({"t": range(len(texts)), "=name": texts})
    write_table(path := tmp_path / "a.csv", table)
    pd.testing.assert_frame_equal(read_table(path, ["t"]), table)
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [row[1] for row in csv.reader(file)]
    assert not [cell for cell in cells if cell[0] in "=+-@\t\r" or cell in ("007", "Oct4", "1-2")]


def test_the_name_of_a_well_is_written_as_it_is(tmp_path):
    write_table(tmp_path / "a.csv", pd.DataFrame({"well": ["E1", "E01"]}))
    assert (tmp_path / "a.csv").read_text() == "well\nE1\nE01\n"
