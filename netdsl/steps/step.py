"""What every `learn` and `prune` statement has in common."""

import importlib
from collections import UserDict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, ClassVar, Literal, Self, get_args, get_type_hints

import numpy as np

from netdsl.arrays import Mask
from netdsl.engine.circuit import Circuit
from netdsl.engine.local import RUNAWAY
from netdsl.errors import Place, TrainingError, UsageError, offer
from netdsl.options import Neurons, declared, option, spelled
from netdsl.steps.session import Session

Stop = Literal["epochs", "until", "patience", "converged", "interrupted"]


@dataclass(frozen=True, eq=False)
class Outcome:
    used: "Step"  # the step with its defaults filled in
    stopped: Stop = "converged"
    history: Sequence[Any] = ()  # E per epoch
    notes: list[str] = field(default_factory=list)  # plain sentences for the report
    details: dict[str, Any] = field(default_factory=dict)  # figures of this kind of step, for JSON


@dataclass(frozen=True, kw_only=True)
class Step:
    """A subclass declares its options as fields; `__post_init__` refuses those that clash."""

    verb: ClassVar[str] = "learn"
    name: ClassVar[str]
    settled: ClassVar[tuple[str, ...]] = ("on", "only")  # the options that cannot change in mid-run
    place: Place | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.verb} {self.name}: {spelled(self)}".removesuffix(": ")

    def in_full(self) -> str:
        """As a file would write it, with the defaults that matter too."""
        return f"{self.verb} {self.name}: {spelled(self, defaults=True)}".removesuffix(": ")

    def start(self, session: Session) -> "StepRun":
        return StepRun(self, session)

    def carry_out(self, session: Session) -> Outcome:
        """The whole step at once."""
        raise NotImplementedError

    def rehearse(self, session: Session) -> None:
        """Before any step runs: refuse what is sure to be refused, and mark what will have been trained."""

    def refuse(self, message: str, fix: str) -> TrainingError:
        return TrainingError(f"`{self.name}` {message}", self.place, fix)

    def refuse_sharing(self, circuit: Circuit, values: Mask, because: str, fix: str) -> None:
        if (shared := np.flatnonzero(values & (circuit.parameters.sharers > 1))).size:
            name = circuit.value_name(shared[0])
            what = f"the weight of `{name}`" if circuit.parameters.is_weight[shared[0]] else name
            raise self.refuse(f"{because}, and {what} is shared", fix)

    def refuse_delays(self, circuit: Circuit, links: Mask | bool, because: str, fix: str) -> None:
        if (delayed := np.flatnonzero(circuit.delayed & links)).size:
            source, target = (circuit.names[ends[delayed[0]]] for ends in (circuit.source, circuit.target))
            raise self.refuse(f"{because}, and `{source} ~> {target}` is delayed", fix)


class StepRun:
    """A step in progress, which is over once it has an `outcome`. Here, the whole step is one update."""

    def __init__(self, step: Step, session: Session) -> None:
        self.step, self.session = step, session
        self.outcome: Outcome | None = None

    @property
    def history(self) -> Sequence[float]:
        return ()

    def advance(self, epochs: int, single: bool) -> int:
        """A `single` update, or a slice of work of at most this many epochs. Says how many it ended."""
        self.outcome = self.step.carry_out(self.session)
        return 1

    def interrupt(self) -> None:
        """End now, with an outcome if there is anything to keep."""

    def set_options(self, options: dict[str, Any]) -> None:
        self.step = replace(self.step, **options)

    def value_changed(self, i: int) -> None:
        """The session's parameter i has been set by hand."""

    def task_changed(self) -> None:
        """The session has other patterns, or other neurons silenced."""

    def copy(self, session: Session) -> Self:
        """To go on in a copy of the session."""
        twin = copy(self)
        twin.session = session
        return twin


@dataclass(frozen=True, kw_only=True)
class Learn(Step):
    follows_gradient: ClassVar[bool] = False
    places_centres: ClassVar[bool] = False  # among the inputs, whatever the targets are

    on: str | None = option(None, "the data set to learn from (`train`)")
    only: Neurons | None = option(None, "train only what enters these neurons")

    @property
    def set_name(self) -> str:
        return self.on or "train"

    @property
    def stops_at_distance(self) -> bool:
        """Whether its goal is a distance between inputs, which scaling them would change."""
        return False

    def chosen(self, circuit: Circuit) -> Mask:
        """The neurons that `only` leaves to this step."""
        if self.only is None:
            return np.arange(len(circuit.names)) >= circuit.inputs
        if gone := [name for name in self.only if name not in circuit.index]:
            raise self.refuse(f"is to train `{gone[0]}`, which the network does not have", "correct `only`")
        if inputs := [name for name in self.only if circuit.index[name] < circuit.inputs]:
            raise self.refuse(
                f"is to train the input `{inputs[0]}`, which no link enters",
                "after `only`, name the links' targets",
            )
        return np.isin(np.arange(len(circuit.names)), circuit.numbers(self.only))

    def chosen_of_kind(self, circuit: Circuit, code: int, does: str, fix: str) -> Mask:
        """Those of one kind; there must be some."""
        neurons = self.chosen(circuit) & (circuit.kind == code)
        if not neurons.any():
            among = " among those after `only`" if self.only else ""
            raise self.refuse(f"{does}, and there are none{among}", fix)
        return neurons

    def free_values(self, circuit: Circuit, neurons: Mask) -> Mask:
        """What enters these neurons and is not fixed; there must be some."""
        free = circuit.free & circuit.parameters.entering(neurons)
        if not free.any():
            raise self.refuse(
                "finds nothing to train: every value that it could change is fixed",
                "take `fixed` off some links, or name other neurons after `only`",
            )
        return free

    def refuse_settling(self, circuit: Circuit) -> None:
        if circuit.settle:
            raise self.refuse(
                "cannot train a network that settles",
                "use `learn hebb`, or remove `settle`, so that the patterns are the ticks of a sequence",
            )

    def refuse_dropout(self, circuit: Circuit, because: str, fix: str) -> None:
        if (thinned := np.flatnonzero(circuit.dropout)).size:
            raise self.refuse(f"{because}, and `{circuit.names[thinned[0]]}` has `dropout`", fix)


class Catalogue(UserDict[str, Any]):
    """The step `least_squares` is the class `LeastSquares` in the package's module `least_squares`."""

    def __init__(self, package: str, *names: str) -> None:
        super().__init__(dict.fromkeys(names))
        self._package = package

    def __getitem__(self, name: str) -> type[Step]:
        if self.data[name] is None:
            module = importlib.import_module(f"{self._package}.{name}")
            self.data[name] = getattr(module, name.title().replace("_", ""))
        return self.data[name]


def finite(value: Any) -> float:
    if not isinstance(value, Real) or not -RUNAWAY < float(value) < RUNAWAY:
        raise UsageError(f"{value!r} is not a number to compute with", fix=f"give one within ±{RUNAWAY:g}")
    return float(value)


def option_value(step: Step, word: str, value: Any) -> Any:
    """The value as a file would give it, if the option takes it."""
    if word not in (options := declared(step)):
        raise UsageError(f"`{step.name}` has no option `{word}`", fix=offer(word, options))
    if word in step.settled:
        raise UsageError(f"`{word}` cannot change while a step runs", fix="start a new training with it")
    hint, about = get_type_hints(type(step))[word], options[word].metadata["about"]
    types = get_args(hint) or (hint,)
    if isinstance(value, bool | None):
        if type(value) in types:
            return value
    elif isinstance(value, str):
        if any(value in get_args(one) for one in (hint, *types)):
            return value
    elif not about.broken_by(number := finite(value)):
        if int in types and number.is_integer():
            return int(number)
        if float in types:
            return number
    meaning = f"{word}: {about.meaning}"
    raise UsageError(
        f"`{word}` cannot be {value!r}", fix=f"{meaning} ({about.bounds})" if about.bounds else meaning
    )
