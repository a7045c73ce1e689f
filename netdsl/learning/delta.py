"""The delta rule of the Adaline (Widrow and Hoff, 1960). It learns from net, before any threshold:

Δw = rate·(y − net)·x
"""

from dataclasses import dataclass
from typing import Any

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Section, worked
from netdsl.arrays import Mask
from netdsl.engine.buffers import Margin
from netdsl.engine.epochs import Job
from netdsl.engine.local import OutputLearning
from netdsl.kernel import kernel
from netdsl.learning.mean import Averaging, MeanOutputLearning
from netdsl.network.kinds import STEP
from netdsl.options import automatic
from netdsl.steps.iterative import Batching
from netdsl.steps.output_rule import LINEAR_KINDS, OutputRule, trained_outputs
from netdsl.steps.rates import linear_rate, rounded
from netdsl.steps.session import Session
from netdsl.style import say
from netdsl.terms import ONE, Constant, Number, Sum, Term


@dataclass(frozen=True, kw_only=True)
class Delta(Batching, Averaging, OutputRule):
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
        size, outputs = self.patterns_per_update(session), trained_outputs(self, session.circuit, self.kinds)
        calm = 1.0 if size == patterns else 0.1  # single patterns keep shaking the weights
        rate = self.rate or rounded(
            calm * linear_rate(session, self.set_name, outputs, size) * self.divisor(session)
        )
        return super().defaults(session, free) | {"rate": rate}

    def optimizer(self, job: Job) -> OutputLearning:
        summing, total = super().optimizer(job), self.counts_as * len(job.inputs)
        return MeanOutputLearning(**vars(summing), total=total) if total else summing

    def wording(self, changes: Changes) -> list[Section]:
        circuit, sections = changes.update.circuit, []
        misses: dict[tuple[Forward, int], Number] = {}
        for position, forward in enumerate(changes.forwards):
            sections.append(Section("strength", "", "", [], position))
            for n in (n for n in changes.learners if n in forward.target and n not in forward.silent):
                target: Term = forward.target[n]
                remark = notated("target − net")
                if circuit.kind[n] == STEP and not target.exact:
                    target, remark = -ONE, say("{formula}, where 0 counts as −1", formula=remark)
                miss = worked("miss", target - forward.net[n], forward.one.delta[n] / self.rate)
                sections[-1].rows.append(forward.row(n, [miss], remark))
                misses[forward, n] = miss.result

        def part(forward: Forward, use: Use) -> Term | None:
            miss = misses.get((forward, use.neuron))
            return miss * forward.x(use) if miss else None

        def parts(i: int) -> list[Term]:
            products = changes.parts(i, part)
            return [Constant(self.rate) * Sum(products)] if products else []

        each = "Σ f·miss" if changes.is_weighted and len(changes.update.passes) > 1 else "Σ miss"
        return [*sections, changes.summed(f"rate·{each if changes.has_sums else 'miss'}·x", parts)]
