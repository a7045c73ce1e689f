"""Reads `input`, `hidden` and `output` statements, and adds their neurons to the graph."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import asdict, dataclass, make_dataclass
from functools import cache
from typing import Any, Literal

import networkx as nx

from netdsl.errors import ModelError, Place, counted, listed
from netdsl.language.classes import input_words, low_and_high
from netdsl.language.options import joined, read_options
from netdsl.language.selection import Names, index_ranges, members, size
from netdsl.language.slips import suggest, suggestion
from netdsl.language.syntax import Atom, Line, Phrase, Report, Statement, shortened, spanning
from netdsl.limits import NEURONS
from netdsl.network.attributes import suits
from netdsl.network.error_functions import ErrorName
from netdsl.network.graph import RESERVED, ROLES, opposite, sharing_key
from netdsl.network.kinds import KINDS, KindOption, kind_options
from netdsl.options import Neurons, declared, option

Each = tuple[float | None, ...]  # one number for all the neurons, or one each; "." leaves one unset
_ATTRIBUTES = {  # where the words differ
    "bias": ("threshold", "as_bias"),
    "classes": ("class", "low_class"),
    "colors": ("color", "low_color"),
}
_EXAMPLES = {"input": "input x[2]", "hidden": "hidden h[3]: logistic", "output": "output y: logistic"}


@dataclass(frozen=True, kw_only=True)
class NeuronOptions:
    """Which of these suit which role and kind is a rule of networks: see `network.attributes`."""

    threshold: Each | None = option(None, "θ, taken from the weighted sum")
    bias: Each | None = option(None, "−θ, added to the weighted sum")
    fixed_threshold: bool = option(False, "learning leaves the threshold alone")
    shared_threshold: bool = option(False, "one threshold for each plane, or else for the statement")
    strict: bool = option(False, "fires only above the threshold, and not at it")
    width: Each | None = option(None, "σ of a gaussian neuron", above=0)
    fixed_width: bool = option(False, "learning leaves the width alone")
    by: Literal["distance", "dot"] | None = option(None, "what winner neurons compete by")
    winners: int | None = option(None, "how many neurons win", least=1)
    error: ErrorName | None = option(None, "what these outputs add to E")
    dropout: Each | None = option(None, "the chance of giving 0 while learning", least=0, below=1)
    start: tuple[float | Neurons | None, ...] | None = option(None, "the outputs before the first tick")
    label: tuple[str | None, ...] | None = option(None, "text for each neuron in diagrams")
    caption: str | None = option(None, "text above their column in diagrams")
    scale: Literal["standard", "range", "length", "none"] | None = option(None, "how values are scaled")
    mean: Each | None = option(None, "as fitted for `scale standard`")
    sd: Each | None = option(None, "as fitted for `scale standard`", least=0)
    min: Each | None = option(None, "as fitted for `scale range`")
    max: Each | None = option(None, "as fitted for `scale range`")
    fill: Each | None = option(None, "an input's value for an empty cell, as fitted for `fill_incomplete`")
    classes: tuple[str | None, ...] | None = option(None, "the class that each neuron stands for")
    colors: tuple[str, ...] | None = option(None, "the colour of each class in pictures")


def neuron_options() -> type:
    """Those, and the options of the pointwise kinds that are known by now."""
    return _extended(kind_options())


@cache
def _extended(options: tuple[KindOption, ...]) -> type:
    own = {one.word: (one.word, Each | None, option(None, **asdict(one.about))) for one in options}
    return make_dataclass("AllNeuronOptions", own.values(), bases=(NeuronOptions,), frozen=True, kw_only=True)


def check_neuron_count(lines: list[Line], file: str) -> None:
    """Refuses too many names at a glance, where parsing them would take seconds."""
    head = re.compile(rf"\s*(?:{'|'.join(ROLES)})\s([^:#]*)", re.IGNORECASE)
    names = " ".join(found[1] for line in lines if (found := head.match(line.text)))
    NEURONS.check(len(re.findall(r"(?<![^\s,])[^\W\d]", names)), Place(file))


class Declarations:
    """Puts the declared neurons into a graph, and remembers where each came from."""

    def __init__(self, graph: nx.DiGraph, statements: list[Statement], report: Report) -> None:
        self.graph = graph
        self.origin: dict[str, tuple[Statement, Atom]] = {}
        self.faulty = set(statements)  # until each is read to its end
        self.unset: list[str] = []  # neurons whose threshold is written as "."
        self._shapes: dict[str, tuple[int, Atom]] = {}

        named = {}
        for statement in statements:
            with report.reading(statement):
                named[statement] = self._declare(statement)
        self.unreadable = [statement for statement in statements if statement not in named]
        self._outputs = sum(len(names) for one, names in named.items() if one.first.word == "output")
        doubtful = (atom.name for statement in self.unreadable for atom in statement.rest)
        self._names = Names(self.origin, doubtful)
        self._sizes = Counter(atom.name for _, atom in self.origin.values())
        for number, (statement, names) in enumerate(named.items()):
            graph.add_nodes_from(names, role=statement.first.word, statement=number)
            with report.reading(statement):
                self._describe(statement, names)
                self.faulty.remove(statement)

    def place(self, neuron: str, attribute: str | None = None) -> Place:
        """Where the attribute was written, or else the neuron."""
        statement, atom = self.origin[neuron]
        for phrase in joined(statement.options):
            if attribute in (phrase[0].word, *_ATTRIBUTES.get(phrase[0].word, ())):
                return spanning(phrase)
        return atom.place

    def _declare(self, statement: Statement) -> list[str]:
        _check_head(statement)
        new: dict[str, tuple[Statement, Atom]] = {}
        for atom in statement.rest:
            ranges = index_ranges(atom, declaring=True)
            NEURONS.check(len(self.origin) + len(new) + size(ranges), atom.place)
            NEURONS.check(max((span.stop - 1 for span in ranges), default=0), atom.place)
            dimensions, first = self._shapes.setdefault(atom.name, (len(ranges), atom))
            names = members(atom.name, ranges)
            if dimensions != len(ranges) or any(name in self.origin or name in new for name in names):
                fix = "give each neuron or group a name of its own"
                if first.line is atom.line and ranges:
                    fix = f"`{atom.name}[3]` declares three neurons at once; {fix}"
                message = f"`{atom.name}` is already declared, on line {first.line.number}"
                raise atom.error(message, fix)
            new |= dict.fromkeys(names, (statement, atom))
        self.origin |= new
        return list(new)

    def _describe(self, statement: Statement, names: list[str]) -> None:
        statement.refuse_block()
        kind, phrases = _kind(statement)
        role = statement.first.word
        offered = [
            word
            for word in declared(neuron_options())
            if suits(_ATTRIBUTES.get(word, (word,))[0], role, kind)
        ]
        options = read_options(neuron_options(), phrases, f"`{kind or role}`", self._names, offered)
        places = {phrase[0].word: phrase for phrase in joined(phrases)}
        if "bias" in options:
            if "threshold" in options:
                fix = "they are one value with opposite signs; keep one of the two"
                raise ModelError("both `threshold` and `bias` are given", spanning(places["bias"]), fix)
            options["as_bias"] = True
        nodes = [self.graph.nodes[name] for name in names]
        if "colors" in options:
            options["colors"] = tuple(map(str.lower, options["colors"]))
        if "classes" in options and role == "input":
            for name, key, text in input_words(names, options.pop("classes"), self._sizes, places["classes"]):
                self.graph.nodes[name][key] = text
        for word in ("classes", "colors"):
            if word in options and role == "output" and self._outputs == 1:
                nodes[0].update(low_and_high(_ATTRIBUTES[word][0], options.pop(word), places[word]))
        for word, value in ({"kind": kind} | options if kind else options).items():
            if word in ("threshold", "bias") and options.get("shared_threshold"):
                value = _one_a_plane(options[word], list(map(sharing_key, names, nodes)), places[word])
            values = _one_each(word, value, len(names), places.get(word, []))
            key = _ATTRIBUTES.get(word, (word,))[0]
            for name, node, one in zip(names, nodes, values, strict=True):
                if one is not None:
                    node[key] = opposite(one) if word == "bias" else one
                elif key == "threshold":
                    self.unset.append(name)


def _check_head(statement: Statement) -> None:
    role = statement.first.word
    phrases = [statement.stages[0][0][1:], *statement.stages[0][1:]]
    if not phrases[0]:
        raise statement.first.error(
            f"`{role}` names no neurons", f"the names come first: `{_EXAMPLES[role]}`"
        )
    lacks_kind = role != "input" and not _states_kind(statement)
    for phrase in phrases:
        for atom in phrase:
            has_value = atom.word in ("scale", "label", "caption") and atom is not phrase[-1]
            if atom is not phrases[0][0] and (has_value or (lacks_kind and atom.word in KINDS)):
                raise statement.missing_colon(atom)
            if atom.kind != "WORD":
                fix = f'neurons have names, as in `{_EXAMPLES[role]}`; other text goes in `label "…"`'
                raise atom.error(f"{atom.shown} is not a name", fix)
            if atom.name.casefold() in RESERVED:
                fix = f"choose another, such as `{atom.name}_`; each statement has its own line"
                raise atom.error(f"`{atom.name}` starts a statement, so it cannot name a neuron", fix)


def _states_kind(statement: Statement) -> bool:
    """On an input, `max 3` is a fitted value and no kind."""
    first = statement.options[0] if statement.options else []
    is_fitted = statement.first.word == "input" and len(first) > 1 and first[0].word == "max"
    return bool(first) and first[0].word in KINDS and not is_fitted


def _kind(statement: Statement) -> tuple[str | None, list[Phrase]]:
    """The kind, and the options after it."""
    role, phrases = statement.first.word, statement.options
    if _states_kind(statement):
        kind, *more = phrases[0]
        if role == "input":
            raise kind.error("an input has no kind", f"it only passes its value on; remove {kind.shown}")
        if more:
            raise more[0].error(
                f"a comma is missing after {kind.shown}", f"write `{kind.text}, {shortened(more[0].text)} …`"
            )
        return kind.word, phrases[1:]
    if role == "input":
        return None, phrases
    if late := next((atom for phrase in phrases for atom in phrase if atom.word in KINDS), None):
        raise late.error(
            "the kind comes first, straight after the colon", f"write `{role} …: {late.text}, …`"
        )
    word = phrases[0][0] if phrases else None
    if word and word.word and (word.word not in declared(neuron_options()) or len(phrases[0]) == 1):
        raise word.error(f"{word.shown} is not a kind of neuron", suggestion(word.word, KINDS))
    last = statement.rest[-1]
    if not phrases and len(statement.rest) > 1 and (meant := suggest(last.word, KINDS)):
        raise last.error(f"{last.shown} is not a kind of neuron", f"write `{role} …: {meant}`, with a colon")
    example = f"{role} {shortened(statement.rest[0].text)}: logistic"
    fix = f"state it first after a colon, as in `{example}`; the kinds are {listed(KINDS, most=20)}"
    raise statement.error(f"the kind of {statement.rest[0].shown} is missing", fix)


def _one_a_plane(values: Each, planes: list[Hashable], phrase: Phrase) -> Each:
    """A value for each neuron, from one for each of their planes."""
    distinct = list(dict.fromkeys(planes))
    if len(values) == 1:
        return values
    if len(values) != len(distinct):
        message = f"there are {len(values):,} values for {counted(len(distinct), 'shared threshold')}"
        raise ModelError(message, spanning(phrase), "give one for each plane, or one for all")
    return tuple(map(dict(zip(distinct, values, strict=True)).get, planes))


def _one_each(word: str, value: Any, count: int, phrase: Phrase) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) == count:
        return value
    is_text = word in ("label", "classes", "colors")
    if len(value) == 1 and not is_text:
        return value * count
    fix = "give one for each neuron" + (", each in quotes" if is_text else ", or one for all")
    if word == "start":
        fix = "name an input group of the same size, or give a number"
    if word == "label" and len(value) == 1:
        fix += "; `caption` puts one text above them all"
    message = f"`{word}` has {counted(len(value), 'value')} for {counted(count, 'neuron')}"
    raise ModelError(message, spanning(phrase), fix)
