"""Time per epoch, beside FANN, PyTorch, JAX and scikit-learn."""

from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from statistics import geometric_mean, median

import numpy as np

from benchmarks.contenders import PEERS, Contender, Netdsl
from benchmarks.tables import figure, head, ratio, row
from benchmarks.workloads import Workload, corners, held_out, standard

_SECONDS = 0.15  # that one measurement should take
_PATIENCE = 1.5  # seconds of training after which one that has not learned is given up
_RIVALS = ("FANN", "PyTorch", "JAX")  # the fastest of these is the mark
_LEAST_EPOCHS = 20  # in batch, so that setting out does not count for much
_MOST_EPOCHS = 20_000  # of RPROP; later ones would time saturated neurons

Peers = dict[str, type[Contender]]


def report(settings: Namespace) -> None:
    print("µs per epoch, on one thread; the ratio is to the fastest of FANN, PyTorch and JAX in float64.")
    print("† marks one that did not get below the error of the targets' mean in a few seconds.")
    groups = {"Standard": standard(settings.fann_data), "Held out": held_out(), "Corners": corners()}
    peers = PEERS
    if settings.quick:
        groups, peers = {"Standard": standard(None)}, {name: PEERS[name] for name in _RIVALS}
    for title, workloads in groups.items():
        print(f"\n{title}\n")
        _table([one for one in workloads if settings.only in one.title], peers, settings.rounds)


def _table(workloads: Iterable[Workload], peers: Peers, rounds: int) -> None:
    head("workload", "rule", "netdsl", *peers, "ratio")
    ratios = []
    for workload in workloads:
        for online in (False, True):
            times, learned = _race(workload, online, peers, rounds)
            rivals = [times[name] for name in _RIVALS if name in times]
            middle, spread = ratio(min(rivals, key=median), times["netdsl"]) if rivals else (np.nan, "")
            ratios.append(middle)
            cells = [
                figure(median(times[name]) * 1e6) + "†" * (not learned[name]) if name in times else ""
                for name in ("netdsl", *peers)
            ]
            row(workload.title, "online" if online else "RPROP", *cells, spread)
    if ratios:
        print(f"\nGeometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


def _race(
    workload: Workload, online: bool, peers: Peers, rounds: int
) -> tuple[dict[str, list[float]], dict[str, bool]]:
    """Round by round, so that a change in the machine's pace meets all alike."""
    entrants: dict[str, tuple[type[Contender], int]] = {}
    for name, kind in {"netdsl": Netdsl, **peers}.items():
        with suppress(ImportError, NotImplementedError):
            entrants[name] = kind, _epochs(kind, workload, online)
    times: dict[str, list[float]] = {name: [] for name in entrants}
    errors: dict[str, list[float]] = {name: [] for name in entrants}
    for seed in range(rounds):
        for name, (kind, epochs) in entrants.items():
            contender = kind(workload, online, seed)
            times[name].append(contender.seconds(epochs) / epochs)
            errors[name].append(contender.error())
    learned = {
        name: _learns(kind, workload, online, epochs, min(errors[name]))
        for name, (kind, epochs) in entrants.items()
    }
    return times, learned


def _learns(kind: type[Contender], workload: Workload, online: bool, epochs: int, error: float) -> bool:
    """Whether it beats the mean of the targets. A slow one may need more epochs than were timed."""
    guess, seconds = 0.99 * workload.targets.var(axis=0).mean(), 0.0
    while error >= guess and seconds < _PATIENCE:
        epochs *= 4
        contender = kind(workload, online, epochs % 1000)
        seconds, error = contender.seconds(epochs), contender.error()
    return error < guess


def _epochs(kind: type[Contender], workload: Workload, online: bool) -> int:
    kind(workload, online, 0).seconds(1)  # whatever is done only once
    epochs = 1
    # Setting out can outlast many epochs, so a short run says little about a long one.
    # The lesser of two, since a garbage collection alone can take that long.
    while (seconds := min(kind(workload, online, 0).seconds(epochs) for _ in range(2))) < _SECONDS / 2:
        epochs *= 4
    fitting = epochs * _SECONDS / seconds
    return int(max(fitting, 1) if online else np.clip(fitting, _LEAST_EPOCHS, _MOST_EPOCHS))
