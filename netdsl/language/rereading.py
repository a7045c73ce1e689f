"""Carries what a program has changed in a model over to a new reading of its text, with other numbers."""

from collections.abc import Mapping, MutableMapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import networkx as nx

from netdsl.language.named_numbers import NumberTable
from netdsl.language.parser import parse_statement
from netdsl.language.selection import Names
from netdsl.language.steps import read_any_step
from netdsl.language.syntax import Line
from netdsl.network.named_numbers import Numbers
from netdsl.steps.step import Step
from netdsl.studies.study import Study

Part = TypeVar("Part")
AnyStudy = TypeVar("AnyStudy", bound=Study)


def carried_over(study: AnyStudy, old: Study, new: Study) -> AnyStudy:
    """`study` was read as `old`. Where it has not been changed since, it becomes `new`."""
    graph = _edited(new.graph, old.graph, study.graph)
    readings = {one.name: (one, other) for one, other in zip(old.data, new.data, strict=True)}
    return replace(
        study,
        graph=graph,
        data=tuple(_merged(one, *readings[one.name]) if one.name in readings else one for one in study.data),
        steps=tuple(_step(step, study, graph, new.numbers) for step in study.steps),
        seed=new.seed if study.seed == old.seed else study.seed,
        init=new.init if study.init == old.init else study.init,
        style=new.style if study.style == old.style else study.style,
        thinnings=new.thinnings,
        template=new.template,
    )


def _merged(mine: Part, old: Any, new: Any) -> Part:
    changed = (item.name for item in fields(old) if getattr(old, item.name) != getattr(new, item.name))
    changes = {key: getattr(new, key) for key in changed if getattr(mine, key) == getattr(old, key)}
    return replace(mine, **changes) if changes else mine  # type: ignore[type-var]


def _step(step: Step, study: Study, graph: nx.DiGraph, numbers: Numbers) -> Step:
    """Each step is read from its own line, which may have come from `--learn` and not from the file."""
    place = step.place
    if place is None or not ("@" in place.text or getattr(step, "only", None)):
        return step
    statement = parse_statement([Line(place.file, place.line or 1, place.text)])
    old = read_any_step(NumberTable(study.numbers).filled(statement), Names(study.graph))
    return _merged(step, old, read_any_step(NumberTable(numbers).filled(statement), Names(graph)))


def _edited(graph: nx.DiGraph, before: nx.DiGraph, after: nx.DiGraph) -> nx.DiGraph:
    """`graph`, with the edits that made `after` of `before`."""
    _edit(graph.graph, before.graph, after.graph)
    graph.remove_nodes_from(name for name in before if name not in after)
    for name, node in after.nodes(data=True):
        if name not in before:
            graph.add_node(name, **node)
        elif name in graph:
            _edit(graph.nodes[name], before.nodes[name], node)
    earlier = dict(before.adjacency())
    for source, links in after.adjacency():
        old_links = earlier.get(source, {})
        if links == old_links or source not in graph:
            continue
        graph.remove_edges_from((source, target) for target in old_links if target not in links)
        for target, link in links.items():
            if target not in old_links and target in graph:
                graph.add_edge(source, target, **link)
            elif graph.has_edge(source, target):
                _edit(graph.edges[source, target], old_links[target], link)
    return graph


def _edit(attributes: MutableMapping[Any, Any], before: Mapping[Any, Any], after: Mapping[Any, Any]) -> None:
    for key in before.keys() - after.keys():
        attributes.pop(key, None)
    attributes.update(
        (key, value) for key, value in after.items() if key not in before or before[key] != value
    )
