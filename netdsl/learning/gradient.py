"""What the gradient rules share. Each of them adds its options, its `update` and its `wording`."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.gradient import gradient_sections
from netdsl.arithmetic.worked import Section, Worked
from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import Margin, aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent, Descent, Restraints, mapped
from netdsl.engine.epochs import Job, Loop
from netdsl.engine.sequences import USUAL_STRETCH
from netdsl.engine.speed.filling import with_gaps_filled
from netdsl.learning.mean import Averaging, MeanDescent
from netdsl.network.kinds import MCP
from netdsl.options import option
from netdsl.steps.batches import sequence_lengths
from netdsl.steps.iterative import Batching
from netdsl.steps.rates import gradient_rate
from netdsl.steps.session import Session
from netdsl.steps.targets import required_targets


def reached_by_gradient(circuit: Circuit) -> Mask:
    """The smooth neurons with a smooth path to an output."""
    return circuit.reach(circuit.outputs, backward=True, through=circuit.smooth)


@dataclass(frozen=True, kw_only=True)
class GradientRule(Averaging):
    follows_gradient = True
    settled = (*Averaging.settled, "through_time")
    compares_gradients: ClassVar[bool] = False  # a trace shows `last_g` of its memory beside g
    magnifies: ClassVar[bool] = True  # it may make a whole step of the tiniest g

    decay: float | None = option(
        None, "λ: adds λ·Σw² over the weights, but no centres, to the error", least=0
    )
    l1: float | None = option(None, "λ: adds λ·Σ|w| over the same weights to the error", least=0)
    flat_spot: float | None = option(None, "added to the derivative of logistic and tanh", least=0)
    clip: float | None = option(None, "a gradient that is longer than this is shortened to it", above=0)
    through_time: int | None = option(
        None, "follow the gradient over this many ticks (a whole sequence, up to 50)", least=1
    )

    def update(self, i: int, g: float, memory: Any, now: Any) -> float:
        """Δw for value i, whose gradient is g. `now` is what `schedule` gave."""
        raise NotImplementedError

    def remembers(self) -> tuple[float, ...]:
        """The start of each thing that `update` remembers about a value. A named tuple names them."""
        return ()

    @property
    def weight_decay(self) -> float:
        return self.decay or 0.0

    @property
    def penalizes_weights(self) -> bool:
        return bool(self.decay or self.l1)

    @property
    def stretch(self) -> int | None:
        return self.through_time

    @property
    def longest_gradient(self) -> float | None:
        return self.clip

    def usual_rate(self, session: Session, free: Mask) -> float:
        size = self.patterns_per_update(session)
        return gradient_rate(session, self.set_name, free, size) * self.divisor(session)

    def mode(self, circuit: Circuit, size: int) -> type[Descent]:
        return BatchDescent

    def checked(self, session: Session) -> tuple[Mask, Margin | None]:
        if self.through_time and not session.circuit.delayed.any():
            raise self.refuse(
                "has `through_time`, but no link is delayed",
                "leave that option out, or give the network a memory, as in `h ~> h`",
            )
        return super().checked(session)

    def trains(self, session: Session) -> Mask:
        circuit, chosen = session.circuit, self.chosen(session.circuit)
        self.refuse_settling(circuit)
        reached, heard = reached_by_gradient(circuit), circuit.reach(circuit.outputs, backward=True)
        cut_off = circuit.free & circuit.parameters.entering(chosen & heard & ~reached)
        rough = np.flatnonzero(heard & (circuit.layer > 0) & ~circuit.smooth)
        if rough.size and (
            (cut_off & session.unset).any()
            or not (circuit.free & circuit.parameters.entering(chosen & reached)).any()
        ):
            learnable = rough[circuit.kind[rough] != MCP]
            n = (learnable if learnable.size else rough)[-1]
            kind = circuit.nodes[n]["kind"]
            raise self.refuse(
                f"follows the gradient, and none passes the {kind} neuron `{circuit.names[n]}`",
                f"make it `logistic` or `tanh`, or {_other_way(circuit, n)}",
            )
        required_targets(self, session, reached)
        free = self.free_values(circuit, chosen & reached)
        if self.penalizes_weights:  # that acts also where no error arrives
            free |= circuit.free & circuit.decayed & circuit.parameters.entering(chosen)
        return free

    def decays(self, circuit: Circuit) -> Floats:
        """2λ for each weight, and 0 for thresholds, centres and widths."""
        return np.where(circuit.decayed, 2.0 * self.weight_decay, 0.0)

    def longest_sequence(self, session: Session) -> int:
        return int(sequence_lengths(session.patterns(self.set_name)).max())

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        usual = super().defaults(session, free)
        if session.circuit.has_sequences:
            usual["through_time"] = min(self.longest_sequence(session), USUAL_STRETCH)
        return usual if isinstance(self, Batching) else usual | {"order": None}  # a sum has no order

    def loop(self, job: Job, state: Any) -> Loop:
        return with_gaps_filled(partial(super().loop, state=state), job)

    def optimizer(self, job: Job) -> Descent:
        memory = mapped(lambda _: aligned_zeros(len(job.values)), self.remembers())
        for array, start in zip(memory, self.remembers(), strict=True):
            array[:] = start
        size = self.size_in(job)
        mode = self.mode(job.circuit, size)
        restraints: Restraints = job.free, self.decays(job.circuit)
        if self.l1:
            restraints = (*restraints, float(self.l1) * job.circuit.decayed)
        if total := self.counts_as * len(job.inputs):
            return MeanDescent(float(self.flat_spot or 0), self, memory, restraints, size, total)
        if mode is not BatchDescent and not self.penalizes_weights:  # only online is it worth doing without
            # Thinning leaves dead ends. No blame reaches those, so they stay as they are by themselves.
            held = ~job.free & job.circuit.parameters.entering(reached_by_gradient(job.circuit))
            restraints = restraints[:1] if held.any() else ()
        return mode(float(self.flat_spot or 0), self, memory, restraints, size)

    def worked(self, changes: Changes) -> list[Section]:
        """The way back for each pattern, the gradient, and then the rule's own `wording`."""
        sections = gradient_sections(changes)
        moves = super().worked(changes)
        if vars(type(self)).get("compares_gradients"):  # like the wording, it is not inherited
            rows = {row.value: row for section in sections for row in section.rows}
            for i in changes.free:
                if (last := changes.recalled(i, "g", "last_g")).exact:
                    rows[i].steps.append(Worked("g′", last, last))
        return [*sections, *moves]


def _other_way(circuit: Circuit, n: int) -> str:
    if circuit.nodes[n]["kind"] == "winner":
        return "train it by `learn competitive` or `learn kohonen`"
    if n in circuit.outputs:
        return "use `learn perceptron` or `learn delta` on `step` or `sign` outputs"
    return f"train what comes after it: `only {circuit.names[circuit.outputs[0]].partition('[')[0]}`"
