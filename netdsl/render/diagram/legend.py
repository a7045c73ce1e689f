"""The legend, which names only what the picture shows."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from netdsl.data.scaling import is_scaled
from netdsl.render import fonts
from netdsl.render.diagram import marks
from netdsl.render.diagram.arrange import Arrangement
from netdsl.render.diagram.bands import is_complete
from netdsl.render.diagram.geometry import point, points, straight
from netdsl.render.diagram.strokes import is_faded, meaning_of
from netdsl.render.diagram.wording import LETTERS
from netdsl.render.notation import formula, marked
from netdsl.render.scene import SMALLEST_TEXT, Circle, Curve, Item, Line, Text
from netdsl.render.theme import Theme

ROW = 26.0
_LINE, _DISC = 44.0, 22.0
_BETWEEN = 28.0


@dataclass(frozen=True)
class Key:
    line: Line
    width: float = 0.0  # of its sample
    sample: Callable[[complex], list[Item]] = lambda _: []  # drawn round a centre
    optional: bool = False

    @property
    def text_start(self) -> float:
        return self.width + 10 * bool(self.width)

    @property
    def reach(self) -> float:
        return self.text_start + fonts.width(self.line, SMALLEST_TEXT) + _BETWEEN


def legend_rows(arrangement: Arrangement, theme: Theme) -> list[list[Key]]:
    keys = needed_keys(arrangement, theme)
    if not arrangement.wording.bare:
        keys = [*_link_keys(arrangement, theme), *keys, *_neuron_keys(arrangement, theme)]
    return in_rows(keys, arrangement.area.width)


def needed_keys(arrangement: Arrangement, theme: Theme) -> list[Key]:
    """Those without which numbers would be misread. They stay on slides, and as symbols when bare."""
    wording, dresses, keys = arrangement.wording, arrangement.dresses.values(), []
    fill, rim = theme.tint(theme.hidden), theme.shade(theme.hidden)
    if any(dress.under != "nothing" for dress in dresses) and wording.weights != "symbols":
        meaning = arrangement.lower_half
        keys.append(
            _disc(LETTERS[meaning] if wording.bare else f"lower half: {meaning}", fill, rim, split=True)
        )
    if _hides_numbers(arrangement):
        other = arrangement.labelled or wording.most_singled_out
        words = "other numbers left out" if other else "numbers left out"
        keys.append(Key(marked("`w` = …" if wording.bare else words)))
    scaled = dict.fromkeys(f"{node['role']}s" for node in wording.graph.nodes.values() if is_scaled(node))
    if scaled and not wording.bare:
        keys.append(Key(formula(f"weights are for scaled {' and '.join(scaled)}")))
    return keys


def _hides_numbers(arrangement: Arrangement) -> bool:
    wording, last = arrangement.wording, arrangement.wording.moments[-1]
    if wording.weights in ("none", "symbols"):
        return False
    unlabelled = set(wording.view.links) - set(arrangement.labelled)
    return (wording.has_parameters and not arrangement.plan.label_size) or any(
        wording.weight(last, link) if link.is_single else last.weight(link.pairs[0]) is not None
        for link in unlabelled
    )


def in_rows(keys: list[Key], width: float) -> list[list[Key]]:
    room = width - 30 + _BETWEEN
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


def legend(rows: list[list[Key]], width: float, last_y: float, theme: Theme) -> list[Item]:
    items: list[Item] = []
    for up, row in enumerate(reversed(rows)):
        at = complex((width - sum(key.reach for key in row) + _BETWEEN) / 2, last_y - up * ROW)
        for key in row:
            items += key.sample(at + key.width / 2)
            items.append(
                Text(
                    point(at + key.text_start),
                    key.line,
                    SMALLEST_TEXT,
                    theme.muted,
                    anchor="start",
                    role="legend",
                )
            )
            at += key.reach
    return items


def _stroke(
    text: str, colour: str, pen: float, dashed: bool = False, end: str = "", optional: bool = False
) -> Key:
    def sample(at: complex) -> list[Item]:
        start, stop = at - _LINE / 2, at + _LINE / 2
        path = points(straight(start, stop - 14 * (end in ("arrow", "ring"))))
        items: list[Item] = [
            Curve(path, colour, pen, dashed, point(stop) if end == "arrow" else None, role="key")
        ]
        if end == "ring":
            items.append(Circle(point(stop - 7), 7, None, colour, pen, role="key"))
        return items

    return Key(formula(text), _LINE, sample, optional)


def _disc(
    text: str, fill: str, rim: str, pen: float = 1.4, split: bool = False, optional: bool = False
) -> Key:
    def sample(at: complex) -> list[Item]:
        disc = Circle(point(at), _DISC / 2 - 1, fill, rim, pen, role="key")
        return [disc, marks.divider(at, _DISC / 2 + 2, rim)] if split else [disc]

    return Key(formula(text), _DISC, sample, optional)


def _link_keys(arrangement: Arrangement, theme: Theme) -> Iterable[Key]:
    wording, lanes = arrangement.wording, arrangement.lanes
    view = wording.view
    links = [link for link in view.links if not (lanes and link.is_shortcut)]
    meanings, any_faded = set(), False
    for moment in wording.moments:
        for link in links:
            emphasis = moment.emphasis(link)
            faded = is_faded(emphasis, link in arrangement.labelled, len(view.links))
            any_faded |= faded and emphasis != "gone"
            if not faded:
                meanings.add(meaning_of(link, moment, wording))
    signed = meanings & {"positive", "negative"}
    if wording.weights == "symbols":
        yield Key(marked("`w i j`: the weight from `j` to `i`"))
    if "wire" in meanings:
        yield _stroke("excites", theme.ink, 2, end="arrow")
    if "veto" in meanings:
        yield _stroke("vetoes", theme.ink, 2, end="ring")
    if "centre" in meanings:
        yield _stroke("centre coordinate", theme.link, 1.6)
    if "positive" in meanings:
        yield _stroke("positive weight", theme.positive, 2.5)
    if "negative" in meanings:
        yield _stroke("negative weight", theme.negative, 2.5, dashed=True)
    if any(link.fixed for link in links):
        line = _stroke("fixed", theme.link, 1.6)
        yield replace(line, sample=lambda at: [*line.sample(at), marks.pin(at, theme.link, theme)])
    if any_faded:
        yield _stroke("other links", theme.faded, 1.4, optional=True)
    elif signed and len(links) > 8:
        yield _stroke("thicker = larger", theme.link, 4, optional=True)
    if lanes:
        if not signed:
            yield _stroke("single link", theme.link, 1.1, optional=True)
        text = "shortcuts, layer to layer"
        if all(is_complete(view, span) for span in lanes.of):
            if not lanes.trunk:
                text += ", fully connected" * (not signed)
            elif len(lanes.of) == math.comb(len(view.columns) - 1, 2):
                text = "shortcuts to every later layer"
        yield _stroke(text, theme.band, 7)
    elif view.is_elided and (skips := sum(n for (a, b), n in view.counts.items() if b > a + 1)):
        yield Key(formula("and ") + wording.count(skips, "shortcut"))


def _neuron_keys(arrangement: Arrangement, theme: Theme) -> Iterable[Key]:
    wording, dresses = arrangement.wording, arrangement.dresses.values()
    moments = wording.moments
    fill, rim = theme.tint(theme.hidden), theme.shade(theme.hidden)
    rivals = [dress.name for dress in dresses if wording.kind(dress.name) == "winner"]
    firing = [
        (moment.fires(dress.name), wording.kind(dress.name))
        for moment in moments
        for dress in dresses
        if dress.name not in rivals
    ]
    if any(fires is not None for fires, _ in firing):
        yield _disc("fires (1)", theme.firing, theme.ink, 2.4)
        yield _disc(
            "silent" + " (0)" * all(kind != "sign" for _, kind in firing), theme.paper, theme.ink, 1.2
        )
    elif any(dress.head == "gate" for dress in dresses):
        yield _disc("threshold inside", fill, rim, optional=True)
    alone = {wording.parameter_word(dress.name) for dress in dresses if dress.head == "parameter"}
    if alone and wording.weights != "symbols":
        yield _disc(f"inside: {', '.join(sorted(alone))}", fill, rim)
    if any(
        dress.shade(moment) and "value" not in (dress.head, dress.under)
        for moment in moments
        for dress in dresses
    ):
        yield _disc("stronger = larger output", theme.tint(theme.hidden, 0.66), rim, optional=True)
    if any(moment.winners for moment in moments):
        yield _disc("winner", theme.positive, theme.accent, 3.5)
    if any(moment.frame.neighbourhood for moment in moments):
        yield _disc("neighbourhood strength", theme.tint(theme.positive, 0.45), rim)
    if any(body.is_map for body in wording.view.bodies):
        yield _stroke("grid edge", theme.link, 2, optional=True)
    if any(dress.name in moment.idle for moment in moments for dress in dresses):
        yield _disc("idle", *marks.faded(theme.hidden, theme), optional=True)
