"""Trying plans, from the roomiest to the tightest, until all text has a place."""

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from netdsl.errors import PictureError
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.layout.bands import lanes_for
from netdsl.render.diagram.layout.page import MOST_LABELS, Layout, frame_text
from netdsl.render.diagram.layout.places import Plan
from netdsl.render.theme import Theme

ALWAYS_LABELLED = 15  # links
MOST_ON_REQUEST = 60
_NUDGES = 80
_HOPELESS = 4  # labels without a place, after which tighter plans are not worth their time
_ENLARGEMENTS = (1.25, 1.6, 2.0)
_UNLABELLED = (Plan(), Plan(shrink=0.85), Plan(compact=True))


def best_layout(wording: Wording, page: complex, full: bool, theme: Theme) -> Layout:
    """Its page may be larger than the one given, in the same proportions."""
    count = len(wording.weighted_links)
    asked = wording.weights in ("numbers", "symbols")
    singles_out = any(state.singles_out for state in wording.states)
    links = len(wording.view.links)
    insist = max(links, wording.view.counts.total()) <= ALWAYS_LABELLED or (asked and not singles_out)
    worth_trying = 0 < count <= (MOST_ON_REQUEST if insist else MOST_LABELS) and links <= 2 * MOST_ON_REQUEST
    worth_trying |= bool(wording.parameter_words) and links <= MOST_LABELS and wording.weights != "none"
    if worth_trying and (layout := _labelled(wording, count, page, insist, theme)):
        return layout
    if count and asked and not singles_out:
        raise too_many_weights(count)
    lanes = lanes_for(wording.view, page.imag - 100, one_by_one=full or singles_out)
    plans = _UNLABELLED if links <= 200 else _UNLABELLED[::2]
    layouts = (Layout(wording, plan, page, lanes, theme) for plan in plans)
    return _best(map(_with_frame_labels_counted, layouts) if len(wording.states) == 1 else layouts)


def too_many_weights(count: int) -> PictureError:
    return PictureError(
        f"{count:,} weights are too many to write on their links legibly",
        fix="label one neuron's with --focus, or leave out --weights to see them as colour and width",
    )


def _with_frame_labels_counted(layout: Layout) -> Layout:
    layout.unplaced_tags += frame_text(layout, layout.wording.states[0]).unplaced_labels
    return layout


def _labelled(wording: Wording, count: int, page: complex, insist: bool, theme: Theme) -> Layout | None:
    def attempts(plans: Iterable[Plan], page: complex) -> Iterator[Layout]:
        return (Layout(wording, plan, page, None, theme) for plan in dict.fromkeys(plans))

    plans = _plans(wording, count)
    best = _best(attempts(plans, page), hopeless=math.inf if insist else _HOPELESS)
    if insist and count <= ALWAYS_LABELLED and best.unplaced_labels <= _HOPELESS:
        best = _nudged(best)
    if best.unplaced_tags and not best.unplaced_labels:
        variants = (replace(best.plan, bias_inside=True), replace(best.plan, compact=True))
        best = _best(chain([best], attempts(variants, page)))
    if best.unplaced_thresholds and not best.unplaced_labels:
        listed = best.plan.footnotes.union(body.name for body in best.unplaced_thresholds)
        best = min(best, _nudged(*attempts([replace(best.plan, footnotes=listed)], page)), key=_flaws)
    for factor in _ENLARGEMENTS if insist else ():
        if best.unplaced_labels:
            best = _best(attempts(plans[2:], factor * page), hopeless=_HOPELESS)
    return None if best.unplaced_labels else best


def _plans(wording: Wording, count: int) -> list[Plan]:
    columns, symbols = wording.view.columns, wording.weights == "symbols"
    tight = Plan(20 if symbols else 16)
    roomy = Plan(20 if count <= 6 or symbols else 18 if count <= 10 else 16)
    plans = [roomy, tight, replace(tight, shrink=0.9)]
    plans += [replace(tight, shrink=0.99, bias_inside=True), replace(tight, shrink=0.99, compact=True)]
    packed = frozenset(body.name for column in columns[1:-1] if column.slots > 5 for body in column.bodies)
    if packed:
        plans += [replace(tight, shrink=shrink, footnotes=packed) for shrink in (1, 0.9)]
    plans.append(replace(tight, shrink=0.75))
    if len(columns) > 4:
        zigzag = tuple(0.85 * (-1) ** index for index in range(len(columns)))
        plans.append(replace(tight, shrink=0.55))
        plans += [replace(tight, shrink=shrink, lifts=zigzag) for shrink in (0.99, 0.8, 0.55)]
    return plans


def _nudged(best: Layout) -> Layout:
    """Shift the columns and widen the gaps where something has no room, keeping what does no harm."""
    chance, count = random.Random(0), len(best.wording.view.columns)
    for attempt in range(_NUDGES):
        stuck = [link.span for link in best.labelled if link not in best.labels]
        if not stuck and attempt < _NUDGES // 8:
            stuck = [(body.column - 1, body.column) for body in best.unplaced_thresholds]
        if not stuck:
            break
        start, end = chance.choice(stuck)
        lifts = list(best.plan.lifts or [0.0] * count)
        stretches = list(best.plan.stretches or [1.0] * (count - 1))
        move = chance.random()
        if move < 0.7:
            lift = chance.uniform(-1, 1)
            lifts[chance.randint(start, end) if move < 0.55 else chance.randrange(count)] = lift
        if move > 0.4:
            gap = chance.randrange(start, end)
            stretches[gap] = min(2.0, 1.2 * stretches[gap])
        shrink = max(0.5, min(best.plan.shrink, 0.99) - 0.1 * (move > 0.85))
        plan = replace(best.plan, lifts=tuple(lifts), stretches=tuple(stretches), shrink=shrink)
        best = min(Layout(best.wording, plan, best.page, None, best.theme), best, key=_flaws)
    return best


def _flaws(layout: Layout) -> tuple[int, int, int]:
    return layout.unplaced_labels, len(layout.unplaced_thresholds), layout.unplaced_tags


def _best(layouts: Iterable[Layout], hopeless: float = math.inf) -> Layout:
    """The first without a flaw, else the first with the fewest."""
    tried = []
    for layout in layouts:
        tried.append(layout)
        if not any(_flaws(layout)) or (len(tried) > 1 and layout.unplaced_labels >= hopeless):
            break
    return min(tried, key=_flaws)
