"""A layer with few gaps learns faster as a dense one, its missing links held at weight 0."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from netdsl.arrays import Ints
from netdsl.engine.circuit import Circuit
from netdsl.engine.setting import aligned_zeros
from netdsl.engine.trace import Update
from netdsl.engine.trainer import Course, Stretch
from netdsl.network.kinds import GAUSSIAN, WINNER

_DENSITY = {True: 0.6, False: 1 / 3}  # online and in tiles: from here on, the zeros pay
_LEAST_LINKS = 64


def _gaps(circuit: Circuit, density: float) -> Iterator[Ints]:
    """For each such layer, all its possible links, as target · neurons + source."""
    neurons, ends = len(circuit.names), np.flatnonzero(np.diff(circuit.layer, append=-1)) + 1
    for layer in np.flatnonzero(np.diff(circuit.start[ends]) >= _LEAST_LINKS):
        first, last = ends[layer : layer + 2]
        sources = circuit.source[circuit.start[first] : circuit.start[last]]
        span = np.arange(sources.min(), sources.max() + 1)
        measures_distance = np.isin(circuit.kind[first:last], (GAUSSIAN, WINNER)).any()  # to which 0 adds
        if density <= len(sources) / (len(span) * (last - first)) < 1 and not measures_distance:
            yield np.add.outer(np.arange(first, last) * neurons, span).ravel()


def with_gaps_filled(
    learn: Callable[[Course], Iterator[Stretch]], course: Course, online: bool
) -> Iterator[Stretch]:
    """`learn` the course on a filled circuit. Nothing outside sees the added links."""
    circuit = course.circuit
    if not (
        course.compiled and circuit.links >= _LEAST_LINKS and (gaps := list(_gaps(circuit, _DENSITY[online])))
    ):
        yield from learn(course)
        return
    neurons = len(circuit.names)
    present = circuit.target * neurons + circuit.source
    links = np.sort(np.concatenate([present, *gaps]))
    links = links[np.diff(links, prepend=-1) > 0]
    real = np.concatenate([np.searchsorted(links, present), len(links) + np.arange(neurons - circuit.inputs)])
    values, free = aligned_zeros(real[-1] + 1), np.zeros(real[-1] + 1, bool)
    values[real], free[real] = course.values, course.free
    filled = replace(circuit, source=links % neurons, target=links // neurons, written=values, free=free)

    def pass_on(update: Update) -> None:
        assert course.on_update
        course.values[:] = values[real]
        course.on_update(
            replace(
                update,
                circuit=circuit,
                free=course.free,
                before=update.before[real],
                after=update.after[real],
                gradient=None if update.gradient is None else update.gradient[real],
                memory_before=tuple(part[real] for part in update.memory_before),
                memory_after=tuple(part[real] for part in update.memory_after),
            )
        )

    on_update = pass_on if course.on_update else None
    for stretch in learn(replace(course, circuit=filled, values=values, free=free, on_update=on_update)):
        course.values[:] = values[real]
        yield stretch
