"""Shares the runs of a comparison out among workers. Who does which run changes no figure."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from netdsl.experiments.compare_contestant import Contestant, Run

Progress = Callable[[int, int], None]  # the runs done, and all runs

_BATCHES = 200  # enough for a smooth bar and an even load, and few enough to send to other machines
_GLANCE = 0.1  # seconds; on Windows an endless wait would not hear Ctrl-C

_lock = threading.Lock()
_blas_users: list[None] = []
_blas_limit = ExitStack()


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The workers fill the cores, and BLAS rounds differently on more threads.

    The limit holds for the whole process, so the last worker to leave lifts it.
    """
    with _lock:
        if not _blas_users:
            _blas_limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _blas_users.append(None)
    try:
        yield
    finally:
        with _lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limit.close()


class _Batch:
    def __init__(self, contestant: Contestant, numbers: range, called_off: Callable[[], bool]) -> None:
        self.contestant, self.numbers, self.called_off = contestant, numbers, called_off

    def play(self) -> list[Run]:
        with _one_blas_thread():
            return self.contestant.play(self.numbers, self.called_off)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_all(
    contestants: Sequence[Contestant], seeds: int, executor: Executor, progress: Progress
) -> list[list[Run]]:
    """Each contestant's runs, in the order of their seeds."""
    total, stop = seeds * len(contestants), threading.Event()
    size = -(-total // _BATCHES)
    # Only threads can share the event; workers elsewhere finish the batch that they have begun.
    called_off = stop.is_set if isinstance(executor, ThreadPoolExecutor) else bool
    futures: list[Future[list[Run]]] = []
    try:
        for first in range(0, seeds, size):
            for contestant in contestants:
                batch = _Batch(contestant, range(first, min(first + size, seeds)), called_off)
                futures.append(executor.submit(batch.play))
        pending, done = set(futures), 0
        while pending:
            finished, pending = wait(pending, _GLANCE, FIRST_COMPLETED)
            done += sum(len(future.result()) for future in finished)
            progress(done, total)
    except BaseException:
        stop.set()
        for future in futures:
            future.cancel()
        raise
    count = len(contestants)
    return [[run for future in futures[n::count] for run in future.result()] for n in range(count)]
