"""Draws one variant of a model: a small model with every value written out, in short numbers."""

from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet
from netdsl.data.source import BlockRow, DataSource
from netdsl.engine.translation import compile_graph, graph_of
from netdsl.errors import UsageError, counted
from netdsl.learning.gradient import GradientRule
from netdsl.limits import SHEET_ROWS, SHEET_VALUES
from netdsl.network.attributes import FITTED
from netdsl.seeds import stream
from netdsl.steps.iterative import Iterative
from netdsl.steps.output_rule import OutputRule
from netdsl.steps.session import Init
from netdsl.studies.choosing import choose, data_of
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.studies.training import start_session

ROUND_NUMBERS = (-1.5, -1.0, -0.5, 0.5, 1.0, 1.5)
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
    study = replace(study, graph=_written_out(study), steps=study.steps[:1])
    if question.ask == "forward":
        return _on(study, _forward_pattern(study, question), ())
    (rule,) = study.steps
    assert isinstance(rule, Iterative)
    session, _ = start_session(study, data_of(study))
    patterns = session.patterns(rule.set_name)
    if patterns.weights is not None:
        raise rule.refuse(
            "weights its patterns here, which an exercise cannot state", "leave `frequency` and `balance` out"
        )
    rule = rule.filled(session, rule.checked(session)[0])
    rows = np.arange(len(patterns))
    size = rule.batch_size(len(rows)) if isinstance(rule, GradientRule | OutputRule) else 1
    if question.pattern is not None:
        rows = np.roll(rows, -choose(study, set=rule.set_name, pattern=question.pattern).first)
    elif question.ask == "update" and question.updates == size == 1:  # inputs of 0 would move no link
        rows = np.roll(rows, -patterns.inputs.any(axis=1).argmax())
    if rule.order == "shuffled":
        stream(study.seed, "order").shuffle(rows[question.pattern is not None :])
    rule = replace(rule, on=None, order=rule.order and "given", restarts=None, patience=None)
    if question.updates:
        if not rule.weight_decay:  # each update has its share of an epoch's decay
            rows = rows[: question.updates * size]
        epochs = -(-question.updates // -(-len(rows) // size))
        rule = replace(rule, epochs=epochs, until=None if question.ask == "update" else rule.until)
    SHEET_ROWS.check(max(len(rows), min(size, len(rows)) * (question.updates or 1)))
    return _on(study, patterns.take(rows), (rule,))


def _written_out(study: Study) -> nx.DiGraph:
    circuit = compile_graph(study.graph)
    SHEET_VALUES.check(len(circuit.written), study.place)
    init = Init(choose=ROUND_NUMBERS) if study.init == Init() else study.init
    start = init.draw(circuit, stream(study.seed, "init"))
    return graph_of(circuit, short(np.where(np.isnan(circuit.written), start, circuit.written)), study.graph)


def _forward_pattern(study: Study, question: Question) -> PatternSet:
    """By default the first that is not all 0."""
    choice = choose(study, question.input, pattern=question.pattern)
    if question.input is not None and len(choice.patterns) != 1:
        given = counted(len(choice.patterns), "pattern")
        raise UsageError(f"a sheet follows one pattern, not {given}", fix="give just one")
    pattern = choice.patterns.take(np.array([choice.patterns.inputs.any(axis=1).argmax()]))
    if study.data and any("scale" in node for node in study.graph.nodes.values()):
        study = replace(study, graph=study.graph.copy())
        nx.set_node_attributes(study.graph, start_session(study, data_of(study))[1])
    return PatternSet(Runner(study).scaled(pattern).inputs)


def _on(study: Study, patterns: PatternSet, steps: tuple[Iterative, ...]) -> Study:
    """The patterns are in the network's units, so nothing is left to scale, and no input is a word."""
    for node in study.graph.nodes.values():
        for key in _SCALING:
            node.pop(key, None)
        for key in ("class", "low_class") if node["role"] == "input" else ():
            node.pop(key, None)
    inputs = short(patterns.inputs).tolist()
    targets = [None] * len(inputs) if patterns.targets is None else short(patterns.targets).tolist()
    rows = tuple(BlockRow(tuple(x), y and tuple(y)) for x, y in zip(inputs, targets, strict=True))
    return Study(study.graph, (DataSource(origin=rows),), steps, style=study.style)
