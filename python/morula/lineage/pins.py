"""A person's decisions about the lineage, which every later tracking keeps."""

from dataclasses import dataclass
from typing import Literal

Nucleus = tuple[int, int]
"""A nucleus's frame number and label."""


@dataclass(frozen=True)
class Pin:
    """One decision.

    | kind | nuclei |
    |---|---|
    | link, unlink | the parent, the child |
    | division | the mother, then both daughters; or the mother alone, to let the tracker find them |
    | death | the cell's last nucleus |
    | spurious, polar_body, cell | one nucleus; `cell` says that it is a real cell's |
    """

    kind: Literal["link", "unlink", "division", "death", "spurious", "polar_body", "cell"]
    nuclei: tuple[Nucleus, ...]
