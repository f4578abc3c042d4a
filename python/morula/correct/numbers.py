"""Frames, slices and labels as callers give them: a row of a table turns each into a float."""

from morula.errors import MorulaError


def as_integer(number: float) -> int:
    """3 for 3.0; a refusal for 3.5."""
    if not float(number).is_integer():
        raise MorulaError(f"There is no frame, slice or label {number}. Give a whole number.")
    return int(number)
