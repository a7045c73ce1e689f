"""How the shown pattern settles, turn by turn, and the playing of that."""

import time
from typing import NamedTuple

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.trace import Tick, settlings
from netdsl.live.compiling import is_compiled
from netdsl.render.plots.runs import State
from netdsl.render.plots.ticks import descent_of

# Seconds. A turn that changes nothing passes quickly, and one that flips a neuron stays to be seen.
_IDLE_TICK, _FLIP, _LONGEST_TURN, _LONGEST_REPLAY = 1.2, 0.3, 0.8, 7.0
_BREATH = 0.8  # before it starts, in which another stroke can be painted


class Turn(NamedTuple):
    tick: int  # from 0
    neurons: Ints  # one, a pool, or with `order together` all
    ends_tick: bool


class Recall:
    """A `position` counts the turns that have been taken."""

    def __init__(self, state: State, inputs: Floats) -> None:
        """`inputs` is one row, in the network's units."""
        self._state, self.circuit, compiled = state, state.circuit, is_compiled(state.circuit)
        (self.settled,) = settlings(self.circuit, state.values, inputs, traced=True, compiled=compiled)
        self.turns = [
            Turn(number, neurons, place == len(groups))
            for number, groups in enumerate(map(self._takers, self.settled.history))
            for place, neurons in enumerate(groups, 1)
        ]
        self._firsts = [0, *(place for place, turn in enumerate(self.turns, 1) if turn.ends_tick)]

    def _takers(self, tick: Tick) -> list[Ints]:
        order = tick.order[self.circuit.settles[tick.order]]
        opens = np.flatnonzero(np.isin(order, [block.start for block in self.circuit.blocks]))
        return [order] if tick.together else np.split(order, opens[1:])

    def outputs(self, position: int) -> Floats:
        if not position:
            return self.settled.history[0].before
        turn = self.turns[position - 1]
        tick = self.settled.history[turn.tick]
        if turn.ends_tick:  # the neurons that only follow have done so
            return tick.out
        outputs = tick.before.copy()
        taken = np.concatenate([one.neurons for one in self.turns[self._firsts[turn.tick] : position]])
        outputs[taken] = tick.out[taken]
        return outputs

    def lone_taker(self, position: int) -> str | None:
        """The neuron whose turn has led here, unless this is the start or the end."""
        if not 0 < position < len(self.turns):
            return None
        neurons = self.turns[position - 1].neurons
        return self.circuit.names[neurons[0]] if len(neurons) == 1 else None

    def latest_tick(self, n: int, position: int) -> Tick:
        """That of neuron n's last turn up to here, or else of its first."""
        own = (turn.tick for turn in reversed(self.turns[:position]) if n in turn.neurons)
        return self.settled.history[next(own, self.turns[max(0, position - 1)].tick)]

    @property
    def times(self) -> Floats:
        """Of each position, in ticks."""
        return np.interp(np.arange(len(self.turns) + 1), self._firsts, np.arange(len(self._firsts)))

    def energies(self) -> Floats | None:
        """At each position."""
        if self.settled.energies is None:
            return None
        descent = descent_of(self._state, self.settled)
        return descent.energies[descent.times.searchsorted(self.times + 1e-9) - 1]

    def schedule(self) -> Floats:
        """For each turn, how many seconds into a replay it is taken."""
        changes = [np.abs(tick.out - tick.before).clip(max=1) for tick in self.settled.history]
        flips = np.array([changes[turn.tick][turn.neurons].max(initial=0) for turn in self.turns])
        seconds = np.minimum(_IDLE_TICK / self._firsts[1] + _FLIP * np.nan_to_num(flips), _LONGEST_TURN)
        return (seconds.cumsum() - seconds) * min(1, _LONGEST_REPLAY / seconds.sum())


class Replay:
    """Which turn is shown."""

    def __init__(self) -> None:
        self._position: int | None = 0
        self._began: float | None = None

    @property
    def is_playing(self) -> bool:
        return self._began is not None

    def position(self, recall: Recall) -> int:
        return len(recall.turns) if self._position is None else min(self._position, len(recall.turns))

    def hold(self, position: int | None) -> None:
        """None is the end, however many turns that takes."""
        self._position, self._began = position, None

    def start(self) -> None:
        self._position, self._began = 0, time.perf_counter() + _BREATH

    def play_or_pause(self, recall: Recall) -> None:
        position = self.position(recall)
        if self.is_playing:
            self.hold(position)
        elif position == len(recall.turns):
            self.start()
        else:
            self._began = time.perf_counter() - recall.schedule()[position]

    def drive(self, recall: Recall) -> None:
        if self._began is not None:
            self._position = int(recall.schedule().searchsorted(time.perf_counter() - self._began, "right"))
            if self._position == len(recall.turns):
                self.hold(None)
