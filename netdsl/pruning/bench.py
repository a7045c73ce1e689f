"""Where smaller versions of a network are tried out: wired, retrained, scored, and kept or not."""

from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from netdsl.arithmetic.numbers import number
from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import counted, listed, percent
from netdsl.learning.least_squares import LeastSquares
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Score, Session
from netdsl.steps.step import Outcome, Step, Stop
from netdsl.steps.targets import correct_margin
from netdsl.steps.tries import Try
from netdsl.style import language, letter, localized, say, say_count, separated

Retraining = Iterative | LeastSquares


def leading_to_outputs(circuit: Circuit, links: Mask | None = None) -> Mask:
    """The neurons that can change an output: by these links, by vetoes, as rivals, or as a `start`."""
    leading = circuit.reach(circuit.outputs, backward=True, links=links, vetoes=True)
    remembered = circuit.delayed & leading[circuit.target] & (True if links is None else links)
    starts = (circuit.nodes[n].get("start") for n in np.unique(circuit.source[remembered]))
    leading[circuit.numbers(start for start in starts if isinstance(start, str))] = True
    return leading


def with_sharers(circuit: Circuit, links: Mask | Ints) -> Mask:
    """These links, and all that share a weight with one of them."""
    weights = np.zeros(len(circuit.parameters), bool)
    weights[circuit.parameters.of_link[links]] = True
    return weights[circuit.parameters.of_link]


def one_for_each_weight(circuit: Circuit, links: Mask) -> Mask:
    """A shared weight's first link stands for all of them."""
    parameters = circuit.parameters
    return links & (parameters.link[parameters.of_link] == np.arange(circuit.links))


def in_use(circuit: Circuit, links: Mask) -> Mask:
    """Those of these links whose weight can change an output."""
    return links & with_sharers(circuit, links & leading_to_outputs(circuit, links)[circuit.target])


def arrow(circuit: Circuit, link: int) -> str:
    return "~>" if circuit.delayed[link] else "->"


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
    last: Version  # that was kept

    def __init__(self, session: Session, set_name: str, rules: list[Retraining]) -> None:
        self.session, self.set_name = session, set_name
        self.whole, self._unset = session.circuit, session.unset.copy()
        self._rules = [(rule, rule.trains(session)) for rule in rules]
        everything = np.ones(self.whole.links, bool)
        self.first = Version(everything, session.values.copy(), self.whole.links, *self._scores())
        self.rounds, self.notes, self.history = 0, list[str](), list[float]()
        self.memory: Any = None  # what the method carries from round to round; it is replaced, never changed
        self._curve: list[dict[str, Any]] = []
        self._order: list[Ints] = []
        self.keep(self.first, np.empty(0, np.int64))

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
        if rule.until is None and not rule.penalizes_weights:
            # Else the weights would grow from removal to removal, with nothing left to learn.
            margin = replace(rule, epochs=None).nothing_left(session)
        retraining = Try(rule, session, free, margin)
        while not retraining.stopped:
            retraining.advance(rule.epochs or 0, False)
        return list(retraining.history)

    def value_changed(self, i: int) -> None:
        """The network as the session now has it takes the place of the last version."""
        values, (score, error) = self.last.values.copy(), self._scores()
        kept = np.flatnonzero(self.whole.parameters.kept_with(self.last.kept))
        values[kept], self._unset[kept[i]] = self.session.values, False
        self.last, self.memory = replace(self.last, values=values, score=score, written_error=error), None

    def copy(self, session: Session) -> Self:
        twin = copy(self)
        twin.session, twin._unset, twin.notes = session, self._unset.copy(), self.notes[:]
        twin.history, twin._curve, twin._order = self.history[:], self._curve[:], self._order[:]
        return twin

    def keep(self, version: Version, removed: Ints) -> None:
        self.last = version
        self._order.append(removed)
        self.history += version.history
        score = version.score
        self._curve.append({"links": version.links, "error": score.error, "accuracy": score.accuracy})

    def outcome(self, step: Step, stopped: Stop) -> Outcome:
        whole, kept = self.whole, self.last.kept
        order = np.array(list(dict.fromkeys(np.concatenate(self._order).tolist())), np.int64)
        order = order[~kept[order]]
        ends = zip(order.tolist(), whole.source[order].tolist(), whole.target[order].tolist(), strict=True)
        removed = [f"{whole.names[a]} {arrow(whole, link)} {whole.names[b]}" for link, a, b in ends]
        idle = np.flatnonzero(~leading_to_outputs(whole, kept))
        inputs = [whole.names[n] for n in idle if n < whole.inputs]
        hidden = [whole.names[n] for n in idle if n >= whole.inputs]
        notes = [f"Removed {len(removed):,} of {counted(whole.links, 'link')}.", *self.notes]
        if inputs:
            notes.append(f"Inputs with no path to an output: {listed(inputs)}.")
        if hidden:
            notes.append(f"Hidden neurons with no path to an output: {listed(hidden)}.")
        details = {"removed": removed, "curve": self._curve, "idle_inputs": inputs, "idle_hidden": hidden}
        return Outcome(step, stopped, self.history, notes, details)


def standing(version: Version) -> str:
    """Its size and its score, in words."""
    error, accuracy = version.score.error or 0.0, version.score.accuracy
    parts = [
        say_count("{count} link left", "{count} links left", version.links),
        f"{letter('error')} = {number(error)}",
    ]
    if accuracy is not None:
        share = language().percent_pattern.replace("#", localized(percent(accuracy).removesuffix("%")))
        parts.append(say("accuracy {percent}", percent=share))
    return separated(parts)
