"""How a link looks. Sign shows in both colour and dashes, so it survives greyscale."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from netdsl.render.diagram.moment import Emphasis, Moment
from netdsl.render.diagram.view import Link
from netdsl.render.diagram.wording import DENSE, Wording
from netdsl.render.theme import Theme

Meaning = Literal["plain", "wire", "veto", "centre", "positive", "negative"]
_MOST_ARROWHEADS = 7  # on one neuron


@dataclass(frozen=True)
class Stroke:
    colour: str
    pen: float
    dashed: bool = False
    faded: bool = False  # so faint that text may lie over it


def meaning_of(link: Link, moment: Moment, wording: Wording) -> Meaning:
    if not link.is_single:
        return "plain"
    if link.veto:
        return "veto"
    if wording.is_wire(link):
        return "wire"
    if wording.is_centre(link):
        return "centre"
    weight = None if wording.weights == "symbols" else moment.weight(link.pairs[0])
    return "plain" if not weight else "positive" if weight > 0 else "negative"


def is_faded(emphasis: Emphasis, labelled: bool, links: int) -> bool:
    return emphasis == "gone" or (emphasis == "aside" and not labelled and links > 12)


def has_arrowheads(links: list[Link]) -> bool:
    fan_in = Counter(link.target for link in links)
    return len(links) <= DENSE and max(fan_in.values(), default=0) <= _MOST_ARROWHEADS


def stroke_of(link: Link, moment: Moment, wording: Wording, labelled: bool, theme: Theme) -> Stroke:
    """`labelled` says that the link keeps a label in every frame."""
    emphasis, meaning = moment.emphasis(link), meaning_of(link, moment, wording)
    count = len(wording.view.links)
    thin = (
        1.6
        if count <= DENSE and not wording.view.is_elided and link.is_single
        else 1.1
        if count <= 200
        else 0.7
    )
    if is_faded(emphasis, labelled, count):
        return Stroke(theme.faded, min(thin, 0.9), faded=True)
    if emphasis in ("aside", "idle"):
        return Stroke(theme.dimmed, thin, meaning == "negative")
    bold = emphasis != "normal"
    fires = moment.fires(link.source.name) if link.source.form == "neuron" else None
    if meaning in ("positive", "negative"):
        share = min(1.0, abs(moment.weight(link.pairs[0]) or 0) / wording.heaviest)
        colour = theme.positive if meaning == "positive" else theme.negative
        if count > DENSE and not bold:
            return Stroke(
                theme.tint(colour, 0.5 + 0.5 * share), thin * (0.7 + 1.7 * share), meaning == "negative"
            )
        pen = max(1 + 2.6 * share, 2.6 if emphasis == "lit" else 0)
        return Stroke(
            theme.tint(colour, 0.55) if fires is False and not bold else colour, pen, meaning == "negative"
        )
    if fires is not None and meaning in ("wire", "veto"):
        return Stroke(theme.ink, 1.9 * thin) if fires else Stroke(theme.silent, thin)
    if meaning in ("wire", "veto"):
        return Stroke(theme.shade(theme.link), 1.25 * thin)
    return Stroke(theme.link, 1.8 if bold and link.is_single else thin)
