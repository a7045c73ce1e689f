"""Finding free places for weights on their links."""

from collections.abc import Container, Mapping
from itertools import groupby

import numpy as np

from netdsl.arrays import Floats, Mask
from netdsl.render.diagram.content.view import Link
from netdsl.render.diagram.layout.geometry import Obstacles, Points, overlap
from netdsl.render.diagram.layout.routes import Route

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
    places = np.array([_places(routes[link], sizes[link] / 2, off_centre) for link in links])
    free = np.zeros(places.shape, dtype=bool)
    for label, (link, row) in enumerate(zip(links, places, strict=True)):
        free[label] = obstacles.clear(row, halves[label], 3 if off_centre else 5, riding=link)
        free[label] &= routes[link].spans(row.real)
    search = _LabelSearch(places, halves, free)
    lined_up: dict[int, int] = {}
    by_gap = sorted((link.span, label) for label, link in enumerate(links) if not link.is_shortcut)
    for _, group in groupby(by_gap, key=lambda entry: entry[0]):
        lined_up |= search.line_up([label for _, label in group], lined_up)
    chosen = search.complete(lined_up)
    if len(chosen) < len(links) and lined_up and free.any(axis=1).all():
        lined_up, chosen = {}, max(chosen, search.complete({}), key=len)
    return search.centres(links, chosen, fixed=lined_up)


def place_along(
    sizes: Mapping[Link, complex], routes: Mapping[Link, Route], obstacles: Obstacles
) -> dict[Link, complex]:
    """As `place_labels`, for links that run in any direction."""
    links = list(sizes)
    if not links:
        return {}
    halves = np.array([sizes[link] / 2 for link in links])
    places = np.array([routes[link].along(_SHARES) for link in links])
    rows = zip(links, places, halves, strict=True)
    free = np.array([obstacles.clear(row, half, 4, riding=link) for link, row, half in rows])
    search = _LabelSearch(places, halves, free)
    return search.centres(links, search.complete({}))


def _places(route: Route, half: complex, off_centre: bool) -> Points:
    """At the same distances for all links of a gap, so that their labels can line up."""
    x = route.left + _SHARES * (route.right - route.left)
    on_link = x + 1j * np.interp(x, route.line.real, route.line.imag)
    shift = 1j * (half.imag - 5)
    return np.concatenate([on_link, on_link - shift, on_link + shift]) if off_centre else on_link


class _LabelSearch:
    """A row of places for each label; a choice maps labels to places."""

    def __init__(self, places: Points, halves: Points, free: Mask) -> None:
        self.places, self.halves, self.free = places, halves, free
        self.tries = 0

    def _blocked_by(self, label: int, place: int) -> Mask:
        reach = self.halves[:, None] + self.halves[label] + _APART
        blocked = overlap(self.places - self.places[label, place], reach)
        blocked[label] = False
        return blocked

    def _left_by(self, chosen: Mapping[int, int]) -> Mask:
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

    def _search(self, chosen: dict[int, int], free: Mask) -> dict[int, int]:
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

    def centres(
        self, links: list[Link], chosen: dict[int, int], fixed: Container[int] = ()
    ) -> dict[Link, complex]:
        """After each label that is not `fixed` has moved to the most room that the others leave it."""
        blocks = {label: self._blocked_by(label, place) for label, place in chosen.items()}
        for label in [label for label in chosen if label not in fixed] * 2:
            taken = np.any([blocked[label] for blocked in blocks.values()], axis=0)
            chosen[label] = int(_merit(self.free[label] & ~taken).argmax())
            blocks[label] = self._blocked_by(label, chosen[label])
        return {links[label]: complex(self.places[label, place]) for label, place in sorted(chosen.items())}


def _merit(free: Mask) -> Floats:
    """On the link rather than off it, then with room on both sides, then near the middle."""
    index = np.arange(len(free))
    before = index - np.maximum.accumulate(np.where(free, -1, index))
    after = np.minimum.accumulate(np.where(free, len(free), index)[::-1])[::-1] - index
    room = np.minimum(np.minimum(before, after), _ELBOW_ROOM)
    merit = room - abs(_SHARES[index % len(_SHARES)] - 0.5) - 10 * (index >= len(_SHARES))
    return np.where(free, merit, -np.inf)
