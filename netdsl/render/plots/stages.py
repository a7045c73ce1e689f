"""Some patterns, and what each layer makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from matplotlib.cm import ScalarMappable

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.data.scoring import predicted
from netdsl.experiments.lesion_damage import input_noise
from netdsl.network.graph import groups
from netdsl.network.kinds import KINDS
from netdsl.render.plots.board import inked_shades
from netdsl.render.plots.lettering import Kept
from netdsl.render.plots.panels import padded
from netdsl.render.plots.runs import Run
from netdsl.render.theme import Look
from netdsl.seeds import stream
from netdsl.studies.running import Runner

_MOST_HIDDEN = 3


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    neurons: Sequence[str]
    values: Floats  # a row per pattern
    grid: tuple[int, ...] | None
    shades: ScalarMappable


def shown_rows(patterns: PatternSet, most: int, repeated: bool) -> Ints:
    """As many of each class; a few patterns are `repeated`, each time to get other noise."""
    if len(patterns) <= most:
        return np.arange(len(patterns)).repeat(most // len(patterns) if repeated else 1)
    if patterns.classes is None:
        return np.arange(most)
    labels = np.unique(patterns.classes, return_inverse=True)[1]
    turns = zip_longest(*(np.flatnonzero(labels == n)[:most] for n in range(min(most, labels.max() + 1))))
    rows = np.array([row for turn in turns for row in turn if row is not None][:most])
    return rows[np.argsort(labels[rows], kind="stable")]


def spoiled(run: Run, patterns: PatternSet, level: float) -> tuple[Floats, str]:
    """The inputs with the noise of a lesion, in the network's units, and what was done to them."""
    runner = Runner(run.result.model if run.result else run.study)
    damage = input_noise(runner, Data(run.sets() | {"": patterns}), "", [level])
    _, noisy = next(damage.inflict(stream(run.study.seed, "noise")))
    return noisy.inputs, f"{damage.meaning}: {100 * level:g}%"


def stages_of(
    look: Look, run: Run, usual: Floats, inputs: dict[str, Floats], asked: list[str]
) -> list[Stage]:
    """The last of `inputs` is what the network sees; `usual` ones give their shades."""
    circuit, colours, graph = run.state.circuit, look.colours, run.study.graph

    def stage(
        name: str, neurons: Sequence[str], values: Floats, ends: tuple[float, float], role: str
    ) -> Stage:
        shapes = [group.shape for group in groups(neurons).values()]
        grid = (
            shapes[0]
            if len(shapes) == 1 and len(shapes[0]) == 2 and np.prod(shapes[0]) == len(neurons)
            else None
        )
        ink = colours.ink if look.theme == "print" else colours.shade(getattr(colours, role), 0.3)
        if captions := run.words("caption", neurons):
            name = name if name == "with noise" else Kept(", ".join(captions))
        return Stage(name, neurons, values, grid, inked_shades(look, *ends, ink))

    def ends(neurons: Sequence[str], values: Floats) -> tuple[float, float]:
        reaches = np.array([KINDS[graph.nodes[name]["kind"]].reach for name in neurons])
        bounded = np.isfinite(reaches).all() and not (neurons is run.outputs and run.scales_outputs)
        return padded(reaches if bounded else values, 0)

    shown = run.grid.members if run.grid else run.inputs
    columns, (*_, seen) = circuit.numbers(shown), inputs.values()
    views = [
        (run.scaling.raw_inputs(rows) if run.grid else rows)[:, columns] for rows in (usual, *inputs.values())
    ]
    stages = [
        stage(name, shown, view, padded(views[0], 0), "input")
        for name, view in zip(inputs, views[1:], strict=True)
    ]
    hidden = [name for name in asked or circuit.names if graph.nodes[name]["role"] == "hidden"]
    layers = np.unique(circuit.layer[circuit.numbers(hidden)])[:_MOST_HIDDEN]
    for number, layer in enumerate(layers, 1):
        neurons = [name for name in hidden if circuit.layer[circuit.index[name]] == layer]
        values = run.state.activity(seen, circuit.numbers(neurons))
        name = "hidden" if len(layers) == 1 else f"hidden {number}"
        stages.append(stage(name, neurons, values, ends(neurons, values), "hidden"))
    outputs = run.scaling.outputs(run.state.activity(seen))
    return [*stages, stage("output", run.outputs, outputs, ends(run.outputs, outputs), "output")]


def answers_to(run: Run, patterns: PatternSet, outputs: Floats) -> list[tuple[str, bool]]:
    """The class that each is taken for, and whether wrongly."""
    if not (patterns.classes and run.classes):
        return []
    found = [(*run.classes, "?")[n] for n in predicted(outputs, run.study.graph, run.judge)]
    return [(answer, answer != right) for answer, right in zip(found, patterns.classes, strict=True)]
