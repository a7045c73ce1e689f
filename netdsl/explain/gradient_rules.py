"""How each gradient rule gets from g to Δw, in words and numbers."""

from collections.abc import Callable
from typing import Any

from netdsl.arithmetic.backward import Backward
from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.worked import Row, Section, Worked, decisive, stated, worked
from netdsl.learning.adam import Adam
from netdsl.learning.backprop import Backprop
from netdsl.learning.conjugate_gradient import ConjugateGradient
from netdsl.learning.quickprop import Quickprop
from netdsl.learning.rprop import Rprop
from netdsl.learning.supersab import GROWTH, Supersab
from netdsl.network.kinds import GAUSSIAN
from netdsl.terms import (
    OMITTED,
    ONE,
    ZERO,
    Constant,
    Number,
    Sum,
    Term,
    call,
    claim,
    exp,
    power,
    size_of,
    square,
)

Gradients = dict[int, Worked]  # by value
Wording = Callable[[Changes, Gradients, Any], tuple[str, list[Row]]]  # gives the formula and the rows

_LAST_G: dict[type, int] = {Rprop: 1, Supersab: 1, Quickprop: 0}  # where a rule remembers g′
_FIRST, _KEPT, _TURNED = "g or g′ is 0", "same sign", "sign turned"


def gradient_sections(changes: Changes, backwards: list[Backward]) -> list[Section]:
    update, circuit = changes.update, changes.update.circuit
    gradients = {i: _gradient(changes, backwards, i) for i in changes.free}
    formula, rows = _WORDINGS.get(type(update.rule), _unknown)(changes, gradients, update.rule)
    total, decay = "Σ " * (len(update.passes) > 1), changes.decay_formula
    heading = f"g = {total}δ·x" + f" + {decay}" * bool(decay)
    if GAUSSIAN in circuit.kind[circuit.parameters.neuron[update.free]]:
        heading += f". For a centre it is {total}δ·2·(w − x), and for a width {total}δ·(−2·net/σ)"
    first = [
        Row(changes.ledger.symbol(i), [g], "", int(circuit.parameters.neuron[i]), i)
        for i, g in gradients.items()
    ]
    if type(update.rule) in _LAST_G:
        for i, row in zip(gradients, first, strict=True):
            last = changes.ledger.earlier("g", i, update.memory_before[_LAST_G[type(update.rule)]][i])
            row.steps += [Worked("g′", last, last)] * bool(last.exact)
    return [Section("gradient", "Gradient", heading, first), Section("update", "Update", formula, rows)]


def _gradient(changes: Changes, backwards: list[Backward], i: int) -> Worked:
    update, decay = changes.update, changes.decay(i)
    terms = [*(backward.gradient(i) for backward in backwards), *changes.omitted, decay]
    formula = Sum(filter(None, terms))
    if update.gradient is None:
        return worked("g", formula)
    g = update.gradient[i] + (update.share * 2.0 * update.rule.decay * update.before[i] if decay else 0.0)
    magnified = not isinstance(update.rule, Backprop)  # the others may make a whole step of the tiniest g
    return changes.ledger.remember(decisive("g", formula, g) if magnified else worked("g", formula, g), i, g)


def _unknown(changes: Changes, gradients: Gradients, rule: Any) -> tuple[str, list[Row]]:
    return f"Δw as `{rule.name}` gives it", changes.unworded()


def _recall(changes: Changes, i: int, *letters: str) -> list[Number]:
    memory = changes.update.memory_before
    return [
        changes.ledger.earlier(letter, i, array[i]) for letter, array in zip(letters, memory, strict=True)
    ]


def _stored(changes: Changes, i: int, slot: int, name: str, formula: Term) -> Worked:
    """A line whose result the rule keeps in its memory."""
    value = changes.update.memory_after[slot][i]
    return changes.ledger.remember(worked(name, formula, value), i, value)


def _trend(g: Number, last: Number) -> str:
    product = g.exact * last.exact
    return _KEPT if product > 0 else _TURNED if product < 0 else _FIRST


def _backprop(changes: Changes, gradients: Gradients, rule: Backprop) -> tuple[str, list[Row]]:
    rate: Number = Constant(rule.rate)
    rows = []
    if rule.cooling:
        warmth = exp(-Constant(changes.update.epoch) / Constant(rule.cooling))
        cooled = worked(
            "rate", rate * warmth, changes.update.now, remark="cooling, by the epochs that are over"
        )
        rate, rows = cooled.result, [Row(None, [cooled])]
    for i, g in gradients.items():
        plain = -rate * g.result
        if rule.momentum:
            move = _stored(
                changes, i, 0, "Δw", plain + Constant(rule.momentum) * _recall(changes, i, "Δw")[0]
            )
        else:
            move = changes.move(i, plain)
        rows.append(changes.row(i, [move]))
    return "Δw = −rate·g" + " + momentum·Δw′" * bool(rule.momentum), rows


def _rprop(changes: Changes, gradients: Gradients, rule: Rprop) -> tuple[str, list[Row]]:
    rows = []
    for i, g in gradients.items():
        last_step, last_g = _recall(changes, i, "Δ", "g")
        if last_step.exact == rule.remembers()[0]:
            last_step = Constant(last_step.exact)
        trend = _trend(g.result, last_g)
        size: Term = last_step
        if trend == _KEPT:
            size = _at_most(last_step * Constant(rule.up), Constant(rule.max_step))
        elif trend == _TURNED:
            size = last_step * Constant(rule.down)
            size = call("max", size, Constant(rule.min_step)) if size.exact < rule.min_step else size
        step = _stored(changes, i, 0, "Δ", size)
        if trend != _TURNED:
            move = changes.move(i, -call("sign", g.result) * step.result)
        else:
            move = changes.move(i, call("sign", last_g) * last_step if rule.backtrack else ZERO)
        rows.append(changes.row(i, [step, move], _verdict(trend, last_g, rule.backtrack)))
    return "Δw = −sign(g)·Δ. Δ grows while g keeps the sign of g′; a turn shrinks it, and clears g′", rows


def _verdict(trend: str, last_g: Number, undone: bool) -> str:
    if trend == _TURNED:
        return f"{trend}: {'undo' if undone else 'wait'}"
    return trend if trend == _KEPT else "g is 0" if last_g.exact else "no g′"


def _at_most(term: Term, bound: Term) -> Term:
    return call("min", term, bound) if term.exact > bound.exact else term


def _supersab(changes: Changes, gradients: Gradients, rule: Supersab) -> tuple[str, list[Row]]:
    rows = []
    for i, g in gradients.items():
        last_rate, last_g, last_move = _recall(changes, i, "rate", "g", "Δw")
        if last_rate.exact == rule.rate:
            last_rate = Constant(rule.rate)
        trend = _trend(g.result, last_g)
        size: Term = last_rate
        if trend == _KEPT:
            size = _at_most(last_rate * Constant(rule.up), Constant(GROWTH) * Constant(rule.rate))
        elif trend == _TURNED:
            size = last_rate * Constant(rule.down)
        rate = _stored(changes, i, 0, "rate", size)
        if trend == _TURNED:
            move = changes.move(i, -last_move)
        else:
            move = _stored(changes, i, 2, "Δw", -rate.result * g.result + Constant(rule.momentum) * last_move)
        rows.append(changes.row(i, [rate, move], _verdict(trend, last_g, True)))
    return (
        "Δw = −rate·g + momentum·Δw′. A rate grows while g keeps the sign of g′; a turn shrinks it",
        rows,
    )


def _quickprop(changes: Changes, gradients: Gradients, rule: Quickprop) -> tuple[str, list[Row]]:
    rows, mu = [], Constant(rule.max_growth)
    for i, gradient in gradients.items():
        g, (last_g, last_move) = gradient.result, _recall(changes, i, "g", "Δw")
        steep = claim(size_of(g), ">", size_of(last_g) * mu / (ONE + mu))
        terms, reason, words = [], None, ["no last move" if not last_move.exact else "g has not changed"]
        if last_move.exact and _trend(g, last_g) == _KEPT and steep.exact:
            terms, reason, words = [mu * last_move], steep, ["the most growth"]
        elif last_move.exact and g.exact != last_g.exact:
            terms, words = [last_move * g / (last_g - g)], ["the parabola's lowest point"]
        if last_move.exact == 0 or -g.exact * last_move.exact > 0:
            terms.append(-Constant(rule.rate) * g)
            words.append("and still downhill" if last_move.exact else "so plain descent")
        move = _stored(changes, i, 1, "Δw", Sum(terms))
        move.reason = reason
        rows.append(changes.row(i, [move], ", ".join(words)))
    return "Δw = Δw′·g/(g′ − g), at most max_growth·Δw′. Add −rate·g while that leads the same way", rows


def _adam(changes: Changes, gradients: Gradients, rule: Adam) -> tuple[str, list[Row]]:
    t, betas = Constant(changes.update.number + 1), (Constant(rule.beta1), Constant(rule.beta2))
    c1, c2 = (
        worked(name, ONE - power(beta, t), 1 / correction)
        for name, beta, correction in zip(("c₁", "c₂"), betas, changes.update.now, strict=True)
    )
    rows = [Row(None, [c1, c2], f"update number {t}")]
    for i, g in gradients.items():
        last_m, last_v = _recall(changes, i, "m", "v")
        m = _stored(changes, i, 0, "m", betas[0] * last_m + (ONE - betas[0]) * g.result)
        v = _stored(changes, i, 1, "v", betas[1] * last_v + (ONE - betas[1]) * square(g.result))
        spread = call("√", v.result / c2.result) + Constant(rule.epsilon)
        rows.append(
            changes.row(i, [m, v, changes.move(i, -Constant(rule.rate) * (m.result / c1.result) / spread)])
        )
    return "Δw = −rate·(m/c₁)/(√(v/c₂) + epsilon). m and v are running means of g and g²", rows


def _conjugate(changes: Changes, gradients: Gradients, rule: Any) -> tuple[str, list[Row]]:
    distance, share = changes.update.now
    last = {i: _recall(changes, i, "g", "d") for i in gradients}
    beta = stated("β", 0, remark="the first direction is straight downhill")
    if changes.update.epoch:
        rest = [OMITTED] * (len(gradients) < int(changes.update.free.sum()))
        rise = Sum([*(g.result * (g.result - last[i][0]) for i, g in gradients.items()), *rest])
        ratio = rise / Sum([*(square(last_g) for last_g, _ in last.values()), *rest])
        beta = stated("β", 0, remark="the last direction is of no more use")
        if share or ratio.exact <= 0:
            beta = worked("β", ratio if share else call("max", ZERO, ratio), share)
    alpha = stated("α", distance, remark="found by searching along d")
    rows = [Row(None, [beta]), Row(None, [alpha])]
    for i, g in gradients.items():
        d = _stored(changes, i, 1, "d", -g.result + beta.result * last[i][1] if share else -g.result)
        rows.append(changes.row(i, [d, changes.move(i, alpha.result * d.result)]))
    return "β = Σ g·(g − g′)/Σ g′², d = −g + β·d′, Δw = α·d", rows


_WORDINGS: dict[type, Wording] = {
    Backprop: _backprop,
    Rprop: _rprop,
    Supersab: _supersab,
    Quickprop: _quickprop,
    Adam: _adam,
    ConjugateGradient: _conjugate,
}
