"""The show `learning`: an update worked by hand, a frame for each step."""

from collections.abc import Container, Hashable
from contextlib import suppress
from typing import Any

import numpy as np

from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.symbols import letters
from netdsl.arithmetic.worked import Row, Section
from netdsl.data.patterns import PatternSet
from netdsl.engine.trace import Pass, Update
from netdsl.errors import PictureError, UsageError, counted
from netdsl.explain.forward import pattern_name, tick_name
from netdsl.explain.update import Presented, Visit, WorkedUpdate
from netdsl.learning import rule_title
from netdsl.network.kinds import GAUSSIAN, WINNER
from netdsl.render.notation import plain
from netdsl.render.scene import Scene
from netdsl.render.slides.storyboard import Storyboard, neurons_of
from netdsl.render.theme import Look
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Learn, Step
from netdsl.studies.study import Study
from netdsl.studies.training import train_study
from netdsl.style import say, separator

_PATTERNS = 4  # a batch up to this size is worked in full
_VALUES = 20  # up to so many values get a frame each


class _FoundError(Exception):
    """Ends the training early."""


class _UpdateFinder(Observer):
    """Takes `count` updates: from the `first`, or else from the first that changes something."""

    def __init__(self, first: int | None, pattern: int | None, count: int) -> None:
        self._first, self._pattern, self._count = first, pattern, count
        self.found: list[Update] = []
        self.idle: list[Update] = []  # the first that would do, if none changes anything
        self.seen = 0
        self.patterns: dict[str, PatternSet] = {}
        self.every_update = True

    def began(self, session: Session, step: Step) -> None:
        if self.found or step.verb == "prune":
            raise _FoundError
        name = step.set_name if isinstance(step, Learn) else "train"
        self.patterns[name] = session.patterns(name)
        patterns = len(self.patterns[name])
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
            if self._first is None and np.array_equal(update.before, update.after):
                self.idle = self.idle or [update]
                return
        self.found.append(update)
        if len(self.found) == self._count:
            raise _FoundError


def _passes(update: Update, pattern: int | None) -> list[Pass]:
    """Those to work: of a large batch only one, if possible not all 0."""
    wanted = [one for one in update.passes if pattern in (None, one.pattern + 1)]
    if wanted and update.circuit.has_sequences:
        return _ticks(update.passes, update.passes.index(wanted[0]), pattern is None)
    if len(wanted) <= _PATTERNS:
        return wanted
    return [next((one for one in wanted if one.out[: update.circuit.inputs].any()), wanted[0])]


def _ticks(passes: tuple[Pass, ...], first: int, is_free: bool) -> list[Pass]:
    """A few ticks of a stretch. If the choice `is_free`, its last ones, whose δ need no others."""
    if is_free and len(passes) <= _PATTERNS:
        return list(passes)
    end = next(k for k in range(first, len(passes)) if not passes[k].reached) + 1
    stretch = list(passes[first:end])
    return stretch[-_PATTERNS:] if is_free else stretch[:_PATTERNS]


def learning_scenes(
    study: Study, look: Look, first: int | None, pattern: int | None, count: int
) -> list[Scene]:
    """Updates as they are worked by hand: forward, back, and then weight by weight."""
    finder = _UpdateFinder(first, pattern, count)
    with suppress(_FoundError):
        train_study(study, observer=finder)
    updates = finder.found or finder.idle
    if not updates:
        raise PictureError(
            f"there is no such update to show: training makes {counted(finder.seen, 'update')}",
            study.place,
            "ask for an earlier one, or allow more `epochs`",
        )
    board = Storyboard(study, updates[0].circuit, look)

    def play(shown: Container[int]) -> None:
        for update in updates:
            examples, passes = _examples(board, update), _passes(update, pattern) or _passes(update, None)
            example = WorkedUpdate(update, some=passes, only=examples, shown=shown)
            _go_through(board, example, finder.patterns[update.rule.set_name])
            _change(board, example, examples)

    board.work(play)
    return board.scenes()


def _go_through(board: Storyboard, example: WorkedUpdate, patterns: PatternSet) -> None:
    board.set_parameters(example.update.circuit, example.update.before)
    left: dict[Presented, dict[str, Any]] = {}  # the picture of each tick, for the way back
    for visit in example.visits:
        if visit.returning:
            board.lasting = left[visit.presented]
        else:
            _present(board, example.update, visit.presented.forward, patterns)
        _work(board, visit)
        left[visit.presented] = dict(board.lasting)


def _present(board: Storyboard, update: Update, forward: Forward, patterns: PatternSet) -> None:
    circuit, words = board.circuit, board.setter.words
    rule, p = rule_title(update.rule.name), forward.one.pattern
    when = say(
        "{rule}, epoch {epoch}, pattern {number}", rule=rule, epoch=str(update.epoch + 1), number=str(p + 1)
    )
    heading = [line + plain(pattern_name(patterns, p) + tick_name(forward)) for line in words(when)]
    board.present(heading, forward, {n: forward.out[n] for n in range(circuit.inputs)}, forward.target)
    if circuit.settle and forward.target:
        board.set_outputs({n: forward.out[n] for n in forward.target})
        board.show(words(say("Each output is held at its target")))


def _work(board: Storyboard, visit: Visit) -> None:
    forward, circuit = visit.presented.forward, board.circuit
    for section in visit.sections:
        heading = board.tick_words(forward, section.heading)
        if section.phase == "forward":
            board.go_forward(section.rows, forward, heading)
            continue
        open_ = (~circuit.delayed | forward.one.reached) & (section.phase == "backward")
        for step in board.steps_of(section.rows):
            neurons = neurons_of(step)[:1]
            board.note(step, "δ")
            leaving = board.pairs(np.flatnonzero(np.isin(circuit.source, neurons) & open_))
            board.show(
                heading + board.lines_of(step), active=board.named(neurons), links=leaving, backward=True
            )


def _examples(board: Storyboard, update: Update) -> dict[int, list[int]]:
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
    for run in np.split(order, np.flatnonzero(np.diff(entered[order])) + 1):
        steps.setdefault(board.step_of[entered[run[0]]], []).extend(values[run].tolist())
    return {group[0]: group for group in steps.values()}


def _change(board: Storyboard, example: WorkedUpdate, examples: dict[int, list[int]]) -> None:
    update, circuit, now = example.update, board.circuit, example.update.before.copy()
    sections = {section.phase: section for section in example.change}
    if len(update.passes) > 1:
        board.withdraw_pattern()
    if "strength" in sections:
        _neighbourhood(board, update, sections["strength"])
    gradients = {row.value: row for row in sections["gradient"].rows} if "gradient" in sections else {}
    if "clipping" in sections:
        gradients = _clipping(board, sections["gradient"], sections["clipping"])
    for row in sections["update"].rows if "update" in sections else ():
        summing = row.value in gradients and circuit.kind[row.neuron or 0] != GAUSSIAN  # else g is not δ·x
        summing = summing and "clipping" not in sections
        formulas = ([sections["gradient"].formula] if summing else []) + [sections["update"].formula]
        heading = board.setter.words(say("Update") + ":  " + f"{separator()}  ".join(formulas))
        if (i := row.value) is None:
            board.show(heading + board.lines_of([row]))
            continue
        now[examples[i]] = update.after[examples[i]]
        board.set_parameters(circuit, now)
        lit = board.using(i) if len(examples[i]) == 1 else board.entering(circuit.parameters.neuron[i])
        remark = say("learned as the weight −{threshold}", **letters()) if row.steps[-1].name == "θ" else ""
        rows = [gradients[i], row] if i in gradients else [row]
        board.show(heading + board.lines_of(rows, remark=remark, count=len(examples[i])), **lit)
    board.withdraw_pattern()
    still = np.array_equal(update.before, update.after)
    board.show(board.setter.words(say("Nothing changes") if still else say("The weights after the update")))


def _clipping(board: Storyboard, gradient: Section, clipping: Section) -> dict[int | None, Row]:
    """Every g comes before the length. Gives the rows that shorten them."""
    for row in gradient.rows:
        lit = {} if row.value is None else board.using(row.value)
        board.show(board.setter.words(gradient.heading) + board.lines_of([row]), **lit)
    length, *rows = clipping.rows
    board.show(board.setter.words(clipping.heading) + board.lines_of([length]))
    return {row.value: row for row in rows}


def _neighbourhood(board: Storyboard, update: Update, section: Section) -> None:
    (rates, *rows), strengths = section.rows, update.passes[0].delta / (update.now[0] or 1)
    board.show(board.lines_of([rates]))
    neurons = neurons_of(rows)
    board.lasting["neighbourhood"] = dict(zip(board.named(neurons), strengths[neurons].tolist(), strict=True))
    nearest = sorted({row.steps[0].result.exact: row for row in reversed(rows)}.items())
    for _, row in nearest[:3]:
        lines = board.setter.words(section.heading) + board.lines_of([row])
        board.show(lines, active=board.named(neurons_of([row])))
