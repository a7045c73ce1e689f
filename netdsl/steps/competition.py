"""What the rules for winner neurons share. Their E is the mean distance to the winner."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.circuit import Circuit
from netdsl.engine.epochs import Job
from netdsl.engine.local import WinnerLearning
from netdsl.engine.simulator import Response
from netdsl.errors import counted, listed
from netdsl.kernel import kernel
from netdsl.network.graph import groups, split_name
from netdsl.network.kinds import WINNER
from netdsl.options import option
from netdsl.steps.batches import sequence_lengths
from netdsl.steps.init import Init
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.steps.step import Outcome

_FAINT = 1e-18  # a move by this share of the way to a pattern is lost in rounding


def grid_places(circuit: Circuit, neurons: range) -> Floats:
    """Row and column of the neurons of one statement. Anything but a single grid is a chain."""
    names = circuit.names[neurons.start : neurons.stop]
    if [len(group.shape) for group in groups(names).values()] == [2]:
        return np.array([split_name(name)[1] for name in names], float) - 1
    return np.column_stack([np.arange(len(names), dtype=float), np.zeros(len(names))])


def pools(circuit: Circuit, free: Mask) -> dict[int, range]:
    """The blocks of winner neurons that learn, each with its neurons."""
    learns = circuit.parameters.entered_by(free) & (circuit.kind == WINNER)
    return {b: block for b, block in enumerate(circuit.blocks) if learns[block].any()}


@dataclass(frozen=True, kw_only=True)
class Competition(Iterative):
    places_centres = True

    shrink: float | None = option(None, "s: the losers' weights are multiplied by 1 − s", least=0, most=1)

    def pull(self, d: float, now: Any) -> float:
        """The `strength` of the change in a neuron that is d steps on the grid from the winner."""
        raise NotImplementedError

    def change(self, strength: float, x: float, w: float, o: float) -> float:
        raise NotImplementedError

    @kernel
    def with_shrinking(self, move: float, w: float, o: float) -> float:
        return move - self.shrink * (w + move) if self.shrink and not o else move

    @property
    def stops_at_distance(self) -> bool:
        return self.until is not None

    def trains(self, session: Session) -> Mask:
        circuit, patterns = session.circuit, session.patterns(self.set_name)
        self.refuse_settling(circuit)
        if circuit.has_sequences and len(sequence_lengths(patterns)) > 1:
            raise self.refuse(
                "moves a winner after each tick, which is possible only where the set is one sequence",
                "join the sequences into one",
            )
        if patterns.weights is not None:
            raise self.refuse(
                "moves a winner once for each pattern, so it takes neither `frequency` nor `balanced`",
                "leave that option out, and repeat the rows that are to count more",
            )
        if self.until == "correct":
            raise self.refuse(
                "ignores targets, so nothing is `correct`", "give a mean distance instead: `until 0.1`"
            )
        fix = "declare some, as in `output map[10, 10]: winner`, or use `learn backprop`"
        neurons = self.chosen_of_kind(circuit, WINNER, "trains `winner` neurons", fix)
        free = self.free_values(circuit, neurons)
        self.refuse_sharing(circuit, free, "moves each neuron by itself", "leave out `shared`")
        return free

    def prepare(self, session: Session, free: Mask) -> None:
        """Without an `init` statement, weights start about the middle of the data."""
        circuit, weights = session.circuit, np.flatnonzero(free & session.unset)
        if session.init == Init() and weights.size:
            links = circuit.parameters.link[weights]
            sources, position = np.unique(circuit.source[links], return_inverse=True)
            seen = session.activity(self.set_name, sources)
            scatter = session.drawn[weights] / np.abs(session.drawn[weights]).max() / 2
            session.values[weights] = seen.mean(axis=0)[position] + scatter * seen.std(axis=0)[position]

    def targets(self, session: Session, name: str) -> Floats | None:
        return None

    def error(self, response: Response) -> float:
        return response.distance

    def nothing_left(self, session: Session) -> Margin | None:
        return None

    def optimizer(self, job: Job) -> WinnerLearning:
        circuit, learning = job.circuit, pools(job.circuit, job.free)
        places = np.zeros((2, len(circuit.names)))
        for neurons in learning.values():
            places[:, neurons] = grid_places(circuit, neurons).T
        free = job.free[circuit.parameters.of_link]
        plain = all(
            free[circuit.start[pool.start] : circuit.start[pool.stop]].all() for pool in learning.values()
        )
        faint, blocks = -1.0 if self.shrink else _FAINT, np.array(list(learning), np.uint32)
        return WinnerLearning(self, job.free, plain, faint, 1, places[0], places[1], blocks)

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        neurons: Ints = np.concatenate(list(pools(session.circuit, self.trains(session)).values()))
        wins = session.activity(self.set_name, neurons).sum(axis=0)
        idle = [session.circuit.names[n] for n in neurons[wins == 0]]
        outcome.details["never_win"] = idle
        among = counted(len(neurons), "neuron")
        if len(idle) == 1:
            outcome.notes.append(f"1 of {among} never wins: {idle[0]}.")
        elif idle:
            outcome.notes.append(f"{len(idle)} of {among} never win: {listed(idle)}.")
        return outcome
