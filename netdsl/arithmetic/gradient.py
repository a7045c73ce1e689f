"""From the δ of an update's patterns to the g that the rule gets: summed, clipped, and with penalties."""

from dataclasses import replace

import numpy as np

from netdsl.arithmetic.backward import ways_back
from netdsl.arithmetic.changes import Changes
from netdsl.arithmetic.symbols import notated
from netdsl.arithmetic.worked import Row, Section, Worked, decisive, worked
from netdsl.network.kinds import GAUSSIAN
from netdsl.style import notation, say
from netdsl.terms import OMITTED, ZERO, Constant, Sum, Term, call, square


def gradient_sections(changes: Changes) -> list[Section]:
    """The way back for each pattern, and the gradient. Fills in the `slopes` and the `gradients`."""
    update = changes.update
    backwards = ways_back(changes.forwards, update.free, update.rule.flat_spot or 0.0)
    for i in changes.free:
        parts = (part for backward in backwards for part in backward.slopes(changes.uses[i]))
        changes.slopes[i] = Sum([*parts, *changes.omitted])
    sections = [replace(backward.section, pattern=p) for p, backward in enumerate(backwards)]
    rows = [_row(changes, i, _gradient(changes, i)) for i in changes.free]
    sections.append(Section("gradient", say("Gradient"), _heading(changes), rows))
    return [*sections, _clipping(changes)] if changes.clip else sections


def trains_gaussians(changes: Changes) -> bool:
    circuit = changes.update.circuit
    return GAUSSIAN in circuit.kind[circuit.parameters.entered_by(changes.update.free)]


def _row(changes: Changes, i: int, g: Worked) -> Row:
    changes.gradients[i] = g.result
    return Row(changes.ledger.symbol(i), [g], "", changes.neuron(i), i)


def _heading(changes: Changes) -> str:
    delta = ("−" if notation().downhill else "") + ("Σ δ" if changes.has_sums else "δ")
    formula = " + ".join([f"{delta}·x", *(() if changes.clip else changes.penalty_formulas)])
    heading = notated(f"g = {changes.averaged_formula(formula)}")
    if not trains_gaussians(changes):
        return heading
    centre, width = notated(f"{delta}·2·(w − x)"), notated(f"{delta}·(−2·net/σ)")
    return f"{heading}. " + say(
        "For a centre it is {centre}, and for a width {width}", centre=centre, width=width
    )


def _gradient(changes: Changes, i: int) -> Worked:
    """With `clip`, the penalties come later."""
    slope, penalties = changes.slopes[i], [] if changes.clip else changes.penalties(i)
    is_turned = notation().downhill and slope.parts != [ZERO]
    parts = [-slope] if is_turned else slope.parts
    return _found(changes, i, changes.averaged(Sum([*parts, *penalties])), 1.0, penalties)


def _found(changes: Changes, i: int, formula: Term, factor: float, penalties: list[Term]) -> Worked:
    update = changes.update
    if update.gradient is None:
        return worked("g", formula)
    g = (factor * update.gradient[i] + sum(term.exact for term in penalties)) / changes.count
    return changes.ledger.remember((decisive if update.rule.magnifies else worked)("g", formula, g), i, g)


def _clipping(changes: Changes) -> Section:
    update, clip = changes.update, Constant(changes.clip)
    assert update.gradient is not None
    squares = [square(g) for g in changes.gradients.values()]
    if len(squares) < np.count_nonzero(update.free):
        squares.append(OMITTED)
    size = float(np.linalg.norm(update.gradient[update.free])) / changes.count
    length, is_long = worked("length", call("√", Sum(squares)), size), update.shortened < 1
    if is_long:
        rows = [Row(None, [length], say("longer than {clip}, so it is shortened", clip=clip))]
    else:
        rows = [Row(None, [length], say("no longer than {clip}", clip=clip))]
    for i, g in list(changes.gradients.items()):
        penalties = changes.penalties(i)
        if is_long or penalties:
            parts = [g * clip / length.result if is_long else g]
            parts += [changes.averaged(Sum(penalties))] if penalties else []
            rows.append(_row(changes, i, _found(changes, i, Sum(parts), update.shortened, penalties)))
    formula = "g·clip/length" if is_long else "g"
    if changes.penalty_formulas:
        formula += " + " + changes.averaged_formula(" + ".join(changes.penalty_formulas))
    rule = "length = √(Σ g²)" + ("" if formula == "g" else f";  g ← {formula}")
    return Section("clipping", say("Clipping"), notated(rule), rows)
