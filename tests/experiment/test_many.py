import pandas as pd
import pytest

import morula
from morula import MorulaError
from morula.pipeline.settings import read_settings
from tests.movies import write_movie

SETTINGS = """
interval = 15

[embryos.first]
movie = 'a/images'
signals.Cdx2 = 'a/signal'
group = 'control'

[embryos.lost]
movie = 'nowhere'

[embryos."second é"]
movie = 'b/images'
interval = 10
"""


def test_an_embryo_that_fails_does_not_stop_the_others(tmp_path):
    write_movie(tmp_path / "a", range(2))
    write_movie(tmp_path / "b", range(2), seed=1)
    (tmp_path / "embryos.toml").write_text(SETTINGS, encoding="utf-8")
    many = morula.run_many(tmp_path / "embryos.toml", tmp_path / "out")
    assert "nowhere" in many.failed["lost"]
    assert many.report.exists()
    summary = pd.read_csv(tmp_path / "out" / "summary.csv", index_col="embryo")
    assert summary["tracks"].dropna().to_dict() == {"first": 8, "second é": 8}
    assert "Cdx2_mean" in morula.open_results(tmp_path / "out" / "first").nuclei()
    assert morula.open_results(tmp_path / "out" / "second é").manifest.interval_min == 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("interval = 15", "lists no embryos"),
        ('[embryos.a]\nmovie = "D:\\movies"', "single quotes"),
        ("[embryos.a]\nmovie = 'm'\nintervall = 15", "intervall"),
        ("[embryos.a]\ninterval = 15", "movie"),
        ("[embryos.'../a']\nmovie = 'm'", "Rename"),
        ("[embryos.a]\nmovie = 'm'\n[embryos.A]\nmovie = 'n'", "Rename"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, message):
    (tmp_path / "embryos.toml").write_text(text)
    with pytest.raises(MorulaError, match=message):
        read_settings(tmp_path / "embryos.toml")
