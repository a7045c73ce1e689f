"""Copies of what the engine computed, from which traces and slides are written."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.buffers import Buffers
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.sequences import Sequences
from netdsl.engine.settling import Settling
from netdsl.engine.simulator import Gradient, Simulator
from netdsl.engine.stage import Stage


def _none() -> Floats:
    return np.empty(0)


@dataclass(frozen=True, eq=False)
class Pass:
    """One pattern's way through the network, in the network's units. Arrays are per neuron."""

    pattern: int  # its number in the set, from 0
    net: Floats
    out: Floats
    target: Floats  # per output; NaN where there is none; empty if there are none at all
    blame: Floats  # ∂E/∂o; among competing neurons, the steps from the winner
    delta: Floats  # ∂E/∂net; under a local rule, the strength of the change
    frequency: float = 1.0  # how many times it counts; blame and δ include that, a strength does not
    # With dropout, `out` = `undropped` · `dropout` is what links carry, and `blame` is that of `undropped`.
    dropout: Floats = field(default_factory=_none)  # 0 or 1 / (1 − chance); empty if nothing drops out
    undropped: Floats = field(default_factory=_none)
    previous: Floats = field(default_factory=_none)  # what delayed links carry; empty if there are none
    tick: int = 0  # in its sequence, from 0
    reached: bool = False  # by the δ of the next tick, which is the next pass


@dataclass(frozen=True, eq=False)
class Update:
    """One change of the values, with the passes that led to it."""

    circuit: Circuit
    rule: Any  # with its defaults filled in
    epoch: int  # from 0
    number: int  # updates before this one
    passes: tuple[Pass, ...]
    free: Any  # per value: whether this step trains it
    before: Floats
    after: Floats
    gradient: Floats | None  # a batch's summed g, without decay; under a local rule, its summed change
    memory_before: tuple[Floats, ...]
    memory_after: tuple[Floats, ...]
    now: Any  # what the rule's `schedule` gave
    share: float  # the batch's share of the epoch, and so of the decay
    applied: bool = True  # False for a last look that found the goal met
    patterns: int = 0  # in the set; given where they are ticks
    shortened: float = 1.0  # what `clip` multiplied the gradient by; `gradient` is as it was before


@dataclass(frozen=True, eq=False)
class Tick:
    """One tick of settling. Arrays are per neuron."""

    order: Ints  # the neurons, as they took their turns
    together: bool  # they all saw `before`
    before: Floats  # the outputs
    net: Floats  # at each one's own turn
    out: Floats

    def seen_by(self, n: int) -> Floats:
        """What delayed links carried when it was neuron n's turn."""
        seen, earlier = self.before.copy(), self.order[: 0 if self.together else self.order.tolist().index(n)]
        seen[earlier] = self.out[earlier]
        return seen


@dataclass(frozen=True, eq=False)
class Settled:
    """How one pattern ended."""

    ticks: int  # those that changed something
    settled: bool
    cycle: int  # its length in ticks; 0 if none was found
    energies: Floats | None  # from the start, and after each of those ticks
    history: tuple[Tick, ...]  # if traced; where it settled, the last one changed nothing


def _pass(circuit: Circuit, signals: dict[str, Floats], pattern: int, **time: Any) -> Pass:
    """From one lane of the buffers."""
    expansion, previous = expansion_of(circuit), np.zeros(len(circuit.names))
    signals = {name: np.asarray(signal, float) for name, signal in signals.items()}
    own: dict[str, Any] = {name: signals[name][expansion.row] for name in ("net", "out", "blame", "delta")}
    if len(expansion.contexts):
        previous[expansion.remembered] = signals["out"][expansion.contexts]
        own["previous"] = previous
    if "factor" in signals:
        own["dropout"] = signals["factor"][expansion.row]
        own["undropped"] = signals["undropped"][expansion.row]
    frequency = float(signals["frequency"][0])
    return Pass(int(pattern), target=signals["target"].copy(), frequency=frequency, **own, **time)


def _lane(buffers: Buffers, p: int) -> dict[str, Floats]:
    return {name: signal[p :: buffers.width] for name, signal in buffers.signals().items()}


def passes_in(stage: Stage, patterns: Iterable[int]) -> list[Pass]:
    """The tile that was last presented, given the numbers of its patterns, or of its pieces of sequences."""
    data, width, signals, passes = stage.data, stage.buffers.width, stage.buffers.signals(), []
    for p, pattern in enumerate(patterns):
        if not isinstance(data, Sequences):
            passes.append(_pass(stage.circuit, _lane(stage.buffers, p), pattern))
            continue
        pieces = data.pieces
        first, last = pieces.bounds[pattern : pattern + 2].tolist()
        for tick in range(last - first):
            rows = (copy.reshape(data.tape.length, -1)[tick, p::width] for copy in data.tape.copies)
            reached = first + tick + 1 < last and (tick + 1) % pieces.stretch != 0
            time = {"tick": pieces.tick_of(first + tick), "reached": reached}
            passes.append(_pass(stage.circuit, dict(zip(signals, rows, strict=True)), first + tick, **time))
    return passes


def backward_passes(gradient: Gradient) -> tuple[list[Pass], Floats]:
    """The passes of a whole set, and the gradient that they sum to."""
    traced = replace(gradient, traced=True)
    passes = [one for tile in traced.tiles() for one in passes_in(traced.stage, tile)]
    return passes, traced.stage.gradient()


def forward_passes(
    circuit: Circuit, values: Floats, inputs: Floats, starts: Mask | None = None
) -> list[Pass]:
    """Every neuron's net and output for each pattern; where it settles, in its last tick."""
    simulator, passes = Simulator(circuit, values, inputs, starts=starts), []
    for tile in simulator.tiles():
        for p, pattern in enumerate(tile):
            tick = pieces.tick_of(pattern) if (pieces := simulator.stage.pieces) else 0
            one = _pass(circuit, _lane(simulator.buffers, p), pattern, tick=tick)
            passes.append(replace(one, blame=_none(), delta=_none()))
    return passes


def settlings(
    circuit: Circuit, values: Floats, inputs: Floats, traced: bool = False, compiled: bool | None = None
) -> list[Settled]:
    """How each pattern settles. The outputs are those that a `Simulator` gives."""
    simulator = Simulator(circuit, values, inputs, traced=traced, compiled=compiled)
    data, results = simulator.data, []
    assert isinstance(data, Settling)
    for _ in simulator.tiles():
        ticks, settled, cycle = data.record.outcome.tolist()
        energies = data.record.energies[: ticks + 1].copy() if circuit.has_energy else None
        shown = ticks + settled if traced else 0
        history = tuple(_tick(circuit, data, tick) for tick in range(1, shown + 1))
        results.append(Settled(ticks, bool(settled), cycle, energies, history))
    return results


def _tick(circuit: Circuit, data: Settling, tick: int) -> Tick:
    record, expansion = data.record, expansion_of(circuit)
    out, net = (table.reshape(-1, expansion.rows) for table in (record.out, record.net))
    turns = record.turns[tick * len(data.turns) :][: len(data.turns)]
    blocks = circuit.blocks if data.together else [circuit.blocks[b] for b in turns]
    order, before = np.array([n for block in blocks for n in block], np.int64), out[tick - 1, expansion.row]
    before[expansion.remembered] = out[tick - 1, expansion.contexts]
    return Tick(order, data.together, before, net[tick, expansion.row], out[tick, expansion.row])
