"""What the methods that go by the curvature of E share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.learning.gradient import reached_by_gradient
from netdsl.learning.session import Session
from netdsl.network.kinds import KINDS
from netdsl.options import automatic
from netdsl.pruning.removal import Removal


@dataclass(frozen=True, kw_only=True)
class SecondOrder(Removal):
    decay: float | None = automatic("λ: adds 2λ to H for each link (as in the last `learn` step)", least=0)

    def defaults(self, session: Session) -> dict[str, Any]:
        return super().defaults(session) | {"decay": getattr(session.last_learn, "decay", None)}

    def prunable(self, circuit: Circuit) -> Mask:
        """Behind a step H is 0 however much a link matters, so those links stay."""
        reached, heard = reached_by_gradient(circuit)
        blind = heard & ~reached
        blind[circuit.vetoes[:, 0]] |= ~reached[circuit.vetoes[:, 0]]
        return super().prunable(circuit) & ~blind[circuit.target]

    def refuse_early(self, circuit: Circuit) -> None:
        if super().prunable(circuit).any() and not self.prunable(circuit).any():
            rough = [n for n in np.flatnonzero(circuit.layer) if not KINDS[circuit.nodes[n]["kind"]].smooth]
            n = rough[-1]
            raise self.refuse(
                f"needs derivatives, and none passes the {circuit.nodes[n]['kind']} neuron `{circuit.names[n]}`",
                "use `prune magnitude` or `prune evolve`, or make it `logistic` or `tanh`",
            )
        super().refuse_early(circuit)
