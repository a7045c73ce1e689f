"""Time per epoch in mini-batches, beside JAX and PyTorch."""

from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from statistics import geometric_mean, median
from time import perf_counter

from benchmarks.courses import Course, held_out, tuned
from benchmarks.frameworks import Blas, Framework, Jax, Netdsl, Torch
from benchmarks.tables import figure, head, ratio, row

_SECONDS = 0.1  # that one measurement should take
_MORE_EPOCHS = 30  # for one that has not learned in those that were timed
_RIVALS = {"JAX": Jax, "PyTorch": Torch}
_ENTRANTS = {"netdsl": Netdsl, **_RIVALS, "BLAS alone": Blas}


def report(settings: Namespace, precision: str = "float64", threads: str = "one thread") -> None:
    for title, courses in {"Tuned on": tuned(), "Held out": held_out()}.items():
        print(f"{title}: ms per epoch, in {precision} on {threads}\n")
        table(courses, precision, settings)


def table(courses: Iterable[Course], precision: str, settings: Namespace) -> None:
    head("workload", *_ENTRANTS, "ratio to the faster peer")
    ratios = []
    for course in (course for course in courses if settings.only in course.title):
        times, stuck = _race(course, precision, settings.rounds)
        cells = {
            name: figure(median(own) * 1e3) + ("†" if name in stuck else "") for name, own in times.items()
        }
        spread = ""
        if rivals := [times[name] for name in _RIVALS if name in times]:
            middle, spread = ratio(min(rivals, key=median), times["netdsl"])
            ratios.append(middle)
        row(course.title, *(cells.get(name, "") for name in _ENTRANTS), spread)
    if ratios:
        print(f"\nGeometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}.", end=" ")
    print("† would mark one whose error did not fall by a tenth.\n")


def _race(course: Course, precision: str, rounds: int) -> tuple[dict[str, list[float]], set[str]]:
    """Round by round, so that a change in the machine's pace meets all alike. No first epoch is timed."""
    entrants: dict[str, Framework] = {}
    for name, kind in _ENTRANTS.items():
        with suppress(ImportError, NotImplementedError):
            entrants[name] = kind(course, precision)
    first = {name: entrant.learn(1) for name, entrant in entrants.items()}
    epochs = {name: max(1, round(_SECONDS / _timed(entrant, 1)[0])) for name, entrant in entrants.items()}
    times: dict[str, list[float]] = {name: [] for name in entrants}
    last = {}
    for _ in range(rounds):
        for name, entrant in entrants.items():
            seconds, last[name] = _timed(entrant, epochs[name])
            times[name].append(seconds / epochs[name])
    slow = (name for name in entrants if not last[name] <= 0.9 * first[name])
    return times, {name for name in slow if not entrants[name].learn(_MORE_EPOCHS) <= 0.9 * first[name]}


def _timed(entrant: Framework, epochs: int) -> tuple[float, float]:
    began = perf_counter()
    error = entrant.learn(epochs)
    return perf_counter() - began, error
