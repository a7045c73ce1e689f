"""States all that surrounds a rule's formula: the gradient, sharing, dropout, decay, and what learns."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from netdsl.arithmetic.sharing import shared_values
from netdsl.exercises.network_text import error_text
from netdsl.exercises.paper import Block, Lines, Paragraph, Words
from netdsl.exercises.rule_text import STATEMENTS
from netdsl.exercises.symbols import figure, general, listing, parameters_of
from netdsl.exercises.working import Working
from netdsl.learning.gradient import GradientRule
from netdsl.network.kinds import MAX
from netdsl.steps.competition import Competition
from netdsl.style import notation, say, say_parts, separator


def learning_text(working: Working) -> Iterator[Block]:
    """What the sheet's updates never come to use is left out."""
    if isinstance(working.rule, GradientRule):
        yield error_text(working.symbols)
        yield Paragraph(_sentences(*_gradient(working)))
    title, lines = STATEMENTS[working.rule.name](working)
    yield Paragraph(title)
    yield Lines([[line] for line in lines])
    if remarks := _sentences(*_remarks(working)):
        yield Paragraph(remarks)


def _sentences(*sentences: Words) -> Words:
    return [part for sentence in sentences for part in (" ", *sentence)][1:]


def _gradient(working: Working) -> Iterator[Words]:
    rule, by = working.rule, "(∂{E})/(∂{net}_i)"
    fields = {
        "delta": general(f"δ_i = −{by}" if notation().downhill else f"δ_i = {by}"),
        "g": general("g = (∂{E})/(∂{wij})"),
    }
    yield say_parts("Write {delta}, and {g} for the gradient of a weight.", **fields)
    if working.circuit.has_sequences:
        yield from _through_time(working)
    elif working.in_batches and vars(rule).get("mean"):
        yield say_parts("{g} is the mean over the patterns of an update.", g=general("g"))
    elif working.in_batches:
        yield say_parts("{g} is summed over the patterns of an update.", g=general("g"))
    if (working.circuit.parameters.sharers[working.free] > 1).any():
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
    if MAX in working.circuit.kind:
        yield say_parts(
            "Where the largest value is taken, {delta}, and it goes back to the first largest alone.",
            delta=general("δ_i = " + ("−" if notation().downhill else "") + "(∂{E})/(∂{o}_i)"),
        )
    if working.circuit.where(lambda kind: kind.kinked).any():
        yield say_parts("At {net}, take the derivative from the left.", net=general("{net}_i = 0"))
    saturating = np.flatnonzero(working.circuit.where(lambda kind: kind.saturates)).tolist()
    by_net = [n for n, function in working.circuit.error_functions.items() if function.by_net]
    if rule.flat_spot and (flat := [n for n in saturating if n not in by_net]):
        yield say_parts(
            "Add {amount} to the derivative {derivative} of {neurons}.",
            amount=figure(rule.flat_spot),
            derivative=general("(∂{o}_i)/(∂{net}_i)"),
            neurons=working.symbols.neurons(flat),
        )


def _through_time(working: Working) -> Iterator[Words]:
    yield say_parts(
        "In {delta} and {g}, {error} is summed over the ticks of an update.",
        delta=general("δ_i"),
        g=general("g"),
        error=general("{E}"),
    )
    passes = [one for update in working.updates for one in update.passes]
    if cuts := sorted({one.tick for last, one in pairwise(passes) if one.tick and not last.reached}):
        ticks = listing(map(figure, cuts), separator().strip())
        yield say_parts("No gradient comes back from a later tick to these: {ticks}.", ticks=ticks)


def _links(working: Working) -> Iterator[Words]:
    """How a local rule treats links that are no plain ones."""
    circuit = working.circuit
    if circuit.settle:
        yield [say("While a pattern is learned, each output is held at its target.")]
    if working.free[shared_values(circuit)].any():
        yield [say("A shared value changes by the sum over all its uses.")]
    if circuit.two_way.any():
        yield [say("A two-way link between outputs changes once, by the mean of its two directions.")]


def _dropout(working: Working) -> Iterator[Words]:
    chances = working.circuit.dropout
    for chance in np.unique(chances[chances > 0]).tolist():
        yield say_parts(
            "Dropout acts on {neurons}: one that drops out sends 0,"
            " and any other sends its value divided by {kept}.",
            neurons=working.symbols.neurons(np.flatnonzero(chances == chance).tolist()),
            kept=general("1 − {p}", p=chance),
        )


def _remarks(working: Working) -> Iterator[Words]:
    circuit, rule, symbols = working.circuit, working.rule, working.symbols
    if not isinstance(rule, GradientRule):
        yield from _links(working)
    yield from _dropout(working)
    if any(np.isnan(one.target).any() for update in working.updates for one in update.passes):
        yield [say("Where there is no target, there is no error to learn from.")]
    if circuit.has_sequences and len(working.updates) > 1:
        yield [say("The outputs carry on from one update to the next, until the sequence starts again.")]
    letters = {circuit.symbol(i)[0] for i in np.flatnonzero(working.free).tolist()}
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
    if letters - {"w"} and any(map(working.asks_for_gradients, working.updates)):
        yield say_parts("{g}, with one index, is the gradient of that weight.", g=general("g_i"))
    if rule.weight_decay and (working.free & circuit.decayed).any():
        yield _decay(working)
    if isinstance(rule, Competition) and rule.shrink:
        factor = general("1 − {s}", s=rule.shrink)
        yield say_parts("After that, the losers' weights are multiplied by {factor}.", factor=factor)
    if held := [i for i in parameters_of(circuit) if not working.free[i]]:
        yield say_parts("These stay as they are: {values}.", values=listing(map(symbols.parameter, held)))


def _decay(working: Working) -> Words:
    rule, decayed = (
        working.rule,
        working.circuit.parameters.entered_by(working.free & working.circuit.decayed),
    )
    share = "" if vars(rule).get("mean") else "·n"
    fields = {
        "neurons": working.symbols.neurons(np.flatnonzero(decayed).tolist()),
        "term": general(
            f"2·{{decay}}·{{w}}{share}/{{count}}", decay=rule.weight_decay, count=len(working.patterns)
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
