"""The loop of the methods that remove what matters least, retrain, and look again."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from netdsl.arithmetic.numbers import number, symbol
from netdsl.arithmetic.symbols import neuron_symbol
from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.options import option
from netdsl.pruning.bench import Bench, Version, arrow, in_use, one_for_each_weight, standing, with_sharers
from netdsl.pruning.method import Prune
from netdsl.steps.session import Session
from netdsl.style import Style, say, say_count, separated, using

_ONE_BY_ONE = 200  # of the candidates beyond so many,
_SHARE = 0.1  # a round removes this share
_RIVALS = 3  # the runners-up that a trace names


@dataclass(frozen=True, eq=False)
class Cut:
    """One round's choice. Links are numbered as in the session's network."""

    links: Ints  # in order
    worked: Callable[[], Iterable[str]]  # the arithmetic, a line at a time
    values: Floats | None = None  # all of them, if the method corrects the others
    what: Callable[[], str] | None = None  # in words, if not just those links


def least(saliency: Floats, prunable: Mask, count: int) -> Ints:
    """The `count` least salient links, the least first; ties go to the first."""
    links = np.flatnonzero(prunable)
    return links[np.argsort(saliency[links], kind="stable")[:count]]


def weight_symbol(circuit: Circuit, link: int) -> str:
    return symbol(circuit, circuit.parameters.of_link[link])


def rivals(circuit: Circuit, saliency: Floats, prunable: Mask, chosen: Ints) -> Iterator[str]:
    """The links that came next, for a trace."""
    others = prunable.copy()
    others[chosen] = False
    if others.any():
        links = least(saliency, others, _RIVALS)
        each = (
            say("{saliency} for {weight}", saliency=number(saliency[i]), weight=weight_symbol(circuit, i))
            for i in links
        )
        yield say("next: {links}", links=separated(each))


def saliency_line(weight: str, sums: str) -> str:
    return say("saliency of {weight} = {formula}", weight=weight, formula=sums)


@dataclass(frozen=True, kw_only=True)
class Removal(Prune):
    at_once: int | None = option(
        None, "so many go between retrainings (a tenth of those beyond 200, and at least 1)", least=1
    )

    def choose(self, session: Session, prunable: Mask, count: int) -> Cut:
        """The `count` candidates that matter least. Of a shared weight, only the first link is `prunable`."""
        raise NotImplementedError

    def candidates(self, circuit: Circuit, prunable: Mask) -> int:
        return int(np.count_nonzero(one_for_each_weight(circuit, prunable)))

    def to_go(self, whole: Circuit, circuit: Circuit) -> int | None:
        """How many more removals the options ask for; None if they leave it open."""
        wanted = self.links_wanted(whole)
        return None if wanted is None else circuit.links - wanted

    def effort(self, circuit: Circuit) -> float:
        to_go, candidates = self.to_go(circuit, circuit), self.candidates(circuit, self.prunable(circuit))
        return (candidates if to_go is None else max(to_go, 1)) * (2 + self.retrain + len(circuit.outputs))

    def _cut(self, session: Session, prunable: Mask, count: int, to_go: int | None) -> tuple[int, Cut]:
        """A shared weight takes all its links with it, so that fewer than `count` may be enough."""
        circuit, cut = session.circuit, self.choose(session, prunable, count)
        sharers = circuit.parameters.sharers[circuit.parameters.of_link[cut.links]]
        if np.all(sharers == 1):
            return count, cut
        if to_go and (enough := int(np.searchsorted(sharers.cumsum(), to_go)) + 1) < count:
            count, cut = enough, self.choose(session, prunable, enough)
        weight, rank = circuit.parameters.of_link, np.zeros(len(circuit.parameters), np.int64)
        rank[weight[cut.links]] = np.arange(count)
        links = np.flatnonzero(with_sharers(circuit, cut.links))
        return count, replace(cut, links=links[np.argsort(rank[weight[links]], kind="stable")])

    def prune_once(self, bench: Bench) -> bool:
        session, whole = bench.session, bench.whole
        most = bench.memory or whole.links  # removals at once; halved when too many did harm
        if (to_go := self.to_go(whole, session.circuit)) is not None and to_go <= 0:
            return False
        last, circuit = bench.last, session.circuit
        prunable = self.prunable(circuit)
        if not (left := self.candidates(circuit, prunable)):
            bench.notes.append(f"No link is left that `{self.name}` may remove.")
            return False
        size = self.at_once or max(1, math.floor(_SHARE * (left - _ONE_BY_ONE)))
        count = min(size, most, left, to_go or left)
        count, cut = self._cut(session, one_for_each_weight(circuit, prunable), count, to_go)
        removed, kept, values = np.flatnonzero(last.kept)[cut.links], last.kept.copy(), last.values.copy()
        if cut.values is not None:
            values[whole.parameters.kept_with(kept)] = cut.values
        kept[removed] = False
        what = cut.what or (lambda: _named(circuit, cut.links))
        worked = list(cut.worked()) if session.observer.every_update else []
        version = bench.try_out(kept, values)
        find_harm = partial(self.harm, bench) if to_go is None else self.excess
        harm = find_harm(version)
        if not harm:
            bench.keep(version, removed)
        news = say("Removed {links}: {standing}.", links=what(), standing=standing(version))
        session.observer.acted(session, "\n".join([news, *worked]))
        if not harm:
            bench.memory = max(most, 2 * count)
            return True
        bench.put_in(last.kept, last.values)
        session.observer.acted(session, say("Put back {links}: {harm}.", links=what(), harm=harm))
        if count == 1:
            with using(Style()):  # a result's notes are the same in every language and notation
                bench.notes.append(f"Stopped before {what()}, without which {find_harm(version)}.")
            if to_go is None:
                _sweep(bench, self.prunable(whole))
            return False
        bench.memory = count // 2
        return True


def _sweep(bench: Bench, may_go: Mask) -> None:
    """Links into neurons that no output hears may have been outranked, but they do nothing."""
    whole, last = bench.whole, bench.last
    kept = last.kept.copy()
    dead = np.flatnonzero(kept & may_go & ~in_use(whole, kept))
    if dead.size:
        kept[dead] = False
        bench.put_in(kept, last.values)
        bench.keep(Version(kept, last.values, last.links - len(dead), last.score, last.written_error), dead)
        text = say(
            "Removed {links}, which led nowhere: {standing}.",
            links=_named(whole, dead),
            standing=standing(bench.last),
        )
        bench.session.observer.acted(bench.session, text)


def _named(circuit: Circuit, links: Ints) -> str:
    if len(links) > 3:
        return say_count("{count} link", "{count} links", len(links))
    ends = zip(links.tolist(), circuit.source[links].tolist(), circuit.target[links].tolist(), strict=True)
    return ", ".join(
        f"{neuron_symbol(circuit, a)} {arrow(circuit, link)} {neuron_symbol(circuit, b)}"
        for link, a, b in ends
    )
