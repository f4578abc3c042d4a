"""What `morula match` found."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from morula.analyse.stained import StainedEmbryo
from morula.match.registration import LEAST_LEAD
from morula.results import REPORT
from morula.words import count, listed


@dataclass(frozen=True, eq=False)
class Match:
    """One results folder with its stained embryo."""

    folder: Path
    stack: str | None
    """The name of the stack that fits."""
    embryo: StainedEmbryo | None
    """The stained embryo; None once it is forgotten."""
    notes: tuple[str, ...]

    def table(self) -> pd.DataFrame:
        """Give the rows of `match/matches.csv`, one for each stained nucleus."""
        return self.embryo.table() if self.embryo else pd.DataFrame()

    def lines(self) -> list[str]:
        """Say it for a person."""
        if not (embryo := self.embryo):
            return [f"{self.folder} now has no stained embryo."]
        lines = [
            f"{self.stack} is the embryo of {self.folder}: {embryo.found} of the {len(embryo.live)} cells of frame "
            f"{embryo.live['t'].iloc[0]} are among its {len(embryo.stained)} nuclei."
        ]
        lines += [f"  {remark}" for remark in embryo.remarks()]
        doubts = (
            f"Check {count(embryo.doubtful, 'doubtful match', 'doubtful matches')}" if embryo.doubtful else "See it"
        )
        return [*lines, *(f"  Note: {note}" for note in self.notes), f"  {doubts} in {self.folder / REPORT}"]


@dataclass(frozen=True, eq=False)
class MatchSummary:
    """Which stack is which movie's."""

    matches: tuple[Match, ...]
    """The match of each results folder that a stack fits."""
    leads: pd.DataFrame
    """For each results folder (row) and stack (column), by what log odds the best way to match them stands out."""
    notes: tuple[str, ...] = ()

    @property
    def report(self) -> Path | None:
        """The report, if one embryo was matched."""
        return self.matches[0].folder / REPORT if len(self.matches) == 1 else None

    def lines(self) -> list[str]:
        """Say it for a person."""
        lines = [line for match in self.matches for line in match.lines()]
        if self.leads.empty:
            return lines
        lone = self.leads.index.difference([str(match.folder) for match in self.matches], sort=False)
        lines += [f"No stack is the embryo of {folder}." for folder in lone]
        left = self.leads.loc[:, ~self.leads.columns.isin([match.stack for match in self.matches])]
        twins = left.loc[:, left.max() >= LEAST_LEAD]
        lines += [
            f"{name} also fits {folder}, but less well, and was not used." for name, folder in twins.idxmax().items()
        ]
        if strangers := list(left.columns.difference(twins.columns, sort=False)):
            lines.append(f"No movie fits {listed(strangers, len(self.leads) + 4)}.")
        return lines + [f"Note: {note}" for note in self.notes]
