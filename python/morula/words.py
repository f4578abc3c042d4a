"""Wording that the messages and reports of all commands share."""

from collections.abc import Iterable, Sequence

LISTED = 4


def count(number: int, one: str, many: str | None = None) -> str:
    """A number and its noun."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(things: Sequence[str], most: int = LISTED) -> str:
    """The first few, and how many more there are."""
    return ", ".join(things[:most]) + (f" and {len(things) - most} more" if len(things) > most else "")


def sides(lengths: Iterable[float]) -> str:
    """Such as 6 x 6 x 6."""
    return " x ".join(f"{length:g}" for length in lengths)
