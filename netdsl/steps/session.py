"""A network in training: its start values, its data, its scores, and who observes it."""

import sys
from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.patterns import PatternSet
from netdsl.data.scoring import Judge
from netdsl.engine.buffers import aligned_zeros
from netdsl.engine.circuit import Circuit
from netdsl.engine.simulator import Response, Simulator
from netdsl.engine.speed.tiers import effort, interpreted_epochs, is_big
from netdsl.engine.trace import Update
from netdsl.errors import TrainingError, offer
from netdsl.network.kinds import WINNER
from netdsl.seeds import stream
from netdsl.steps.init import Init

if TYPE_CHECKING:
    from numpy.random import Generator

Made = TypeVar("Made")
Spares = dict[tuple[Any, ...], Any]  # under what each is for, and all that it depends on


@dataclass(frozen=True)
class Score:
    """How a network does on one set. Figures that do not exist are None."""

    patterns: int  # each as often as its frequency says
    error: float | None  # E; for winner neurons, the mean distance from a pattern to its winner
    accuracy: float | None
    error_per_pattern: float | None  # over those that have a target
    rmse: float | None = None  # for numbers, in the user's units
    r2: float | None = None  # for numbers: the share of the targets' variance that is explained
    recall: dict[str, float] | None = None  # for uneven classes: the share of each that is found
    baseline: float | None = None  # the `rmse` or `accuracy` of guessing the training set's mean or commonest


def score_of(circuit: Circuit, judge: Judge | None, patterns: PatternSet, response: Response) -> Score:
    """The error and the accuracy. The response shows the outputs, and has had the patterns' weights."""
    targets, counts = patterns.targets, patterns.frequency
    count = len(patterns) if counts is None else max(1, round(counts.sum()))
    if circuit.competes or (targets is None and WINNER in circuit.kind):
        return Score(count, response.distance, None, response.distance)
    if targets is None or not (taught := patterns.has_target).any():
        return Score(count, None, None, None)
    accuracy = judge.accuracy(response.table, targets, counts) if judge else None
    total = float(taught.sum() if patterns.weights is None else patterns.weights[taught].sum())
    return Score(count, response.error, accuracy, response.error / total if total else None)


class Observer:
    """Does nothing; a subclass overrides what it cares for. Observing never changes what is learned."""

    every_epoch = False  # call `epochs_ended` after each epoch, and not just now and then
    every_update = False  # call `updated`
    longest_history: int | None = None  # a try's later epochs are left out of its report, and take no memory

    def began(self, session: "Session", step: Any) -> None:
        """A step, or another try of it, is about to start. Its defaults are filled in."""

    def epochs_ended(self, session: "Session", epochs: int, error: float) -> None:
        """This many epochs of the try are over, the last with this E."""

    def updated(self, update: Update) -> None:
        """The values have been changed once."""

    def acted(self, session: "Session", what: str) -> None:
        """A step without epochs has done one thing, such as removing a link; `what` shows its arithmetic."""


@dataclass(eq=False)
class Session:
    """Steps change it in turn. All patterns are in the network's units."""

    circuit: Circuit
    sets: dict[str, PatternSet]
    judge: Judge | None = None
    seed: int = 0
    init: Init = field(default_factory=Init)
    observer: Observer = field(default_factory=Observer)
    compiled: bool = False  # once a step needs compiled code, all later work uses it
    work: int = 0  # the effort of the epochs so far, in all the runs
    runs: int = 1  # how many such sessions make up the job
    last_learn: Any = None  # the last `learn` step, by which pruning retrains
    retraining: bool = False
    units: Floats | None = None  # where outputs are scaled unasked: what 1 stands for in each
    spares: Spares | None = None  # left by sessions that are over, and differed only in their seed

    def __post_init__(self) -> None:
        self.unset: Mask = np.isnan(self.circuit.written)  # drawn at random, and not trained since
        self.values = self.reused(("values",), lambda: aligned_zeros(len(self.unset)))
        self.values[:] = self.circuit.written
        self.trained = np.zeros(len(self.circuit.names), bool)  # per neuron: a step trained what enters it
        self._streams: dict[str, Generator] = {}
        self.drawn = self.circuit.written  # the last start values
        if self.unset.any():
            self.redraw(self.unset)

    def reused(
        self, key: tuple[Any, ...], make: Callable[[], Made], renew: Callable[[Made], Any] | None = None
    ) -> Made:
        """The spare of this key, renewed; or else a new one. Making all afresh would outlast a tiny run."""
        if self.spares is None:
            return make()
        if key not in self.spares:
            self.spares[key] = make()
        elif renew:
            renew(self.spares[key])
        return self.spares[key]

    def random(self, purpose: str) -> "Generator":
        """The seed's stream for one purpose, going on from where it was left."""
        if purpose not in self._streams:
            new = stream(self.seed, purpose)
            self._streams[purpose] = self.reused(  # a spare loop draws from the one that it was given
                ("stream", purpose),
                lambda: new,
                lambda old: setattr(old.bit_generator, "state", new.bit_generator.state),
            )
        return self._streams[purpose]

    def copy(self) -> Self:
        """Shares only what never changes: the circuit and the patterns."""
        twin = copy(self)
        twin.rewire(self.circuit, self.values, self.unset.copy())
        twin.drawn, twin.trained = self.drawn, self.trained.copy()
        twin._streams = {purpose: deepcopy(random) for purpose, random in self._streams.items()}
        return twin

    def redraw(self, which: Mask) -> None:
        self.drawn = self.init.draw(self.circuit, self.random("init"))
        self.values[which] = self.drawn[which]

    def mark_trained(self, which: Mask) -> None:
        self.unset &= ~which
        self.trained |= self.circuit.parameters.entered_by(which)

    def rewire(self, circuit: Circuit, values: Floats, unset: Mask | None = None) -> None:
        """Go on with other links among the same neurons."""
        self.circuit, self.values, self.spares = circuit, aligned_zeros(len(values)), None
        self.values[:] = values
        self.drawn = values.copy()
        self.unset = np.zeros(len(values), bool) if unset is None else unset

    def expect(self, presentations: float) -> bool:
        """Say how much work lies ahead; returns whether it will run compiled."""
        self.compiled = self.compiled or is_big(self.circuit, presentations * self.runs)
        return self.compiled

    def effort(self, name: str) -> int:
        """Of an epoch on this set, in all the runs."""
        return effort(self.circuit) * len(self.patterns(name)) * self.runs

    def epochs_in_this_tier(self, name: str) -> int:
        """Switches to compiled code if the next epoch on this set is one too many to interpret."""
        left = interpreted_epochs(self.work, self.effort(name))
        self.compiled = self.compiled or not left
        return sys.maxsize if self.compiled else left

    def patterns(self, name: str) -> PatternSet:
        if name in self.sets:
            return self.sets[name]
        if not self.sets:
            raise TrainingError(
                "there are no patterns to learn from", fix="add a `data` statement, such as `data from xor`"
            )
        raise TrainingError(
            f"there is no data set `{name}`", fix=f"say which one with `on NAME`: {offer(name, self.sets)}"
        )

    def activity(self, name: str, neurons: Ints, nets: bool = False) -> Floats:
        """These neurons' outputs (or nets) for a set, a row per pattern."""
        patterns = self.patterns(name)
        given, compiled = (self.circuit, self.values, patterns.inputs), self.compiled or None
        return Simulator(*given, starts=patterns.starts, shown=neurons, nets=nets, compiled=compiled)().table

    def simulator(self, name: str, repeats: float = 1) -> Simulator:
        """For presenting a set again and again as the values change; good until `rewire`."""
        patterns = self.patterns(name)
        make = partial(
            Simulator,
            self.circuit,
            self.values,
            patterns.inputs,
            patterns.targets,
            frequencies=patterns.weights,
            starts=patterns.starts,
            repeats=repeats,
            compiled=self.compiled or None,
        )
        return self.reused(("scores", name, repeats, self.compiled), make)

    def scorer(self, name: str, repeats: float = 1) -> Callable[[], Score]:
        """Likewise for its error and its accuracy."""
        patterns, simulator = self.patterns(name), self.simulator(name, repeats)
        return lambda: score_of(self.circuit, self.judge, patterns, simulator())

    def score(self, name: str) -> Score:
        return self.scorer(name)()

    def error_as_written(self, name: str) -> float | None:
        """E as `until` and `max_error` mean it: without the scaling that nobody asked for."""
        patterns = self.patterns(name)
        if self.units is None or patterns.targets is None:
            return self.score(name).error
        return self.unscaled_error(self.simulator(name)(), patterns)

    def unscaled_error(self, response: Response, patterns: PatternSet) -> float:
        """The same for a response that shows the outputs."""
        error, targets, times = response.error, patterns.targets, patterns.weights
        assert self.units is not None and targets is not None
        ends = zip(
            self.circuit.error_functions.values(), response.table.T, targets.T, self.units, strict=True
        )
        for function, o, y, unit in ends:
            if unit != 1:  # then it is unbounded, and its loss is a function of o − y that takes arrays
                with np.errstate(over="ignore", invalid="ignore"):  # E may be infinite in those units
                    more = function.loss(o, unit * o, unit * y, 1) - function.loss(o, o, y, 1)
                    error += np.nansum(more if times is None else more * times)
        return float(error)
