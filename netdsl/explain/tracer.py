"""Training, worked by hand: an observer that writes out each update as it is made."""

from collections.abc import Callable, Iterable, Iterator

from netdsl.arithmetic.ledger import Told
from netdsl.arithmetic.worked import Section, Worked, rows_in
from netdsl.data.patterns import PatternSet
from netdsl.data.scaling import is_scaled
from netdsl.engine.trace import Update
from netdsl.explain.forward import pattern_lines, pattern_name, previous_lines, tick_name, word_lines
from netdsl.explain.text import given_lines, key_to, section_lines, wrapped
from netdsl.explain.update import WorkedUpdate
from netdsl.learning.gradient import GradientRule
from netdsl.learning.perceptron import Perceptron
from netdsl.steps.competition import Competition
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.units import scaling_lines
from netdsl.style import say, say_count
from netdsl.terms import Constant, Number, Sum, Term


class Tracer(Observer):
    """Calls `write` with each line. The retraining between two removals of a link is not written out."""

    every_epoch = True

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._session: Session | None = None
        self._step: Step | None = None
        self._told: Told = {}
        self._errors: list[Number] = []  # of this epoch's patterns, as they were shown
        self._mistakes = 0

    def _say(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._write(line)

    @property
    def _is_retraining(self) -> bool:
        return self._session is not None and self._session.retraining

    @property
    def every_update(self) -> bool:  # type: ignore[override]
        return not self._is_retraining

    def began(self, session: Session, step: Step) -> None:
        if session is not self._session:
            self._say(key_to(session.circuit, learning=True))
            if any(map(is_scaled, session.circuit.nodes)):
                self._say(scaling_lines(session.circuit))
                self._write(say("Patterns are shown as the network gets them, after scaling."))
        self._session = session
        if not session.retraining:
            again = step is self._step or (
                step == self._step and isinstance(step, Iterative) and bool(step.restarts)
            )
            note = say("another try")
            self._say(["", f"{step.in_full()}  [{note}]" if again else step.in_full()])
            self._step, self._told, self._errors, self._mistakes = step, {}, [], 0

    def updated(self, update: Update) -> None:
        example = WorkedUpdate(update, self._told)
        self._errors += [presented.error.result for presented in example.patterns if presented.error]
        self._mistakes += sum(bool(one.delta.any()) for one in update.passes)
        assert self._session is not None
        self._say(update_lines(example, self._session.patterns(update.rule.set_name)))

    def epochs_ended(self, session: Session, epochs: int, error: float) -> None:
        if self._is_retraining:
            return
        head = say("End of epoch {epoch}", epoch=str(epochs)) + ":  "
        if isinstance(self._step, Perceptron):
            mistakes = say_count("{count} mistake", "{count} mistakes", self._mistakes)
            self._say(["", head + (mistakes if self._mistakes else say("no mistake"))])
        elif len(self._errors) > 1:
            self._say(["", *wrapped(head, str(self._total(error)))])
        self._errors, self._mistakes = [], 0

    def _total(self, error: float) -> Worked:
        """Its terms are on the page already, so it gets only as many digits as they can give it."""
        formula: Term = Sum(self._errors)
        if isinstance(self._step, Competition):
            formula /= Constant(len(self._errors))
        total = Worked("E", formula, Number(error if formula.exact else 0))
        while not total.agrees() and total.result.by_hand():
            total.result.places -= 1
        return total

    def acted(self, session: Session, what: str) -> None:
        self._say(f"  {line}" for line in what.splitlines())


def update_lines(example: WorkedUpdate, patterns: PatternSet) -> Iterator[str]:
    update, circuit = example.update, example.update.circuit
    given, epoch = list(example.ledger.news(example.sections)), str(update.epoch + 1)
    for visit in example.visits:
        forward, sections = visit.presented.forward, visit.sections
        inputs = {n: forward.out[n] for n in range(circuit.inputs)}
        p = forward.one.pattern
        head = say("Epoch {epoch}, pattern {number}", epoch=epoch, number=str(p + 1))
        head += pattern_name(patterns, p) + tick_name(forward)
        if visit.returning:
            yield from ("", say("{pattern}: back from the next tick", pattern=head), *section_lines(sections))
            continue
        if not isinstance(update.rule, GradientRule):  # with no way back, the way forward needs no name
            sections = [Section("forward", "", "", rows_in(sections))]
        yield ""
        yield from pattern_lines(head, circuit, inputs, forward.target, forward.frequency)
        yield from word_lines(patterns, p)
        yield from given_lines(given)
        yield from previous_lines(forward)
        yield from section_lines(sections)
        given = []
    if len(example.patterns) > 1:
        yield ""
        yield say(
            "Epoch {epoch}, these {number} patterns together", epoch=epoch, number=str(len(example.patterns))
        )
    if not update.applied:
        yield "  " + say("The goal is met, so the weights stay.")
    yield from section_lines(example.change)
