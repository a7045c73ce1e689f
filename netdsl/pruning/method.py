"""What every `prune` statement has in common: its options, what it may remove, and what counts as harm."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from netdsl import limits
from netdsl.arithmetic.numbers import number
from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.errors import ModelError
from netdsl.learning.hebb import Hebb
from netdsl.learning.least_squares import LeastSquares
from netdsl.network.kinds import WINNER
from netdsl.options import automatic, option
from netdsl.pruning.bench import Bench, Retraining, Version
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Session
from netdsl.steps.step import Step, StepRun, Stop
from netdsl.style import decimal, letter, say

_NOISE = 1e-9  # of the targets' own spread: an E below this is as good as 0
_REHEARSED = 1000  # links that a rehearsal leaves at least


def weights_and_thresholds(circuit: Circuit) -> Mask:
    """The free values but for centres and widths: a centre's coordinate is no less needed for being 0."""
    return circuit.free & ~circuit.parameters.entering(circuit.radial)


@dataclass(frozen=True, kw_only=True)
class Prune(Step):
    verb = "prune"
    settled = ("on", "retrain", "decay")

    links: int | None = option(None, "stop with this many links left", least=0)
    fraction: float | None = option(None, "stop once this share of what may go is removed", least=0, most=1)
    max_error: float | None = option(None, "undo the removal that takes E past this, and stop", least=0)
    retrain: int = automatic("epochs of the last `learn` step after each removal", least=0)
    on: str | None = option(None, "the data set to judge by (that of the last `learn` step)")

    def __post_init__(self) -> None:
        limits.EPOCHS.check(self.retrain or 0, self.place)
        if self.links is not None and self.fraction is not None:
            raise ModelError("`links` and `fraction` both say when to stop", fix="keep one of them")

    # A method fills in these.

    def effort(self, circuit: Circuit) -> float:
        """About how many times it will present the set."""
        raise NotImplementedError

    def prune_once(self, bench: Bench) -> bool:
        """One round: try out versions, and keep those that are good. Says whether another round follows."""
        raise NotImplementedError

    # And may change these.

    def prunable(self, circuit: Circuit) -> Mask:
        """Per link. Links that share a weight stay or go together."""
        return weights_and_thresholds(circuit)[circuit.parameters.of_link]

    def check(self, session: Session) -> None:
        """Refuse a network that it cannot prune."""
        if not self.prunable(session.circuit).any():
            raise self.refuse(
                "finds no link to remove: fixed links, vetoes, centres and links into `mcp` or `max` stay",
                "take `fixed` off some links; `prune centers` removes whole `gaussian` neurons",
            )

    def defaults(self, session: Session) -> dict[str, Any]:
        rule = session.last_learn
        retrain = int(isinstance(rule, LeastSquares))
        if isinstance(rule, Iterative) and not isinstance(rule, Hebb):  # Hebb would add the patterns again
            epochs = rule.epochs or 0
            retrain = max(epochs // 10, min(epochs, 50))
        return {"retrain": retrain, "on": rule.on if rule else None}

    def retraining(self, session: Session) -> list[Retraining]:
        if not self.retrain:
            return []
        rule = session.last_learn
        if not isinstance(rule, Iterative | LeastSquares):
            raise self.refuse(
                "has no rule to retrain by",
                "put a step such as `learn rprop` before it, or write `retrain 0`",
            )
        return [replace(rule, epochs=self.retrain) if isinstance(rule, Iterative) else rule]

    def prepare(self, session: Session) -> None:
        """Change the values before the first version is scored."""

    # The rest is the same for all.

    @property
    def set_name(self) -> str:
        return self.on or "train"

    def links_wanted(self, circuit: Circuit) -> int | None:
        if self.fraction is None:
            return self.links
        return circuit.links - round(self.fraction * int(np.count_nonzero(self.prunable(circuit))))

    def harm(self, bench: Bench, version: Version) -> str | None:
        """What is wrong with it, if anything."""
        first, score, most = bench.first.score, version.score, self.max_error
        assert first.error is not None and score.error is not None
        if first.accuracy is not None and score.accuracy is not None:
            if score.accuracy < first.accuracy:
                return say(
                    "accuracy falls from {before}% to {after}%",
                    before=decimal(100 * first.accuracy, ".4g"),
                    after=decimal(100 * score.accuracy, ".4g"),
                )
        elif most is None:
            targets = bench.session.patterns(self.set_name).targets
            variance = 0.0 if targets is None else float(np.ma.masked_invalid(targets).var(axis=0).sum())
            if not score.error <= max(2 * first.error, _NOISE * variance * score.patterns):
                return say(
                    "{error} = {now} is over twice the {first} at the start",
                    error=letter("error"),
                    now=number(score.error),
                    first=number(first.error),
                )
        return self.excess(version)

    def excess(self, version: Version) -> str | None:
        error = version.written_error
        if self.max_error is None or error is None or error <= self.max_error:
            return None
        return say(
            "{error} = {now} passes `max_error {most}`",
            error=letter("error"),
            now=number(error),
            most=format(self.max_error, "g"),
        )

    def _checked(self, session: Session) -> Self:
        """With its defaults filled in."""
        self.check(session)
        if session.last_learn is None and session.unset.any():
            raise self.refuse("needs a trained network", "put a step such as `learn rprop` before it")
        defaults = self.defaults(session)
        used = replace(self, **{word: defaults[word] for word in defaults if getattr(self, word) is None})
        used.retraining(session)
        if not session.patterns(used.set_name).has_target.any() and WINNER not in session.circuit.kind:
            raise self.refuse(
                f"judges by the error, and the set `{used.set_name}` has no targets",
                "give each pattern a target after `->`, or name another set with `on`",
            )
        return used

    def rehearse(self, session: Session) -> None:
        """Also thins a large network, so that no later step is refused for a size that it will not meet."""
        self._checked(session)
        circuit = session.circuit
        prunable = self.prunable(circuit)
        left = max((self.links_wanted(circuit) or 0) - int(np.count_nonzero(~prunable)), _REHEARSED)
        if left < len(links := np.flatnonzero(prunable)):
            kept = ~prunable | circuit.delayed
            kept[links[np.linspace(0, len(links) - 1, left).astype(int)]] = True
            circuit, kept = circuit.keeping(kept)
            session.rewire(circuit, session.values[kept], session.unset[kept])

    def start(self, session: Session) -> "Rounds":
        return Rounds(self._checked(session), session)


class Rounds(StepRun):
    """Pruning in progress. A round, with its retraining, counts as one update and as one epoch."""

    step: Prune

    def __init__(self, step: Prune, session: Session) -> None:
        super().__init__(step, session)
        session.expect(len(session.patterns(step.set_name)) * step.effort(session.circuit))
        step.prepare(session)
        self._bench = Bench(session, step.set_name, step.retraining(session))
        session.observer.began(session, step)

    @property
    def history(self) -> list[float]:
        return self._bench.history

    def advance(self, epochs: int, single: bool) -> int:
        self._bench.rounds += 1
        if not self.step.prune_once(self._bench):
            self._conclude("converged")
        return 1

    def interrupt(self) -> None:
        self._conclude("interrupted")

    def _conclude(self, stopped: Stop) -> None:
        bench = self._bench
        bench.put_in(bench.last.kept, bench.last.values)
        self.outcome = bench.outcome(self.step, stopped)

    def value_changed(self, i: int) -> None:
        self._bench.value_changed(i)

    def copy(self, session: Session) -> Self:
        twin = super().copy(session)
        twin._bench = self._bench.copy(session)
        return twin
