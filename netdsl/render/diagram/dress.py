"""A neuron's texts by where they go: inside its circle, hanging at its side, or standing by it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from netdsl.network.graph import split_name
from netdsl.render import fonts, notation
from netdsl.render.diagram.moment import Moment
from netdsl.render.diagram.plan import Plan
from netdsl.render.diagram.typeset import LEADING, extent, longest_word, wrapped
from netdsl.render.diagram.wording import GATES, Wording
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Face, Line

Part = Literal["name", "gate", "graph", "sum", "value", "parameter", "nothing"]
SPLIT = 11.5  # from a split circle's centre to the middle of each half
_WORD = 120.0  # the width of an ordinary word, which is not broken however narrow the page


@dataclass(frozen=True)
class Setting:
    """What a column offers its neurons."""

    radius: float
    pitch: float
    crowded: bool  # there is no room for text between neurons
    hang_room: float  # the width of text that may hang at the side; 0 in the middle columns
    plan: Plan
    lower_half: str  # what it holds, in every circle that has one

    @property
    def numbers(self) -> bool:
        """Whether every weight is labelled."""
        return self.plan.label_size is not None

    @property
    def tight(self) -> bool:
        return self.crowded or self.plan.compact

    @property
    def under_size(self) -> float:
        return 18.0 if self.radius >= 39 and not self.plan.tucked else SMALLEST_TEXT

    @property
    def outer_size(self) -> float:
        """Of short text outside the circle."""
        return max(SMALLEST_TEXT, min(24.0, 2 * round(self.radius / 3)))


@dataclass(frozen=True)
class Dress:
    wording: Wording
    name: str
    setting: Setting
    head: Part = "nothing"
    under: Part = "nothing"
    size: float = SMALLEST_TEXT
    hang_size: float = SMALLEST_TEXT
    indent: float = 0.0  # of the trailer, the same down a column
    stacked: bool = False  # the trailer goes under the hanging rows, not after them

    def line(self, part: Part, moment: Moment) -> Line:
        match part:
            case "name":
                return notation.name(self.name)
            case "gate":
                return self.wording.gate(moment, self.name)
            case "sum":
                return formula("Σ")
            case "value":
                return self.wording.value(moment, self.name, short=True)
            case "parameter" if self._shows_parameter(moment):
                return self.wording.parameter(moment, self.name)
        return ()

    def _shows_parameter(self, moment: Moment) -> bool:
        if self.wording.kind(self.name) == "mcp" and not self.setting.crowded:
            return True
        singled_out = self.name in moment.focus or self.name in moment.frame.biases
        return self.wording.weights != "none" and (self.setting.numbers or singled_out)

    def ever(self, part: Part) -> bool:
        return any(self.line(part, moment) for moment in self.wording.moments)

    def head_line(self, moment: Moment) -> Line:
        """Until its value is known, a neuron that will show it shows its name."""
        waiting = self.head == "value" and not self.line("value", moment)
        return self.line("name" if waiting and replace(self, head="name").fits() else self.head, moment)

    def fits(self) -> bool:
        radius = self.setting.radius
        if self.under == "nothing":
            return self._widest(self.head, self.size) <= 2 * radius - 5.5 - (self.size - SMALLEST_TEXT) * 1.5
        halves = (self._widest(self.head, self.size), self._widest(self.under, self.setting.under_size))
        depth = SPLIT + 10.5 + 4 * (self.under == "parameter" and self.wording.weights == "symbols")
        return radius >= 25 and math.hypot(max(halves) / 2, depth) <= radius

    def _widest(self, part: Part, size: float) -> float:
        moments = self.wording.moments[: 1 if part == "name" else None]
        return max(fonts.width(self.line(part, moment), size, "serif") for moment in moments)

    @property
    def title(self) -> Line:
        """A member of a group goes without its name where its class says more, or room is short."""
        member = bool(split_name(self.name)[1])
        if self.setting.hang_room:
            spared = member and "class" in self.wording.graph.nodes[self.name]
        else:
            spared = self.setting.crowded or (self.setting.plan.compact and (member or self.head == "value"))
        spared = spared and not any(self.name in moment.focus for moment in self.wording.moments)
        return self.wording.title(self.name, self.head == "name" or spared)

    def _caption(self, moment: Moment, letter: str) -> Line:
        """`a = 1`, or as much of it as is known and not written elsewhere."""
        noted = self.name in self.wording.noted and (self._hangs_notes or not self.setting.tight)
        noted = noted and bool(self.wording.kind(self.name))
        value = () if noted or "value" in (self.head, self.under) else self.wording.value(moment, self.name)
        if letter and self.setting.tight:
            value = ()  # its colour says as much
        title = self.title or (notation.name(letter) if value and letter else ())
        return title + formula(" = ") + value if title and value else title or value

    @property
    def _hangs_notes(self) -> bool:
        """In a full column of outputs, there is more room at the side than between the circles."""
        return bool(self.setting.hang_room and self.wording.kind(self.name)) and 68 < self.setting.pitch < 180

    def hang(self, moment: Moment) -> list[Line]:
        """The rows at the far end of an input's or a last output's short arrow."""
        line = self._caption(moment, "") if self.setting.hang_room else ()
        notes = self.wording.notes(moment, self.name) if self._hangs_notes else []
        return self._wrapped(line, self.setting.hang_room, self.hang_size) + notes

    def trailer(self, moment: Moment) -> list[Line]:
        """What follows an output's hanging rows: its class, and a number that has no other room."""
        if not self.setting.hang_room:
            return []
        rows = self._wrapped(
            self.wording.class_of(moment, self.name), self.setting.hang_room, self.trailer_size, "sans"
        )
        if self.setting.crowded and (spare := self.spare_parameter(moment)):
            return [rows[0] + formula(",  ") + spare, *rows[1:]] if rows else [spare]
        return rows

    @property
    def trailer_size(self) -> float:
        return min(self.hang_size, 20 if 1.7 * self.setting.hang_room > _WORD else SMALLEST_TEXT)

    @cached_property
    def hang_width(self) -> float:
        rows = [row for moment in self.wording.moments for row in self.hang(moment)]
        return extent(rows, self.hang_size, "serif").real

    @cached_property
    def hung_width(self) -> float:
        """With the trailer."""
        rows = [row for moment in self.wording.moments for row in self.trailer(moment)]
        trailing = self.indent + extent(rows, self.trailer_size, "sans").real + 6 if rows else 0
        return max(trailing, self.hang_width)

    @cached_property
    def heights(self) -> tuple[float, float]:
        """Of the hanging rows and of the trailer."""
        moments = self.wording.moments
        return (
            LEADING * self.hang_size * max(len(self.hang(moment)) for moment in moments),
            LEADING * self.trailer_size * max(len(self.trailer(moment)) for moment in moments),
        )

    @property
    def hung_height(self) -> float:
        return sum(self.heights) + 4 if self.stacked else max(self.heights)

    def _wrapped(self, line: Line, room: float, size: float, face: Face = "serif") -> list[Line]:
        """In `title = value` only the title gives way. It may overrun a little rather than be cut."""
        if fonts.width(line, size, face) <= 1.15 * room:
            return [line] if line else []
        most = max(1, min(4, int((self.setting.pitch - 4) // (LEADING * size))))
        value = line[-2:] if len(line) > 2 and line[-2].text == " = " else ()
        title = line[: len(line) - len(value)]
        if most == 1:
            return [
                wrapped(title, max(50.0, 1.7 * room - fonts.width(value, size, face)), size, face, 1)[0]
                + value
            ]
        most -= bool(value)
        needed = max(longest_word(title, size, face), 1.4 * fonts.width(title, size, face) / most)
        utmost = max(1.7 * room, _WORD * bool(self.setting.hang_room))
        rows = wrapped(title, max(room, min(needed, utmost)), size, face, most)
        return [*rows, formula("= ") + value[1:]] if value else [*rows]

    def note(self, moment: Moment, room: float = 150) -> list[Line]:
        """The rows that stand over or under the circle."""
        rows = []
        if not self.setting.hang_room:
            rows += self._wrapped(self._caption(moment, "o"), room, SMALLEST_TEXT)
            rows += self._wrapped(self.wording.class_of(moment, self.name), room, SMALLEST_TEXT)
        return (
            rows if self.setting.tight or self._hangs_notes else rows + self.wording.notes(moment, self.name)
        )

    def passing_note(self, moment: Moment) -> list[Line]:
        """Where neither weights nor notes have room to stay, a neuron shows its own while it is active."""
        passes = self.setting.tight and not (self.setting.numbers or self._hangs_notes)
        return self.wording.notes(moment, self.name) if passes and self.name in moment.haloed else []

    @property
    def keeps_pill(self) -> bool:
        """Otherwise it shows one only in the frames that single it out."""
        return self.setting.numbers or self.wording.kind(self.name) == "mcp"

    def shade(self, moment: Moment) -> float | None:
        """How deep a colour stands for its output, where no number stands beside it."""
        graded = self.wording.kind(self.name) not in (*GATES, "winner")
        value = (
            moment.value(self.name) if graded and self.setting.tight and not self.setting.hang_room else None
        )
        return None if value is None else min(abs(value), 1.0)

    def pill(self, moment: Moment) -> Line:
        trails = self.setting.crowded and self.setting.hang_room
        return () if trails or self.name in self.setting.plan.footnotes else self.spare_parameter(moment)

    def spare_parameter(self, moment: Moment) -> Line:
        if (
            self.head in ("gate", "parameter")
            or self.under == "parameter"
            or not self.line("parameter", moment)
        ):
            return ()
        return self.wording.named_parameter(moment, self.name)
