import morula
from morula.pipeline.fates import read_fates
from morula.tables import read_table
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
