"""The self-organising map (Kohonen, 1982). Each neuron learns, the more the nearer it is to the winner:

Δw = rate(t)·e^(−d²/σ(t)²)·(x − w),  rate(t) = rate·e^(−t/T),  σ(t)² = σ²·e^(−t/T)

With `last_radius`, σ falls by the same factor in each epoch, and reaches that in the last.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from netdsl import terms
from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Row, Section, stated, worked
from netdsl.arrays import Mask
from netdsl.kernel import exp, kernel
from netdsl.learning.competitive import worked_moves
from netdsl.network.kinds import WINNER
from netdsl.options import automatic, option
from netdsl.steps.competition import Competition, grid_places, pools
from netdsl.steps.session import Session
from netdsl.steps.step import Outcome
from netdsl.style import say
from netdsl.terms import ONE, TWO, Constant, Number, Term, power, square

_LAST_RADIUS = 0.8
_UPDATES_PER_NEURON = 500


@dataclass(frozen=True, kw_only=True)
class Kohonen(Competition):
    name = "kohonen"

    rate: float = automatic("the winner's rate at the start", above=0)
    radius: float = automatic("σ at the start, in steps on the grid", least=1e-6)
    last_radius: float | None = option(
        None, "σ in the last epoch; `cooling` is then for the rate alone", least=1e-6
    )
    cooling: float = automatic("T: the rate and σ² fall as e^(−epoch/T)", above=0)

    @kernel
    def pull(self, d: float, now: Any) -> float:
        rate, sigma_squared = now
        return rate * exp(-d * d * (1 / sigma_squared))  # one division for the whole map

    @kernel
    def change(self, strength: float, x: float, w: float, o: float) -> float:
        return self.with_shrinking(strength * (x - w), w, o)

    @kernel
    def schedule(self, epoch: int, updates: int) -> Any:
        warmth = exp(-epoch / self.cooling)
        narrowing = warmth
        if self.last_radius and self.epochs:
            way = min(epoch / max(self.epochs - 1.0, 1.0), 1.0)
            narrowing = (self.last_radius / self.radius) ** (2 * way)
        return self.rate * warmth, max(self.radius * self.radius * narrowing, 1e-300)

    def defaults(self, session: Session, free: Mask) -> dict[str, Any]:
        places = grid_places(session.circuit, max(pools(session.circuit, free).values(), key=len))
        usual = max(20, min(1000, _UPDATES_PER_NEURON * len(places) // len(session.patterns(self.set_name))))
        epochs = usual if self.epochs is None else self.epochs
        radius = self.radius or max(1.0, float(places.max() + 1) / 2, self.last_radius or 0.0)
        cooling = max(epochs - 1, 1) / max(2 * math.log(radius / _LAST_RADIUS), 2.0)
        own = {"epochs": epochs, "rate": 0.5, "radius": radius, "cooling": float(f"{cooling:.3g}")}
        return super().defaults(session, free) | own

    def concluded(self, session: Session, outcome: Outcome) -> Outcome:
        maps = [pool for pool in pools(session.circuit, self.trains(session)).values() if len(pool) > 1]
        if maps:
            error = float(np.mean([topographic_error(session, self.set_name, pool) for pool in maps]))
            outcome.details["topographic_error"] = error
            outcome.notes.append(
                f"Topographic error {error:.3f}: the share of patterns whose two best neurons do not touch."
            )
        return super().concluded(session, outcome)

    def wording(self, changes: Changes) -> list[Section]:
        update = changes.update
        rate: Term = Constant(self.rate)
        spread, remark = square(Constant(self.radius)), ""
        if update.epoch:
            warmth = terms.exp(-Constant(update.epoch) / Constant(self.cooling))
            narrowing = warmth
            if self.last_radius and self.epochs:
                is_on_way = update.epoch < self.epochs
                way = Constant(update.epoch) / (Constant(self.epochs) - ONE) if is_on_way else ONE
                narrowing = power(Constant(self.last_radius) / Constant(self.radius), TWO * way)
            rate, spread = rate * warmth, spread * narrowing
            remark = say("cooling, by the epochs that are over")
        now = [worked("rate", rate, update.now[0]), worked("σ²", spread, update.now[1])]
        rows, strengths = [Row(None, now, remark)], []
        for forward in changes.forwards:
            strengths.append(own := dict[int, Number]())
            for n in (n for n in changes.learners if update.circuit.kind[n] == WINNER):
                d = stated("d", forward.one.blame[n])
                formula = now[0].result * terms.exp(-square(d.result) / now[1].result)
                strength = worked("strength", formula, forward.one.delta[n])
                rows.append(forward.row(n, [d, strength]))
                own[n] = strength.result
        heading = say("{formula}, at d steps from the winner", formula=notated("strength = rate·e^(−d²/σ²)"))
        return [
            Section("strength", say("Neighbourhood"), heading, rows),
            *worked_moves(self, changes, strengths, "strength"),
        ]


def topographic_error(session: Session, name: str, pool: range) -> float:
    """Neurons touch if they are side by side or corner to corner."""
    nets = session.activity(name, np.array(pool), nets=True)
    by_dot = session.circuit.nodes[pool.start].get("by") == "dot"
    best = grid_places(session.circuit, pool)[np.argpartition(-nets if by_dot else nets, 1, axis=1)[:, :2]]
    return float(np.mean(np.abs(best[:, 0] - best[:, 1]).max(axis=1) > 1))
