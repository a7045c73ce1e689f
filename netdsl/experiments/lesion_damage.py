"""The three kinds of damage. Within one repeat, each level adds to the damage of the one before."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.engine.circuit import Circuit
from netdsl.network.graph import groups, with_role
from netdsl.studies.running import Runner

if TYPE_CHECKING:
    from numpy.random import Generator

Kind = Literal["neurons", "links", "noise"]

_SHARES = tuple(tenth / 10 for tenth in range(11))
_NOISES = tuple(step / 20 for step in range(11))


@dataclass(frozen=True, eq=False)
class Damage:
    kind: Kind
    meaning: str  # of a level, for headings
    levels: Sequence[float]
    # One repeat: level by level, the network and the patterns in its units.
    inflict: Callable[["Generator"], Iterator[tuple[Circuit, PatternSet]]]


def _counts(shares: Sequence[float] | None, whole: int) -> list[int]:
    return sorted({int(share * whole + 0.5) for share in shares or _SHARES})


def lost_neurons(
    circuit: Circuit, patterns: PatternSet, neurons: Ints, called: str, shares: Sequence[float] | None
) -> Damage:
    counts = _counts(shares, len(neurons))

    def inflict(random: "Generator") -> Iterator[tuple[Circuit, PatternSet]]:
        order = random.permutation(neurons)
        for count in counts:
            damaged = circuit.silencing(order[:count])
            dark = damaged.silenced[: circuit.inputs]
            yield damaged, replace(patterns, inputs=patterns.inputs * ~dark) if dark.any() else patterns

    return Damage("neurons", f"{called} lost", [count / len(neurons) for count in counts], inflict)


def lost_links(circuit: Circuit, patterns: PatternSet, shares: Sequence[float] | None) -> Damage:
    counts = _counts(shares, circuit.links)

    def inflict(random: "Generator") -> Iterator[tuple[Circuit, PatternSet]]:
        turn = random.permutation(circuit.links)
        return ((circuit.keeping(turn >= count)[0], patterns) for count in counts)

    return Damage("links", "links lost", [count / circuit.links for count in counts], inflict)


def input_noise(runner: Runner, data: Data, name: str, shares: Sequence[float] | None) -> Damage:
    """Inputs that take just two values are flipped; all others get Gaussian noise."""
    patterns, levels = data.sets[name], shares or _NOISES
    clean, tables = patterns.inputs, [one.inputs for one in data.sets.values()]
    low, high = (
        np.min([t.min(axis=0) for t in tables], axis=0),
        np.max([t.max(axis=0) for t in tables], axis=0),
    )
    off, on = low.min(), high.max()

    def shown(inputs: Floats) -> tuple[Circuit, PatternSet]:
        return runner.circuit, runner.scaled(replace(patterns, inputs=inputs))

    def flip(random: "Generator") -> Iterator[tuple[Circuit, PatternSet]]:
        # Each pattern has just its share flipped; where that is no whole number, chance rounds it.
        places = np.broadcast_to(np.arange(clean.shape[1]), clean.shape)
        turn = (random.permuted(places, axis=1) + random.random((len(clean), 1))) / clean.shape[1]
        flipped = np.where(clean == off, on, off)
        return (shown(np.where(turn < level, flipped, clean)) for level in levels)

    def blur(random: "Generator") -> Iterator[tuple[Circuit, PatternSet]]:
        noise = random.standard_normal(clean.shape) * _ranges(runner, low, high)
        return (shown(clean + level * noise) for level in levels)

    if off < on and all(((table == off) | (table == on)).all() for table in tables):
        return Damage("noise", "inputs flipped", levels, flip)
    return Damage("noise", "noise σ, of the inputs’ range", levels, blur)


def _ranges(runner: Runner, low: Floats, high: Floats) -> Floats:
    """Each input's own, but one for all the pixels of a grid: the blank ones take noise too."""
    ranges, first = high - low, 0
    for group in groups(with_role(runner.graph, "input")).values():
        own = slice(first, first := first + len(group.members))
        if len(group.shape) == 2:
            ranges[own] = high[own].max() - low[own].min()
    return ranges
