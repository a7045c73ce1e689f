"""What single neurons draw in the plane of two inputs: a line where net is 0, or a centre."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse

from netdsl.arrays import Floats, Ints
from netdsl.engine.circuit import is_radial
from netdsl.network.kinds import GAUSSIAN, KINDS
from netdsl.render.plots.lettering import unnamed
from netdsl.render.plots.panels import Entry, cross, mark, name_point, sample
from netdsl.render.plots.request import Span
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import series
from netdsl.render.theme import Look

_MOST_LINES = 6  # unless they are asked for
_MOST_NAMED = 4
_MOST_CIRCLES = 12


def _first_layer(run: Run) -> list[str]:
    """The neurons whose net depends on the inputs alone, in a way that the plane can show."""
    circuit = run.states[0].circuit
    if any(node.get("scale") == "length" for node in circuit.nodes[:2]):
        return []
    return [circuit.names[n] for n in np.unique(circuit.target[circuit.layer[circuit.target] == 1])]


def _with_lines(run: Run) -> list[str]:
    graph = run.study.graph
    kinds = {name: KINDS[graph.nodes[name]["kind"]] for name in _first_layer(run)}
    vetoed = {name for name in kinds if any(link.get("veto") for link in graph.pred[name].values())}
    return [
        name for name, kind in kinds.items() if kind.has_threshold and not (kind.pooled or name in vetoed)
    ]


def has_straight_border(run: Run, columns: list[int]) -> bool:
    """Whether the regions are those of one perceptron, and so are parted by its line."""
    name, graph = run.outputs[columns[0]], run.study.graph
    hard = not KINDS[graph.nodes[name]["kind"]].smooth
    return len(columns) == 1 and hard and name in _with_lines(run)


def draw_lines(
    axes: Axes, look: Look, run: Run, columns: list[int], box: Sequence[Span], asked: list[str]
) -> list[Entry]:
    """Each with an arrow to the side on which its neuron is active."""
    hidden = [name for name in _with_lines(run) if name not in run.outputs]
    names = [name for name in hidden if name in asked] if asked else hidden * (len(hidden) <= _MOST_LINES)
    ink, labels = look.colours.ink, run.words("label", names)
    few = len(names) <= (_MOST_LINES if labels else _MOST_NAMED)
    together = unnamed(labels) or "hidden neurons"
    styles = {
        name: series(look, 1 + n * few) | {"color": ink, "lw": 2.4 if few else 1.4}
        for n, name in enumerate(names)
    }
    entries = [(sample(**style), run.text(name) if few else together) for name, style in styles.items()]
    if has_straight_border(run, columns):
        styles[run.outputs[columns[0]]] = {"color": ink, "lw": 3}
    if not styles:
        return []
    (left, right), (bottom, top) = box
    corner, size = np.array([left, bottom]), np.array([right - left, top - bottom])
    # The panel's proportions, so that an arrow looks upright on its line.
    shape = np.array(axes.bbox.size) if axes.get_aspect() == "auto" else size
    probes = run.scaling.inputs(corner + size * np.array([[0, 0], [1, 0], [0, 1]]))
    nets = run.state.activity(probes, run.state.circuit.numbers(styles), nets=True)
    for net, style in zip(nets.T, styles.values(), strict=True):
        slope = net[1:] - net[0]
        if (ends := _across_unit_square(net[0], slope)) is not None:
            mark(axes, corner + size * ends, style, zorder=3)
            length = max(np.hypot(*(ends[1] - ends[0])), 1e-9)
            foot = corner + size * (ends[0] + (ends[1] - ends[0]) * min(0.5, 0.14 / length))
            across = slope / shape / np.hypot(*slope / shape)
            tip = foot + size * 0.07 * across * shape.min() / shape
            arrow = {"arrowstyle": "-|>", "color": ink, "lw": 2, "shrinkA": 0, "shrinkB": 0}
            axes.annotate(
                "", tuple(tip), tuple(foot), arrowprops=arrow, annotation_clip=True, in_layout=False
            )
    return entries


def _across_unit_square(offset: float, slope: Floats) -> Floats | None:
    """The ends of the line on which offset + slope·p is 0, the lower one first."""
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]], float)
    nets = offset + corners @ slope
    ends = [
        a + (b - a) * here / (here - there)
        for a, b, here, there in zip(corners, corners[1:], nets, nets[1:], strict=False)
        if (here < 0) != (there < 0)
    ]
    return np.array(sorted(ends, key=lambda end: end[1])) if len(ends) == 2 else None


def draw_centres(axes: Axes, look: Look, run: Run) -> list[Entry]:
    """Of Gaussian and winner neurons; a Gaussian has a circle as wide as it is."""
    state, circuit = run.state, run.state.circuit
    neurons: Ints = circuit.numbers(
        name for name in _first_layer(run) if is_radial(run.study.graph.nodes[name])
    )
    if not neurons.size:
        return []
    weights, ink = state.weights(neurons, np.arange(2)), look.colours.ink
    centres = run.scaling.raw_inputs(weights)
    size = 15 if len(neurons) <= 30 else 9
    style = cross(look, size)
    axes.plot(*centres.T, **style)
    for n, centre, own in zip(neurons, centres, weights, strict=True):
        if circuit.kind[n] == GAUSSIAN and len(neurons) <= _MOST_CIRCLES and np.isfinite(own).all():
            radii = run.scaling.raw_inputs(own + abs(state.values[circuit.parameters.of_neuron[n]])) - centre
            axes.add_patch(
                Ellipse(centre, *2 * radii, fill=False, ec=ink, alpha=0.3, lw=1.2, in_layout=False)
            )
    for n, centre in zip(neurons, centres, strict=True):
        name_point(axes, centre, run.words("label", [circuit.names[n]]))
    return [(sample(**style), "centres")]
