"""The delta rule of the Adaline (Widrow and Hoff, 1960). It learns from net, before any threshold:

Δw = rate·(y − net)·x
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arrays import Mask
from netdsl.engine.buffers import Margin
from netdsl.kernel import kernel
from netdsl.options import automatic
from netdsl.steps.iterative import Batching
from netdsl.steps.output_rule import LINEAR_KINDS, OutputRule, trained_outputs
from netdsl.steps.rates import linear_rate, rounded
from netdsl.steps.session import Session


@dataclass(frozen=True, kw_only=True)
class Delta(Batching, OutputRule):
    name = "delta"
    kinds = (*LINEAR_KINDS, "sign", "step")
    aims_net = slowed_by_scale = True

    rate: float = automatic("the learning rate", above=0)

    @kernel
    def strength(self, net: float, o: float, y: float, now: Any) -> float:
        return self.rate * (y - net)

    def nothing_left(self, session: Session) -> Margin | None:
        linear = session.circuit.linear[session.circuit.outputs].all()
        return super().nothing_left(session) if linear else None  # right answers are not yet the best net

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        patterns = len(session.patterns(self.set_name))
        size, outputs = self.batch_size(patterns), trained_outputs(self, session.circuit, self.kinds)
        calm = 1.0 if size == patterns else 0.1  # single patterns keep shaking the weights
        rate = self.rate or rounded(calm * linear_rate(session, self.set_name, outputs, size))
        return super().defaults(session, free) | {"rate": rate}
