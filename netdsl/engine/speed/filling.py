"""A layer with few gaps learns faster as a dense one, its missing links held at weight 0."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.buffers import aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.epochs import Job, Loop, Progress
from netdsl.engine.expansion import expansion_of
from netdsl.engine.trace import Update
from netdsl.network.kinds import GAUSSIAN, MAX, WINNER

_DENSITY = 0.3  # from here on, the zeros pay
_LEAST_LINKS = 64


def _gaps(circuit: Circuit) -> Iterator[Ints]:
    """For each such layer, all its possible links, as target · neurons + source."""
    neurons, ends = len(circuit.names), np.flatnonzero(np.diff(circuit.layer, append=-1)) + 1
    for layer in np.flatnonzero(np.diff(circuit.start[ends]) >= _LEAST_LINKS):
        first, last = ends[layer : layer + 2]
        sources = circuit.source[circuit.start[first] : circuit.start[last]]
        span = np.arange(sources.min(), sources.max() + 1)
        feels_zeros = np.isin(circuit.kind[first:last], (GAUSSIAN, WINNER, MAX)).any()
        if _DENSITY <= len(sources) / (len(span) * (last - first)) < 1 and not feels_zeros:
            yield np.add.outer(np.arange(first, last) * neurons, span).ravel()


@dataclass(frozen=True)
class _FilledLoop:
    filled: Loop
    values: Floats  # the filled circuit's
    own: Floats  # the job's
    real: Ints  # where those are among the former

    def advance(self, epochs: int, single: bool) -> Progress:
        progress = self.filled.advance(epochs, single)
        self.own[:] = self.values[self.real]
        return progress

    def state(self) -> Any:
        return self.filled.state()

    def reset(self) -> None:
        self.values[self.real] = self.own
        self.filled.reset()


def with_gaps_filled(loop: Callable[[Job], Loop], job: Job) -> Loop:
    """The `loop` for the job on a filled circuit. Nothing outside sees the added links."""
    circuit = job.circuit
    may_pay = job.compiled and circuit.links >= _LEAST_LINKS and expansion_of(circuit).is_plain
    if not (may_pay and (gaps := list(_gaps(circuit)))):
        return loop(job)
    neurons = len(circuit.names)
    present = circuit.target * neurons + circuit.source
    links = np.sort(np.concatenate([present, *gaps]))
    links = links[np.diff(links, prepend=-1) > 0]
    is_real = np.zeros(len(links), bool)
    is_real[np.searchsorted(links, present)] = True
    filled = circuit.relinked(links % neurons, links // neurons)
    real = np.flatnonzero(filled.parameters.kept_with(is_real))
    values, free = aligned_zeros(len(filled.parameters)), np.zeros(len(filled.parameters), bool)
    values[real], free[real] = job.values, job.free
    filled = replace(filled, written=values, free=free)

    def pass_on(update: Update) -> None:
        assert job.on_update
        job.values[:] = values[real]
        job.on_update(
            replace(
                update,
                circuit=circuit,
                free=job.free,
                before=update.before[real],
                after=update.after[real],
                gradient=None if update.gradient is None else update.gradient[real],
            )
        )

    on_update = pass_on if job.on_update else None
    filled_job = replace(job, circuit=filled, values=values, free=free, on_update=on_update, real=real)
    return _FilledLoop(loop(filled_job), values, job.values, real)
