"""Draws one variant of a model: a small model with every value written out, in short numbers."""

import math
from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet, has_sequences
from netdsl.data.source import BlockRow, DataSource
from netdsl.engine.sequences import USUAL_STRETCH
from netdsl.engine.translation import compile_graph, graph_of
from netdsl.errors import UsageError, counted
from netdsl.learning.gradient import GradientRule
from netdsl.limits import SHEET_ROWS, SHEET_VALUES
from netdsl.network.attributes import FITTED
from netdsl.seeds import stream
from netdsl.steps.init import Init
from netdsl.steps.iterative import Iterative
from netdsl.steps.output_rule import OutputRule
from netdsl.studies.choosing import choose, data_of
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.training import start_session, train_study

ROUND_NUMBERS = (-1.5, -1.0, -0.5, 0.5, 1.0, 1.5)
_WHOLE, _TICKS = 8, 4  # a sequence up to so long is worked whole; of a longer one, so many ticks
_SCALING = ("scale", "fill", *(key for keys in FITTED.values() for key in keys))


@dataclass(frozen=True)
class Question:
    """What is asked, as the user put it."""

    ask: str
    updates: int | None = None
    pattern: int | str | None = None
    input: Any = None


def short(values: Floats) -> Floats:
    """The sheet's numbers are exact, so long ones are rounded before anything is computed from them."""
    fine, coarse = values.round(4), values.round(2)
    return np.where(np.isclose(values, fine, rtol=1e-12, atol=0) | (coarse == 0), fine, coarse) + 0.0


def drawn(study: Study, question: Question) -> Study:
    """For the study's seed. It has just the patterns that are worked, in order, and at most one step."""
    if question.ask == "settling":
        return _recall(study, question)
    study = replace(study, graph=_written_out(study), steps=study.steps[:1])
    if question.ask == "forward":
        return _on(study, _forward_patterns(study, question), ())
    (rule,) = study.steps
    assert isinstance(rule, Iterative)
    session, _ = start_session(study, data_of(study))
    patterns = session.patterns(rule.set_name)
    if patterns.weights is not None:
        raise rule.refuse(
            "weights its patterns here, which an exercise cannot state", "leave `frequency` and `balance` out"
        )
    rule = rule.filled(session, rule.checked(session)[0])
    circuit = session.circuit
    is_held = len(circuit.names) == circuit.inputs + len(circuit.outputs) and patterns.targets is not None
    if circuit.settle and not is_held:
        fix = "`--ask settling` suits it; an update needs a target for every neuron that settles"
        raise rule.refuse("learns here from where neurons settle, which an exercise cannot state", fix)
    if question.ask == "table" and has_dropout(study):
        raise UsageError("a table cannot state `dropout`", fix="use `--ask update`")
    if circuit.has_sequences:
        return _on_sequence(study, rule, patterns, question)
    rows = np.arange(len(patterns))
    size = rule.batch_size(len(rows)) if isinstance(rule, GradientRule | OutputRule) else 1
    if question.pattern is not None:
        rows = np.roll(rows, -choose(study, set=rule.set_name, pattern=question.pattern).first)
    elif question.ask == "update" and question.updates == size == 1:  # inputs of 0 would move no link
        rows = np.roll(rows, -patterns.inputs.any(axis=1).argmax())
    if rule.order == "shuffled":
        stream(study.seed, "order").shuffle(rows if question.pattern is None else rows[1:])
    return _for_updates(study, rule, patterns.take(rows), size, question)


def _for_updates(study: Study, rule: Iterative, patterns: PatternSet, size: int, question: Question) -> Study:
    """`size` patterns make an update."""
    rows = np.arange(len(patterns))
    rule = replace(rule, on=None, order=rule.order and "given", restarts=None, patience=None)
    if question.updates:
        if not rule.weight_decay:  # each update has its share of an epoch's decay
            rows = rows[: question.updates * size]
        epochs = math.ceil(question.updates / math.ceil(len(rows) / size))
        rule = replace(rule, epochs=epochs, until=None if question.ask == "update" else rule.until)
    SHEET_ROWS.check(max(len(rows), min(size, len(rows)) * (question.updates or 1)))
    return _on(study, patterns.take(rows), (rule,))


def has_dropout(study: Study) -> bool:
    return any(node.get("dropout") for node in study.graph.nodes.values())


def _ticks(study: Study, patterns: PatternSet, question: Question, set_name: str | None = None) -> Ints:
    """The rows of the first sequence, or of that with the chosen pattern; of a long one, its beginning."""
    row = 0 if question.pattern is None else choose(study, set=set_name, pattern=question.pattern).first
    first = int(patterns.sequence_of(row)[0])
    end = first + 1 + int(np.append(patterns.firsts[first + 1 :], True).argmax())
    return np.arange(first, end if end - first <= _WHOLE else max(first + _TICKS, row + 1))


def _on_sequence(study: Study, rule: Iterative, patterns: PatternSet, question: Question) -> Study:
    for word in ("decay", "mean"):
        if vars(rule).get(word):
            raise UsageError(f"an exercise cannot state `{word}` over a sequence", rule.place, "leave it out")
    rows = _ticks(study, patterns, question, rule.set_name)
    size = len(rows) if rule.takes_whole_set else rule.stretch or USUAL_STRETCH
    return _for_updates(study, rule, patterns.take(rows), size, question)


def _recall(study: Study, question: Question) -> Study:
    """With the weights that the model learns. By default it starts from a pattern with one input changed."""
    SHEET_VALUES.check(len(compile_graph(study.graph).written), study.place)
    graph = train_study(study).model.graph if study.steps else study.graph
    study = replace(study, graph=_written_out(replace(study, graph=graph)), steps=())
    if question.input is not None or question.pattern is not None:
        return _on(study, _forward_patterns(study, question), ())
    known, random = Runner(study).scaled(choose(study).patterns).inputs, stream(study.seed, "variants")
    cue, n = known[random.integers(len(known))].copy(), random.integers(known.shape[1])
    cue[n] = known.min() + known.max() - cue[n]
    return _on(study, PatternSet(cue[None]), ())


def _written_out(study: Study) -> nx.DiGraph:
    circuit = compile_graph(study.graph)
    SHEET_VALUES.check(len(circuit.written), study.place)
    init = Init(choose=ROUND_NUMBERS) if study.init == Init() else study.init
    start = init.draw(circuit, stream(study.seed, "init"))
    return graph_of(circuit, short(np.where(np.isnan(circuit.written), start, circuit.written)), study.graph)


def _forward_patterns(study: Study, question: Question) -> PatternSet:
    """By default the first that is not all 0, or a few ticks."""
    if has_sequences(study.graph):
        pattern = choose(study, question.input).patterns
        if question.input is None:
            pattern = pattern.take(_ticks(study, pattern, question))
        SHEET_ROWS.check(len(pattern))
    else:
        patterns = choose(study, question.input, pattern=question.pattern).patterns
        if question.input is not None and len(patterns) != 1:
            given = counted(len(patterns), "pattern")
            raise UsageError(f"a sheet follows one pattern, not {given}", fix="give just one")
        pattern = patterns.take(np.array([patterns.inputs.any(axis=1).argmax()]))
    if study.data and any("scale" in node for node in study.graph.nodes.values()):
        study = replace(study, graph=study.graph.copy())
        nx.set_node_attributes(study.graph, start_session(study, data_of(study))[1])
    return PatternSet(Runner(study).scaled(pattern).inputs)


def _on(study: Study, patterns: PatternSet, steps: tuple[Iterative, ...]) -> Study:
    """The patterns are in the network's units, so nothing is left to scale, and no input is a word."""
    for node in study.graph.nodes.values():
        for key in _SCALING if steps else (*_SCALING, "dropout"):
            node.pop(key, None)
        for key in ("class", "low_class") if node["role"] == "input" else ():
            node.pop(key, None)
    inputs = short(patterns.inputs).tolist()
    targets = [None] * len(inputs) if patterns.targets is None else short(patterns.targets).tolist()
    rows = tuple(
        BlockRow(tuple(x), y and tuple(None if np.isnan(one) else one for one in y))
        for x, y in zip(inputs, targets, strict=True)
    )
    if (settle := study.graph.graph.get("settle")) and settle.order == "shuffled":
        study.graph.graph["settle"] = replace(settle, order="given")
    variant = Study(study.graph, (DataSource(origin=rows),), steps, style=study.style)
    return variant.reseeded(study.seed) if has_dropout(variant) else variant
