"""What the gradient rules share. Each of them adds only its options and its `update`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.descent import Batch, Descent, Memory, Restraints
from netdsl.engine.filling import with_gaps_filled
from netdsl.engine.setting import aligned_zeros
from netdsl.engine.trainer import Course, Stretch
from netdsl.learning.iterative import Iterative
from netdsl.learning.session import Session
from netdsl.learning.targets import required_targets
from netdsl.network.kinds import KINDS, MCP, SOFTMAX, WINNER
from netdsl.options import option

_SMOOTH = np.array([kind.code for kind in KINDS.values() if kind.smooth])


def _is_smooth(circuit: Circuit) -> Mask:
    return np.any(circuit.kind[:, None] == _SMOOTH, axis=1)  # `np.isin` takes as long as a hundred epochs


def reached_by_gradient(circuit: Circuit) -> tuple[Mask, Mask]:
    """The smooth neurons with a smooth path to an output, and all neurons with any path to one."""
    smooth = _is_smooth(circuit)
    heard = np.zeros(len(smooth), bool)
    heard[circuit.outputs] = True
    reached = heard.copy()
    for first, last, kind in circuit.wiring.blocks[["first", "last", "kind"]].tolist()[::-1]:
        reached[first:last] &= smooth[first:last]
        links = slice(circuit.start[first], circuit.start[last])
        for mask in (heard, reached):
            mask[first:last] |= kind in (SOFTMAX, WINNER) and mask[first:last].any()  # each sways the others
            mask[circuit.source[links][mask[circuit.target[links]]]] = True
    return reached & smooth, heard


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
        return Batch

    def trains(self, session: Session) -> Mask:
        circuit, chosen = session.circuit, self.chosen(session.circuit)
        reached, heard = reached_by_gradient(circuit)
        cut_off = circuit.free & (chosen & heard & ~reached)[circuit.owner]
        rough = np.flatnonzero(heard & (circuit.layer > 0) & ~_is_smooth(circuit))
        if rough.size and (
            (cut_off & session.unset).any() or not (circuit.free & (chosen & reached)[circuit.owner]).any()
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
            free |= circuit.free & circuit.decayed & chosen[circuit.owner]
        return free

    def decays(self, circuit: Circuit) -> Floats:
        """2λ for each weight, and 0 for thresholds, centres and widths."""
        return np.where(circuit.decayed, 2.0 * (self.decay or 0.0), 0.0)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        usual = super().defaults(session, free)
        return usual if hasattr(self, "batch") else usual | {"order": None}  # a sum has no order

    def stretches(self, course: Course) -> Iterator[Stretch]:
        return with_gaps_filled(super().stretches, course, self.batch_size(len(course.inputs)) == 1)

    def learner(self, course: Course) -> Descent:
        memory = tuple(aligned_zeros(len(course.values)) for _ in self.remembers())
        for array, start in zip(memory, self.remembers(), strict=True):
            array[:] = start
        size = self.batch_size(len(course.inputs))
        mode = self.mode(course.circuit, size)
        restraints: Restraints = course.free, self.decays(course.circuit)
        if mode is not Batch and not self.decay:  # only online is it worth compiling the rule again without
            # Thinning leaves dead ends. No blame reaches those, so they stay as they are by themselves.
            held = ~course.free & reached_by_gradient(course.circuit)[0][course.circuit.owner]
            restraints = restraints[:1] if held.any() else ()
        return mode(float(self.flat_spot or 0), self, memory, restraints, size)


def _other_way(circuit: Circuit, n: int) -> str:
    if circuit.nodes[n]["kind"] == "winner":
        return "train it by `learn competitive` or `learn kohonen`"
    if n in circuit.outputs:
        return "use `learn perceptron` or `learn delta` on `step` or `sign` outputs"
    return f"train what comes after it: `only {circuit.names[circuit.outputs[0]].partition('[')[0]}`"
