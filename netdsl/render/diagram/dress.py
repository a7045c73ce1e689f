"""Which of a neuron's texts go inside its circle, and which hang or stand beside it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from netdsl.render import fonts, notation
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.typeset import LEADING, extent, wrapped
from netdsl.render.diagram.view import Body, Column
from netdsl.render.diagram.wording import GATES, Wording
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Face, Line

Part = Literal["name", "gate", "bell", "sum", "value", "parameter", "nothing"]
SPLIT = 11.5  # from a split circle's centre to the middle of each half
CLASS_GAP = 14.0
_GLYPHS: dict[str | None, Part] = {"gaussian": "bell", "linear": "sum"}


@dataclass(frozen=True)
class Setting:
    """What a column offers its neurons."""

    radius: float
    pitch: float
    crowded: bool  # there is no room between them
    hang_room: float  # the width of text that may hang at the side; 0 in the middle columns
    numbers: bool  # every weight is labelled


@dataclass(frozen=True)
class Dress:
    wording: Wording
    name: str
    setting: Setting
    head: Part = "nothing"
    under: Part = "nothing"
    size: float = SMALLEST_TEXT

    def line(self, part: Part, moment: Moment) -> Line:
        match part:
            case "name":
                return notation.name(self.name)
            case "gate":
                return self.wording.gate(moment, self.name)
            case "sum":
                return formula("Σ")
            case "value":
                return self.wording.value(moment, self.name)
            case "parameter" if self._shows_parameter(moment):
                return self.wording.parameter(moment, self.name)
        return ()

    def _shows_parameter(self, moment: Moment) -> bool:
        if self.wording.kind(self.name) in GATES and not self.wording.as_bias(self.name):
            return self.setting.numbers or not self.setting.crowded
        singled_out = self.name in moment.focus or self.name in moment.frame.biases
        return self.wording.weights != "none" and (self.setting.numbers or singled_out)

    def ever(self, part: Part) -> bool:
        return any(self.line(part, moment) for moment in self.wording.moments)

    def fits(self) -> bool:
        radius = self.setting.radius
        if self.under == "nothing":
            return self._widest(self.head, self.size) <= 2 * radius - 5 - (self.size - SMALLEST_TEXT) * 1.5
        halves = (self._widest(self.head, self.size), self._widest(self.under, SMALLEST_TEXT))
        return radius >= 25 and math.hypot(max(halves) / 2, SPLIT + 5) <= radius - 1

    def _widest(self, part: Part, size: float) -> float:
        return max(fonts.width(self.line(part, moment), size, "serif") for moment in self.wording.moments)

    @property
    def outer_size(self) -> float:
        """Of the text outside the circle."""
        return max(SMALLEST_TEXT, min(24.0, 2 * round(self.setting.radius / 3.2)))

    def _caption(self, moment: Moment, letter: str) -> Line:
        """`a = 1`, or as much of it as is known and not written elsewhere."""
        title = self.wording.title(self.name, self.head == "name")
        elsewhere = "value" in (self.head, self.under) or (self.name in self.wording.noted and letter)
        value = () if elsewhere else self.line("value", moment)
        if value and letter and not title:
            title = notation.name(letter)
        return title + formula(" = ") + value if title and value else title or value

    def hang(self, moment: Moment) -> list[Line]:
        """The rows at the far end of an input's or a last output's short arrow."""
        if not self.setting.hang_room:
            return []
        noted = self.name in self.wording.noted and self.wording.kind(self.name) is not None
        line = self.wording.title(self.name, self.head == "name") if noted else self._caption(moment, "")
        return self._wrapped(line, self.setting.hang_room, self.hang_size)

    @property
    def hang_size(self) -> float:
        titled = any(len(run.text) > 6 for run in self.wording.title(self.name, self.head == "name"))
        return min(self.outer_size, 18 if titled else 24)

    def hung_class(self, moment: Moment) -> list[Line]:
        line = self.wording.class_of(moment, self.name) if self.setting.hang_room else ()
        return self._wrapped(line, self.setting.hang_room, self.class_size, "sans")

    @property
    def class_size(self) -> float:
        return min(self.hang_size, 20)

    @cached_property
    def hang_width(self) -> float:
        rows = [row for moment in self.wording.moments for row in self.hang(moment)]
        return extent(rows, self.hang_size, "serif").real

    @cached_property
    def class_width(self) -> float:
        """With the space before it."""
        rows = [row for moment in self.wording.moments for row in self.hung_class(moment)]
        return extent(rows, self.class_size, "sans").real + CLASS_GAP if rows else 0.0

    def _wrapped(self, line: Line, room: float, size: float, face: Face = "serif") -> list[Line]:
        """In `title = value` only the title gives way."""
        most = max(1, min(4, int((self.setting.pitch - 4) // (LEADING * size))))
        value = line[-2:] if len(line) > 2 and line[-2].text == " = " else ()
        room = max(50.0, room - fonts.width(value, size, face))
        rows = wrapped(line[: len(line) - len(value)], room, size, face, most)
        return [*rows[:-1], rows[-1] + value] if rows else []

    def note(self, moment: Moment, room: float, size: float) -> list[Line]:
        """The rows that stand over or under the circle."""
        rows = []
        if not self.setting.hang_room:
            labelled = "label" in self.wording.graph.nodes[self.name]
            if labelled or not self.setting.crowded:
                rows += self._wrapped(self._caption(moment, "o"), room, size)
            rows += self._wrapped(self.wording.class_of(moment, self.name), room, size)
        return rows + self.wording.notes(moment, self.name)

    def pill(self, moment: Moment) -> Line:
        if self.head == "gate" or self.under == "parameter" or not self.line("parameter", moment):
            return ()
        return self.wording.named_parameter(moment, self.name)


def dress_column(wording: Wording, column: Column, setting: Setting) -> dict[Body, Dress]:
    """Neurons of one column that wear the same parts wear them in the same size."""
    dresses = {
        body: _dress(Dress(wording, body.name, setting)) for body in column.bodies if body.form == "neuron"
    }
    sizes: dict[tuple[Part, Part], float] = {}
    for dress in dresses.values():
        sizes[dress.head, dress.under] = min(dress.size, sizes.get((dress.head, dress.under), dress.size))
    return {body: replace(dress, size=sizes[dress.head, dress.under]) for body, dress in dresses.items()}


def _dress(naked: Dress) -> Dress:
    for head, under in _choices(naked):
        most = min(26, round(0.72 * naked.setting.radius)) if under == "nothing" else 20
        for size in range(max(most - 2 * (head != "name"), 16), 15, -1):
            if (dress := replace(naked, head=head, under=under, size=size)).fits():
                return dress
    return naked


def _choices(dress: Dress) -> list[tuple[Part, Part]]:
    """What the inside might hold, best first."""
    wording, name, setting = dress.wording, dress.name, dress.setting
    kind = wording.kind(name)
    glyphs = [_GLYPHS[kind]] if kind in _GLYPHS else []
    heads: list[Part] = ["name", *glyphs] if setting.crowded else [*glyphs, "name"]
    choices: list[tuple[Part, Part]] = [("gate", "nothing")] if dress.ever("gate") else []
    graded = kind not in (None, *GATES, "winner")
    around_winner = any(name in (moment.frame.neighbourhood or ()) for moment in wording.moments)
    if around_winner or (graded and setting.crowded and not setting.hang_room and dress.ever("value")):
        choices += [("name", "value"), ("value", "nothing")]
    stepped_through = any(name in moment.frame.biases for moment in wording.moments)
    if dress.ever("parameter") and (setting.crowded or not (wording.as_bias(name) or stepped_through)):
        choices += [(head, "parameter") for head in heads]
    return choices + [(head, "nothing") for head in heads]
