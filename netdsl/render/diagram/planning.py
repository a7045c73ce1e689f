"""Trying layouts, from the most graceful to the tightest, until everything has its place."""

import math
from collections.abc import Iterable, Iterator

from netdsl.errors import PictureError
from netdsl.render.diagram.arrange import Plan
from netdsl.render.diagram.bands import lanes_for
from netdsl.render.diagram.layout import MOST_LABELS, Layout, labelled_links
from netdsl.render.diagram.wording import Wording
from netdsl.render.theme import Theme

ALWAYS_LABELLED = 15  # links
MOST_ON_REQUEST = 60
_SHUFFLES = 40
_ENLARGEMENTS = (1.25, 1.6, 2.0)
_UNLABELLED = (Plan(), Plan(shrink=0.85), Plan(compact=True))


def best_layout(wording: Wording, page: complex, full: bool, theme: Theme) -> Layout:
    """Its page may be larger than the one given, in the same proportions."""
    count = len(labelled_links(wording))
    asked = wording.weights in ("numbers", "symbols")
    singles_out = any(moment.singles_out for moment in wording.moments)
    insist = len(wording.view.links) <= ALWAYS_LABELLED or (asked and not singles_out)
    if 0 < count <= (MOST_ON_REQUEST if insist else MOST_LABELS):
        if len(wording.view.links) <= 2 * MOST_ON_REQUEST and (
            layout := _labelled(wording, count, page, insist, theme)
        ):
            return layout
    if count and asked and not singles_out:
        raise PictureError(
            f"{count:,} weights are too many to write on their links legibly",
            fix="label one neuron's links with --focus, or leave out --weights to show them by colour and width",
        )
    lanes = lanes_for(wording.view, page.imag - 100, one_by_one=full or singles_out)
    plans = _UNLABELLED if len(wording.view.links) <= 200 else _UNLABELLED[::2]
    return _best(Layout(wording, plan, page, lanes, theme) for plan in plans)


def _labelled(wording: Wording, count: int, page: complex, insist: bool, theme: Theme) -> Layout | None:
    size = 20 if count <= 6 or wording.weights == "symbols" else 18 if count <= 10 else 16
    tight = 18 if wording.weights == "symbols" else 16
    plans = [Plan(size), Plan(tight), Plan(tight, 0.9), Plan(tight, 0.99, compact=True), Plan(tight, 0.75)]
    if len(wording.view.columns) > 4:
        plans += [Plan(tight, 0.99, stagger=True), Plan(tight, 0.8, stagger=True)]

    def attempts(plans: Iterable[Plan], page: complex) -> Iterator[Layout]:
        return (Layout(wording, plan, page, None, theme) for plan in dict.fromkeys(plans))

    best = _best(attempts(plans, page), hopeless=math.inf if insist else 4)
    if insist and (best.missing or best.lost) and count <= ALWAYS_LABELLED:
        seeds = range(1, (_SHUFFLES if best.missing else 6) + 1)
        shuffled = (Plan(tight, 0.99 if seed % 2 else 0.8, shuffle=seed) for seed in seeds)
        best = _best([best, _best(attempts(shuffled, page))])
    for factor in _ENLARGEMENTS if insist else ():
        if best.missing:
            best = _best(attempts(plans[2:], factor * page), hopeless=4)
    return None if best.missing else best


def _best(layouts: Iterable[Layout], hopeless: float = math.inf) -> Layout:
    """The first without a flaw, else the first with the fewest."""
    tried = []
    for layout in layouts:
        tried.append(layout)
        if not (layout.missing or layout.lost) or (len(tried) > 1 and layout.missing >= hopeless):
            break
    return min(tried, key=lambda layout: (layout.missing, layout.lost))
