"""One update as a worked example: its patterns, each forward and back, and then the change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward, forwards_of
from netdsl.arithmetic.ledger import Ledger, Shown, Told
from netdsl.arithmetic.settling import Held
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


@dataclass(frozen=True, eq=False)
class Visit:
    """Those of a pattern's sections that are worked at one go."""

    presented: Presented
    sections: list[Section]
    returning: bool = False  # back from the next tick


class WorkedUpdate:
    """Of all the update's passes and values, or of `some` passes and `only` some values.

    `told` and `shown` are as in the Ledger.
    """

    def __init__(
        self,
        update: Update,
        told: Told | None = None,
        some: Sequence[Pass] = (),
        only: Iterable[int] | None = None,
        shown: Shown = None,
    ) -> None:
        self.update, rule = update, update.rule
        self.ledger = Ledger(update.circuit, update.before, told, shown)
        forwards = forwards_of(self.ledger, some or update.passes, Held if update.circuit.settle else Forward)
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
    def visits(self) -> list[Visit]:
        """In the order of working: the ticks that one gradient is followed over go forward, and then back."""
        visits: list[Visit] = []
        waiting: list[Visit] = []
        for presented in self.patterns:
            sections = presented.sections
            back = [section for section in sections if section.phase == "backward"]
            if presented.forward.one.reached and back:
                visits.append(Visit(presented, [section for section in sections if section not in back]))
                waiting.append(Visit(presented, back, returning=True))
            else:
                visits += [Visit(presented, sections), *reversed(waiting)]
                waiting = []
        return visits + waiting[::-1]

    @property
    def sections(self) -> list[Section]:
        return [section for visit in self.visits for section in visit.sections] + self.change

    def _presented(self, forward: Forward) -> Presented:
        rule, error = self.update.rule, None
        if isinstance(rule, Competition):
            error = forward.distance()
        elif forward.target and not isinstance(rule, Hebb | Perceptron):
            error = forward.error()
        errors = [Section("error", "", "", [Row(None, [error])])] if error else []
        return Presented(forward, error, [*forward.sections, *errors])
