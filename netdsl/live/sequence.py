"""Some ticks round the one that is shown: their inputs, outputs, targets and error."""

import math
from dataclasses import replace

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import PatternSet
from netdsl.live.axes import TEXT, Axes, Size, picture, text
from netdsl.live.markup import Markup, tag
from netdsl.live.snapshot import Snapshot
from netdsl.live.svg import image
from netdsl.live.tiles import signed_shades
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import shortened
from netdsl.render.plots.measures import padded
from netdsl.render.plots.ticks import errors_of
from netdsl.render.theme import Theme
from netdsl.style import letter, say

_TICK_WIDTH = 13  # pixels, at the least
_MOST_LINES = 2  # more outputs are rows of shaded cells
_MOST_INPUT_ROWS = 3
_ROW, _GAP = 15, 20


class Stretch:
    """The ticks that fit across the plot. It stays where it is while the shown tick is among them."""

    def __init__(self, patterns: PatternSet, row: int, size: Size, theme: Theme) -> None:
        self.patterns, self.theme, self.size = patterns, theme, size
        whole = Axes.of(size, (0, 1), (0, 1), theme)
        count = min(len(patterns), max(2, int(whole.width / _TICK_WIDTH)))
        first = min(row - row % count, len(patterns) - count)
        self.rows: Ints = np.arange(first, first + count)
        self._whole = replace(whole, x=(first + 0.5, first + count + 0.5))  # patterns count from 1
        self._shown = row

    def row_at(self, x: float) -> int:
        return int(np.clip(round(self._whole.point(x, 0)[0]) - 1, self.rows[0], self.rows[-1]))

    def plot(self, snapshot: Snapshot, name: str) -> Markup:
        whole, rows, patterns = self._whole, self.rows, self.patterns
        state, scaled = snapshot.state, snapshot.session.sets[name]
        outputs = snapshot.scaling.outputs(state.activity_in(scaled, rows, state.circuit.outputs))
        targets = np.full(outputs.shape, np.nan) if patterns.targets is None else patterns.targets[rows]
        inputs, top = self._inputs(snapshot)
        room = whole.top + whole.height - top - 2 * _GAP
        upper = replace(whole, top=top + _GAP, height=0.62 * room)
        lower = replace(whole, top=upper.top + upper.height + _GAP, height=0.38 * room)
        draw = self._lines if len(snapshot.outputs) <= _MOST_LINES else self._cells
        marks = [
            *inputs,
            *draw(snapshot, upper, outputs, targets),
            *self._errors(lower, errors_of(state, scaled, rows)),
        ]
        for axes in (replace(whole, height=top - whole.top), upper, lower):
            marks += self._places(axes)
        marks.append(tag("rect", fill="transparent", class_="ticks", data_drag={"do": "moment"}, **whole.box))
        return picture(self.size, say("Sequence"), *marks)

    def _places(self, axes: Axes) -> list[Markup]:
        """Where a sequence begins, and the tick that the diagram shows."""
        starts = self.rows[1:][self.patterns.firsts[self.rows[1:]]]
        borders = axes.lines(
            [[(row + 0.5, y) for y in axes.y] for row in starts], self.theme.muted, 1, stroke_dasharray=3
        )
        column = axes.box | {"x": self._x(self._shown - 0.5), "width": axes.width / len(self.rows)}
        return [borders, tag("rect", fill="none", stroke=self.theme.accent, stroke_width=2, rx=3, **column)]

    def _x(self, row: float) -> float:
        return float(self._whole.pixels([row + 1, 0])[0])

    def _inputs(self, snapshot: Snapshot) -> tuple[list[Markup], float]:
        """Words as they are, and numbers as shaded cells; and where they end."""
        whole, theme, own = self._whole, self.theme, self.patterns.take(self.rows)
        marks = [text(say("input"), whole.left, whole.top - 9, theme.muted, "start")]
        if len(own.fields) == 1 and own.fields[0].classes:
            for row, (word,) in zip(self.rows, own.in_words(), strict=True):
                short = shortened(str(word), whole.width / len(own), TEXT).removesuffix("…") or str(word)[:1]
                marks.append(text(short, self._x(row), whole.top + _ROW / 2, theme.ink))
            return marks, whole.top + _ROW
        axes = replace(whole, height=_ROW * min(len(snapshot.inputs), _MOST_INPUT_ROWS))
        names = [snapshot.known_as(name) for name in snapshot.inputs]
        return marks + self._shaded(axes, own.inputs, names, theme.input), axes.top + axes.height

    def _shaded(self, axes: Axes, values: Floats, names: list[str], colour: str) -> list[Markup]:
        theme, high = self.theme, axes.height / len(names)
        marks = [
            image(signed_shades(values.T, theme, colour), **axes.box, class_="pixels"),
            tag("rect", fill="none", stroke=theme.faded, **axes.box),
        ]
        for n, name in list(enumerate(names))[:: math.ceil(TEXT / high)]:
            short = shortened(name, axes.left - 4, TEXT)
            marks.append(text(short, axes.left - 5, axes.top + (n + 0.5) * high, theme.muted, "end"))
        return marks

    def _cells(self, snapshot: Snapshot, axes: Axes, outputs: Floats, targets: Floats) -> list[Markup]:
        theme, count = self.theme, outputs.shape[1]
        names = list(snapshot.classes) if len(snapshot.classes) == count else snapshot.outputs
        axes = replace(axes, y=(count - 0.5, -0.5))
        marks = self._shaded(axes, outputs, names, theme.positive)
        if not (judge := snapshot.judge):
            return [*marks, text(say("output"), axes.left, axes.top - 9, theme.muted, "start")]
        wanted = np.argwhere(targets > (judge.low + judge.high) / 2) + np.array([self.rows[0] + 1, 0])
        return [*marks, axes.dots(wanted, theme.ink, min(5, axes.height / count)), self._key(axes)]

    def _lines(self, snapshot: Snapshot, axes: Axes, outputs: Floats, targets: Floats) -> list[Markup]:
        theme, known = self.theme, ~np.isnan(targets)
        axes = replace(axes, y=padded(np.nan_to_num(np.append(outputs, targets[known])), 0.12))
        marks = [axes.frame(None, ""), self._key(axes)]
        for own, wanted, has, colour in zip(outputs.T, targets.T, known.T, theme.series, strict=False):
            line = np.column_stack([self.rows + 1, own])
            pieces = np.split(line, np.flatnonzero(self.patterns.firsts[self.rows]))
            marks.append(axes.lines(pieces, colour, 2.2, class_="output"))
            ink = theme.ink if outputs.shape[1] == 1 else colour
            marks.append(axes.dots(np.column_stack([self.rows + 1, wanted])[has], ink, 5.5))
        return marks

    def _key(self, axes: Axes) -> Markup:
        return text(say("output; dots are targets"), axes.left, axes.top - 9, self.theme.muted, "start")

    def _errors(self, axes: Axes, errors: Floats) -> list[Markup]:
        most = float(errors[np.isfinite(errors)].max(initial=0)) or 1.0
        axes = replace(axes, y=(0, 1.08 * most))
        bars = [
            [(row + 1, 0), (row + 1, min(error, most))]
            for row, error in zip(self.rows, errors, strict=True)
            if not np.isnan(error)
        ]
        pen = min(16, 0.66 * axes.width / len(errors))
        frame = axes.frame(say("pattern"), letter("error"), {0: "0", most: number_text(most, 2)}, whole=True)
        return [axes.lines(bars, self.theme.negative, pen, class_="errors"), frame]
