"""An update as it is worked by hand: forward, back, and then weight by weight."""

from contextlib import suppress

import numpy as np

from netdsl.engine.trace import Pass, Update
from netdsl.errors import PictureError, UsageError, counted
from netdsl.explain.update import Presented, WorkedUpdate
from netdsl.explain.worked import Row, Section
from netdsl.learning.kohonen import Kohonen
from netdsl.learning.observer import Observer
from netdsl.learning.session import Session
from netdsl.learning.step import Step
from netdsl.network.kinds import WINNER
from netdsl.render.drawing import with_classes
from netdsl.render.scene import Line, Scene
from netdsl.render.slides.stage import Stage, neurons_of
from netdsl.render.slides.values import Values
from netdsl.render.theme import Look
from netdsl.study import Study
from netdsl.training import train_study

_PATTERNS = 4  # a batch up to this size is worked in full
_VALUES = 20  # up to so many values get a frame each


class _FoundError(Exception):
    """Ends the training early."""


class _Finder(Observer):
    """Takes `count` updates: from the `first`, or else from the first that changes something."""

    def __init__(self, first: int | None, pattern: int | None, count: int) -> None:
        self._first, self._pattern, self._count = first, pattern, count
        self.found: list[Update] = []
        self.idle: list[Update] = []  # the first that would do, if none changes anything
        self.seen = 0
        self.every_update = True

    def began(self, session: Session, step: Step) -> None:
        if self.found or step.verb == "prune":
            raise _FoundError
        patterns = len(session.patterns(getattr(step, "set_name", "train")))
        if self._pattern is not None and self._pattern > patterns:
            raise UsageError(
                f"there is no pattern {self._pattern}: the set has {counted(patterns, 'pattern')}",
                fix="they count from 1",
            )

    def updated(self, update: Update) -> None:
        self.seen += 1
        if not self.found:
            if self.seen < (self._first or 1) or not _passes(update, self._pattern):
                return
            if (self._first is None) and np.array_equal(update.before, update.after):
                self.idle = self.idle or [update]
                return
        self.found.append(update)
        if len(self.found) == self._count:
            raise _FoundError


def _passes(update: Update, pattern: int | None) -> list[Pass]:
    """Those to work: of a large batch only one."""
    wanted = [one for one in update.passes if pattern in (None, one.pattern + 1)]
    return wanted if len(wanted) <= _PATTERNS else wanted[:1]


def learning_scenes(
    study: Study, look: Look, first: int | None, pattern: int | None, count: int
) -> list[Scene]:
    finder = _Finder(first, pattern, count)
    with suppress(_FoundError):
        train_study(study, observer=finder)
    updates = finder.found or finder.idle
    if not updates:
        raise PictureError(
            f"there is no such update to show: training makes {counted(finder.seen, 'update')}",
            study.place,
            "ask for an earlier one, or allow more `epochs`",
        )
    stage, values = Stage(with_classes(study), updates[0].circuit, look), Values(updates[0].circuit)
    for update in updates:
        example = WorkedUpdate(
            update, some=_passes(update, pattern if len(update.passes) > 1 else None) or update.passes[:1]
        )
        stage.standing |= values(update.circuit, update.before)
        for presented in example.patterns:
            _present(stage, update, presented)
        _change(stage, values, example)
    return stage.scenes()


def _heading(stage: Stage, section: Section) -> list[Line]:
    return stage.letterer.words(section.heading)


def _present(stage: Stage, update: Update, presented: Presented) -> None:
    forward, circuit, words = presented.forward, stage.circuit, stage.letterer.words
    heading = (
        f"{update.rule.name.replace('_', ' ')}, epoch {update.epoch + 1}, pattern {forward.one.pattern + 1}"
    )
    stage.present(words(heading), {n: forward.out[n] for n in range(circuit.inputs)}, forward.target)
    for section in presented.sections:
        if section.phase == "forward":
            stage.go_forward(section.rows, forward.out, _heading(stage, section))
            continue
        for step in stage.steps_of(section.rows):
            neurons = neurons_of(step)[:1]
            stage.note(step, "δ")
            leaving = np.flatnonzero(np.isin(circuit.source, neurons)) if section.phase == "backward" else []
            lines = _heading(stage, section) + stage.lines_of(step)
            stage.show(lines, active=stage.named(neurons), links=stage.pairs(leaving), backward=True)


def _change(stage: Stage, values: Values, example: WorkedUpdate) -> None:
    update, circuit = example.update, stage.circuit
    sections = {section.phase: section for section in example.change}
    if len(update.passes) > 1:  # no single pattern is before the network now
        stage.standing |= {"inputs": None, "outputs": None, "notes": {}}
    if isinstance(update.rule, Kohonen):
        _neighbourhood(stage, update, sections["strength"])
    now = update.before.copy()
    if "update" in sections:
        gradients = {row.value: row for row in sections["gradient"].rows} if "gradient" in sections else {}
        rows = sections["update"].rows
        rules = (sections[phase].rule for phase in ("gradient", "update") if phase in sections)
        heading = stage.letterer.words(
            "Update:  " + ",   ".join(rule.split(". ")[0].split(" (a ")[0] for rule in rules)
        )
        for step in ([row] for row in rows) if len(rows) <= _VALUES else stage.steps_of(rows):
            changed = [row.value for row in step if row.value is not None]
            now[changed] = update.after[changed]
            stage.standing |= values(circuit, now)
            most = _example(update, step)
            lit = {} if most.neuron is None else stage.entering(most.neuron)
            if len(changed) == 1:
                link = changed[0] < circuit.links
                lit |= {"links": stage.pairs(changed * link), "biases": lit["biases"] * (not link)}
            remark = "learned as the weight −θ" * (most.steps[-1].name == "θ")
            first = [gradients[most.value]] if most.value in gradients else []
            stage.show(heading + stage.lines_of(first + step, most, remark), **lit)
    stage.standing |= values(circuit, update.after) | {
        "inputs": None,
        "outputs": None,
        "notes": {},
        "neighbourhood": None,
    }
    still = np.array_equal(update.before, update.after)
    stage.show(stage.letterer.words("Nothing changes" if still else "The weights after the update"))


def _example(update: Update, rows: list[Row]) -> Row:
    """The link that moves most, into the winner or else into the first neuron that learns."""
    circuit, out, moves = update.circuit, update.passes[0].out, np.abs(update.after - update.before)
    values = {row.value: row for row in rows if row.value is not None}

    def merit(i: int) -> tuple[bool, bool, int, bool, float]:
        n = circuit.owner[i]
        return circuit.kind[n] == WINNER and out[n] == 1, moves[i] > 0, -n, i < circuit.links, moves[i]

    return values[max(values, key=merit)] if values else rows[0]


def _neighbourhood(stage: Stage, update: Update, section: Section) -> None:
    (rates, *rows), strengths = section.rows, update.passes[0].delta / (update.now[0] or 1)
    stage.show(stage.lines_of([rates]))
    neurons = neurons_of(rows)
    stage.standing["neighbourhood"] = dict(
        zip(stage.named(neurons), strengths[neurons].tolist(), strict=True)
    )
    nearest = sorted({row.steps[0].result.exact: row for row in reversed(rows)}.items())
    for _, row in nearest[:3]:
        stage.show(_heading(stage, section) + stage.lines_of([row]), active=stage.named(neurons_of([row])))
