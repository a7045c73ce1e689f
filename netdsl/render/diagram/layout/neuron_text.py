"""Which of a neuron's texts go inside its circle, at its side, or over or under it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from netdsl.network.graph import split_name
from netdsl.network.kinds import INPUT, KINDS
from netdsl.render import fonts, notation
from netdsl.render.diagram.content.frame import FrameState
from netdsl.render.diagram.content.view import Body, Column
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout.places import Plan
from netdsl.render.diagram.layout.typeset import LEADING, extent, longest_word, wrapped
from netdsl.render.notation import formula
from netdsl.render.scene import SMALLEST_TEXT, Face, Line
from netdsl.style import separator

Part = Literal["name", "gate", "graph", "sum", "value", "parameter", "nothing"]
SPLIT = 11.5  # from a split circle's centre to the middle of each half
_WORD = 120.0  # the width of an ordinary word, which is not broken however narrow the page
_CONTEXT = 150.0  # holds `h₁(t−1) = −0.55` in one row
_CLASS_GAP = 14.0
_LEEWAY, _UTMOST = 1.15, 1.7  # how much wider than its room text may be before it is wrapped, or cut


class Space(NamedTuple):
    """The room that a column has for each of its neurons."""

    radius: float
    pitch: float
    crowded: bool  # there is no room for text between neurons
    side_room: float  # the width for side text; 0 in the middle columns
    plan: Plan
    lower_half: str  # what it holds, in every circle that has one

    @property
    def tight(self) -> bool:
        return self.crowded or self.plan.compact

    @property
    def under_size(self) -> float:
        return 18.0 if self.radius >= 39 and not self.plan.bias_inside else SMALLEST_TEXT

    @property
    def outer_size(self) -> float:
        """Of short text outside the circle."""
        return max(SMALLEST_TEXT, min(24.0, 2 * round(self.radius / 3)))


@dataclass(frozen=True)
class NeuronText:
    """A neuron's text, by where it goes.

    head, under   inside the circle; with an `under`, the circle is split in two
    side rows     at the end of an input's or a last output's short arrow; the class rows follow them
    note          over or under the circle
    pill          its threshold, bias or width, in a rounded box nearby
    """

    wording: Wording
    name: str
    space: Space
    head: Part = "nothing"
    under: Part = "nothing"
    size: float = SMALLEST_TEXT
    side_size: float = SMALLEST_TEXT
    indent: float = 0.0  # of the class rows, the same down a column
    stacked: bool = False  # the class rows go under the side rows, not after them

    def line(self, part: Part, state: FrameState) -> Line:
        match part:
            case "name":
                return self.wording.name(self.name)
            case "gate":
                return self.wording.gate(state, self.name)
            case "sum":
                return formula("Σ")
            case "value":
                return self.wording.value(state, self.name, short=True)
            case "parameter" if self._shows_parameter(state):
                return self.wording.parameter(state, self.name)
        return ()

    def _shows_parameter(self, state: FrameState) -> bool:
        if self.wording.kind(self.name) == "mcp" and not self.space.crowded:
            return True
        singled_out = self.name in state.focus or self.name in state.frame.biases
        return self.wording.weights != "none" and (self.space.plan.labels_all or singled_out)

    def ever(self, part: Part) -> bool:
        return any(self.line(part, state) for state in self.wording.states)

    def head_line(self, state: FrameState) -> Line:
        """Until its value is known, a neuron that will show it shows its name."""
        waiting = self.head == "value" and not self.line("value", state)
        return self.line("name" if waiting and replace(self, head="name").fits() else self.head, state)

    def fits(self) -> bool:
        radius = self.space.radius
        if self.under == "nothing":
            return self._widest(self.head, self.size) <= 2 * radius - 5.5 - (self.size - SMALLEST_TEXT) * 1.5
        halves = (self._widest(self.head, self.size), self._widest(self.under, self.space.under_size))
        depth = SPLIT + 10.5 + 4 * (self.under == "parameter" and self.wording.weights == "symbols")
        return radius >= 25 and math.hypot(max(halves) / 2, depth) <= radius

    def _widest(self, part: Part, size: float) -> float:
        states = self.wording.states[: 1 if part == "name" else None]
        return max(fonts.width(self.line(part, state), size, "serif") for state in states)

    @property
    def title(self) -> Line:
        """A member of a group goes without its name where its class says more, or room is short."""
        member = bool(split_name(self.name)[1])
        if self.space.side_room:
            node = self.wording.graph.nodes[self.name]
            spared = member and "class" in node and "kind" in node
        else:
            spared = self.space.crowded or (self.space.plan.compact and (member or self.head == "value"))
        spared = spared and not self.wording.in_focus(self.name)
        if self.wording.numbers and self.head == "name" and self.space.side_room and not spared:
            return self._users_name
        return self.wording.title(self.name, self.head == "name" or spared)

    @property
    def _users_name(self) -> Line:
        """For the side of a neuron that has its number inside."""
        title = self.wording.title(self.name, without_name=False)
        return notation.name(self.name) if title == self.wording.name(self.name) else title

    def _caption(self, state: FrameState, letter: str) -> Line:
        """`a = 1`, or as much of it as is known and not written elsewhere."""
        noted = self.name in self.wording.noted and (self._notes_at_side or not self.space.tight)
        noted = noted and bool(self.wording.kind(self.name))
        value = () if noted or "value" in (self.head, self.under) else self.wording.value(state, self.name)
        if letter and self.space.tight:
            value = ()  # its colour says as much
        title = self.title or (self.wording.symbol(letter) if value and letter else ())
        if value and self.wording.numbers and title == self.wording.name(self.name):
            title = self.wording.symbol("o", self.name)
        return title + formula(" = ") + value if title and value else title or value

    @property
    def _notes_at_side(self) -> bool:
        """In a full column of outputs, there is more room at the side than between the circles."""
        return bool(self.space.side_room and self.wording.kind(self.name)) and 68 < self.space.pitch < 180

    def side_rows(self, state: FrameState) -> list[Line]:
        if not self.space.side_room:
            return []
        notes = self.wording.notes(state, self.name) if self._notes_at_side else []
        is_context = self.name in self.wording.originals
        room = max(self.space.side_room, _CONTEXT) if is_context else self.space.side_room
        return (
            self._wrapped(self._caption(state, ""), room, self.side_size, widest=self._widest_caption) + notes
        )

    @cached_property
    def _widest_caption(self) -> float:
        """If that is wrapped, all must be: a shorter one in a single row would overrun the room for it."""
        return extent(
            [self._caption(state, "") for state in self.wording.states], self.side_size, "serif"
        ).real

    def class_rows(self, state: FrameState) -> list[Line]:
        """An output's class, and a number that has no other room."""
        if not self.space.side_room:
            return []
        line = self.wording.class_of(state, self.name)
        rows = self._wrapped(line, self.space.side_room, self.class_size, "sans")
        if self.space.crowded and (spare := self.spare_parameter(state)):
            return [rows[0] + formula(f"{separator()} ") + spare, *rows[1:]] if rows else [spare]
        return rows

    @property
    def class_size(self) -> float:
        return min(self.side_size, 20 if _UTMOST * self.space.side_room > _WORD else SMALLEST_TEXT)

    @cached_property
    def rows_width(self) -> float:
        rows = [row for state in self.wording.states for row in self.side_rows(state)]
        return extent(rows, self.side_size, "serif").real

    @cached_property
    def side_width(self) -> float:
        """Of the side rows and class rows together."""
        rows = [row for state in self.wording.states for row in self.class_rows(state)]
        classes = self.indent + extent(rows, self.class_size, "sans").real + 6 if rows else 0
        return max(classes, self.rows_width)

    @cached_property
    def heights(self) -> tuple[float, float]:
        """Of the side rows and of the class rows."""
        states = self.wording.states
        return (
            LEADING * self.side_size * max(len(self.side_rows(state)) for state in states),
            LEADING * self.class_size * max(len(self.class_rows(state)) for state in states),
        )

    @property
    def side_height(self) -> float:
        return sum(self.heights) + 4 if self.stacked else max(self.heights)

    def _wrapped(
        self, line: Line, room: float, size: float, face: Face = "serif", widest: float = 0.0
    ) -> list[Line]:
        """In `title = value` only the title gives way. It may overrun a little rather than be cut."""
        if not line or max(widest, fonts.width(line, size, face)) <= _LEEWAY * room:
            return [line] if line else []
        most = max(1, min(4, int((self.space.pitch - 4) // (LEADING * size))))
        value = line[-2:] if len(line) > 2 and line[-2].text == " = " else ()
        title = line[: len(line) - len(value)]
        if most == 1:
            room = max(50.0, _UTMOST * room - fonts.width(value, size, face))
            return [wrapped(title, room, size, face, 1)[0] + value]
        most -= bool(value)
        needed = max(longest_word(title, size, face), 1.4 * fonts.width(title, size, face) / most)
        utmost = max(_UTMOST * room, _WORD if self.space.side_room else 0)
        rows = wrapped(title, max(room, min(needed, utmost)), size, face, most)
        return [*rows, formula("= ") + value[1:]] if value else [*rows]

    def note(self, state: FrameState, room: float = 150) -> list[Line]:
        rows = []
        if not self.space.side_room:
            rows += self._wrapped(self._caption(state, "o"), room, SMALLEST_TEXT)
            rows += self._wrapped(self.wording.class_of(state, self.name), room, SMALLEST_TEXT)
        if not (self.space.tight or self._notes_at_side):
            rows += self.wording.notes(state, self.name)
        return rows

    def frame_note(self, state: FrameState) -> list[Line]:
        """Where neither weights nor notes have room to stay, a neuron shows its own while it is active."""
        no_room = self.space.tight and not (self.space.plan.labels_all or self._notes_at_side)
        return self.wording.notes(state, self.name) if no_room and self.name in state.haloed else []

    @property
    def keeps_pill(self) -> bool:
        """Otherwise it shows one only in the frames that single it out."""
        return self.space.plan.labels_all or self.wording.kind(self.name) == "mcp"

    def shade(self, state: FrameState) -> float | None:
        """How deep a colour stands for its output, where no number stands beside it."""
        shaded = self.wording.is_graded(self.name) and self.space.tight and not self.space.side_room
        value = state.value(self.name) if shaded else None
        return None if value is None else min(abs(value), 1.0)

    def pill(self, state: FrameState) -> Line:
        in_class_rows = self.space.crowded and self.space.side_room
        return () if in_class_rows or self.name in self.space.plan.footnotes else self.spare_parameter(state)

    def spare_parameter(self, state: FrameState) -> Line:
        """Its threshold, bias or width, if that is to be shown and is not inside the circle."""
        inside = self.head in ("gate", "parameter") or self.under == "parameter"
        if inside or not self.line("parameter", state):
            return ()
        return self.wording.named_parameter(state, self.name)


def column_texts(wording: Wording, column: Column, space: Space) -> dict[Body, NeuronText]:
    """Each circle gets the most that it holds. Neurons of one kind and stem (x₉, x₁₀) get the same."""
    families: dict[object, dict[Body, NeuronText]] = {}
    for body in column.bodies:
        if body.form == "neuron":
            labelled = "label" in wording.graph.nodes[body.name]
            stem = notation.name(body.name)[0].text
            stem = "" if len(stem) == 1 else "any name" if labelled else stem
            alone = not space.plan.labels_all and wording.in_focus(body.name)
            key = wording.kind(body.name), wording.as_bias(body.name), stem, alone
            families.setdefault(key, {})[body] = NeuronText(wording, body.name, space)
    texts = {body: text for family in families.values() for body, text in _best_fit(family, space).items()}
    titles = [text.title for text in texts.values()]
    longest = extent(titles, 18, "serif").real
    size = min(space.outer_size, 24 if longest < 60 else 18 if longest < 1.5 * space.side_room else 16)
    size = min(size, 18) if wording.noted else size
    sized = {body: replace(texts[body], side_size=size) for body in column.bodies if body in texts}
    widest = max((text.rows_width for text in sized.values()), default=0.0)
    beside = {body: replace(text, indent=widest and widest + _CLASS_GAP) for body, text in sized.items()}
    stacked = {body: replace(text, stacked=all(text.heights)) for body, text in sized.items()}
    too_wide = any(text.side_width > 2 * space.side_room for text in beside.values())
    can_stack = all(text.side_height < space.pitch - 8 for text in stacked.values())
    return stacked if too_wide and can_stack else beside


def _best_fit(family: dict[Body, NeuronText], space: Space) -> dict[Body, NeuronText]:
    for head, under in _choices(list(family.values())):
        most = min(26, round(0.72 * space.radius)) - 2 * (head != "name") if under == "nothing" else 20
        for size in range(max(most, 16), 15, -1):
            trial = {body: replace(text, head=head, under=under, size=size) for body, text in family.items()}
            if all(text.fits() for text in trial.values()):
                return trial
    return family


def _choices(family: list[NeuronText]) -> list[tuple[Part, Part]]:
    """What the inside might hold, best first."""
    wording, space, names = family[0].wording, family[0].space, {text.name for text in family}
    kind, tight = wording.kind(family[0].name), space.tight
    own = KINDS.get(kind or "", INPUT)
    glyphs: list[Part] = ["sum"] if own.linear else ["graph"] if own.mark else []
    glyph_first = (kind == "gaussian" or own.linear) if space.side_room else kind == "gaussian" and not tight
    noted = not names.isdisjoint(wording.noted)  # footnotes may refer to it by name
    glyph_first = glyph_first and not noted
    heads: list[Part] = [*glyphs, "name"] if glyph_first else ["name", *glyphs]
    choices: list[tuple[Part, Part]] = []
    if all(text.ever("gate") for text in family):
        choices.append(("gate", "nothing"))
    graded = wording.is_graded(family[0].name) and any(text.ever("value") for text in family)
    around_winner = any(not names.isdisjoint(state.frame.neighbourhood or ()) for state in wording.states)
    if around_winner or (graded and tight and not space.side_room and space.lower_half == "output"):
        choices.append(("name", "value"))
        if around_winner or not noted:
            choices.append(("value", "nothing"))
    stepped_through = any(not names.isdisjoint(state.frame.biases) for state in wording.states)
    as_pill = not (tight or space.plan.bias_inside) and (wording.as_bias(family[0].name) or stepped_through)
    inside = not as_pill and (space.plan.labels_all or not stepped_through)
    for head in heads:
        if inside and any(text.ever("parameter") for text in family):
            if wording.weights == "symbols" or space.lower_half == wording.parameter_word(family[0].name):
                choices.append((head, "parameter"))
            if space.crowded and not space.side_room and wording.has_legend and not wording.bare:
                choices.append(("parameter", "nothing"))
        choices.append((head, "nothing"))
    return choices
