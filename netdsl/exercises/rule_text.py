"""States each learning rule's formula, with its numbers."""

from collections.abc import Callable

import numpy as np

from netdsl.errors import UsageError, listed
from netdsl.exercises.mathematics import Formula
from netdsl.exercises.paper import Words
from netdsl.exercises.symbols import figure, general, listing
from netdsl.exercises.working import Working
from netdsl.kernel import is_built_in
from netdsl.learning import RULES
from netdsl.learning.supersab import GROWTH
from netdsl.network.kinds import GAUSSIAN, STEP
from netdsl.options import in_force
from netdsl.steps.competition import grid_places, pools
from netdsl.steps.step import Step
from netdsl.style import notation, say, say_parts, separator

_STATED_OPTIONS = """on only epochs until patience restarts order online batch mean decay flat_spot
    rate momentum cooling toward oja step max_step min_step up down backtrack
    through_time clip max_growth beta1 beta2 epsilon radius shrink"""

Statement = tuple[Words, list[Words]]  # a title, and lines


def refuse_unstated_rule(step: Step) -> None:
    if step.verb != "learn" or step.name not in STATEMENTS or not is_built_in(type(step)):
        raise step.refuse(
            "makes no updates that a sheet could state for working by hand",
            f"`--ask forward` suits any network; or give `--learn` one of {listed(STATEMENTS, len(RULES))}",
        )
    if unknown := [word for word in in_force(step) if word not in _STATED_OPTIONS.split()]:
        raise UsageError(f"an exercise cannot state `{unknown[0]}`", step.place, "leave that option out")


def _rate(working: Working) -> Formula:
    return general("{rate} = {value}", value=working.rule.rate)


def _cooled(working: Working, *names: str) -> list[Words]:
    if not (working.rule.cooling and working.updates[-1].epoch):
        return []
    fields = {
        "t": general("t"),
        "values": listing(map(general, names)),
        "factor": general("e^(−t/{T})", T=working.rule.cooling),
    }
    return [say_parts("After {t} whole epochs, multiply {values} by {factor}.", **fields)]


def _when(condition: str, *results: str, **numbers: float) -> Words:
    words: list[str | Formula] = []
    for result in results:
        words += [separator(), general(result.replace(", ", separator()), **numbers)]
    fields: dict[str, Words] = {"condition": [general(condition, **numbers)], "results": words[1:]}
    parts = say_parts("If {condition}: {results}", **fields)
    return [word for part in parts for word in ([part] if isinstance(part, str) else part)]


def _perceptron(working: Working) -> Statement:
    move = "{rate}·(x_j − {wij})" if working.rule.toward else "{rate}·x_j"
    title = say_parts(
        "The perceptron rule, with {rate}, compares each output with its target {y}:",
        rate=_rate(working),
        y=general("{y}_i"),
    )
    return title, [
        _when("{o}_i < {y}_i", f"Δ{{wij}} = {move}"),
        _when("{o}_i > {y}_i", f"Δ{{wij}} = −{move}"),
        _when("{o}_i = {y}_i", "Δ{wij} = 0"),
    ]


def _delta(working: Working) -> Statement:
    change, circuit = general("Δ{wij} = {rate}·({y}_i − {net}_i)·x_j"), working.circuit
    lines: list[Words] = [[change]]
    if working.in_batches and vars(working.rule).get("mean"):
        lines = [say_parts("{change}, averaged over the patterns of an update", change=change)]
    elif working.in_batches:
        lines = [say_parts("{change}, summed over the patterns of an update", change=change)]
    if gates := [n for n in circuit.outputs.tolist() if circuit.kind[n] == STEP]:
        lines.append(
            say_parts("For {neurons}, a target of 0 counts as −1.", neurons=working.symbols.neurons(gates))
        )
    return say_parts(
        "The delta rule, with {rate} and the target {y}:", rate=_rate(working), y=general("{y}_i")
    ), lines


def _hebb(working: Working) -> Statement:
    is_taught = bool(working.updates[0].passes[0].target.size)
    y = general("{y}_i" if is_taught else "{o}_i")
    change = "Δ{wij} = {rate}·{end}·(x_j − {end}·{wij})" if working.rule.oja else "Δ{wij} = {rate}·x_j·{end}"
    line: Words = [general(change, end=y)]
    if is_taught:
        line = say_parts("{change}, where {y} is the target", change=general(change, end=y), y=y)
    if working.rule.oja:
        return say_parts("Oja's rule, with {rate}:", rate=_rate(working)), [line]
    return say_parts("Hebb's rule, with {rate}:", rate=_rate(working)), [line]


def _earlier() -> Words:
    return [say("A prime marks the value from the update before; at the start it is 0.")]


def _backprop(working: Working) -> Statement:
    rule, change = working.rule, general("Δ{w} = −{rate}·g")
    if not (
        any(map(working.asks_for_gradients, working.updates))
        or rule.decay
        or GAUSSIAN in working.circuit.kind
    ):
        change = general(f"Δ{{wij}} = −{{rate}}·g = {'' if notation().downhill else '−'}{{rate}}·δ_i·x_j")
    lines: list[Words] = [[change]]
    if rule.momentum:
        momentum = general("{momentum} = {value}", value=rule.momentum)
        change = general("Δ{w} = −{rate}·g + {momentum}·Δ{w}′")
        lines = [say_parts("{change}, with {value}", change=change, value=momentum), _earlier()]
    return say_parts("Backpropagation, with {rate}:", rate=_rate(working)), lines + _cooled(working, "{rate}")


def _rprop(working: Working) -> Statement:
    rule, move = working.rule, "Δ{w} = −sign(g)·Δ"
    undo = "Δ{w} = −Δ{w}′" if rule.backtrack else "Δ{w} = 0"
    title = say_parts(
        "RPROP gives each weight a step of its own, at first {step}:",
        step=general("Δ = {first}", first=rule.remembers().step),
    )
    return title, [
        _when("g·g′ > 0", "Δ ← min({up}·Δ, {most})", move, up=rule.up, most=rule.max_step),
        _when("g·g′ < 0", "Δ ← max({down}·Δ, {least})", undo, "g ← 0", down=rule.down, least=rule.min_step),
        _when("g·g′ = 0", move),
        _earlier(),
    ]


def _supersab(working: Working) -> Statement:
    rule, move = working.rule, "Δ{w} = −{rate}·g + {share}·Δ{w}′"
    title = say_parts("SuperSAB gives each weight a rate of its own, at first {rate}:", rate=_rate(working))
    most = float(f"{GROWTH * rule.rate:.12g}")
    return title, [
        _when(
            "g·g′ > 0", "{rate} ← min({up}·{rate}, {most})", move, up=rule.up, most=most, share=rule.momentum
        ),
        _when("g·g′ < 0", "{rate} ← {down}·{rate}", "Δ{w} = −Δ{w}′", down=rule.down),
        _when("g·g′ = 0", move, share=rule.momentum),
        _earlier(),
        say_parts("After {turn}, both are 0 again.", turn=general("g·g′ < 0")),
    ]


def _quickprop(working: Working) -> Statement:
    title = say_parts(
        "Quickprop, with {rate} and {growth}:",
        rate=_rate(working),
        growth=general("μ = {mu}", mu=working.rule.max_growth),
    )
    return title, [
        say_parts(
            "If {same} and {steep}: {most}",
            same=general("g·g′ > 0"),
            steep=general("|g| > |g′|·μ/(1 + μ)"),
            most=general("Δ{w} = μ·Δ{w}′"),
        ),
        say_parts(
            "Otherwise {parabola}, or 0 if {flat}",
            parabola=general("Δ{w} = Δ{w}′·g/(g′ − g)"),
            flat=general("g = g′"),
        ),
        say_parts(
            "Add {descent} to that if {first} or {downhill}.",
            descent=general("−{rate}·g"),
            first=general("Δ{w}′ = 0"),
            downhill=general("g·Δ{w}′ < 0"),
        ),
        _earlier(),
    ]


def _adam(working: Working) -> Statement:
    rule = working.rule
    formulas = (
        "m = {b1}·m′ + (1 − {b1})·g",
        "v = {b2}·v′ + (1 − {b2})·g²",
        "Δ{w} = −{rate}·(m/(1 − {b1}^t))/(√(v/(1 − {b2}^t)) + {small})",
    )
    lines: list[Words] = [
        [general(one, b1=rule.beta1, b2=rule.beta2, small=rule.epsilon)] for one in formulas
    ]
    title = say_parts("Adam, with {rate}, in update number {t}:", rate=_rate(working), t=general("t"))
    return title, [*lines, _earlier()]


def _competitive(working: Working) -> Statement:
    title = say_parts("Competitive learning, with {rate}, moves only a winner:", rate=_rate(working))
    return title, [[general("Δ{wij} = {rate}·(x_j − {wij})")]]


def _kohonen(working: Working) -> Statement:
    title = say_parts(
        "Kohonen's rule, with {rate} and {radius}:",
        rate=_rate(working),
        radius=general("σ = {r}", r=working.rule.radius),
    )
    lines: list[Words] = [
        [general("Δ{wij} = {rate}·e^(−d_i²/σ²)·(x_j − {wij})")],
        say_parts(
            "{d} counts the steps from the nearest winner to neuron {i}, along rows and columns of the map.",
            d=general("d_i"),
            i=general("i"),
        ),
    ]
    for pool in pools(working.circuit, working.free).values():
        places = grid_places(working.circuit, pool)
        if not places[:, 1].any():
            lines.append(say_parts("The map is a chain: {neurons}.", neurons=working.symbols.neurons(pool)))
            continue
        for row in range(int(places[:, 0].max()) + 1):
            neurons = working.symbols.neurons(np.array(pool)[places[:, 0] == row].tolist())
            lines.append(say_parts("Row {row} of the map: {neurons}.", row=figure(row + 1), neurons=neurons))
    return title, lines + _cooled(working, "{rate}", "σ²")


STATEMENTS: dict[str, Callable[[Working], Statement]] = {
    "perceptron": _perceptron,
    "delta": _delta,
    "hebb": _hebb,
    "backprop": _backprop,
    "rprop": _rprop,
    "supersab": _supersab,
    "quickprop": _quickprop,
    "adam": _adam,
    "competitive": _competitive,
    "kohonen": _kohonen,
}
