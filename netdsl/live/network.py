"""The diagram on a layout that is kept, with a handle on everything that can be clicked or dragged."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.engine.circuit import Circuit
from netdsl.live.axes import Size
from netdsl.live.bench import Workbench
from netdsl.live.markup import Markup, tag
from netdsl.live.plane import Plane
from netdsl.live.svg import image
from netdsl.network.graph import Group, classes, groups, set_classes
from netdsl.network.kinds import GAUSSIAN
from netdsl.render.diagram import OF_INSIDE, Frame, LaidOut, Pair
from netdsl.render.printers.svg import course, elements, outline
from netdsl.render.scene import Box, Circle, Curve, Scene
from netdsl.render.theme import Look
from netdsl.rounding import rounded
from netdsl.style import say

_DECIMALS, _WHOLE_FROM = 2, 100
_ROOMY = 3.33  # the layout has room for such a number, and draws such a weight at its thickest
_ENLARGEMENT = 1.12  # a layout for a little more than the room gives a screen's text size, not a slide's
_GRADED = 0.55  # stands for any output that is not all or nothing
_WIDTHS_SAMPLED = 200
_MOST_TAB_STOPS = 60


def _pairs(circuit: Circuit) -> list[Pair]:
    ends = zip(circuit.source.tolist(), circuit.target.tolist(), strict=True)
    return [(circuit.names[source], circuit.names[target]) for source, target in ends]


def _shortened(numbers: Floats) -> list[float]:
    """The diagram writes a short number in full, and the layout has no room for longer ones."""
    return [rounded(number, _DECIMALS if abs(number) < _WHOLE_FROM else 0) for number in numbers.tolist()]


def _box_around(cells: list[Box]) -> Box:
    first, last = (
        complex(*cell.centre) + sign * complex(cell.width, cell.height) / 2
        for cell, sign in ((cells[0], -1), (cells[-1], 1))
    )
    middle, extent = (first + last) / 2, last - first
    return Box((middle.real, middle.imag), extent.real, extent.imag, rounded=False)


class Network:
    def __init__(self, bench: Workbench, size: Size, theme: str) -> None:
        self.bench, self._first = bench, bench.playback.first_circuit
        self._pairs, self._first_answer = _pairs(self._first), self._answer()
        graph = bench.playback.study.graph
        if (named := bench.playback.snapshot.data.classes) and not classes(graph):
            set_classes(graph := graph.copy(), named)
        width = max(size[0], size[1] // 2, 200)
        self.look = Look(theme, (_ENLARGEMENT * width, _ENLARGEMENT * max(size[1], width // 4, 200)))
        self._drawn: Ints | None = None  # the links that have a line of their own
        self._laid_out = LaidOut(graph, list(self._samples()), look=self.look, decimals=_DECIMALS)
        owners = {item.owner for item in self._laid_out.scenes[0].items}
        if not self._first.delayed.any():  # or else the links that are shown change with the turn
            self._drawn = np.flatnonzero([pair in owners for pair in self._pairs])
        self.grids = self._grid_boxes(self._laid_out.scenes[0])

    def _samples(self) -> Iterator[Frame]:
        """Frames with the widest numbers to expect."""
        playback, first = self.bench.playback, self._first
        session, steps = playback.snapshot.session, playback.study.steps
        if not steps:
            yield self._widened(self._frame(session.circuit, session.values))
            return
        stays_whole = all(step.name == "perceptron" for step in steps) and not np.any(first.written % 1)
        size = round(_ROOMY) if stays_whole else _ROOMY
        for sign in (1, -1):
            yield self._widened(self._frame(first, np.where(first.free, sign * size, first.written)))

    def _widened(self, frame: Frame) -> Frame:
        if frame.inputs is None or frame.outputs is None:
            return frame
        first, patterns, answer = self._first, self.bench.patterns, self._answer()
        outputs = dict(frame.outputs)
        for n in np.flatnonzero(first.smooth).tolist():
            outputs[first.names[n]] = _GRADED if first.kinds[n].reach[0] >= 0 else -_GRADED
        for column, n in enumerate(first.outputs.tolist()):
            if patterns.targets is not None and first.linear[n] and not answer:
                largest = np.nanmax(np.abs(patterns.targets[:, column]), initial=0)
                outputs[first.names[n]] = -round(float(largest)) - _GRADED
        previous = {name: outputs[name] for name in frame.previous}
        if answer:
            outputs[answer] = max(outputs[answer], _GRADED + 0.01)
        if self.bench.playback.snapshot.grid:
            return replace(frame, outputs=outputs, previous=previous)
        columns = patterns.inputs[:_WIDTHS_SAMPLED].round(_DECIMALS).T.tolist()
        widest = (max(column, key=lambda number: len(f"{number:g}")) for column in columns)
        inputs = dict(zip(frame.inputs, widest, strict=True))
        return replace(frame, inputs=inputs, outputs=outputs, previous=previous)

    def _answer(self) -> str | None:
        """The most active of outputs that stand for classes."""
        snapshot = self.bench.playback.snapshot
        if len(snapshot.outputs) < 2 or not snapshot.classes or self.bench.shows_responses:
            return None
        outputs = snapshot.pass_of(self.bench.shown).out[None, self._first.outputs]
        return snapshot.outputs[snapshot.scaling.outputs(outputs).argmax()]

    def hides_answer(self) -> bool:
        """Whether it is among the neurons that this layout leaves out, and another might not."""
        answer, items = self._answer(), self._laid_out.scenes[0].items
        return answer != self._first_answer and not any(item.owner == (answer,) for item in items)

    def _frame(self, circuit: Circuit, values: Floats) -> Frame:
        bench, snapshot, names = self.bench, self.bench.playback.snapshot, circuit.names

        def shown(parameters: Ints) -> list[float]:
            return (
                _shortened(values[parameters]) if bench.playback.study.steps else values[parameters].tolist()
            )

        if self._drawn is not None and circuit.links == len(self._pairs):
            links = self._drawn
            pairs = [self._pairs[link] for link in links]
            pruned: set[Pair] = set()
        else:
            links, pairs = np.arange(circuit.links), _pairs(circuit)
            pruned = set(self._pairs).difference(pairs)
        weights = dict(zip(pairs, shown(circuit.parameters.of_link[links]), strict=True))
        own = dict(enumerate(shown(circuit.parameters.of_neuron[circuit.inputs :]), circuit.inputs))
        frame = Frame(
            weights=weights,
            pruned=pruned,
            thresholds={names[n]: 0.0 - value for n, value in own.items() if circuit.kinds[n].has_threshold},
            widths={names[n]: abs(value) for n, value in own.items() if circuit.kind[n] == GAUSSIAN},
        )
        if bench.shows_responses:
            return frame
        given = bench.shown.inputs
        if recall := bench.recall:
            position = bench.replay.position(recall)
            outputs = recall.outputs(position)[None].copy()
            is_a_blur = bench.replay.is_playing and circuit.smooth[circuit.settles].any()
            if not is_a_blur and (taker := recall.lone_taker(position)):
                frame = replace(frame, active=[taker], links=[pair for pair in pairs if pair[1] == taker])
        elif circuit.has_sequences:
            one = snapshot.pass_of(bench.shown)
            outputs = one.out[None].copy()
            frame = replace(frame, previous=dict(zip(names, _shortened(one.previous), strict=True)))
        else:
            outputs = snapshot.state.activity(snapshot.scaling.inputs(given), np.arange(len(names)))
        outputs[:, circuit.outputs] = snapshot.scaling.outputs(outputs[:, circuit.outputs])
        excess = 1e-13 * np.tanh(outputs[0])  # keeps the order of those that round alike
        short = np.where(circuit.smooth, _shortened(outputs[0]) + excess, outputs[0]).tolist()
        inputs = {name: rounded(x, _DECIMALS) for name, x in zip(snapshot.inputs, given[0], strict=True)}
        return replace(frame, inputs=inputs, outputs=dict(zip(names, short, strict=True)))

    def _grid_boxes(self, scene: Scene) -> dict[Group, Box]:
        """Round the cells of each grid of inputs. A "frame" item begins each grid and each block."""
        runs: list[list[Box]] = [[]]
        for item in scene.items:
            if item.role == "frame":
                runs.append([])
            elif item.role == "cell" and isinstance(item, Box):
                runs[-1].append(item)
        images = [one for one in groups(self.bench.playback.snapshot.inputs).values() if len(one.shape) > 1]
        found = zip(images, filter(None, runs), strict=False)
        return {group: _box_around(cells) for group, cells in found if math.prod(group.shape[:-2]) == 1}

    def picture(self, plane: Plane | None) -> Markup:
        session = self.bench.playback.snapshot.session
        scene = self._laid_out.scene(self._frame(session.circuit, session.values))
        neurons = [item for item in scene.items if isinstance(item, Circle) and item.role == "neuron"]
        pictured = {
            item.owner
            for item in neurons
            if plane and session.circuit.index[item.owner[0]] >= session.circuit.inputs
        }
        items = (item for item in scene.items if item.role != "inside" or item.owner not in pictured)
        shapes = [Markup(elements(item for item in items if not (pictured and item.owner == OF_INSIDE)))]
        for circle in neurons:
            (x, y), radius = circle.centre, circle.radius - circle.pen / 2
            if plane and circle.owner in pictured:
                pixels = plane.response(circle.owner[0], small=True)
                square = x - radius, y - radius, 2 * radius, 2 * radius
                shapes.append(image(pixels, *square, clip_path="circle(50%)", class_="response"))
            if circle.owner[0] in self.bench.playback.silenced:
                colours, arm = self.look.colours, 0.7 * radius
                cross = f"M{x - arm} {y - arm}l{2 * arm} {2 * arm}m0 {-2 * arm}l{-2 * arm} {2 * arm}"
                shapes.append(Markup(outline(circle, f'fill="{colours.paper}" opacity="0.65"')))
                shapes.append(
                    tag("path", d=cross, stroke=colours.negative, stroke_width=3, class_="silenced")
                )
        box = f"0 0 {scene.width:g} {scene.height:g}"
        layers = tag("g", *shapes, aria_hidden="true"), tag("g", *self._handles(scene))
        return tag("svg", *layers, viewBox=box, class_="picture", role="group", aria_label=say("Diagram"))

    def _handles(self, scene: Scene) -> Iterator[Markup]:
        graph = self.bench.playback.study.graph
        shapes: dict[tuple[str, ...], list[Markup]] = {}
        for item in scene.items:
            is_link = item.role in ("link", "weight") and len(item.owner) == 2 and graph.has_edge(*item.owner)
            if is_link and isinstance(item, Curve):
                shapes.setdefault(item.owner, []).append(tag("path", d=course(item)))
            elif (is_link or item.role in ("neuron", "pill")) and isinstance(item, Circle | Box):
                shapes.setdefault(item.owner, []).append(Markup(outline(item)))
        labels = []  # they lie over all links, so that a link that passes behind one does not take its clicks
        for owner in sorted(shapes, key=len, reverse=True):
            name = " → ".join(owner)
            chosen = " chosen" if owner == self.bench.chosen else ""
            common = {"class_": f"handle{chosen}", "data_drag": {"do": "handle", "on": owner}}
            stop = 0 if len(shapes) <= _MOST_TAB_STOPS or len(owner) == 1 else -1
            main, *others = shapes[owner]
            yield tag("g", tag("title", name), main, tabindex=stop, role="button", aria_label=name, **common)
            labels += [tag("g", *others, data_label=name, **common)] if others else []
        yield from labels
        for group, box in self.grids.items():
            hint, message = tag("title", say("Paint on the inputs")), {"do": "paint", "grid": group.name}
            yield tag("g", hint, Markup(outline(box)), class_="handle paint", data_drag=message)
