"""Work on several cores of one process."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

THREADS = int(os.environ.get("MORULA_THREADS") or min(8, os.cpu_count() or 1))
BATCHES_PER_THREAD = 4

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_threads(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Map in batches: handing a thread each small block alone would take longer than the block does."""
    if len(items) < 2 or THREADS < 2:
        return [work(item) for item in items]
    size = math.ceil(len(items) / (THREADS * BATCHES_PER_THREAD))
    with ThreadPoolExecutor(THREADS) as pool:
        batches = pool.map(lambda at: [work(item) for item in items[at : at + size]], range(0, len(items), size))
        return [outcome for batch in batches for outcome in batch]


@contextmanager
def ahead(items: Iterator[Item]) -> Iterator[Iterator[Item]]:
    """The same items, none of them None. A second core makes the next while the caller works on this one."""

    def taken() -> Iterator[Item]:
        coming = helper.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = helper.submit(next, items, None)
            yield item

    with ThreadPoolExecutor(1) as helper:
        yield taken()
