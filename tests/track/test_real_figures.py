"""The README's figures on real curated lineages, by the benchmark's own method. The margins are a few errors."""

import pytest

from benchmarks.tracking_accuracy import score_family


@pytest.mark.parametrize(("family", "links", "divisions"), [("icm", 0.997, 0.875), ("blasto", 0.998, 0.88)])
def test_real_mouse_lineages_keep_their_f1(data, family, links, divisions):
    score, _, _ = score_family(data / "tracking" / family)
    assert score.links.f1 >= links
    assert score.divisions.f1 >= divisions
