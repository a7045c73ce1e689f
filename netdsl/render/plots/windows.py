"""The kernels of shared windows as arrays, without matplotlib."""

from collections.abc import Sequence

import numpy as np

from netdsl.arrays import Floats
from netdsl.network.graph import split_name
from netdsl.network.windows import Window, kernel
from netdsl.render.plots.runs import Run, State

Kernels = dict[tuple[str, str], Floats]  # by target plane and source plane; NaN where a weight is pruned


def shared_windows(run: Run, asked: Sequence[str]) -> list[Window]:
    """Those that lead into the first group with kernels, or into the first such that is asked for."""
    graph, wanted = run.study.graph, set(asked or run.study.graph)
    windows = [
        window
        for window in graph.graph.get("windows", ())
        if window.shared and not window.pools and not wanted.isdisjoint(window.targets)
    ]
    group = min(windows, key=lambda one: run.circuit.index.get(one.targets[0], 0), default=None)
    own = [
        one for one in windows if group and split_name(one.targets[0])[0] == split_name(group.targets[0])[0]
    ]
    return own if all(run.kept(_is_intact, window) for window in own) else []


def _is_intact(run: Run, window: Window) -> bool:
    return kernel(run.study.graph, window) is not None


def kernels_of(state: State, windows: Sequence[Window]) -> Kernels:
    circuit, found = state.circuit, Kernels()
    size = len(circuit.names)
    keys = np.append(circuit.target * size + circuit.source, size**2)  # in order, as the links are
    for window in windows:
        source, target, entry = window.links()
        wanted = circuit.numbers(window.targets)[target] * size + circuit.numbers(window.sources)[source]
        links = keys.searchsorted(wanted)
        is_there, weights = keys[links] == wanted, np.full(window.kernel_shape, np.nan)
        weights.flat[entry[is_there]] = state.values[circuit.parameters.of_link[links[is_there]]]
        targets = plane_names(window.targets, window.target_shape[0])
        sources = plane_names(window.sources, len(weights[0]))
        found |= {(targets[t], sources[s]): weights[t, s] for t, s in np.ndindex(weights.shape[:2])}
    return found


def plane_names(neurons: Sequence[str], count: int) -> list[str]:
    """Their names, such as `f[2]`; a grid has that of its group."""
    firsts = map(split_name, neurons[:: len(neurons) // count])
    return [f"{group}[{index[0]}]" if len(index) == 3 else group for group, index in firsts]
