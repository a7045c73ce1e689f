"""Placing each weight on its own link, clear of everything else."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np

from netdsl.render.diagram.geometry import Flags, Points, Reals, overlap
from netdsl.render.diagram.obstacles import Obstacles
from netdsl.render.diagram.routes import Route
from netdsl.render.diagram.view import Link

_SHARES = np.linspace(0.08, 0.92, 65)
_APART = 3 + 3j
_ELBOW_ROOM = 6  # free places on either side, beyond which more is no better
_TRIES = 150


def place_labels(
    sizes: Mapping[Link, complex], routes: Mapping[Link, Route], obstacles: Obstacles, off_centre: bool
) -> dict[Link, complex]:
    """The centres of as many labels as can be placed. `off_centre` lets a link pass by a label's middle."""
    links = list(sizes)
    if not links:
        return {}
    halves = np.array([sizes[link] / 2 for link in links])
    places = np.array(
        [_places(routes[link], half, off_centre) for link, half in zip(links, halves, strict=True)]
    )
    free = np.array(
        [
            obstacles.clear(row, half, 3 if off_centre else 5, riding=link) & routes[link].spans(row.real)
            for link, row, half in zip(links, places, halves, strict=True)
        ]
    )
    board = _Board(places, halves, free)
    lined_up: dict[int, int] = {}
    by_gap = sorted((link.span, label) for label, link in enumerate(links) if not link.is_shortcut)
    for _, group in groupby(by_gap, key=lambda entry: entry[0]):
        lined_up |= board.line_up([label for _, label in group], lined_up)
    chosen = board.complete(lined_up)
    if len(chosen) < len(links) and lined_up and free.any(axis=1).all():
        lined_up, chosen = {}, max(chosen, board.complete({}), key=len)
    board.relax(chosen, [label for label in chosen if label not in lined_up])
    return {links[label]: complex(places[label, place]) for label, place in sorted(chosen.items())}


def _places(route: Route, half: complex, off_centre: bool) -> Points:
    """At the same distances for all links of a gap, so that their labels can line up."""
    x = route.left + _SHARES * (route.right - route.left)
    on_link = x + 1j * np.interp(x, route.line.real, route.line.imag)
    shift = 1j * (half.imag - 5)
    return np.concatenate([on_link, on_link - shift, on_link + shift]) if off_centre else on_link


class _Board:
    """A row of places for each label; a choice maps labels to places."""

    def __init__(self, places: Points, halves: Points, free: Flags) -> None:
        self.places, self.halves, self.free = places, halves, free
        self.tries = 0

    def _blocked_by(self, label: int, place: int) -> Flags:
        reach = self.halves[:, None] + self.halves[label] + _APART
        blocked = overlap(self.places - self.places[label, place], reach)
        blocked[label] = False
        return blocked

    def _left_by(self, chosen: Mapping[int, int]) -> Flags:
        free = self.free.copy()
        for label, place in chosen.items():
            free &= ~self._blocked_by(label, place)
        return free

    def line_up(self, labels: list[int], chosen: Mapping[int, int]) -> dict[int, int]:
        """One distance for all these labels: the middle of the longest stretch where that works."""
        places, halves = self.places[labels, : len(_SHARES)], self.halves[labels]
        clash = overlap(places[:, None] - places, (halves[:, None] + halves + _APART)[..., None])
        works = self._left_by(chosen)[labels, : len(_SHARES)].all(axis=0)
        works &= clash.sum(axis=(0, 1)) == len(labels)
        runs = [list(run) for good, run in groupby(range(len(works)), key=works.__getitem__) if good]
        if not runs:
            return {}
        run = max(runs, key=lambda run: len(run) * (1.3 if run[0] < len(works) // 2 else 1))
        return dict.fromkeys(labels, run[len(run) // 2])

    def complete(self, chosen: Mapping[int, int]) -> dict[int, int]:
        self.tries = _TRIES
        return self._search(dict(chosen), self._left_by(chosen))

    def _search(self, chosen: dict[int, int], free: Flags) -> dict[int, int]:
        """Depth first, the label with the fewest places first. The fullest choice that it meets."""
        counts = free.sum(axis=1)
        waiting = [label for label in range(len(free)) if label not in chosen]
        if not (placeable := [label for label in waiting if counts[label]]):
            return chosen
        doomed = len(placeable) < len(waiting)
        label = min(placeable, key=counts.__getitem__)
        merit, best = _merit(free[label]), chosen
        while merit.max() > -np.inf:
            place = int(merit.argmax())
            merit[max(0, place - 3) : place + 4] = -np.inf
            left = free & ~self._blocked_by(label, place)
            self.tries -= 1
            hopeless = doomed or self.tries <= 0
            if hopeless or merit.max() == -np.inf or left[waiting].any(axis=1).all():
                best = max(best, self._search({**chosen, label: place}, left), key=len)
                if hopeless or len(best) == len(free):
                    break
        return best

    def relax(self, chosen: dict[int, int], movable: list[int]) -> None:
        """Give each label the most room that the others leave it."""
        blocks = {label: self._blocked_by(label, place) for label, place in chosen.items()}
        for label in movable * 2:
            taken = np.any([blocked[label] for blocked in blocks.values()], axis=0)
            chosen[label] = int(_merit(self.free[label] & ~taken).argmax())
            blocks[label] = self._blocked_by(label, chosen[label])


def _merit(free: Flags) -> Reals:
    """On the link rather than off it, then with room on both sides, then near the middle."""
    index = np.arange(len(free))
    before = index - np.maximum.accumulate(np.where(free, -1, index))
    after = np.minimum.accumulate(np.where(free, len(free), index)[::-1])[::-1] - index
    room = np.minimum(np.minimum(before, after), _ELBOW_ROOM)
    merit = room - abs(_SHARES[index % len(_SHARES)] - 0.5) - 10 * (index >= len(_SHARES))
    return np.where(free, merit, -np.inf)
