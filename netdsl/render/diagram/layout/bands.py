"""Bundling many shortcuts into one band for each pair of layers."""

from collections import Counter
from itertools import combinations, product
from typing import NamedTuple

from netdsl.render.diagram.content.view import View
from netdsl.render.diagram.layout.geometry import Path, rounded, straight
from netdsl.render.diagram.layout.places import Places

Span = tuple[int, int]
ABOVE, BELOW = -1, 1
_ARROWHEAD = 20.0
_LANE = 27.0
_FIRST_LANE = 38.0  # from the tallest frame
_MOST_BANDS = 10
_FEW_SHORTCUTS = 14
_TOO_MANY = 80


class Lanes(NamedTuple):
    """Each band's side and lane, counted outwards. With too many for that, all share one `trunk`."""

    of: dict[Span, tuple[int, int]]
    trunk: bool = False

    def depth(self, side: int) -> float:
        """The height that they take on one side."""
        lanes = [lane for own, lane in self.of.values() if own == side]
        return _FIRST_LANE + _LANE * max(lanes) + 14 if lanes else 0.0


class Band(NamedTuple):
    spans: tuple[Span, ...]  # whose links its label counts; none for a trunk's branch
    path: Path
    tip: complex | None
    level: float


def lanes_for(view: View, height: float, one_by_one: bool) -> Lanes | None:
    """None where each shortcut is drawn: a band would hide vetoes, and which links a sparse net has."""
    shortcuts = [link for link in view.links if link.is_shortcut]
    spans = sorted((span for span in view.counts if span[1] > span[0] + 1), key=lambda s: (s[1] - s[0], s))
    if len(shortcuts) <= (4 * _TOO_MANY if one_by_one else _TOO_MANY):
        regular = all(map(view.is_complete, spans)) and not any(link.veto for link in shortcuts)
        if one_by_one or not regular or len(shortcuts) <= _FEW_SHORTCUTS or len(shortcuts) < 2 * len(spans):
            return None
    if len(spans) <= _MOST_BANDS:
        lanes = _fewest_crossings(spans)
        tallest = max(column.slots for column in view.columns)
        if lanes.depth(ABOVE) + lanes.depth(BELOW) + 30 * tallest + 20 <= height:
            return lanes
    return Lanes(dict.fromkeys(spans, (ABOVE, 0)), trunk=True)


def _fewest_crossings(spans: list[Span]) -> Lanes:
    crossing = [
        (i, j)
        for (i, (a, b)), (j, (c, d)) in combinations(enumerate(spans), 2)
        if a < c < b < d or c < a < d < b
    ]
    choices = {
        sides: sum(sides[i] == sides[j] for i, j in crossing)
        for sides in product((ABOVE, BELOW), repeat=len(spans))
    }
    fewest = min(choices.values())
    stacked = (_stacked(spans, sides) for sides, crossings in choices.items() if crossings == fewest)
    return min(stacked, key=_bulk)


def _bulk(lanes: Lanes) -> tuple[float, ...]:
    """The height of all lanes, then their imbalance, then the most ports on one side of a frame."""
    ports = Counter((column, side) for span, (side, _) in lanes.of.items() for column in span)
    above, below = lanes.depth(ABOVE), lanes.depth(BELOW)
    return above + below, abs(above - below), max(ports.values())


def _stacked(spans: list[Span], sides: tuple[int, ...]) -> Lanes:
    of: dict[Span, tuple[int, int]] = {}
    for (start, end), side in zip(spans, sides, strict=True):
        under = [lane for (a, b), (own, lane) in of.items() if own == side and a < end and start < b]
        of[start, end] = side, max(under, default=-1) + 1
    return Lanes(of)


def bands_of(lanes: Lanes, places: Places) -> list[Band]:
    """Outer bands come last, and so lie on top where two cross."""
    frames = places.frames
    outermost = {
        side: max(side * frame.centre.imag + frame.half.imag for frame in frames) for side in (-1, 1)
    }

    def band(spans: tuple[Span, ...], start: complex, end: complex, side: int, lane: int) -> Band:
        level = side * (outermost[side] + _FIRST_LANE + _LANE * lane)
        corners = [start, complex(start.real, level), complex(end.real, level), end + 1j * side * _ARROWHEAD]
        return Band(spans, rounded(corners, 16), end, level)

    def port(column: int, side: int, rank: int, count: int) -> complex:
        frame = frames[column]
        step = min(28.0, (2 * frame.half.real - 20) / max(count - 1, 1))
        return frame.centre + complex((rank - (count - 1) / 2) * step, side * frame.half.imag)

    if lanes.trunk:
        sources, targets = ({span[end] for span in lanes.of} for end in (0, 1))
        outs = [port(c, ABOVE, c in targets, 1 + (c in targets)) for c in sorted(sources)]
        ins = [port(c, ABOVE, 0, 1 + (c in sources)) for c in sorted(targets)]
        trunk = band(tuple(lanes.of), outs[0], ins[-1], ABOVE, 0)
        branches = []
        for foot in outs[1:]:
            top = complex(foot.real, trunk.level)
            branches.append(Band((), rounded([foot, top, top + 12], 11), None, trunk.level))
        for tip in ins[:-1]:
            drop = straight(complex(tip.real, trunk.level), tip - 1j * _ARROWHEAD)
            branches.append(Band((), drop, tip, trunk.level))
        return [trunk, *branches]

    def end_of(span: Span, column: int) -> complex:
        """Arrivals lie left of departures, and inner lanes nearest the edge, so that ends never cross."""
        side = lanes.of[span][0]
        here = [other for other, (own, _) in lanes.of.items() if own == side and column in other]
        here.sort(
            key=lambda other: (0, lanes.of[other][1]) if other[1] == column else (1, -lanes.of[other][1])
        )
        return port(column, side, here.index(span), len(here))

    ordered = sorted(lanes.of, key=lambda span: lanes.of[span][1])
    return [band((span,), end_of(span, span[0]), end_of(span, span[1]), *lanes.of[span]) for span in ordered]
