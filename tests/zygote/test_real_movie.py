"""A real EmbryoScope movie, on which no weights were trained. Its phases are the embryologists' of Gomez et al."""

import pytest

from morula.images import open_planes
from morula.zygote import measure
from morula.zygote.well import well_diameter_px


def test_the_events_are_the_embryologists_and_the_sizes_are_usual(data, tmp_path):
    done = measure(data / "zygote" / "AA83-7", tmp_path / "out", pixel_size=0.572)
    embryo = done.embryos.iloc[0]
    assert embryo["pn_count"] == 2
    assert embryo["pn_fading_t"] == pytest.approx(89, abs=3)
    assert embryo["cleavage_t"] == pytest.approx(98, abs=1)
    assert embryo["cm_size_um2"] == pytest.approx(9678, abs=1245)
    assert embryo["zp_thickness_um"] == pytest.approx(16.6, abs=3.2)
    assert set(done.frames["flag"]) == {"", "cleaved"}


def test_the_well_gives_the_pixel_size(data):
    assert 250 / well_diameter_px(open_planes(data / "zygote" / "AA83-7")[0]) == pytest.approx(0.572, rel=0.04)
