"""One update as a worked example: its patterns, each forward and back, and then the change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.ledger import Ledger, Told
from netdsl.arithmetic.worked import Row, Section, Worked, settle
from netdsl.engine.trace import Pass, Update
from netdsl.learning.hebb import Hebb
from netdsl.learning.perceptron import Perceptron
from netdsl.steps.competition import Competition


@dataclass(frozen=True, eq=False)
class Presented:
    """One pattern of the update."""

    forward: Forward
    error: Worked | None
    sections: list[Section]


class WorkedUpdate:
    """Of all the update's passes and values, or of `some` passes and `only` some values."""

    def __init__(
        self,
        update: Update,
        told: Told | None = None,
        some: Sequence[Pass] = (),
        only: Iterable[int] | None = None,
    ) -> None:
        self.update, rule = update, update.rule
        self.ledger = Ledger(update.circuit, update.before, told)
        forwards = [Forward(self.ledger, one) for one in some or update.passes]
        self.patterns = [self._presented(forward) for forward in forwards]
        self.change: list[Section] = []
        free = sorted(
            np.flatnonzero(update.free).tolist() if only is None else only,
            key=update.circuit.parameters.neuron.item,
        )
        for section in rule.worked(Changes(update, self.ledger, forwards, free)) if update.applied else ():
            sections = self.change if section.pattern is None else self.patterns[section.pattern].sections
            sections.append(section)
        settle(self.sections)

    @property
    def sections(self) -> list[Section]:
        return [section for presented in self.patterns for section in presented.sections] + self.change

    def _presented(self, forward: Forward) -> Presented:
        rule, error = self.update.rule, None
        if isinstance(rule, Competition):
            error = forward.distance()
        elif forward.target and not isinstance(rule, Hebb | Perceptron):
            error = forward.error()
        errors = [Section("error", "", "", [Row(None, [error])])] if error else []
        return Presented(forward, error, [forward.section, *errors])
