"""How long jobs tell their caller how far they are."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int], None]
"""A function of a task's name, the steps done, and the steps in all. A warning comes as a task of one step."""
WARNING = "Warning. "


def silent(task: str, done: int, total: int) -> None:
    """Show no progress."""


def warn(progress: Progress, text: str) -> None:
    """Tell the user something that should not wait for the end of a long job."""
    progress(WARNING + text, 1, 1)


def counted(items: Collection[Item], task: str, progress: Progress) -> Iterator[Item]:
    """Yield the items, reporting each as done when the next is asked for."""
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    if items:
        progress(task, len(items), len(items))
