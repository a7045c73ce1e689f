"""A variant worked through: its arithmetic, and whether it makes a fair exercise."""

from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from netdsl.arithmetic.forward import Forward, forwards_of
from netdsl.arithmetic.ledger import Ledger, Told
from netdsl.arithmetic.settling import WorkedSettling
from netdsl.arithmetic.worked import rows_in, settle, steps_in
from netdsl.arrays import Mask
from netdsl.engine.trace import Update
from netdsl.errors import DivergenceError
from netdsl.exercises.drift import DUST, Drift, decimals, likeness
from netdsl.exercises.paper import Answer
from netdsl.exercises.symbols import Symbols, figure
from netdsl.exercises.variants import Question
from netdsl.explain.forward import worked_runs
from netdsl.explain.update import WorkedUpdate
from netdsl.learning.gradient import GradientRule
from netdsl.limits import SHEET_ROWS
from netdsl.network.kinds import MAX, WINNER
from netdsl.steps.competition import Competition
from netdsl.steps.session import Observer
from netdsl.studies.choosing import data_of
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.training import train_study
from netdsl.terms import Number

_VISIBLE = 5  # units of the last decimal; a smaller move is hard to tell from rounding
_VAGUEST = 0.03  # how far rounding may lead from a result, for each 10 of its size
_LARGEST = 1e4  # a result beyond this is a sign of runaway learning


class UnsuitableError(Exception):
    """Why a variant is drawn again, and what the user might do if all are like it."""

    def __init__(self, reason: str, fix: str) -> None:
        self.reason, self.fix = reason, fix


class _EnoughError(Exception):
    """Ends the training early."""


class _Collector(Observer):
    every_update = True

    def __init__(self, wanted: int | None) -> None:
        self._wanted = wanted
        self.updates: list[Update] = []

    def updated(self, update: Update) -> None:
        if update.applied:
            self.updates.append(update)
        if len(self.updates) == self._wanted:
            raise _EnoughError
        if sum(len(one.passes) for one in self.updates) > SHEET_ROWS.most:
            raise UnsuitableError(f"the table has over {SHEET_ROWS.most} rows", "end it with `--updates N`")


class Working:
    """Raises UnsuitableError for a variant that teaches nothing, or whose answers hang on rounding."""

    def __init__(self, study: Study, question: Question) -> None:
        runner = Runner(study)
        self.study, self.circuit, self.patterns = study, runner.circuit, data_of(study).sets["train"]
        self.ask, self.symbols = question.ask, Symbols(self.circuit)
        self.updates: list[Update] = []
        self.examples: list[WorkedUpdate] = []  # one for each update
        self.settling: WorkedSettling | None = None
        if question.ask == "settling":
            self.settling = self._settling(runner, question)
            self.forwards: list[Forward] = [self.settling]
            self.sections = self.settling.sections
        elif question.ask == "forward":
            ledger = Ledger(self.circuit, self.circuit.written)
            self.forwards = forwards_of(ledger, runner.passes(self.patterns))
            self.sections = [section for forward in self.forwards for section in forward.sections]
            settle(self.sections)
        else:
            told: Told = {}
            self.updates = self._updates(question)
            for update in self.updates:
                self.examples.append(example := WorkedUpdate(update, told))
                list(example.ledger.news(example.sections))  # so that a number keeps its digits
            self.forwards = [one.forward for example in self.examples for one in example.patterns]
            self.sections = [section for example in self.examples for section in example.sections]
        self._results: dict[int, Number] = {}
        for step in steps_in(self.sections):
            if not abs(step.result.exact) < _LARGEST:
                raise UnsuitableError("the numbers grow too large", "use a lower rate, or smaller numbers")
            self._results.setdefault(likeness(step.result.exact), step.result)
        self._refuse_dead_layers()
        self.drift = Drift(self.sections)
        is_vague = any(map(self._is_vague, self._results.values()))
        if is_vague or any(map(self._is_close_call, self.forwards)) or self._hangs_on_a_sign():
            raise UnsuitableError(
                f"working with {decimals()} decimals could tip a decision or spoil a result",
                f"change a weight or a pattern, or ask for more: `notation: digits {decimals() + 2}`",
            )

    @property
    def rule(self) -> Any:
        """That of the updates, with its defaults filled in."""
        return self.updates[0].rule if self.updates else None

    @property
    def free(self) -> Mask:
        return self.updates[0].free

    @property
    def in_batches(self) -> bool:
        return any(len(update.passes) > 1 for update in self.updates)

    @property
    def shows_targets(self) -> bool:
        return self.patterns.targets is not None and not isinstance(self.rule, Competition)

    def asks_for_gradients(self, update: Update) -> bool:
        """Otherwise g is just δ·x, and gets no box of its own."""
        rule, has_sums = self.rule, len(update.passes) > 1 or not self.circuit.parameters.one_each
        return isinstance(rule, GradientRule) and (rule.magnifies or bool(rule.clip) or has_sums)

    def _settling(self, runner: Runner, question: Question) -> WorkedSettling:
        settling = next(worked_runs(runner, self.patterns)).forward
        assert isinstance(settling, WorkedSettling)
        if len(settling.ticks) * len(settling.neurons) > SHEET_ROWS.most:
            fix = "use a smaller network, or stop it sooner, as with `settle: ticks 3`"
            raise UnsuitableError(f"it takes over {SHEET_ROWS.most} turns to settle", fix)
        if not settling.settled.ticks and question.input is None and question.pattern is None:
            raise UnsuitableError("no neuron changes", "give a pattern to start from with `--input`")
        return settling

    def _updates(self, question: Question) -> list[Update]:
        collector = _Collector(question.updates)
        try:
            with suppress(_EnoughError):
                train_study(self.study, observer=collector)
        except DivergenceError:
            raise UnsuitableError("learning diverges", "use a lower rate") from None
        updates, parameters = collector.updates, self.circuit.parameters
        moved = np.zeros(len(parameters), bool)
        for update in updates:
            moved |= np.abs(update.after - update.before) >= _VISIBLE * 10.0 ** -decimals()
        fix = "start at another `--pattern`, ask for more `--updates`, or raise the rate"
        if not moved.any():
            raise UnsuitableError("no weight moves enough to be seen", fix)
        if question.ask == "update" and len(updates) != question.updates:
            raise UnsuitableError("the rule stops before the last update", "ask for fewer `--updates`")
        layers = self.circuit.layer[parameters.neuron]
        if set(layers[updates[0].free]) - set(layers[moved]):
            raise UnsuitableError("a whole layer learns nothing", fix)
        return updates

    def _refuse_dead_layers(self) -> None:
        """A gate that stays off has given an answer, and is not dead."""
        circuit = self.circuit
        alive = ~circuit.smooth | np.any([np.abs(one.one.out) > DUST for one in self.forwards], axis=0)
        alive[circuit.outputs] |= circuit.linear[circuit.outputs] | bool(self.updates)
        if not circuit.settle and set(circuit.layer) - set(circuit.layer[alive]):
            raise UnsuitableError("a whole layer is dead", "change its weights, or take another `--pattern`")

    def _is_vague(self, result: Number) -> bool:
        return self.drift.of(result) > _VAGUEST * max(1, abs(result.exact) / 10)

    def _is_close_call(self, forward: Forward) -> bool:
        circuit, one, drift = self.circuit, forward.one, self.drift.of
        for row in forward.rows:
            if (n := row.neuron) is None or not (first := row.steps[0]).formula:
                continue
            if circuit.kind[n] == MAX:
                arriving = sorted(first.numbers(), key=lambda number: -number.exact)
                if any(arriving[0].exact - x.exact < drift(arriving[0]) + drift(x) for x in arriving[1:]):
                    return True
            decides = circuit.kinds[n].kinked or not (circuit.smooth[n] or circuit.kind[n] == WINNER)
            if decides and first.name in ("net", "count") and self.drift.may_turn(first.result):
                return True
        for pool in circuit.blocks:
            for a, b in combinations(pool if circuit.kind[pool.start] == WINNER else (), 2):
                blur = drift(forward.net[a]) + drift(forward.net[b]) + DUST
                if one.out[a] != one.out[b] and 0 < abs(one.net[a] - one.net[b]) <= blur:
                    return True
        return False

    def _hangs_on_a_sign(self) -> bool:
        """For the rules that make a whole step of the tiniest g."""
        if not (isinstance(self.rule, GradientRule) and self.rule.magnifies):
            return False
        rows = rows_in(self.sections, "gradient", "clipping")
        return any(self.drift.may_turn(row.steps[0].result) for row in rows)

    def answer(self, name: str, result: Number | float) -> Answer:
        """With the digits that the working gives this value."""
        if not isinstance(result, Number):
            value = result if abs(result) > DUST else 0.0
            worked = self._results.get(likeness(value)) if value else None
            result = Number(np.copysign(worked.exact, value), worked.places) if worked else Number(value)
        return Answer(name, result.exact, self.drift.tolerance(result), figure(result))
