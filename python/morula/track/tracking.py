"""What tracking gives."""

from dataclasses import dataclass

import pandas as pd

from morula.lineage import Lineage

REVIEW = ["t", "label", "doubt", "kind", "reason", "fix", "other_t", "other_label", "z_um", "y_um", "x_um"]


@dataclass(frozen=True)
class Tracking:
    lineage: Lineage
    """The nuclei as given, with `parent_t, parent_label, link_probability, status, track`."""
    transforms: pd.DataFrame
    """A row for each frame that has nuclei: see `morula.register.transforms`."""
    review: pd.DataFrame
    """What a person should check, most doubtful first."""
    notes: tuple[str, ...] = ()
    """Sentences for the user, such as which of several embryos was tracked."""
