"""An update as it is worked by hand: forward, back, and then weight by weight."""

from collections.abc import Hashable
from contextlib import suppress

import numpy as np

from netdsl.arithmetic.worked import Section
from netdsl.engine.trace import Pass, Update
from netdsl.errors import PictureError, UsageError, counted
from netdsl.explain.update import Presented, WorkedUpdate
from netdsl.network.kinds import GAUSSIAN, WINNER
from netdsl.render.drawing import with_classes
from netdsl.render.scene import Line, Scene
from netdsl.render.slides.stage import Stage, neurons_of
from netdsl.render.slides.values import Values
from netdsl.render.theme import Look
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.study import Study
from netdsl.studies.training import train_study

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
    """Those to work: of a large batch only one, if possible not all 0."""
    wanted = [one for one in update.passes if pattern in (None, one.pattern + 1)]
    if len(wanted) <= _PATTERNS:
        return wanted
    return [next((one for one in wanted if one.out[: update.circuit.inputs].any()), wanted[0])]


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
        examples = _examples(stage, update)
        example = WorkedUpdate(update, some=_passes(update, pattern) or _passes(update, None), only=examples)
        stage.standing |= values(update.circuit, update.before)
        for presented in example.patterns:
            _present(stage, update, presented)
        _change(stage, values, example, examples)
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
            leaving = np.flatnonzero(np.isin(circuit.source, neurons) & (section.phase == "backward"))
            lines = _heading(stage, section) + stage.lines_of(step)
            stage.show(lines, active=stage.named(neurons), links=stage.pairs(leaving), backward=True)


def _examples(stage: Stage, update: Update) -> dict[int, list[int]]:
    """The values to work. Of many, each stands for those of its neuron or its layer."""
    circuit, out, moves = update.circuit, update.passes[0].out, np.abs(update.after - update.before)
    values = np.flatnonzero(update.free if update.free.sum() <= _VALUES else moves)
    if len(values) <= _VALUES:
        return {i: [i] for i in values.tolist()}
    # First comes the link that moves most, into the winner or else into the first neuron that learns.
    entered = circuit.parameters.neuron[values]
    wins = (circuit.kind[entered] == WINNER) & (out[entered] == 1)
    order = np.lexsort((-moves[values], ~circuit.parameters.is_weight[values], entered, ~wins))
    steps: dict[Hashable, list[int]] = {}
    for i, n in zip(values[order].tolist(), entered[order].tolist(), strict=True):
        steps.setdefault(stage.step_of[n], []).append(i)
    return {group[0]: group for group in steps.values()}


def _change(stage: Stage, values: Values, example: WorkedUpdate, examples: dict[int, list[int]]) -> None:
    update, circuit, now = example.update, stage.circuit, example.update.before.copy()
    sections = {section.phase: section for section in example.change}
    if len(update.passes) > 1:
        stage.withdraw_pattern()
    if "strength" in sections:
        _neighbourhood(stage, update, sections["strength"])
    gradients = {row.value: row for row in sections["gradient"].rows} if "gradient" in sections else {}
    for row in sections["update"].rows if "update" in sections else ():
        summing = row.value in gradients and circuit.kind[row.neuron or 0] != GAUSSIAN  # else g is not δ·x
        formulas = ([sections["gradient"].formula] if summing else []) + [sections["update"].formula]
        heading = stage.letterer.words("Update:  " + ",   ".join(formulas))
        if (i := row.value) is None:
            stage.show(heading + stage.lines_of([row]))
            continue
        now[examples[i]] = update.after[examples[i]]
        stage.standing |= values(circuit, now)
        lit = stage.entering(circuit.parameters.neuron[i])
        if len(examples[i]) == 1:
            link, is_weight = circuit.parameters.link[i], circuit.parameters.is_weight[i]
            lit |= {"links": stage.pairs([link]), "biases": []} if is_weight else {"links": []}
        remark = "learned as the weight −θ" * (row.steps[-1].name == "θ")
        rows = [gradients[i], row] if i in gradients else [row]
        stage.show(heading + stage.lines_of(rows, remark=remark, count=len(examples[i])), **lit)
    stage.withdraw_pattern()
    still = np.array_equal(update.before, update.after)
    stage.show(stage.letterer.words("Nothing changes" if still else "The weights after the update"))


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
