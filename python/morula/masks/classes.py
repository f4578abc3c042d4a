"""Edits of a plane of classes that nest, as a pronucleus lies within cytoplasm. Each returns a new array."""

from collections.abc import Sequence

import numpy as np

from morula.arrays import Bools
from morula.masks.record import MaskClass
from morula.masks.stack import MaskPlane


def add(plane: MaskPlane, area: Bools, value: int, classes: Sequence[MaskClass]) -> MaskPlane:
    """Give an area to a class, but for the classes within it."""
    return np.where(area & ~np.isin(plane, _inner(value, classes)), np.uint8(value), plane)


def remove(plane: MaskPlane, area: Bools, value: int, classes: Sequence[MaskClass]) -> MaskPlane:
    """Give what an area has of a class, and of those within it, to the class around."""
    taken = area & np.isin(plane, [value, *_inner(value, classes)])
    return np.where(taken, np.uint8(_around(classes)[value]), plane)


def redraw(plane: MaskPlane, area: Bools, value: int, classes: Sequence[MaskClass]) -> MaskPlane:
    """Make an area the whole of a class and of those within it."""
    return add(remove(plane, ~area, value, classes), area, value, classes)


def _around(classes: Sequence[MaskClass]) -> list[int]:
    values: dict[str | None, int] = {each.name: value for value, each in enumerate(classes, 1)}
    return [0, *(values.get(each.within, 0) for each in classes)]


def _inner(value: int, classes: Sequence[MaskClass]) -> list[int]:
    around = _around(classes)
    inner: list[int] = []
    for _ in classes:
        inner = [other for other, outer in enumerate(around) if outer == value or outer in inner]
    return inner
