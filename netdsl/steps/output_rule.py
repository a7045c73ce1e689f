"""What the rules for the links into the outputs share. Anything before those acts as fixed features."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.epochs import Job
from netdsl.engine.local import OutputLearning
from netdsl.kernel import kernel
from netdsl.network.kinds import KINDS, STEP
from netdsl.options import option
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.steps.step import Learn
from netdsl.steps.targets import required_targets

LINEAR_KINDS = tuple(name for name, kind in KINDS.items() if kind.linear)
_BETTER = {
    "mcp": "make it `step`, whose weights can be learned",
    "step": "use `learn perceptron` or `learn delta`",
    "sign": "use `learn perceptron` or `learn delta`",
    "winner": "use `learn competitive` or `learn kohonen`",
    **dict.fromkeys(LINEAR_KINDS, "use `learn delta` or `learn least_squares`"),
}


def require_squared_error(step: Learn, circuit: Circuit, outputs: Mask) -> None:
    for n, error in circuit.error_functions.items():
        if outputs[n] and not error.quadratic:
            raise step.refuse(
                f"minimises the squared error, and `{circuit.names[n]}` has `error {error.name}`",
                "remove that option, or use `learn backprop` or `learn rprop`",
            )


def trained_outputs(step: Learn, circuit: Circuit, kinds: tuple[str, ...]) -> Mask:
    """The outputs that `only` leaves to the step, which must be of these kinds."""
    chosen = step.chosen(circuit)
    outputs = chosen & np.isin(np.arange(len(chosen)), circuit.outputs)
    if step.only and (hidden := np.flatnonzero(chosen & ~outputs)).size:
        raise step.refuse(
            f"trains only the links into outputs, and `{circuit.names[hidden[0]]}` is hidden",
            "`learn backprop` and `learn rprop` train hidden neurons too",
        )
    for n in np.flatnonzero(outputs):
        if (kind := circuit.nodes[n]["kind"]) not in kinds:
            wanted = " or ".join(filter(None, (", ".join(kinds[:-1]), kinds[-1])))
            raise step.refuse(
                f"trains only {wanted} outputs, and `{circuit.names[n]}` is {kind}",
                _BETTER.get(kind, f"use `learn backprop` or `learn rprop`, or make it `{kinds[0]}`"),
            )
    return outputs


@dataclass(frozen=True, kw_only=True)
class OutputRule(Iterative):
    """A neuron's `strength` is worked out once for a pattern, and from it the `change` of each weight."""

    kinds: ClassVar[tuple[str, ...]]
    aims_net: ClassVar[bool] = False  # net is to meet the target, so a step neuron's 0 counts as −1

    decay: float | None = option(None, "λ: each epoch takes rate·2λ·w from every link", least=0)

    def strength(self, net: float, o: float, y: float, now: Any) -> float:
        raise NotImplementedError

    @kernel
    def change(self, strength: float, x: float, w: float, o: float) -> float:
        return strength * x

    @property
    def weight_decay(self) -> float:
        return self.decay or 0.0

    def check_network(self, circuit: Circuit) -> None:
        self.refuse_settling(circuit)

    def trains(self, session: Session) -> Mask:
        self.check_network(session.circuit)
        outputs = trained_outputs(self, session.circuit, self.kinds)
        if self.aims_net:
            require_squared_error(self, session.circuit, outputs)
        required_targets(self, session, outputs)
        return self.free_values(session.circuit, outputs)

    def optimizer(self, job: Job) -> OutputLearning:
        circuit = job.circuit
        plain = bool(job.free[circuit.parameters.of_link[np.isin(circuit.target, circuit.outputs)]].all())
        decay = vars(self)["rate"] * 2.0 * self.weight_decay
        bipolar = (circuit.kind[circuit.outputs] == STEP) & self.aims_net
        return OutputLearning(self, job.free, plain, 0.0, self.size_in(job), decay, bipolar)
