"""Pruning by evolution, after ENZO (Braun and Weisbrod, 1993).

Offspring inherit a parent's weights, lose or regain links and neurons, and are retrained briefly.
Of parents and offspring the fittest live on: those without harm first, then the smaller, then the lower E.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import counted
from netdsl.limits import POPULATION_VALUES
from netdsl.options import option
from netdsl.pruning.bench import (
    Bench,
    Version,
    in_use,
    leading_to_outputs,
    one_for_each_weight,
    standing,
    with_sharers,
)
from netdsl.pruning.method import Prune
from netdsl.steps.session import Session
from netdsl.style import say, separated

if TYPE_CHECKING:
    from numpy.random import Generator


_LOSS = 0.3  # the largest share of its links that a child loses one by one
_NEURON, _REGAIN = 0.2, 0.3  # the chances that it loses a neuron, and that it regains a link or a neuron
_FRESH = 0.1  # regained links start within ± this


@dataclass(frozen=True, kw_only=True)
class Evolve(Prune):
    name = "evolve"

    population: int = option(10, "the networks that live on, and the offspring of a generation", least=1)
    generations: int = option(30, "at most this many rounds of offspring and selection", least=0, most=10**6)

    def prune_once(self, bench: Bench) -> bool:
        """One generation."""
        session, wanted = bench.session, self.links_wanted(bench.whole)
        if bench.last.links <= (wanted or 0):
            return False
        if bench.rounds > self.generations:
            if wanted is not None:
                tried = counted(self.generations, "generation")
                bench.notes.append(f"In {tried}, no network of {counted(wanted, 'link')} did without harm.")
            return False
        random, prunable = session.random("evolve"), self.prunable(bench.whole)
        living = list(bench.memory or [bench.last])
        for _ in range(self.population):
            parent = living[int(len(living) * random.random() ** 2)]  # the fitter, the likelier
            living.append(bench.try_out(*_mutated(bench.whole, parent, prunable, wanted or 0, random)))
        living.sort(key=lambda version: self._unfitness(bench, version))
        distinct = {version.kept.tobytes(): version for version in reversed(living)}
        living = [one for one in living if distinct[one.kept.tobytes()] is one][: self.population]
        best, last = living[0], bench.last
        if best is not last and not self.harm(bench, best):
            bench.keep(best, np.flatnonzero(last.kept & ~best.kept))
        bench.put_in(bench.last.kept, bench.last.values)
        news = say(
            "Generation {number}: {standing}.", number=str(bench.rounds), standing=standing(bench.last)
        )
        sizes = say("links of the living: {counts}", counts=separated(str(one.links) for one in living))
        session.observer.acted(session, f"{news}\n{sizes}")
        bench.memory = living
        return True

    def _unfitness(self, bench: Bench, version: Version) -> tuple[bool, int, float]:
        harmed = self.harm(bench, version) is not None
        return harmed, 0 if harmed else version.links, version.score.error or 0.0

    def effort(self, circuit: Circuit) -> float:
        return self.population * self.generations * (2 + self.retrain)

    def check(self, session: Session) -> None:
        super().check(session)
        POPULATION_VALUES.check(2 * self.population * len(session.values), self.place)


def _mutated(
    whole: Circuit, parent: Version, prunable: Mask, fewest: int, random: "Generator"
) -> tuple[Mask, Floats]:
    had, links, values = parent.kept, parent.kept.copy(), parent.values.copy()
    weight = whole.parameters.of_link
    heard = leading_to_outputs(whole, had)
    hidden = np.setdiff1d(np.arange(whole.inputs, len(whole.names)), whole.outputs)

    def of_one(neurons: Ints) -> Mask:
        n = random.choice(neurons) if neurons.size else -1
        return with_sharers(whole, prunable & ((whole.source == n) | (whole.target == n)))

    if random.random() < _NEURON:
        links &= ~of_one(hidden[heard[hidden]])
    elif (present := np.flatnonzero(one_for_each_weight(whole, links & prunable))).size:
        count = round(max(1.0, _LOSS * len(present)) ** random.random())
        weakness = np.abs(values[weight[present]]) * random.exponential(size=len(present))
        links &= ~with_sharers(whole, present[np.argsort(weakness)[:count]])
    if random.random() < _REGAIN and not had.all():
        links |= weight == weight[random.choice(np.flatnonzero(one_for_each_weight(whole, ~had)))]
        if random.random() < _NEURON:
            links |= of_one(hidden[~heard[hidden]])
    links &= ~prunable | in_use(whole, links)
    if (short := fewest - int(np.count_nonzero(links))) > 0:
        lost = np.flatnonzero(one_for_each_weight(whole, had & ~links))
        back = random.choice(lost, min(short, len(lost)), replace=False)
        links |= with_sharers(whole, back[whole.parameters.sharers[weight[back]].cumsum() <= short])
    regained = np.flatnonzero(one_for_each_weight(whole, links & ~had))
    values[weight[regained]] = random.uniform(-_FRESH, _FRESH, len(regained))
    return links, values
