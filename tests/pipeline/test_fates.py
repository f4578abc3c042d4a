import morula
from morula.analyse.analysis import analyse
from morula.pipeline.embryos import Given, prepare_embryo
from morula.pipeline.fates import read_fates
from morula.report.embryo.by_hand import fates_file
from morula.tables import read_table
from tests import embryos
from tests.movies import renumber, write_movie


def test_fates_stay_with_their_cells_through_new_labels_and_a_new_voxel_size(tmp_path):
    write_movie(tmp_path, range(2))
    out = tmp_path / "out"
    morula.track_nuclei(tmp_path / "truth", out)
    (out / "fates.csv").write_text("T;Label;Fate;Why\n0;1;icm;Sox2 stain\n0;4;;later\n1;2;TE;\n1;3;exclude;\n")
    renumber(tmp_path / "truth", without=3)
    for size in (None, (3, 1, 1)):
        morula.track_nuclei(tmp_path / "truth", out, voxel_size=size)
        fates, notes = read_fates(out, morula.open_results(out).lineage())
        assert fates.overrides == {(0, 8): "ICM", (1, 7): "TE"}
        assert "label 3 of frame 1, at a place that now has no nucleus" in notes[0]
        assert "In 2 of the rows" in notes[1]
    assert read_table(out / "fates.csv", ["Why"])["Why"].dropna().tolist() == ["Sox2 stain", "later"]


def test_fates_stay_with_their_cells_when_a_table_comes_back_changed(tmp_path):
    nuclei, out = embryos.steady(cells=8, frames=2)[embryos.DETECTIONS], tmp_path / "out"
    other = nuclei.assign(label=9 - nuclei.label)

    def fates_in(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        morula.track_nuclei(tmp_path / "table.csv", out)
        return read_fates(out, morula.open_results(out).lineage())[0].overrides

    fates_in(nuclei)
    (out / "fates.csv").write_text(mine := "t,label,fate,why\n0,1,ICM,stain\n0,4,,later\n1,2,TE,\n")
    assert fates_in(nuclei.assign(x_um=nuclei.x_um + 0.5)) == {(0, 1): "ICM", (1, 2): "TE"}
    assert (out / "fates.csv").read_text() == mine
    assert fates_in(other) == {(0, 8): "ICM", (1, 7): "TE"}
    assert fates_in(nuclei.assign(label=nuclei.label + 1)[~embryos.at(nuclei, 1, 2)]) == {(0, 2): "ICM"}
    assert fates_in(other) == {(0, 8): "ICM", (1, 7): "TE"}
    other = other.assign(x_um=other.x_um + 500)
    assert fates_in(other) == {(0, 8): "ICM", (1, 7): "TE"}
    assert read_table(out / "fates.csv", ["why"])["why"].dropna().tolist() == ["stain", "later"]

    (out / "fates.csv").unlink()
    embryo, _ = prepare_embryo("out", out, morula.open_results(out).lineage(), Given())
    page = fates_file(embryo, cells := analyse([embryo]).cells.set_index("track"), None)
    fates_in(other.assign(label=9 - other.label))
    (out / "fates.csv").write_text(f"{page['header']}\n{page['starts'][0]}TE\n")
    saved_late = read_fates(out, morula.open_results(out).lineage())[0].overrides
    assert saved_late == {(0, 9 - cells["first_label"].iloc[0]): "TE"}
