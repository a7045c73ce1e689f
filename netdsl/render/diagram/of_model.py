"""A model's diagram: finds its classes in the data, and its activity by running a pattern."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from netdsl.arrays import Floats
from netdsl.data.patterns import PatternSet
from netdsl.errors import NetError, UsageError
from netdsl.limits import collector_paused
from netdsl.network.checks import check_graph
from netdsl.network.graph import classes, with_role
from netdsl.render.diagram import diagram
from netdsl.render.notation import plain
from netdsl.render.scene import Line, Scene
from netdsl.studies.choosing import choose, data_of
from netdsl.studies.running import Runner
from netdsl.studies.study import Study
from netdsl.style import say

_QUICK_BYTES = 2_000_000  # a larger table is not read just for the names of its classes


def with_classes(study: Study) -> nx.DiGraph:
    """The graph with the classes of its outputs and inputs, if the data is at hand to give them."""
    if study.data and (study.steps or not classes(study.graph)):
        with suppress(NetError, OSError):  # a model can be drawn without its data
            files = [source.origin for source in study.data if isinstance(source.origin, Path)]
            if sum(file.stat().st_size for file in files) < _QUICK_BYTES:
                data, graph = data_of(study), nx.create_empty_copy(study.graph)
                data.settle(graph)
                if graph.nodes != study.graph.nodes:  # only then are its links worth copying
                    with collector_paused():
                        graph.add_edges_from(study.graph.edges(data=True))
                    return graph
    return study.graph


def pattern_names(patterns: PatternSet) -> list[Line]:
    return [plain(say("pattern: {name}", name=name)) for name in patterns.names or () if name]


def scene_of(
    study: Study,
    input: Any = None,
    pattern: int | str | None = None,
    set: str | None = None,
    radius: float | None = None,
    **options: Any,
) -> Scene:
    """With a pattern it shows what each neuron makes of it. `options` are those of `diagram`."""
    check_graph(study.graph)
    if input is None and pattern is None:
        if set is not None or radius is not None:
            raise UsageError("a set or a radius is given, but no pattern", fix="add `--pattern 1`")
        return diagram(with_classes(study), **options)
    runner, patterns = Runner(study), choose(study, input, set=set, pattern=pattern).patterns
    if runner.circuit.has_sequences and len(patterns) > 1:  # the last tick, after all the others
        patterns = patterns.with_history(len(patterns) - 1)
    if len(patterns) != 1:
        raise UsageError(f"a diagram shows one pattern, not {len(patterns)}", fix="give just one")
    circuit, done = runner.circuit, runner.passes(patterns)[0]
    out = done.out
    out[circuit.outputs] = runner(patterns)[0]
    return diagram(
        with_classes(study),
        inputs=dict(zip(with_role(study.graph, "input"), patterns.inputs[0].tolist(), strict=True)),
        outputs=dict(zip(circuit.names, out.tolist(), strict=True)),
        previous=dict(zip(circuit.names, done.previous.tolist(), strict=False)),
        neighbourhood=_neighbourhood(study, runner, out, radius),
        footnotes=pattern_names(patterns),
        **options,
    )


def _neighbourhood(
    study: Study, runner: Runner, out: Floats, radius: float | None
) -> dict[str, float] | None:
    """How strongly each neuron of a map would learn; by default at the radius that its step starts with."""
    from netdsl.learning.kohonen import Kohonen
    from netdsl.steps.competition import grid_places, pools

    if radius is None:
        steps = reversed(study.done + study.steps)
        radius = next((step.radius for step in steps if isinstance(step, Kohonen)), None)
    elif not (isinstance(radius, int | float) and radius > 0):
        raise UsageError(f"the radius is {radius}", fix="give the steps on the grid, such as `--radius 1.5`")
    elif not any(kind == "winner" for _, kind in study.graph.nodes(data="kind")):
        raise UsageError("`radius` is for a map, and this network has none", fix="leave it out")
    if radius is None:
        return None
    rule, circuit = Kohonen(rate=1.0, radius=radius, cooling=1.0), runner.circuit
    strengths = {}
    for pool in pools(circuit, np.ones(len(circuit.written), bool)).values():
        places = grid_places(circuit, pool)
        steps = np.abs(places[:, None] - places[out[pool] > 0]).sum(axis=2).min(axis=1)
        for n, d in zip(pool, steps.tolist(), strict=True):
            strengths[circuit.names[n]] = rule.pull(d, rule.schedule(0, 0))
    return strengths
