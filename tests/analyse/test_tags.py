"""A tag divides the cells for the tests and figures, and every table names its cells."""

import pytest

import morula
from morula.lineage.names import track_names, with_names
from morula.lineage.tags import Tag, tag_columns
from morula.simulate import simulate_embryo
from morula.tables import read_table, write_table


def test_tagged_clones_are_compared_with_the_others_and_the_tables_agree_on_names(tmp_path):
    lineage = simulate_embryo(seed=1, frames=70, polar_bodies=0).lineage
    tags = [Tag("dye $1", (nucleus,), descendants=True) for nucleus in lineage.index[:4]]
    nuclei = with_names(lineage).join(tag_columns(lineage, tags))
    write_table(tmp_path / "e.csv", nuclei.filter(regex="^(t|label|parent_.*|volume_um3|.*_tag|[zyx]_um)$"))
    found = morula.analyse_embryos(tmp_path / "e.csv", tmp_path / "out", interval=15)
    tests = found.table("comparisons").query("by == 'dye $1_tag' and measure == 'depth_um' and stage == 16")
    second = found.table("cells").query("stage == 16")
    depths = second["depth_um"].groupby(second["name"].str.match("C[1-4]")).median()
    assert tests[["median_first", "median_second"]].iloc[0].tolist() == pytest.approx(depths.tolist(), rel=1e-5)
    assert "Tagged dye $1" in (tmp_path / "out/figures/cycles.svg").read_text()

    names, cells = track_names(lineage), found.table("cells").dropna(subset="mother_track")
    assert (cells["name"].str[:-1] == cells["mother_name"]).all()
    tables = [read_table(path, []) for path in (tmp_path / "out").rglob("*.csv")]
    named = [table.dropna(subset="track") for table in tables if "track" in table]
    assert len(named) > 5 and all((table["name"] == table["track"].map(names)).all() for table in named)
