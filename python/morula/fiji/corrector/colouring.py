"""What the colours of outlines, balls and branches stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from morula.analyse.embryo import EXCLUDE, ICM, TE
from morula.analyse.inheritance import MIXED
from morula.correct.session import Session
from morula.fiji.corrector.fates import LiveFates
from morula.fiji.corrector.palette import PALETTE
from morula.fiji.corrector.track_colours import TrackColours
from morula.folders.digests import file_digest
from morula.lineage import KEY, NO_PARENT, Status
from morula.lineage.tags import tagged_tracks
from morula.results import NUCLEI

TRACK = "Track"
NOT_A_CELL, POLAR_BODY, UNKNOWN = 0x9A9A9A, 0xFFFFFF, 0x70757D
LEVELS = (0x4A5FE0, 0x2FA9D6, 0x35D08A, 0xB5E545, 0xFFF04D)
DOUBTS = (0x4F86C6, 0xFFE04D, 0xFF5C3C)
MOST_DOUBT = 0.5
FATES = {ICM: 0xFF7A3C, TE: 0x4FB0F7, MIXED: 0xD8D2C4, EXCLUDE: 0xA060C8}

Colours = NDArray[np.int64]


@dataclass(frozen=True)
class Coloured:
    """A colour for each track and for each nucleus, and what they mean."""

    tracks: Colours
    nuclei: Colours
    key: Mapping[str, int] = field(default_factory=dict)


class Colouring:
    """`chosen` is one of `choices`. What is no cell is always grey, or white for a polar body."""

    def __init__(self, session: Session) -> None:
        self.chosen = TRACK
        self._session, self._tracks, self._fates = session, TrackColours(), LiveFates(session)
        self._levels: dict[str, pd.Series[float]] = {}
        self._read: dict[str, str | None] = {}

    @property
    def choices(self) -> dict[str, Callable[[], Coloured]]:
        """The ways to colour the nuclei, by title."""
        choices: dict[str, Callable[[], Coloured]] = {TRACK: self._by_track, "Founder": self._by_founder}
        choices |= {"Doubt": self._by_doubt, "Fate": self._by_fate}
        choices |= {f"Signal {name}": partial(self._by_signal, name) for name in self._session.results.manifest.signals}
        return choices | {f"Tag {tag.word}": partial(self._by_tag, tag.word) for tag in self._session.log.tags()}

    def choose(self, title: str | None) -> None:
        """Take the colouring of this title; without a title, the next."""
        titles = list(self.choices)
        self.chosen = title or titles[(titles.index(self.chosen) + 1) % len(titles)]

    def coloured(self) -> Coloured:
        """The lineage as it is now. A tag whose last use was undone gives way to the tracks' colours."""
        self.chosen = self.chosen if self.chosen in self.choices else TRACK
        lineage, found = self._session.lineage, self.choices[self.chosen]()
        plain = np.where(lineage.nuclei["status"] == Status.POLAR_BODY, POLAR_BODY, NOT_A_CELL)
        return Coloured(found.tracks, np.where(lineage.is_cell, found.nuclei, plain), found.key)

    @property
    def _track(self) -> NDArray[np.int64]:
        return self._session.lineage.nuclei["track"].to_numpy(np.int64) - 1

    def _of_tracks(self, colours: ArrayLike, key: Mapping[str, int] | None = None) -> Coloured:
        tracks = np.asarray(colours, np.int64)
        return Coloured(tracks, tracks[self._track], key or {})

    def _by_track(self) -> Coloured:
        return self._of_tracks(self._tracks.of(self._session.lineage))

    def _by_founder(self) -> Coloured:
        """Each has the colour of its founder's track."""
        lineage = self._session.lineage
        founders = self._track[lineage.origins(lineage.parents != NO_PARENT)]
        return self._of_tracks(self._tracks.of(lineage)[founders[np.unique(self._track, return_index=True)[1]]])

    def _by_fate(self) -> Coloured:
        fates = self._fates.of_tracks()
        key = {fate: colour for fate, colour in FATES.items() if (fates == fate).any()} | {"no fate": UNKNOWN}
        return self._of_tracks(fates.map(FATES).fillna(UNKNOWN), key)

    def _by_tag(self, word: str) -> Coloured:
        tagged = tagged_tracks(self._session.lineage, self._session.log.tags())[word]
        return self._of_tracks(np.where(tagged, PALETTE[4], UNKNOWN), {"tagged": PALETTE[4], "not tagged": UNKNOWN})

    def _by_doubt(self) -> Coloured:
        """The greater of a nucleus's doubts and of the chance that its link is wrong. A branch has its greatest."""
        lineage = self._session.lineage
        listed = self._session.doubts.groupby(KEY)["doubt"].max().reindex(lineage.index).to_numpy(float)
        doubts = np.nan_to_num(np.fmax(listed, 1 - lineage.nuclei["link_probability"].to_numpy(float)))
        worst = pd.Series(doubts).groupby(self._track).max().to_numpy(float)
        key = dict(zip(("sure", f"{MOST_DOUBT / 2:.0%}", f"{MOST_DOUBT:.0%} or more"), DOUBTS, strict=True))
        return Coloured(_ramp(worst / MOST_DOUBT, DOUBTS), _ramp(doubts / MOST_DOUBT, DOUBTS), key)

    def _by_signal(self, name: str) -> Coloured:
        """Colours for a signal as it was last measured, above the background. A branch has its mean."""
        results = self._session.results
        if (version := file_digest(results.path / NUCLEI)) != self._read.get(name):
            self._read[name], table = version, results.nuclei().set_index(KEY)
            if f"{name}_net" in table:  # While the tables are being saved, they lack it for a moment.
                self._levels[name] = table[f"{name}_net"].astype(float)
        if name not in self._levels or self._levels[name].isna().all():
            return self._of_tracks(np.full(len(self._session.lineage.tracks), UNKNOWN), {"not measured": UNKNOWN})
        levels = self._levels[name].reindex(self._session.lineage.index).to_numpy()
        low, high = self._levels[name].quantile([0.01, 0.99]).tolist()
        shares = (levels - low) / ((high - low) or 1)
        steps = [f"{level:,.{0 if high - low > 20 else 2}f}" for level in np.linspace(high, low, len(LEVELS))]
        key = dict(zip(steps, LEVELS[::-1], strict=True)) | (
            {"not measured": UNKNOWN} if np.isnan(levels).any() else {}
        )
        means = pd.Series(shares).groupby(self._track).mean().to_numpy(float)
        return Coloured(_ramp(means, LEVELS), _ramp(shares, LEVELS), key)


def _ramp(shares: NDArray[np.floating], stops: tuple[int, ...]) -> Colours:
    along, colours = np.linspace(0, 1, len(stops)), np.zeros(len(shares), np.int64)
    for shift in (16, 8, 0):
        colours |= np.interp(np.nan_to_num(shares), along, np.array(stops) >> shift & 255).astype(int) << shift
    return np.where(np.isnan(shares), UNKNOWN, colours)
