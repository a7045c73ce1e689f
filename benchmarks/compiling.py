"""The wait for the compiler: what the first epoch of a job takes beyond its second, in a new process."""

import logging
import os
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.courses import structured, tuned
from benchmarks.frameworks import Framework, Jax, Netdsl
from benchmarks.tables import figure, head, row

_JOBS = {
    "64-30-10, Adam": lambda: next(tuned()),
    "then momentum": lambda: replace(next(tuned()), rule="momentum"),
    "then online": lambda: replace(next(tuned()), rule="online", batch=1),
    "then 784-100-10, Adam": lambda: list(tuned())[2],
    "then a convolution": lambda: list(structured())[3],
}


def report(settings: Namespace) -> None:
    print("Seconds, with the import of each one's compiler.\n")
    head("job", "netdsl, cache empty", "netdsl, cache filled", "JAX")
    rounds = []
    for _ in range(settings.rounds):
        with TemporaryDirectory() as cache:
            rounds.append([_in_new_process(kind, cache) for kind in (Netdsl, Netdsl, Jax)])
    for n, title in enumerate(_JOBS):
        row(title, *(figure(median(one[column][n] for one in rounds)) for column in range(3)))


def _in_new_process(kind: type[Framework], cache: str) -> list[float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_waits, kind, cache).result()


def _waits(kind: type[Framework], cache: str) -> list[float]:
    os.environ["NUMBA_CACHE_DIR"], waits = cache, []
    logging.disable()
    for course in [make() for make in _JOBS.values()]:
        began = perf_counter()
        entrant = kind(course, "float64")
        entrant.learn(1)
        between = perf_counter()
        (kind(course, "float64") if kind is Netdsl else entrant).learn(1)  # a new JAX one would compile again
        waits.append(max(0.0, 2 * between - began - perf_counter()))
    return waits
