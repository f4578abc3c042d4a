import pandas as pd
import pytest
import tifffile

from morula import MorulaError, cartilage
from tests.cartilage.overlap import dice
from tests.cartilage.scans import saved, shell
from tests.marks import keras_warnings

pytestmark = keras_warnings


def test_each_scan_gets_a_folder_and_a_damaged_one_stops_no_other(shell_model, tmp_path):
    scans = {day: shell(5, shift=shift) for day, shift in (("monday", 0), ("friday", 0.5))}
    paths = [saved(tmp_path / day / "head.tif", image) for day, (image, _) in scans.items()]
    (tmp_path / "cut.tif").write_bytes(paths[0].read_bytes()[:3000])
    out = tmp_path / "out"
    result = cartilage.segment_scans([tmp_path / "cut.tif", *paths, paths[0].parent], out, model=shell_model.folder)
    table = pd.read_csv(result.table, index_col="scan")
    assert (len(table), list(result.failed)) == (3, ["cut"])
    assert "damaged" in table.loc["cut", "warning"]
    for day, (_, truth) in scans.items():
        mask = tifffile.imread(out / f"{day}_head" / "mask.tif")
        assert dice(mask, truth) > 0.95
        assert table.loc[f"{day}_head", "volume_mm3"] == pytest.approx(mask.sum() * 216e-9)
    with pytest.raises(MorulaError, match="results of several scans"):
        cartilage.segment_scans(paths[:1], out, model=shell_model.folder)
    with pytest.raises(MorulaError, match="results of one scan"):
        cartilage.segment_scans(paths, out / "monday_head", model=shell_model.folder)


def test_a_scan_keeps_its_folder_when_a_namesake_is_added(shell_model, tmp_path):
    names = ("monday/head.tif", "tail.tif", "friday/head.tif")
    paths = [saved(tmp_path / name, shell(5, shift=at / 4)[0]) for at, name in enumerate(names)]
    cartilage.segment_scans(paths[:2], out := tmp_path / "out", model=shell_model.folder)
    written = (computed := out / "head" / "uncorrected" / "00000.tif").stat().st_mtime_ns
    assert list(cartilage.segment_scans(paths, out, model=shell_model.folder).done) == ["head", "tail", "friday_head"]
    assert computed.stat().st_mtime_ns == written


def test_the_table_names_an_option_in_plain_words(shell_model, tmp_path):
    tifffile.imwrite(unscaled := tmp_path / "unscaled.tif", shell(5)[0])
    scans = [unscaled, saved(tmp_path / "head.tif", shell(5)[0])]
    table = pd.read_csv(cartilage.segment_scans(scans, tmp_path / "out", model=shell_model.folder).table)
    assert '"voxel size"' in table.set_index("scan").loc["unscaled", "warning"]


def test_slices_named_one_by_one_are_not_scans(shell_model, tmp_path):
    slices = [saved(tmp_path / "scan" / f"rec_{z}.tif", image[None]) for z, image in enumerate(shell()[0][:3])]
    with pytest.raises(MorulaError, match="Give the folder"):
        cartilage.segment_scans(slices, tmp_path / "out", model=shell_model.folder)
