"""How each rule that needs no gradient gets to Δw, in words and numbers."""

from collections.abc import Callable
from typing import Any

from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.forward import Forward
from netdsl.arithmetic.worked import Row, Section, stated, worked
from netdsl.learning.competitive import Competitive
from netdsl.learning.delta import Delta
from netdsl.learning.hebb import Hebb
from netdsl.learning.kohonen import Kohonen
from netdsl.learning.perceptron import Perceptron
from netdsl.network.kinds import STEP
from netdsl.terms import ONE, Constant, Number, Sum, Term, exp, square

Wording = Callable[[Changes, list[Forward], Any], list[Section]]


def local_sections(changes: Changes, forwards: list[Forward]) -> list[Section]:
    rule = changes.update.rule
    if type(rule) not in _WORDINGS:
        return [Section("update", "Update", f"Δw as `{rule.name}` gives it", changes.unworded())]
    return _WORDINGS[type(rule)](changes, forwards, rule)


def _learners(changes: Changes) -> list[int]:
    return sorted(set(changes.update.circuit.parameters.neuron[changes.update.free].tolist()))


def _update(changes: Changes, formula: str, terms: Callable[[int, int], list[Term]]) -> Section:
    """`terms` gives the parts of Δw for a value and its neuron: none where nothing changes."""
    update, rows = changes.update, []
    for i in changes.free:
        parts = terms(i, int(update.circuit.parameters.neuron[i]))
        if decay := changes.decay(i):
            parts.append(-Constant(update.rule.rate) * decay)
        if parts:
            rows.append(changes.row(i, [changes.move(i, Sum(parts))]))
    return Section(
        "update", "Update", formula + f" − rate·{changes.decay_formula}" * bool(changes.decay_formula), rows
    )


def _perceptron(changes: Changes, forwards: list[Forward], rule: Perceptron) -> list[Section]:
    (forward,), learners = forwards, set(_learners(changes))
    strength = forward.one.delta
    for row in forward.rows:
        if (n := row.neuron) in learners and n not in forward.silent:
            row.remark = (
                "it should fire" if strength[n] > 0 else "it should not fire" if strength[n] else "right"
            )

    def terms(i: int, n: int) -> list[Term]:
        x = forward.x(i) - changes.ledger.weight(i) if rule.toward else forward.x(i)
        return [Constant(strength[n]) * x] if strength[n] else []

    signs = {"+" if strength[n] > 0 else "−" for n in _learners(changes) if strength[n]}
    formula = (
        f"{'±' if len(signs) > 1 else min(signs)}rate·{'(x − w)' if rule.toward else 'x'}" if signs else "0"
    )
    return [_update(changes, f"Δw = {formula}", terms)]


def _delta(changes: Changes, forwards: list[Forward], rule: Delta) -> list[Section]:
    circuit, sections = changes.update.circuit, []
    misses: dict[int, list[tuple[Number, Forward]]] = {n: [] for n in _learners(changes)}
    for position, forward in enumerate(forwards):
        sections.append(Section("strength", "", "", [], position))
        for n in (n for n in misses if n not in forward.silent):
            bipolar = bool(circuit.kind[n] == STEP) and not forward.target[n].exact
            gap = (-ONE if bipolar else forward.target[n]) - forward.net[n]
            miss = worked("miss", gap, forward.one.delta[n] / rule.rate)
            sections[-1].rows.append(
                forward.row(n, [miss], "target − net" + ", where 0 counts as −1" * bipolar)
            )
            misses[n].append((miss.result, forward))

    def terms(i: int, n: int) -> list[Term]:
        products = [miss * forward.x(i) for miss, forward in misses[n]] + changes.omitted
        return [Constant(rule.rate) * Sum(products)] if products else []

    formula = f"Δw = rate·{'Σ ' * (len(changes.update.passes) > 1)}miss·x"
    return [*sections, _update(changes, formula, terms)]


def _hebb(changes: Changes, forwards: list[Forward], rule: Hebb) -> list[Section]:
    (forward,), rate = forwards, Constant(rule.rate)

    def terms(i: int, n: int) -> list[Term]:
        if n in forward.silent:
            return []
        x, y = forward.x(i), forward.target.get(n, forward.out[n])
        return [rate * y * (x - y * changes.ledger.weight(i)) if rule.oja else rate * x * y]

    formula = "rate·y·(x − y·w)" if rule.oja else "rate·x·y"
    return [
        _update(changes, f"Δw = {formula}, where y is the {'target' if forward.target else 'output'}", terms)
    ]


def _towards(changes: Changes, forward: Forward, strengths: dict[int, Number], name: str) -> Section:
    shrink = changes.update.rule.shrink

    def terms(i: int, n: int) -> list[Term]:
        w = changes.ledger.number(i)
        moves = [strengths[n] * (forward.x(i) - w)] if n in strengths else []
        return [*moves, -Constant(shrink) * Sum([w, *moves])] if shrink and not forward.one.out[n] else moves

    return _update(changes, f"Δw = {name}·(x − w)" + "; the losers then shrink" * bool(shrink), terms)


def _competitive(changes: Changes, forwards: list[Forward], rule: Competitive) -> list[Section]:
    winners: dict[int, Number] = {
        n: Constant(rule.rate) for n in _learners(changes) if forwards[0].one.out[n]
    }
    return [_towards(changes, forwards[0], winners, "rate")]


def _kohonen(changes: Changes, forwards: list[Forward], rule: Kohonen) -> list[Section]:
    (forward,), update = forwards, changes.update
    rate: Term = Constant(rule.rate)
    spread = square(Constant(rule.radius))
    if update.epoch:
        warmth = exp(-Constant(update.epoch) / Constant(rule.cooling))
        rate, spread = rate * warmth, spread * warmth
    now = [worked("rate", rate, update.now[0]), worked("σ²", spread, update.now[1])]
    rows, strengths = [Row(None, now, "cooling, by the epochs that are over" * bool(update.epoch))], {}
    for n in _learners(changes):
        d = stated("d", forward.one.blame[n])
        formula = now[0].result * exp(-square(d.result) / now[1].result)
        strength = worked("strength", formula, forward.one.delta[n])
        rows.append(forward.row(n, [d, strength]))
        strengths[n] = strength.result
    heading = "strength = rate·e^(−d²/σ²), at d steps from the winner"
    return [
        Section("strength", "Neighbourhood", heading, rows),
        _towards(changes, forward, strengths, "strength"),
    ]


_WORDINGS: dict[type, Wording] = {
    Perceptron: _perceptron,
    Delta: _delta,
    Hebb: _hebb,
    Competitive: _competitive,
    Kohonen: _kohonen,
}
