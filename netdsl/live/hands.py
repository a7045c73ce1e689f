"""What clicks and drags do to weights, inputs and patterns."""

import math

import numpy as np

from netdsl.arithmetic.symbols import as_written
from netdsl.arrays import Floats
from netdsl.data.fields import spans
from netdsl.data.patterns import PatternSet
from netdsl.errors import UsageError
from netdsl.language.reader import parse_numbers
from netdsl.live.axes import Axes
from netdsl.live.bench import Workbench
from netdsl.live.elements import Message
from netdsl.live.plane import classes_of
from netdsl.network.graph import Group
from netdsl.network.kinds import MCP
from netdsl.render.plots.measures import some
from netdsl.render.scene import Box
from netdsl.seeds import stream

_PIXELS_TO_ONE = 40  # of a drag, for a weight near 0
_PIXELS_TO_RANGE = 120  # for an input
_NUDGE = 4  # pixels that an arrow key stands for
_GRASP = 9  # pixels within which a press takes hold of a point
_LARGEST = 1e12
_NARROWEST = 0.01  # width of a gaussian
_NOISE = 0.1  # the share of the inputs that it flips


def typed_number(text: str) -> float:
    """With a decimal point or a decimal comma."""
    numbers = parse_numbers(text.replace(",", ".")) if text.strip() else []
    if len(numbers) != 1 or not abs(numbers[0]) < _LARGEST:
        raise UsageError(f"`{text}` is not a number that can be used here", fix="type one such as `-0.5`")
    return numbers[0]


def chosen_value(bench: Workbench) -> float | None:
    """As the file would write it: an input, a weight, a threshold, a bias or a width."""
    session = bench.playback.snapshot.session
    if (column := chosen_input(bench)) is not None:
        return float(bench.shown.inputs[0, column])
    i = bench.chosen_parameter
    return None if i is None else as_written(session.circuit, i, session.values[i])


def chosen_input(bench: Workbench) -> int | None:
    inputs = bench.playback.snapshot.inputs
    return inputs.index(bench.chosen[0]) if bench.chosen_neuron in inputs else None


def set_chosen_value(bench: Workbench, value: float) -> None:
    circuit = bench.playback.snapshot.session.circuit
    if (column := chosen_input(bench)) is not None:
        low, high, _ = input_range(bench, column)
        if MCP in circuit.kind:
            value = high if value > (low + high) / 2 else low
        _set_inputs(bench, [column], value)
    elif (i := bench.chosen_parameter) is not None:
        if circuit.kind[circuit.parameters.neuron[i]] == MCP:
            value = round(value)
        elif circuit.symbol(i)[0] == "σ":
            value = max(value, _NARROWEST)
        bench.playback.set_value(i, as_written(circuit, i, value))


def input_range(bench: Workbench, columns: int | list[int]) -> tuple[float, float, bool]:
    """The least and the most that these inputs take in the data, and whether they take nothing between."""
    values = bench.patterns.inputs[some(len(bench.patterns))][:, columns]
    low, high = float(values.min()), float(values.max())
    if low == high:
        low, high = min(low, 0.0), max(high, 1.0)
    return low, high, bool(np.isin(values, (low, high)).all()) and low in (0, -1) and high == 1


def _set_inputs(bench: Workbench, columns: list[int], value: float | Floats) -> None:
    """Inputs that make up a pattern of the set are that pattern, with its targets."""
    inputs = bench.shown.inputs[0].copy()
    inputs[columns] = value
    same = np.flatnonzero((bench.patterns.inputs == inputs).all(axis=1))
    if bench.playback.first_circuit.has_sequences:  # the same inputs at another tick are another pattern
        same = same[same == bench.row]
    bench.pattern, bench.own_inputs = (int(same[0]), None) if same.size else (bench.pattern, inputs)


def _fellow_words(bench: Workbench, column: int) -> list[int]:
    """If this input stands for a word, all those of its group, of which only one can be on."""
    groups = (range(span.start, span.stop) for field, span in spans(bench.patterns.fields) if field.is_group)
    return next((list(group) for group in groups if column in group), [])


class Hands:
    """Remembers what a drag began with."""

    def __init__(self) -> None:
        self._start: float | None = None
        self._held: tuple[str, int] | None = None  # a set, and a row of it
        self._was_chosen = False
        self._last_cell = np.zeros(2)
        self._dice = stream(0, "noise")

    def handle(self, bench: Workbench, message: Message) -> None:
        """Choose a neuron or a link, and drag its number up or down. A click flips a two-valued input."""
        phase, owner = message["phase"], tuple(message["on"])
        if not all(name in bench.study.graph for name in owner):  # the text has changed under the pointer
            return
        if phase in ("press", "nudge") or "x" not in message:
            self._was_chosen, bench.chosen = bench.chosen == owner, owner
            self._start = chosen_value(bench)
        column = chosen_input(bench)
        low, high, flips = (0.0, 0.0, False) if column is None else input_range(bench, column)
        if phase == "click" and column is not None and (words := _fellow_words(bench, column)):
            _set_inputs(bench, words, np.where(np.equal(words, column), 1.0, input_range(bench, words)[0]))
        elif phase == "click" and flips:
            set_chosen_value(bench, low if self._start == high else high)
        elif phase == "click" and self._was_chosen:
            bench.chosen = ()
        elif phase in ("move", "release", "nudge") and self._start is not None:
            rise = message["by"] * _NUDGE if phase == "nudge" else message["rise"]
            if column is None:
                unit = max(1, abs(self._start) / 4) / _PIXELS_TO_ONE
            else:
                unit = (high - low) / _PIXELS_TO_RANGE
            set_chosen_value(bench, round(self._start + rise * unit, 1 - math.ceil(math.log10(unit))))

    def paint(self, bench: Workbench, grid: Group, box: Box, message: Message) -> None:
        """A stroke that starts on a dark cell rubs out."""
        shape = np.array(grid.shape[-2:])
        columns = bench.playback.first_circuit.numbers(grid.members).tolist()
        offset = [(message["y"] - box.centre[1]) / box.height, (message["x"] - box.centre[0]) / box.width]
        cell = ((np.array(offset) + 0.5) * shape).clip(0, shape - 0.5)
        start = cell if message["phase"] == "press" else self._last_cell
        stroke = np.linspace(start, cell, 2 * shape.max()).astype(int)
        touched = [columns[row * shape[1] + column] for row, column in stroke]
        if message["phase"] == "press":
            low, high, _ = input_range(bench, columns)
            self._start = low if bench.shown.inputs[0, touched[0]] > (low + high) / 2 else high
        self._last_cell = cell
        _set_inputs(bench, touched, self._start or 0.0)

    def clear_inputs(self, bench: Workbench) -> None:
        columns = list(range(len(bench.playback.snapshot.inputs)))
        _set_inputs(bench, columns, input_range(bench, columns)[0])

    def add_noise(self, bench: Workbench) -> None:
        inputs = bench.shown.inputs[0]
        low, high, _ = input_range(bench, list(range(len(inputs))))
        columns = self._dice.choice(len(inputs), math.ceil(_NOISE * len(inputs)), replace=False)
        _set_inputs(bench, columns.tolist(), low + high - inputs[columns])

    def point(self, bench: Workbench, axes: Axes, message: Message) -> None:
        """A press takes hold of the nearest point, or adds one; a drag moves it."""
        snapshot, phase = bench.playback.snapshot, message["phase"]
        place, width = axes.point(message["x"], message["y"]), len(snapshot.inputs)
        if not bench.playback.training:
            if MCP not in snapshot.session.circuit.kind:
                bench.own_inputs = place[:width]
            return
        like: int | Floats | None = None
        if phase == "press":
            self._held = self._nearest(bench, axes, message)
            if self._held is None:
                name, patterns = bench.set_name, bench.patterns
                self._held, like = (name, len(patterns)), self._model_row(bench, patterns, place)
        elif phase != "click" and self._held and self._held[1] < len(snapshot.sets()[self._held[0]]):
            like = self._held[1]
        if self._held and like is not None:
            if width == 1 and len(snapshot.outputs) == 1 and not snapshot.judge:
                like = place[1:]
            bench.playback.set_data(data := snapshot.with_point(*self._held, place[:width], like))
            bench.own_data = data
        if self._held and bench.playback.snapshot.sets()[self._held[0]] is bench.patterns:
            bench.pattern, bench.own_inputs = self._held[1], None

    @staticmethod
    def _model_row(bench: Workbench, patterns: PatternSet, place: Floats) -> int:
        """The pattern whose targets a new point takes: one of the brush's class, or else the nearest."""
        alike = np.flatnonzero(classes_of(bench.playback.snapshot, patterns) == bench.brush)
        distances = np.linalg.norm(patterns.inputs - place[: patterns.inputs.shape[1]], axis=1)
        return int(alike[0] if alike.size else distances.argmin())

    @staticmethod
    def _nearest(bench: Workbench, axes: Axes, message: Message) -> tuple[str, int] | None:
        found = []
        for name, patterns in bench.playback.snapshot.sets().items():
            targets = np.zeros((len(patterns), 1)) if patterns.targets is None else patterns.targets
            pixels = axes.pixels(np.column_stack([patterns.inputs, targets])[:, :2])
            distances = np.linalg.norm(pixels - [message["x"], message["y"]], axis=1)
            found.append((distances.min(), name, int(distances.argmin())))
        distance, name, row = min(found)
        return (name, row) if distance <= _GRASP else None
