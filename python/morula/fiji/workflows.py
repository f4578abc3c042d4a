"""What the menu's commands for stages, zygotes and cartilage ask of Python. Each is one public function."""

from collections.abc import Callable
from typing import Any

from morula.progress import Progress

Fields = dict[str, Any]


def _start_masks(given: Fields, progress: Progress) -> Fields:
    from morula.correct.masks import start_masks

    start_masks(given["images"], given["results"], workflow=given["workflow"])
    return {"lines": []}


JOBS: dict[str, Callable[[Fields, Progress], Fields]] = {"start_masks": _start_masks}
