"""The main rows of `segmentation_speed`: 60 cells, also with plain AVX2, and stock's labels on real shapes."""

from collections.abc import Iterator

from benchmarks import segmentation_speed


def run(quick: bool) -> Iterator[dict[str, object]]:
    return segmentation_speed.run(quick, headline=True)
