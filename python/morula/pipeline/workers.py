"""Where frames are computed: in this process, in local worker processes, or on a Dask cluster."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Protocol, TypeVar

from morula.errors import MorulaError
from morula.extras import require_extra
from morula.mentions import option

Result = TypeVar("Result")

LOCAL_FRAMES = 2  # frames at a time in one process: one is read while the other is in the network
JOBS_PER_THREAD = 2  # queued on a cluster, so that no worker waits for its next frame
CONNECT_TIMEOUT_S = 20


class Cluster(Protocol):
    """A Dask cluster object, such as dask-jobqueue's. Unlike its bare address, it carries its TLS keys."""

    @property
    def scheduler_address(self) -> str: ...


@dataclass(frozen=True)
class Workers:
    """Workers only compute. Their results come back to this process, the one writer of the results folder."""

    executor: Executor
    width: Callable[[], int]
    """How many jobs to have under way; a cluster's changes as its workers come and go."""

    def run(self, jobs: Iterable[Callable[[], Result]]) -> Iterator[Future[Result]]:
        """The jobs' futures, in order. Jobs start only as futures are taken, so memory does not grow with them."""
        under_way: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                under_way.append(self.executor.submit(job))
                if len(under_way) > self.width():
                    yield under_way.popleft()
            while under_way:
                yield under_way.popleft()
        finally:
            for future in under_way:
                future.cancel()


@contextmanager
def start_workers(workers: int | None = None, scheduler: str | Cluster | None = None) -> Iterator[Workers]:
    """Start local workers, or join a cluster. With neither argument, nothing is started and no socket is opened."""
    if workers is not None and scheduler is not None:
        raise MorulaError(
            f"{option('workers')} and {option('scheduler')} were both given. Give one: a cluster has its own workers."
        )
    if workers is not None and workers < 1:
        raise MorulaError(f"{option('workers')} is {workers}. Give 1 or more.")
    if workers is None and scheduler is None:
        with ThreadPoolExecutor(LOCAL_FRAMES) as threads:
            yield Workers(threads, lambda: LOCAL_FRAMES)
        return

    require_extra("cluster", option("scheduler" if workers is None else "workers"))
    from distributed import Client, LocalCluster

    with ExitStack() as stack:
        if workers is not None:
            # Dask runs what any client sends, so its sockets stay on loopback, behind keys made for this run.
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                memory_limit=0,
                silence_logs=logging.ERROR,
                env={"MORULA_THREADS": str(max(1, (os.cpu_count() or 1) // workers))},
            )
            stack.enter_context(cluster)
        try:
            client = stack.enter_context(Client(scheduler or cluster, timeout=CONNECT_TIMEOUT_S, set_as_default=False))
        except (OSError, ValueError) as error:
            raise MorulaError(
                f"No Dask scheduler answers at {scheduler}. Check the address, and that it runs."
            ) from error
        yield Workers(
            client.get_executor(pure=False), lambda: JOBS_PER_THREAD * max(1, sum(client.nthreads().values()))
        )
