"""What the tracker, or a person, took a nucleus to be."""

from enum import StrEnum


class Status(StrEnum):
    """The values of the `status` column."""

    OK = "ok"
    AFTER_GAP = "after_gap"
    """The cell was missed in the frames before; the link bridges them."""
    MERGED = "merged"
    """One label that covers its own cell and a neighbour."""
    SPLIT = "split"
    """A second piece of a nucleus whose main piece carries the track."""
    SPURIOUS = "spurious"
    POLAR_BODY = "polar_body"
    DEBRIS = "debris"
    OTHER_EMBRYO = "other_embryo"
    DEATH = "death"
    """The last nucleus of a cell that dies."""


NOT_CELLS = frozenset({Status.SPLIT, Status.SPURIOUS, Status.POLAR_BODY, Status.DEBRIS, Status.OTHER_EMBRYO})
