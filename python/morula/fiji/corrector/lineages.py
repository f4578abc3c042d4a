"""What clicks and keys mean where the labels have a lineage."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from morula.analyse.embryo import EXCLUDE, ICM, TE
from morula.correct.following import follow, row_of, sister, spot_of
from morula.correct.session import Session
from morula.correct.spot import Spot
from morula.errors import MorulaError
from morula.fiji.corrector.labels import LabelControls
from morula.lineage import POSITION

DoubtName = tuple[int, int, str, str]
"""What tells a doubt from the others, also after an edit elsewhere."""


class LineageControls(LabelControls):
    """`on_change` is called when an edit is on disk, before it is tracked."""

    def __init__(self, session: Session, on_change: Callable[[], None]) -> None:
        super().__init__(session)
        self.session, self._on_change = session, on_change
        self._anchor: Spot | None = None
        """What was chosen last. Steps in time count from it, so that back and forth returns to the same daughter."""
        self._seen: list[DoubtName] = []
        self._doubt: DoubtName | None = None

    @property
    def doubt(self) -> pd.Series | None:
        """The one under review, while it lasts."""
        names = self._doubt_names()
        return self.session.doubts.iloc[names.index(self._doubt)] if self._doubt in names else None

    @property
    def doubt_name(self) -> str:
        """Text that tells the doubt under review from the others."""
        return str(self._doubt)

    def followed(self, t: int) -> Spot | None:
        """The selection in another frame."""
        return self.carried(self._anchor, t) if self.selected and self._anchor else None

    def carried(self, spot: Spot, t: int) -> Spot:
        """A nucleus or a place in another frame."""
        return follow(self.session.tracking, spot, t, self.session.voxel_size)

    def changed(self) -> None:
        self._on_change()

    def select(self, spot: Spot) -> None:
        row = row_of(self.session.lineage, spot.nucleus)
        self.selected = self._anchor = spot if row is None else self._spot(row)

    def step(self, t: int) -> None:
        self.selected = self.go = self.followed(t)

    def pick(self, track: int, t: int) -> None:
        """A click in the tree or the embryo. The window moves there; a waiting command takes it as a click."""
        nuclei = self.session.lineage.nuclei
        if len(rows := np.flatnonzero(nuclei["track"] == track + 1)):
            self.take(self._spot(rows[np.abs(nuclei["t"].to_numpy()[rows] - t).argmin()]), travel=True)

    def press(self, name: str, doubt: str | None = None, *, words: Sequence[str] = ()) -> None:
        """`doubt` names the one that the window showed: a key that is held down must not settle unseen ones."""
        if name in ("accept", "apply") and doubt not in (None, self.doubt_name):
            raise MorulaError("That key came before this doubt was shown. Press it again if you mean it.")
        super().press(name, words=words)
        if name == "division" and self.waiting and self.selected:
            if not (later := [t for t in self.session.frames if t > self.selected.t]):
                self.waiting = None
                raise MorulaError("This is the last frame. Select the mother in the frame before her daughters.")
            self.step(later[0])

    def answer(self, name: str, text: str) -> None:
        """A command whose dialog has been answered."""
        self.press(name, words=[text])

    def cancel(self) -> None:
        self.selected = self._doubt = None

    def find(self, name: str) -> None:
        """Go to the cell's nucleus that is nearest in time to the selection, or else to its first."""
        first = self.session.find(name)
        track = self.session.lineage.nuclei["track"].iloc[self.session.row(first)]
        self._doubt = None
        self.pick(track - 1, self.selected.t if self.selected else first[0])

    def tag(self, spot: Spot, word: str) -> None:
        self.edit(partial(self.session.tag, spot.nucleus, word))

    def tag_progeny(self, spot: Spot, word: str) -> None:
        self.edit(partial(self.session.tag, spot.nucleus, word, descendants=True))

    def untag(self, spot: Spot, word: str) -> None:
        self.edit(partial(self.session.untag, spot.nucleus, word))

    def inner(self, spot: Spot) -> None:
        self.edit(partial(self.session.fate, spot.nucleus, ICM))

    def outer(self, spot: Spot) -> None:
        self.edit(partial(self.session.fate, spot.nucleus, TE))

    def exclude(self, spot: Spot) -> None:
        self.edit(partial(self.session.fate, spot.nucleus, EXCLUDE))

    def unset_fate(self, spot: Spot) -> None:
        self.edit(partial(self.session.fate, spot.nucleus, None))

    def link(self, spot: Spot, other: Spot) -> None:
        self.edit(partial(self.session.link, spot.nucleus, other.nucleus))
        self.select(other)

    def unlink(self, spot: Spot) -> None:
        self.edit(partial(self.session.unlink, spot.nucleus))

    def division(self, mother: Spot, first: Spot, second: Spot) -> None:
        self.edit(partial(self.session.division, mother.nucleus, first.nucleus, second.nucleus))
        self.select(second)

    def death(self, spot: Spot) -> None:
        self.edit(partial(self.session.death, spot.nucleus))

    def polar_body(self, spot: Spot) -> None:
        self.edit(partial(self.session.polar_body, spot.nucleus))

    def spurious(self, spot: Spot) -> None:
        self.edit(partial(self.session.spurious, spot.nucleus))

    def cell(self, spot: Spot) -> None:
        self.edit(partial(self.session.cell, spot.nucleus))

    def sister(self, spot: Spot) -> None:
        if (row := sister(self.session.lineage, self.session.row(spot.nucleus))) is None:
            raise MorulaError("This cell's birth is not in the lineage, so it has no sister.")
        self.select(self._spot(row))
        if (there := self.followed(spot.t)) and there.label:
            self.select(there)
        self.go = self.selected

    def next_doubt(self) -> None:
        if not (names := self._doubt_names()):
            self.message = "No doubts are left."
            return
        if all(name in self._seen for name in names):
            self.message, self._seen = "You have seen every doubt that is left. This is the first again.", []
        self._seen.append(next(name for name in names if name not in self._seen))
        self._show_doubt()

    def previous_doubt(self) -> None:
        names = self._doubt_names()
        if not (earlier := [name for name in self._seen if name in names and name != self._doubt]):
            raise MorulaError("There is no earlier doubt. To reopen one that you have settled, undo.")
        self._seen = earlier
        self._show_doubt()

    def apply(self) -> None:
        self.edit(partial(self.session.apply, self._under_review()))
        self.go = self.selected

    def accept(self) -> None:
        self.edit(partial(self.session.accept, self._under_review()))
        accepted = self.message
        self.next_doubt()
        self.message = accepted if self.message == accepted else f"{accepted} {self.message}"

    def _under_review(self) -> pd.Series:
        if (doubt := self.doubt) is None:
            raise MorulaError("No doubt is under review. Go to the next one first.")
        return doubt

    def _show_doubt(self) -> None:
        self._doubt = self._seen[-1]
        doubt = self._under_review()
        z, y, x = np.divide(doubt[POSITION].to_numpy(float), self.session.voxel_size).tolist()
        self.select(Spot(int(doubt["t"]), (z, y, x), int(doubt["label"])))
        self.go = self.selected

    def _doubt_names(self) -> list[DoubtName]:
        doubts = self.session.doubts
        other = map(str, doubts["other_label"].astype("Int64").tolist())
        return list(zip(doubts["t"].tolist(), doubts["label"].tolist(), doubts["kind"].tolist(), other, strict=True))

    def _spot(self, row: int) -> Spot:
        return spot_of(self.session.lineage, row, self.session.voxel_size)
