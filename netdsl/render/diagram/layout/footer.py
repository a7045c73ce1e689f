"""What goes under the network, and how much room it takes: the legend, or a box of arithmetic."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from netdsl.arithmetic.symbols import in_index_order, notated
from netdsl.data.scaling import is_scaled
from netdsl.render import fonts
from netdsl.render.diagram.content.frame import Frame
from netdsl.render.diagram.content.remarks import cue_remarks, remarks
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.content.wording import LETTERS, Wording
from netdsl.render.diagram.layout.arrangement import Arrangement
from netdsl.render.diagram.layout.typeset import extent, wrapped
from netdsl.render.notation import formula, marked, variable, worded
from netdsl.render.scene import SMALLEST_TEXT, Line
from netdsl.render.theme import Theme
from netdsl.style import phrase, say, say_as, say_parts

LEGEND_ROW = 26.0
_SCALED = {
    ("input",): phrase("weights are for scaled inputs"),
    ("output",): phrase("weights are for scaled outputs"),
    ("input", "output"): phrase("weights are for scaled inputs and outputs"),
}
_QUANTITIES = {
    "width": phrase("width"),
    "bias": phrase("bias"),
    "threshold": phrase("threshold"),
    "output": phrase("output"),
    "neighbourhood": phrase("neighbourhood"),
}
OF_INSIDE = ("inside the circles",)  # owns the keys to what is written there
KEY_GAP = 28.0
ARITHMETIC_MARGIN = 18.0
_ARITHMETIC_ROWS = 4


class Key(NamedTuple):
    """Words, after a sample of what they explain."""

    words: str | Line
    sample: Literal[
        "", "line", "arrow", "ring", "pin", "two-way", "delay", "disc", "split disc", "crossed disc"
    ] = ""
    colour: str = ""
    pen: float = 1.4
    fill: str | None = None
    dashed: bool = False
    optional: bool = False  # left out where the keys need more than one row
    owner: tuple[str, ...] = ()  # of its items

    @property
    def line(self) -> Line:
        return formula(self.words) if isinstance(self.words, str) else self.words

    @property
    def width(self) -> float:
        return 0.0 if not self.sample else 22.0 if self.fill else 44.0

    @property
    def text_start(self) -> float:
        return self.width + 10 if self.sample else 0.0

    @property
    def reach(self) -> float:
        return self.text_start + fonts.width(self.line, SMALLEST_TEXT) + KEY_GAP


def legend_rows(arrangement: Arrangement, theme: Theme) -> list[list[Key]]:
    keys = needed_keys(arrangement, theme)
    if not arrangement.wording.bare:
        keys = [*_link_keys(arrangement, theme), *keys, *_neuron_keys(arrangement, theme)]
    return in_rows(keys, arrangement.area.width)


def needed_keys(arrangement: Arrangement, theme: Theme) -> list[Key]:
    """Those without which numbers would be misread. They stay on slides, and as symbols when bare."""
    wording, texts, keys = arrangement.wording, arrangement.texts.values(), []
    if any(text.under != "nothing" for text in texts) and wording.weights != "symbols":
        half = arrangement.lower_half
        words = (
            notated(LETTERS[half])
            if wording.bare
            else say("lower half: {quantity}", quantity=say(_QUANTITIES[half]))
        )
        rim, fill = theme.shade(theme.hidden), theme.tint(theme.hidden)
        keys.append(Key(words, "split disc", rim, fill=fill, owner=OF_INSIDE))
    if _hides_numbers(arrangement):
        other = arrangement.labelled or wording.most_singled_out
        words = say("other numbers left out") if other else say("numbers left out")
        keys.append(Key(wording.symbol("w") + formula(" = …") if wording.bare else words))
    if not wording.bare:
        keys += [*sharing_keys(wording, arrangement.labelled), *network_keys(wording)]
    return keys


def network_keys(wording: Wording) -> Iterable[Key]:
    if scaled := {node["role"] for node in wording.graph.nodes.values() if is_scaled(node)}:
        yield Key(say(_SCALED[tuple(sorted(scaled))]))
    looped = wording.graph.graph.get("looped")
    yield from map(Key, [*remarks(looped), *cue_remarks(looped)] if looped else remarks(wording.graph))


def sharing_keys(wording: Wording, labelled: Collection[Link]) -> Iterable[Key]:
    shared = [link for link in wording.view.links if wording.shared_number(link) is not None]
    uses = Counter(map(wording.shared_number, shared))
    if any(wording.shared_number(link) in wording.letters for link in shared if link in labelled):
        yield Key(say("same letter: one shared weight"))
    elif any(uses[wording.shared_number(link)] > 1 or not link.is_single for link in shared):
        yield Key(say("links share weights"))


def fixed_keys(links: Iterable[Link], theme: Theme) -> Iterable[Key]:
    if any(link.fixed for link in links):
        yield Key(say_as("link", "fixed"), "pin", theme.link, 1.6)


def dropout_keys(wording: Wording, theme: Theme) -> Iterable[Key]:
    if any(state.dropped for state in wording.states):
        fill, rim = faded_colours(theme.hidden, theme)
        yield Key(say_as("neuron", "dropped"), "crossed disc", rim, fill=fill)


def _hides_numbers(arrangement: Arrangement) -> bool:
    wording, last = arrangement.wording, arrangement.wording.states[-1]
    if wording.weights in ("none", "symbols"):
        return False
    unlabelled = set(wording.view.links) - set(arrangement.labelled)
    return (bool(wording.parameter_words) and not arrangement.plan.label_size) or any(
        wording.weight(last, link) if link.is_single else last.weight(link.pairs[0]) is not None
        for link in unlabelled
    )


def in_rows(keys: list[Key], width: float) -> list[list[Key]]:
    room = width - 30 + KEY_GAP
    for key in keys[::-1]:
        if key.optional and sum(key.reach for key in keys) > room:
            keys.remove(key)
    rows: list[list[Key]] = []
    even = sum(key.reach for key in keys) / (sum(key.reach for key in keys) // room + 1)
    for key in keys:
        used = sum(other.reach for other in rows[-1]) if rows else room
        if used >= even or used + key.reach > room:
            rows.append([])
        rows[-1].append(key)
    return rows


def meaning_keys(meanings: Collection[str], theme: Theme) -> list[Key]:
    keys = {
        "wire": Key(say("excites"), "arrow", theme.ink, 2),
        "veto": Key(say("vetoes"), "ring", theme.ink, 2),
        "centre": Key(say("centre coordinate"), "line", theme.link, 1.6),
        "positive": Key(say("positive weight"), "line", theme.positive, 2.5),
        "negative": Key(say("negative weight"), "line", theme.negative, 2.5, dashed=True),
    }
    return [key for meaning, key in keys.items() if meaning in meanings]


def firing_keys(wording: Wording, theme: Theme) -> list[Key]:
    names = [name for name in wording.neurons if wording.kind(name) != "winner"]
    if all(state.fires(name) is None for state in wording.states for name in names):
        return []
    silent = say("silent") if any(wording.kind(name) == "sign" for name in names) else say("silent (0)")
    return [
        Key(say("fires (1)"), "disc", theme.ink, 2.4, theme.firing),
        Key(silent, "disc", theme.ink, 1.2, theme.paper),
    ]


def _link_keys(arrangement: Arrangement, theme: Theme) -> Iterable[Key]:
    wording, view = arrangement.wording, arrangement.wording.view
    links, lanes = arrangement.links, arrangement.lanes
    meanings, any_faded = set(), False
    for state in wording.states:
        for link in links:
            if not state.fades(link, link in arrangement.labelled):
                meanings.add(wording.meaning(state, link))
            elif state.emphasis(link) != "gone":
                any_faded = True
    signed = meanings & {"positive", "negative"}
    if wording.weights == "symbols":
        i, j = variable("i"), variable("j")
        (to, source), weight = in_index_order((i, j)), variable(notated("w"), i, j)
        parts = say_parts("{symbol}: the weight from {source} to {to}", symbol=weight, source=source, to=to)
        yield Key(worded(parts))
    yield from meaning_keys(meanings, theme)
    yield from fixed_keys(links, theme)
    if any_faded:
        yield Key(say("other links"), "line", theme.faded, optional=True)
    elif signed and len(links) > 8:
        yield Key(say("thicker = larger"), "line", theme.link, 4, optional=True)
    if lanes:
        if not signed:
            yield Key(say("single link"), "line", theme.link, 1.1, optional=True)
        complete, words = all(map(view.is_complete, lanes.of)), say("shortcuts, layer to layer")
        if complete and not lanes.trunk and not signed:
            words = say("shortcuts, layer to layer, fully connected")
        elif complete and lanes.trunk and len(lanes.of) == math.comb(len(view.columns) - 1, 2):
            words = say("shortcuts to every later layer")
        yield Key(words, "line", theme.band, 7)
    elif view.is_elided and (skips := sum(n for (a, b), n in view.counts.items() if b > a + 1)):
        yield Key(wording.count(skips, "shortcut"))


def _neuron_keys(arrangement: Arrangement, theme: Theme) -> Iterable[Key]:
    wording, texts = arrangement.wording, arrangement.texts.values()
    states = wording.states
    fill, rim = theme.tint(theme.hidden), theme.shade(theme.hidden)
    if firing := firing_keys(wording, theme):
        yield from firing
    elif any(text.head == "gate" for text in texts):
        yield Key(say("threshold inside"), "disc", rim, fill=fill, optional=True, owner=OF_INSIDE)
    alone = {wording.parameter_word(text.name) for text in texts if text.head == "parameter"}
    if alone and wording.weights != "symbols":
        inside = ", ".join(say(_QUANTITIES[word]) for word in sorted(alone))
        yield Key(say("inside: {quantities}", quantities=inside), "disc", rim, fill=fill, owner=OF_INSIDE)
    numberless = [text for text in texts if "value" not in (text.head, text.under)]
    if any(text.shade(state) for state in states for text in numberless):
        yield Key(
            say("stronger = larger output"), "disc", rim, fill=theme.tint(theme.hidden, 0.66), optional=True
        )
    if any(state.winners for state in states):
        yield Key(say("winner"), "disc", theme.accent, 3.5, theme.positive)
    if any(state.frame.neighbourhood for state in states):
        yield Key(say("neighbourhood strength"), "disc", rim, fill=theme.tint(theme.positive, 0.45))
    if any(body.is_map for body in wording.view.bodies):
        yield Key(say("grid edge"), "line", theme.link, 2, optional=True)
    yield from dropout_keys(wording, theme)
    if any(not state.idle.isdisjoint(wording.neurons) for state in states):
        fill, rim = faded_colours(theme.hidden, theme)
        yield Key(say_as("neuron", "idle"), "disc", rim, fill=fill, optional=True)


def faded_colours(colour: str, theme: Theme) -> tuple[str, str]:
    """The fill and rim of a neuron that takes no part."""
    return theme.tint(colour, 0.11), theme.tint(theme.shade(colour), 0.35)


def arithmetic_height(frames: list[Frame], width: float) -> float:
    """Enough for every frame; 0 if none has any arithmetic."""
    tallest = max(extent(*arithmetic_rows(frame, width), "serif").imag for frame in frames)
    return max(52.0, tallest + 18) if tallest else 0.0


def arithmetic_rows(frame: Frame, width: float) -> tuple[list[Line], float]:
    """Shrunk before it is wrapped. A sum too long even so loses its middle, never its result."""
    lines, room = [marked(line) for line in frame.lines], width - 80
    for size in (20, 19, 18, 17):
        if all(fonts.width(line, size, "serif") <= room for line in lines):
            return lines, size
    most = max(2, _ARITHMETIC_ROWS // len(lines))
    rows = [row for line in lines for row in wrapped(line, room, SMALLEST_TEXT, "serif", most, keep_end=True)]
    return rows, SMALLEST_TEXT
