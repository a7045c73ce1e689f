"""Trains models and rules over many seeds, on several workers. Who does which run changes no figure."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from netdsl.data.loading import DataLoader
from netdsl.errors import UsageError
from netdsl.experiments.contestants import Contestant, RunResult
from netdsl.experiments.standings import Comparison, Standing, step_text
from netdsl.experiments.variation import (
    Steps,
    Sweep,
    as_list,
    one_by_one,
    study_of,
    swept,
    varied,
    whole_number,
)
from netdsl.files import PathLike
from netdsl.limits import RUNS
from netdsl.pruning.method import Prune
from netdsl.steps.step import Step
from netdsl.studies.study import Study

Entrant = Study | PathLike
Progress = Callable[[int, int], None]  # the runs done, and all runs

_BATCHES = 200  # enough for a smooth bar and an even load, and few enough to send to other machines
_BRIEF_BATCHES = 20  # within a batch, brief runs reuse each other's set-up
_GLANCE = 0.1  # seconds; on Windows an endless wait would not hear Ctrl-C

_lock = threading.Lock()
_blas_users: list[None] = []
_blas_limit = ExitStack()


def compare(
    models: Entrant | Sequence[Entrant] | Mapping[str, Entrant],
    learn: str | Step | Sequence[Steps] | None = None,
    *,
    values: Sweep | None = None,
    data: Any = None,
    seeds: int = 25,
    seed: int | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Train each model in each way of `learn`, or by its own steps, from `seeds` starts.

    A way is a step, a list of steps, or a text such as `"rprop; prune obs"`. Seeds count up from `seed`,
    by default the model's, and each gives every way the same start weights and the same split.
    `values` override named numbers; with `{"n": [2, 4, 8]}` each value is a contestant.
    The runs go to `executor`, or else to `workers` threads: by default one a core, or two for tiny runs.
    """
    seeds = whole_number(seeds, "seeds")
    if executor is not None and (workers is not None or not hasattr(executor, "shutdown")):
        raise UsageError(
            "`executor` takes a concurrent.futures.Executor, which has its own number of workers",
            fix="leave out `workers`; for Dask, give `client.get_executor()`",
        )
    workers = None if workers is None else whole_number(workers, "workers")
    ways = [one_by_one(way) for way in as_list(learn) or [None]]  # no steps stand for the model's own
    named = _named(models)
    contestants = _contestants(named, ways, values, data, seeds, seed)
    for contestant in contestants:
        contestant.rehearse()
    workers = workers or (min(2, _cores()) if _are_brief(contestants) else _cores())
    pool = ThreadPoolExecutor(workers, "compare") if executor is None else executor
    try:
        results = _play_all(contestants, seeds, pool, progress or (lambda done, total: None))
    finally:
        if executor is None:
            pool.shutdown(wait=False)  # Ctrl-C must not wait for a run in the middle of a long solve
    standings = [
        Standing(one.model, one.learn, one.study.steps, one.competes, runs, one.values)
        for one, runs in zip(contestants, results, strict=True)
    ]
    return Comparison(standings, seeds, contestants[0].study.style)


def _named(models: Entrant | Sequence[Entrant] | Mapping[str, Entrant]) -> dict[str, Study]:
    if isinstance(models, Mapping | list | tuple) and not models:
        raise UsageError("there is no model to compare", fix="give at least one")
    if isinstance(models, Mapping):
        return {str(name): study_of(model) for name, model in models.items()}
    studies = [study_of(model) for model in as_list(models) or [models]]
    names = [study.path.stem if study.path else study.graph.graph.get("title", "model") for study in studies]
    return {
        name if names.count(name) == 1 else f"{name} ({number})": study
        for number, (name, study) in enumerate(zip(names, studies, strict=True), 1)
    }


def _prepared(model: Study, way: list[str | Step]) -> Study:
    """A way that starts by pruning an untrained network first takes the model's own `learn` steps."""
    study = varied(model, way)
    if way and isinstance(study.steps[0], Prune) and not model.is_trained:
        learning = takewhile(lambda step: not isinstance(step, Prune), model.steps)
        return replace(study, steps=(*learning, *study.steps))
    return study


def _contestants(
    models: dict[str, Study],
    ways: list[list[str | Step]],
    sweep: Sweep | None,
    data: Any,
    seeds: int,
    seed: int | None,
) -> list[Contestant]:
    variants = {name: swept(model, sweep, list(models.values())) for name, model in models.items()}
    runs, contestants = sum(map(len, variants.values())) * len(ways) * seeds, []
    RUNS.check(runs)
    for name, settings in variants.items():
        first = models[name].reseeded(seed).seed
        studies = [varied(model, data=data) for _, model in settings]
        loaders = [DataLoader(study.data, study.graph) for study in studies]
        for way in ways:
            for (values, _), model, loader in zip(settings, studies, loaders, strict=True):
                study = _prepared(model, way)
                text = "; ".join(
                    step if isinstance(step, str) else step_text(step) for step in way or study.steps
                )
                contestants.append(Contestant(name, text, study, loader, first, runs, values=values))
    compiled = any(contestant.is_big(runs) for contestant in contestants)
    rivals = tuple(contestant.study.steps for contestant in contestants)
    return [replace(one, study=replace(one.study, rivals=rivals), compiled=compiled) for one in contestants]


def _are_brief(contestants: Sequence[Contestant]) -> bool:
    return all(one.is_brief for one in contestants)


@cache
def _thread_pools(with_scipy: bool) -> Any:
    if with_scipy:
        import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def _one_blas_thread(with_scipy: bool) -> Iterator[None]:
    """The workers fill the cores, and BLAS rounds differently on more threads.

    The limit holds for the whole process, so the last worker to leave lifts it.
    """
    with _lock:
        if not _blas_users:
            _blas_limit.enter_context(_thread_pools(with_scipy).limit(limits=1, user_api="blas"))
        _blas_users.append(None)
    try:
        yield
    finally:
        with _lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limit.close()


def _play(
    contestant: Contestant, numbers: range, called_off: Callable[[], bool], with_scipy: bool
) -> list[RunResult]:
    with _one_blas_thread(with_scipy):
        return contestant.play(numbers, called_off)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _play_all(
    contestants: Sequence[Contestant], seeds: int, executor: Executor, progress: Progress
) -> list[list[RunResult]]:
    """Each contestant's runs, in the order of their seeds."""
    total, stop = seeds * len(contestants), threading.Event()
    size = -(-total // (_BRIEF_BATCHES if _are_brief(contestants) else _BATCHES))
    # Only threads can share the event; workers elsewhere finish the batch that they have begun.
    called_off = stop.is_set if isinstance(executor, ThreadPoolExecutor) else bool
    with_scipy = "scipy.linalg" in sys.modules  # slow to import; the rehearsals did, if the runs need it
    futures: list[Future[list[RunResult]]] = []
    try:
        for first in range(0, seeds, size):
            for contestant in contestants:
                numbers = range(first, min(first + size, seeds))
                futures.append(executor.submit(_play, contestant, numbers, called_off, with_scipy))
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
