"""What the methods that go by the curvature of E share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.learning.session import Session
from netdsl.options import automatic
from netdsl.pruning.bench import leading_to_outputs
from netdsl.pruning.method import weights_and_thresholds
from netdsl.pruning.removal import Removal


@dataclass(frozen=True, kw_only=True)
class SecondOrder(Removal):
    decay: float | None = automatic("λ: adds 2λ to H for each link (as in the last `learn` step)", least=0)

    def defaults(self, session: Session) -> dict[str, Any]:
        return super().defaults(session) | {"decay": getattr(session.last_learn, "decay", None)}

    def weighed(self, circuit: Circuit) -> Mask:
        """The values that H is about. Behind a step it would be 0, however much a link matters."""
        reached = circuit.reach(circuit.outputs, backward=True, through=circuit.smooth)
        weighed = reached | ~leading_to_outputs(circuit)
        return weights_and_thresholds(circuit) & circuit.parameters.entering(weighed)

    def prunable(self, circuit: Circuit) -> Mask:
        return self.weighed(circuit)[circuit.parameters.of_link]

    def check(self, session: Session) -> None:
        circuit = session.circuit
        rough = [n for n in np.flatnonzero(circuit.layer) if not circuit.smooth[n]]
        if rough and super().prunable(circuit).any() and not self.prunable(circuit).any():
            kind, name = circuit.nodes[rough[-1]]["kind"], circuit.names[rough[-1]]
            raise self.refuse(
                f"needs derivatives, and none passes the {kind} neuron `{name}`",
                "use `prune magnitude` or `prune evolve`, or make it `logistic` or `tanh`",
            )
        super().check(session)
