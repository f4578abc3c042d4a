"""The cells' fates while a lineage is being corrected."""

import pandas as pd

from morula.analyse.cycles import list_cells
from morula.analyse.embryo import EXCLUDE
from morula.analyse.fates import judge_fates, log_odds
from morula.analyse.generations import number_generations
from morula.correct.session import Session
from morula.lineage import KEY
from morula.pipeline.embryos import Given, prepare_embryo
from morula.pipeline.report import results_given


class LiveFates:
    """The cells' fates during correction, as the analysis judges them. The nuclei's positions are weighed once, since
    that takes too long for each edit."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._given = results_given(session.results, Given())
        self._odds: pd.Series[float] | None = None

    def of_tracks(self) -> "pd.Series[str]":
        """Give each track's fate or `exclude`, in order; empty where it has none."""
        lineage, path = self._session.lineage, self._session.results.path
        if not lineage.is_cell.any():
            return pd.Series(None, lineage.tracks.index, "str")
        embryo = prepare_embryo(path.name, path, lineage, self._given)[0]
        nuclei = pd.MultiIndex.from_frame(embryo.nuclei[KEY])
        if self._odds is None:
            self._odds = log_odds(embryo).set_axis(nuclei)
        places = pd.DataFrame({"log_odds": self._odds.reindex(nuclei).to_numpy()}, embryo.nuclei.index)
        cells = list_cells(embryo)
        fates = judge_fates(embryo, number_generations(embryo, cells).join(cells), places.assign(depth_spacings=0.0))
        return fates["fate"].astype("str").mask(fates["excluded"], EXCLUDE).reindex(lineage.tracks.index)
