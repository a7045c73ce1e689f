"""Where smaller versions of a network are tried out: wired, retrained and scored."""

from dataclasses import dataclass, field, replace

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.engine.circuit import Circuit
from netdsl.learning.attempt import Attempt
from netdsl.learning.iterative import Iterative
from netdsl.learning.least_squares import LeastSquares
from netdsl.learning.session import Score, Session
from netdsl.learning.targets import correct_margin

Retraining = Iterative | LeastSquares


def leading_to_outputs(circuit: Circuit, links: Mask | None = None) -> Mask:
    """The neurons that can change an output: by these links, by vetoes, or as rivals in one statement."""
    return circuit.reach(circuit.outputs, backward=True, links=links, vetoes=True)


@dataclass(frozen=True, eq=False)
class Version:
    """The network with some of its links. Arrays run over what it had before pruning."""

    kept: Mask  # per link
    values: Floats  # per parameter
    links: int
    score: Score
    written_error: float | None  # E as `max_error` means it
    history: list[float] = field(default_factory=list)  # of its retraining


class Bench:
    def __init__(self, session: Session, set_name: str, rules: list[Retraining]) -> None:
        self.session, self.set_name = session, set_name
        self.whole, self._unset = session.circuit, session.unset.copy()
        self._rules = [(rule, rule.trains(session)) for rule in rules]
        everything = np.ones(self.whole.links, bool)
        self.first = Version(everything, session.values.copy(), self.whole.links, *self._scores())

    def _scores(self) -> tuple[Score, float | None]:
        session, score = self.session, self.session.score(self.set_name)
        return score, score.error if session.units is None else session.error_as_written(self.set_name)

    def put_in(self, links: Mask, values: Floats) -> Mask:
        """Make this the session's network. Returns the parameters that it keeps."""
        circuit, kept = self.whole.keeping(links)
        self.session.rewire(circuit, values[kept], self._unset[kept])
        return kept

    def try_out(self, links: Mask, values: Floats) -> Version:
        session, history = self.session, []
        kept = self.put_in(links, values)
        session.retraining = True
        try:
            for rule, free in self._rules:
                history += self._retrain(rule, free[kept])
        finally:
            session.retraining = False
        values = values.copy()
        values[kept] = session.values
        return Version(links, values, session.circuit.links, *self._scores(), history)

    def _retrain(self, rule: Retraining, free: Mask) -> list[float]:
        session = self.session
        if isinstance(rule, LeastSquares):
            for system in rule.systems(session, free):
                rule.fit(session, system)
            return []
        margin = correct_margin(rule, session) if rule.until == "correct" else None
        if rule.until is None and not getattr(rule, "decay", None):
            # Else the weights would grow from removal to removal, with nothing left to learn.
            margin = replace(rule, epochs=None).nothing_left(session)
        attempt = Attempt(rule, session, free, margin, 1)
        attempt.run()
        if attempt.stopped == "interrupted":
            raise KeyboardInterrupt
        return list(attempt.history)
