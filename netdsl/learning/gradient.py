"""What the gradient rules share. Each of them adds only its options and its `update`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.buffers import aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import BatchDescent, Descent, Memory, Restraints
from netdsl.engine.epochs import Job, Progress
from netdsl.engine.speed.filling import with_gaps_filled
from netdsl.network.kinds import MCP
from netdsl.options import option
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.steps.targets import required_targets


def reached_by_gradient(circuit: Circuit) -> Mask:
    """The smooth neurons with a smooth path to an output."""
    return circuit.reach(circuit.outputs, backward=True, through=circuit.smooth)


@dataclass(frozen=True, kw_only=True)
class GradientRule(Iterative):
    slowed_by_scale = True

    decay: float | None = option(
        None, "λ: adds λ·Σw² over the weights, but no centres, to the error", least=0
    )
    flat_spot: float | None = option(None, "added to the derivative of logistic and tanh", least=0)

    def update(self, i: int, g: float, memory: Memory, now: Any) -> float:
        """Δw for value i, whose gradient is g. `now` is what `schedule` gave."""
        raise NotImplementedError

    def remembers(self) -> tuple[float, ...]:
        """The start of each thing that `update` remembers about a value."""
        return ()

    def batch_size(self, patterns: int) -> int:
        return patterns

    def mode(self, circuit: Circuit, size: int) -> type[Descent]:
        return BatchDescent

    def trains(self, session: Session) -> Mask:
        circuit, chosen = session.circuit, self.chosen(session.circuit)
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
        if self.decay:  # it acts also where no error arrives
            free |= circuit.free & circuit.decayed & circuit.parameters.entering(chosen)
        return free

    def decays(self, circuit: Circuit) -> Floats:
        """2λ for each weight, and 0 for thresholds, centres and widths."""
        return np.where(circuit.decayed, 2.0 * (self.decay or 0.0), 0.0)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        usual = super().defaults(session, free)
        return usual if hasattr(self, "batch") else usual | {"order": None}  # a sum has no order

    def run_epochs(self, job: Job) -> Iterator[Progress]:
        return with_gaps_filled(super().run_epochs, job, self.batch_size(len(job.inputs)) == 1)

    def optimizer(self, job: Job) -> Descent:
        memory = tuple(aligned_zeros(len(job.values)) for _ in self.remembers())
        for array, start in zip(memory, self.remembers(), strict=True):
            array[:] = start
        size = self.batch_size(len(job.inputs))
        mode = self.mode(job.circuit, size)
        restraints: Restraints = job.free, self.decays(job.circuit)
        if (
            mode is not BatchDescent and not self.decay
        ):  # only online is it worth compiling the rule again without
            # Thinning leaves dead ends. No blame reaches those, so they stay as they are by themselves.
            held = ~job.free & job.circuit.parameters.entering(reached_by_gradient(job.circuit))
            restraints = restraints[:1] if held.any() else ()
        return mode(float(self.flat_spot or 0), self, memory, restraints, size)


def _other_way(circuit: Circuit, n: int) -> str:
    if circuit.nodes[n]["kind"] == "winner":
        return "train it by `learn competitive` or `learn kohonen`"
    if n in circuit.outputs:
        return "use `learn perceptron` or `learn delta` on `step` or `sign` outputs"
    return f"train what comes after it: `only {circuit.names[circuit.outputs[0]].partition('[')[0]}`"
