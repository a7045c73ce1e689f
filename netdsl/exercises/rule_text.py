"""States each learning rule with its numbers, in full enough to carry it out from the sheet alone."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from netdsl.arithmetic.sharing import shared_values
from netdsl.engine.trace import Update
from netdsl.errors import UsageError, listed
from netdsl.exercises.mathematics import Formula
from netdsl.exercises.network_text import error_text
from netdsl.exercises.paper import Block, Lines, Paragraph, Words
from netdsl.exercises.symbols import Symbols, figure, general, listing, parameters_of
from netdsl.learning import RULES
from netdsl.learning.gradient import GradientRule
from netdsl.learning.supersab import GROWTH
from netdsl.network.kinds import GAUSSIAN, MAX, STEP
from netdsl.options import in_force
from netdsl.steps.competition import Competition, grid_places, pools
from netdsl.steps.step import Step
from netdsl.style import notation, say, say_parts, separator

_STATED_OPTIONS = """on only epochs until patience restarts order online batch mean decay flat_spot
    rate momentum cooling toward oja step max_step min_step up down backtrack
    through_time clip max_growth beta1 beta2 epsilon radius shrink"""


class RuleText:
    """`updates` are those that the student works. What they never come to use is left out."""

    def __init__(self, symbols: Symbols, updates: list[Update], patterns: int) -> None:
        self.symbols, self.circuit, self.patterns = symbols, symbols.circuit, patterns
        self.rule, self.free = updates[0].rule, updates[0].free
        self.in_batches = any(len(update.passes) > 1 for update in updates)
        self.has_sums = has_sums(updates)
        self.updates = updates
        self.taught = bool(updates[0].passes[0].target.size)
        self.cools = updates[-1].epoch > 0

    def blocks(self) -> Iterator[Block]:
        if isinstance(self.rule, GradientRule):
            yield error_text(self.symbols)
            yield Paragraph(_sentences(*self._gradient()))
        title, lines = _STATEMENTS[self.rule.name](self)
        yield Paragraph(title)
        yield Lines([[line] for line in lines])
        if remarks := _sentences(*self._remarks()):
            yield Paragraph(remarks)

    def _gradient(self) -> Iterator[Words]:
        rule, by = self.rule, "(∂{E})/(∂{net}_i)"
        fields = {
            "delta": general(f"δ_i = −{by}" if notation().downhill else f"δ_i = {by}"),
            "g": general("g = (∂{E})/(∂{wij})"),
        }
        yield say_parts("Write {delta}, and {g} for the gradient of a weight.", **fields)
        if self.circuit.has_sequences:
            yield from self._through_time()
        elif self.in_batches and vars(rule).get("mean"):
            yield say_parts("{g} is the mean over the patterns of an update.", g=general("g"))
        elif self.in_batches:
            yield say_parts("{g} is summed over the patterns of an update.", g=general("g"))
        if (self.circuit.parameters.sharers[self.free] > 1).any():
            yield say_parts("The {g} of a shared value is the sum over all its uses.", g=general("g"))
        if rule.clip:
            yield say_parts(
                "If the length {length}, over all values that learn, exceeds {clip}, the rule gets each {g}"
                " multiplied by {factor}. The boxes take {g} before that, and any decay is added after it.",
                length=general("L = √(Σ g²)"),
                clip=figure(rule.clip),
                g=general("g"),
                factor=general("{clip}/L", clip=rule.clip),
            )
        if MAX in self.circuit.kind:
            yield say_parts(
                "Where the largest value is taken, {delta}, and it goes back to the first largest alone.",
                delta=general("δ_i = " + ("−" if notation().downhill else "") + "(∂{E})/(∂{o}_i)"),
            )
        if (self.circuit.where(lambda kind: kind.kinked)).any():
            yield say_parts("At {net}, take the derivative from the left.", net=general("{net}_i = 0"))
        saturating = np.flatnonzero(self.circuit.where(lambda kind: kind.saturates)).tolist()
        by_net = [n for n, function in self.circuit.error_functions.items() if function.by_net]
        if rule.flat_spot and (flat := [n for n in saturating if n not in by_net]):
            yield say_parts(
                "Add {amount} to the derivative {derivative} of {neurons}.",
                amount=figure(rule.flat_spot),
                derivative=general("(∂{o}_i)/(∂{net}_i)"),
                neurons=self.symbols.neurons(flat),
            )

    def _through_time(self) -> Iterator[Words]:
        yield say_parts(
            "In {delta} and {g}, {error} is summed over the ticks of an update.",
            delta=general("δ_i"),
            g=general("g"),
            error=general("{E}"),
        )
        passes = [one for update in self.updates for one in update.passes]
        if cuts := sorted({one.tick for last, one in pairwise(passes) if one.tick and not last.reached}):
            ticks = listing(map(figure, cuts), separator().strip())
            yield say_parts("No gradient comes back from a later tick to these: {ticks}.", ticks=ticks)

    def _links(self) -> Iterator[Words]:
        """How a local rule treats links that are no plain ones."""
        circuit = self.circuit
        if circuit.settle:
            yield [say("While a pattern is learned, each output is held at its target.")]
        if self.free[shared_values(circuit)].any():
            yield [say("A shared value changes by the sum over all its uses.")]
        if circuit.two_way.any():
            yield [say("A two-way link between outputs changes once, by the mean of its two directions.")]

    def _dropout(self) -> Iterator[Words]:
        chances = self.circuit.dropout
        for chance in np.unique(chances[chances > 0]).tolist():
            yield say_parts(
                "Dropout acts on {neurons}: one that drops out sends 0,"
                " and any other sends its value divided by {kept}.",
                neurons=self.symbols.neurons(np.flatnonzero(chances == chance).tolist()),
                kept=general("1 − {p}", p=chance),
            )

    def _remarks(self) -> Iterator[Words]:
        circuit, rule, symbols = self.circuit, self.rule, self.symbols
        if not isinstance(rule, GradientRule):
            yield from self._links()
        yield from self._dropout()
        if any(np.isnan(one.target).any() for update in self.updates for one in update.passes):
            yield [say("Where there is no target, there is no error to learn from.")]
        if circuit.has_sequences and len(self.updates) > 1:
            yield [say("The outputs carry on from one update to the next, until the sequence starts again.")]
        letters = {circuit.symbol(i)[0] for i in np.flatnonzero(self.free).tolist()}
        if "θ" in letters:
            yield say_parts(
                "A threshold is learned as the weight {weight} of an input that is always 1,"
                " so its new value is {new}.",
                weight=general("{w} = −{θ}_i"),
                new=general("{θ}_i − Δ{w}"),
            )
        if "b" in letters:
            yield say_parts(
                "A bias {b} is learned as the weight of an input that is always 1.", b=general("{b}_i")
            )
        if "σ" in letters:
            yield say_parts("A width {width} is learned like a weight.", width=general("σ_i"))
        if letters - {"w"} and asks_for_gradients(rule, self.updates):
            yield say_parts("{g}, with one index, is the gradient of that weight.", g=general("g_i"))
        if rule.weight_decay and (self.free & circuit.decayed).any():
            yield self._decay()
        if isinstance(rule, Competition) and rule.shrink:
            factor = general("1 − {s}", s=rule.shrink)
            yield say_parts("After that, the losers' weights are multiplied by {factor}.", factor=factor)
        if held := [i for i in parameters_of(circuit) if not self.free[i]]:
            yield say_parts("These stay as they are: {values}.", values=listing(map(symbols.parameter, held)))

    def _decay(self) -> Words:
        rule, decayed = self.rule, self.circuit.parameters.entered_by(self.free & self.circuit.decayed)
        share = "" if vars(rule).get("mean") else "·n"
        fields = {
            "neurons": self.symbols.neurons(np.flatnonzero(decayed).tolist()),
            "term": general(
                f"2·{{decay}}·{{w}}{share}/{{count}}", decay=rule.weight_decay, count=self.patterns
            ),
            "n": general("n"),
        }
        if isinstance(rule, GradientRule):
            return say_parts(
                "In an update of {n} patterns, add {term} to {g} of each link into {neurons}.",
                g=general("g"),
                **fields,
            )
        fields["term"] = general("{rate}·{term}", term=fields["term"])
        return say_parts(
            "In an update of {n} patterns, take {term} from {change} of each link into {neurons}.",
            change=general("Δ{w}"),
            **fields,
        )

    def rate(self) -> Formula:
        return general("{rate} = {value}", value=self.rule.rate)

    def cooled(self, *names: str) -> list[Words]:
        if not (self.cools and self.rule.cooling):
            return []
        return [
            say_parts(
                "After {t} whole epochs, multiply {values} by {factor}.",
                t=general("t"),
                values=listing(map(general, names)),
                factor=general("e^(−t/{T})", T=self.rule.cooling),
            )
        ]


def has_sums(updates: Sequence[Update]) -> bool:
    """Whether a change is a sum: over patterns, or over the uses of a shared value."""
    return any(len(update.passes) > 1 for update in updates) or not updates[0].circuit.parameters.one_each


def asks_for_gradients(rule: Step | None, updates: Sequence[Update]) -> bool:
    """Otherwise g is just δ·x, and gets no box of its own."""
    return isinstance(rule, GradientRule) and (rule.magnifies or bool(rule.clip) or has_sums(updates))


def refuse_unstated_rule(step: Step) -> None:
    if (
        step.verb != "learn"
        or step.name not in _STATEMENTS
        or not type(step).__module__.startswith("netdsl.")
    ):
        raise step.refuse(
            "makes no updates that a sheet could state for working by hand",
            f"`--ask forward` suits any network; or give `--learn` one of {listed(_STATEMENTS, len(RULES))}",
        )
    if unknown := [word for word in in_force(step) if word not in _STATED_OPTIONS.split()]:
        raise UsageError(f"an exercise cannot state `{unknown[0]}`", step.place, "leave that option out")


def _sentences(*sentences: Words) -> Words:
    return [part for sentence in sentences for part in (" ", *sentence)][1:]


def _when(condition: str, *results: str, **numbers: float) -> Words:
    words: list[str | Formula] = []
    for result in results:
        words += [separator(), general(result.replace(", ", separator()), **numbers)]
    fields: dict[str, Words] = {"condition": [general(condition, **numbers)], "results": words[1:]}
    parts = say_parts("If {condition}: {results}", **fields)
    return [word for part in parts for word in ([part] if isinstance(part, str) else part)]


Statement = tuple[Words, list[Words]]


def _perceptron(text: RuleText) -> Statement:
    move = "{rate}·(x_j − {wij})" if text.rule.toward else "{rate}·x_j"
    title = say_parts(
        "The perceptron rule, with {rate}, compares each output with its target {y}:",
        rate=text.rate(),
        y=general("{y}_i"),
    )
    return title, [
        _when("{o}_i < {y}_i", f"Δ{{wij}} = {move}"),
        _when("{o}_i > {y}_i", f"Δ{{wij}} = −{move}"),
        _when("{o}_i = {y}_i", "Δ{wij} = 0"),
    ]


def _delta(text: RuleText) -> Statement:
    change, circuit = general("Δ{wij} = {rate}·({y}_i − {net}_i)·x_j"), text.circuit
    lines: list[Words] = [[change]]
    if text.in_batches and vars(text.rule).get("mean"):
        lines = [say_parts("{change}, averaged over the patterns of an update", change=change)]
    elif text.in_batches:
        lines = [say_parts("{change}, summed over the patterns of an update", change=change)]
    if gates := [n for n in circuit.outputs.tolist() if circuit.kind[n] == STEP]:
        lines.append(
            say_parts("For {neurons}, a target of 0 counts as −1.", neurons=text.symbols.neurons(gates))
        )
    return say_parts(
        "The delta rule, with {rate} and the target {y}:", rate=text.rate(), y=general("{y}_i")
    ), lines


def _hebb(text: RuleText) -> Statement:
    y = general("{y}_i" if text.taught else "{o}_i")
    change = "Δ{wij} = {rate}·{end}·(x_j − {end}·{wij})" if text.rule.oja else "Δ{wij} = {rate}·x_j·{end}"
    line: Words = [general(change, end=y)]
    if text.taught:
        line = say_parts("{change}, where {y} is the target", change=general(change, end=y), y=y)
    if text.rule.oja:
        return say_parts("Oja's rule, with {rate}:", rate=text.rate()), [line]
    return say_parts("Hebb's rule, with {rate}:", rate=text.rate()), [line]


def _earlier() -> Words:
    return [say("A prime marks the value from the update before; at the start it is 0.")]


def _backprop(text: RuleText) -> Statement:
    change = general("Δ{w} = −{rate}·g")
    if not (text.has_sums or text.rule.clip or text.rule.decay or GAUSSIAN in text.circuit.kind):
        change = general(f"Δ{{wij}} = −{{rate}}·g = {'' if notation().downhill else '−'}{{rate}}·δ_i·x_j")
    lines: list[Words] = [[change]]
    if text.rule.momentum:
        momentum = general("{momentum} = {value}", value=text.rule.momentum)
        change = general("Δ{w} = −{rate}·g + {momentum}·Δ{w}′")
        lines = [say_parts("{change}, with {value}", change=change, value=momentum), _earlier()]
    return say_parts("Backpropagation, with {rate}:", rate=text.rate()), lines + text.cooled("{rate}")


def _rprop(text: RuleText) -> Statement:
    rule, move = text.rule, "Δ{w} = −sign(g)·Δ"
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


def _supersab(text: RuleText) -> Statement:
    rule, move = text.rule, "Δ{w} = −{rate}·g + {share}·Δ{w}′"
    title = say_parts("SuperSAB gives each weight a rate of its own, at first {rate}:", rate=text.rate())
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


def _quickprop(text: RuleText) -> Statement:
    title = say_parts(
        "Quickprop, with {rate} and {growth}:",
        rate=text.rate(),
        growth=general("μ = {mu}", mu=text.rule.max_growth),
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


def _adam(text: RuleText) -> Statement:
    rule = text.rule
    formulas = (
        "m = {b1}·m′ + (1 − {b1})·g",
        "v = {b2}·v′ + (1 − {b2})·g²",
        "Δ{w} = −{rate}·(m/(1 − {b1}^t))/(√(v/(1 − {b2}^t)) + {small})",
    )
    lines: list[Words] = [
        [general(one, b1=rule.beta1, b2=rule.beta2, small=rule.epsilon)] for one in formulas
    ]
    title = say_parts("Adam, with {rate}, in update number {t}:", rate=text.rate(), t=general("t"))
    return title, [*lines, _earlier()]


def _competitive(text: RuleText) -> Statement:
    title = say_parts("Competitive learning, with {rate}, moves only a winner:", rate=text.rate())
    return title, [[general("Δ{wij} = {rate}·(x_j − {wij})")]]


def _kohonen(text: RuleText) -> Statement:
    title = say_parts(
        "Kohonen's rule, with {rate} and {radius}:",
        rate=text.rate(),
        radius=general("σ = {r}", r=text.rule.radius),
    )
    lines: list[Words] = [
        [general("Δ{wij} = {rate}·e^(−d_i²/σ²)·(x_j − {wij})")],
        say_parts(
            "{d} counts the steps from the nearest winner to neuron {i}, along rows and columns of the map.",
            d=general("d_i"),
            i=general("i"),
        ),
    ]
    for pool in pools(text.circuit, text.free).values():
        places = grid_places(text.circuit, pool)
        if not places[:, 1].any():
            lines.append(say_parts("The map is a chain: {neurons}.", neurons=text.symbols.neurons(pool)))
            continue
        for row in range(int(places[:, 0].max()) + 1):
            neurons = text.symbols.neurons(np.array(pool)[places[:, 0] == row].tolist())
            lines.append(say_parts("Row {row} of the map: {neurons}.", row=figure(row + 1), neurons=neurons))
    return title, lines + text.cooled("{rate}", "σ²")


_STATEMENTS: dict[str, Callable[[RuleText], Statement]] = {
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
