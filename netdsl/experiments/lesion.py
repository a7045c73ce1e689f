"""How a network's answers decay as it loses neurons or links, or as its inputs grow noisy."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, fields
from numbers import Real
from typing import Any, Literal

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.engine.circuit import Circuit
from netdsl.engine.speed.tiers import is_big
from netdsl.errors import DataError, UsageError, offer
from netdsl.experiments.variation import Steps, as_list, named_neurons, study_of, varied, whole_number
from netdsl.files import PathLike
from netdsl.limits import TRIALS
from netdsl.network.graph import groups, with_role
from netdsl.seeds import stream
from netdsl.steps.session import Observer, Score
from netdsl.studies.choosing import data_of
from netdsl.studies.running import Runner, score_with
from netdsl.studies.study import Study
from netdsl.studies.tabular import Column, data_frame, html_table
from netdsl.studies.training import train_study
from netdsl.studies.units import judge_of
from netdsl.style import Style, say, using

Measure = Literal["accuracy", "error", "distance"]
DamageKind = Literal["neurons", "links", "noise"]

_SHARES = tuple(tenth / 10 for tenth in range(11))
_NOISES = tuple(step / 20 for step in range(11))


@dataclass(frozen=True)
class Level:
    """Means over the repeats."""

    kind: DamageKind
    damage: float
    accuracy: float | None
    error: float  # E per pattern
    sd: float  # of the accuracy, or without one of the error


@dataclass(frozen=True)
class Lesions:
    levels: list[Level]
    meanings: dict[DamageKind, str]  # what `damage` is a share of
    measure: Measure
    set: str
    patterns: int
    repeats: int
    neurons: str = ""  # those that are lost, as they were named; by default the hidden ones
    flips: bool = False  # the noise flips inputs
    style: Style = field(default_factory=Style)  # of the model, for the plot

    @property
    def measure_text(self) -> str:
        return {"error": "E per pattern", "distance": "mean distance"}.get(self.measure, "accuracy")

    def of(self, kind: DamageKind) -> list[Level]:
        return [level for level in self.levels if level.kind == kind]

    def as_json(self) -> dict[str, Any]:
        keys = "levels", "meanings", "measure", "set", "patterns", "repeats"
        return {key: value for key, value in asdict(self).items() if key in keys}

    @property
    def columns(self) -> list[Column]:
        """A row for each level of each kind of damage."""
        columns = [
            (item.name, [getattr(level, item.name) for level in self.levels]) for item in fields(Level)
        ]
        return [(name, values) for name, values in columns if None not in values]

    def to_pandas(self) -> Any:
        """A DataFrame of the `columns`."""
        return data_frame(self.columns)

    def _repr_html_(self) -> str:
        return html_table(self.columns)


def meaning_of(kind: DamageKind, neurons: str = "", flips: bool = False) -> str:
    """What a level is a share of, in the language in force."""
    if kind == "neurons":
        return say("neurons of {names} lost", names=neurons) if neurons else say("hidden neurons lost")
    if kind == "links":
        return say("links lost")
    return say("inputs flipped") if flips else say("noise σ, of the inputs’ range")


@dataclass(frozen=True, eq=False)
class Damage:
    """One kind of damage. Within a repeat, each level adds to the damage of the one before."""

    kind: DamageKind
    levels: Sequence[float]
    # One repeat: level by level, the network and the patterns in its units.
    inflict: Callable[[np.random.Generator], Iterator[tuple[Circuit, PatternSet]]]
    flips: bool = False


def lesion(
    model: Study | PathLike,
    *,
    neurons: str | Sequence[str] | None = None,
    links: bool = False,
    noise: bool = False,
    levels: Iterable[float] | None = None,
    repeats: int = 25,
    set: str | None = None,
    learn: Steps = None,
    seed: int | None = None,
    data: Any = None,
    observer: Observer | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Lesions:
    """Train the model if it has steps, then damage it at random `repeats` times at each level.

    With no damage named, all that apply are tried: hidden neurons, links and noise. `levels` are shares
    from 0 to 1. `set` is by default `test`, or else `train`.
    """
    repeats, shares = whole_number(repeats, "repeats"), _shares(levels)
    study, texts = varied(study_of(model), learn, seed, data), as_list(neurons)
    chosen = named_neurons(texts, study)
    data = data_of(study)
    name = _set_name(data, set, study)
    runner = Runner(train_study(study, data, observer).model if study.steps else study)
    circuit, patterns = runner.circuit, runner.scaled(data.sets[name])
    judge = judge_of(data.sets.values(), runner.graph, runner.scaling)
    measure = _measure(score_with(circuit, circuit.written, judge, patterns), circuit, patterns, name, study)
    competes = measure == "distance"
    if not (chosen or links or noise):
        chosen, links, noise = [] if competes else with_role(study.graph, "hidden"), not competes, True
    if competes and (chosen or links):
        cause = "winner neurons are scored by their distance from the patterns"
        raise UsageError(f"{cause}, which losses only seem to shorten", study.place, "try `--noise`")
    damages: list[Damage] = []
    if chosen:
        damages.append(_lost_neurons(circuit, patterns, circuit.numbers(chosen), shares))
    if links and circuit.links:
        damages.append(_lost_links(circuit, patterns, shares))
    if noise:
        damages.append(input_noise(runner, data, name, shares))
    if not damages:
        raise UsageError("the network has no weighted link to lose", study.place, "try `--noise`")
    total = repeats * sum(len(damage.levels) for damage in damages)
    TRIALS.check(total)
    compiled, done = is_big(circuit, total * len(patterns)), itertools.count(1)

    def score(damaged: Circuit, shown: PatternSet) -> Score:
        if progress:
            progress(next(done), total)
        return score_with(damaged, damaged.written, judge, shown, compiled)

    found = [level for damage in damages for level in _levels(damage, score, repeats, study.seed)]
    called, flips = ", ".join(texts), damages[-1].flips
    with using(Style()):  # JSON stays English
        meanings = {damage.kind: meaning_of(damage.kind, called, flips) for damage in damages}
    return Lesions(found, meanings, measure, name, len(patterns), repeats, called, flips, study.style)


def _measure(intact: Score, circuit: Circuit, patterns: PatternSet, name: str, study: Study) -> Measure:
    if intact.error is None:
        raise DataError(
            f"the set `{name}` has no targets, so damage cannot be scored",
            study.place,
            "give each pattern a target after `->`, or add `autoassociate` to the data",
        )
    if circuit.competes or patterns.targets is None:
        return "distance"
    return "error" if intact.accuracy is None else "accuracy"


def _levels(
    damage: Damage, score: Callable[[Circuit, PatternSet], Score], repeats: int, seed: int
) -> list[Level]:
    random = stream(seed, f"lesion {damage.kind}")
    rounds = [[score(*trial) for trial in damage.inflict(random)] for _ in range(repeats)]
    return [_level(damage.kind, share, scores) for share, *scores in zip(damage.levels, *rounds, strict=True)]


def _shares(levels: Iterable[float] | None) -> list[float] | None:
    if levels is None:
        return None
    shares = list(levels) if isinstance(levels, Iterable) else [levels]
    if not shares or not all(isinstance(share, Real) and 0 <= share <= 1 for share in shares):
        raise UsageError(
            "the levels of damage are not all shares from 0 to 1", fix="for none, 10% and half: 0 0.1 0.5"
        )
    return sorted({float(share) for share in shares})


def _set_name(data: Data, wanted: str | None, study: Study) -> str:
    if not data.sets:
        raise DataError(
            "there are no patterns to score damage on", study.place, "add a `data` statement to the model"
        )
    if wanted is not None and wanted not in data.sets:
        raise UsageError(f"there is no data set `{wanted}`", fix=offer(wanted, data.sets))
    return next(name for name in (wanted, "test", "train", *data.sets) if name and name in data.sets)


def _level(kind: DamageKind, damage: float, scores: Sequence[Score]) -> Level:
    errors = np.array([score.error_per_pattern for score in scores], float)
    if not np.isfinite(errors).all():
        raise DataError("the damaged network's error is too large for a number", fix="use smaller weights")
    if scores[0].accuracy is None:
        return Level(kind, damage, None, *_mean_and_sd(errors))
    accuracy, sd = _mean_and_sd(np.array([score.accuracy for score in scores], float))
    return Level(kind, damage, accuracy, _mean_and_sd(errors)[0], sd)


def _mean_and_sd(values: Floats) -> tuple[float, float]:
    """Exact where all repeats agree."""
    offsets = values - values[0]
    return float(values[0] + offsets.mean()), float(offsets.std(ddof=min(1, len(values) - 1)))


def _counts(shares: Sequence[float] | None, whole: int) -> list[int]:
    return sorted({int(share * whole + 0.5) for share in shares or _SHARES})


def _lost_neurons(
    circuit: Circuit, patterns: PatternSet, neurons: Ints, shares: Sequence[float] | None
) -> Damage:
    counts = _counts(shares, len(neurons))

    def inflict(random: np.random.Generator) -> Iterator[tuple[Circuit, PatternSet]]:
        order = random.permutation(neurons)
        for count in counts:
            damaged = circuit.silencing(order[:count])
            dark = damaged.silenced[: circuit.inputs]
            yield damaged, patterns.with_inputs(patterns.inputs * ~dark) if dark.any() else patterns

    return Damage("neurons", [count / len(neurons) for count in counts], inflict)


def _lost_links(circuit: Circuit, patterns: PatternSet, shares: Sequence[float] | None) -> Damage:
    """A two-way link is lost as one. Of other links that share a weight, each is lost by itself."""
    source, target = circuit.source, circuit.target
    back = circuit.two_way & (source > target)
    pairs = np.where(back, source, target) * len(circuit.names) + np.where(back, target, source)
    unit = np.unique(pairs, return_inverse=True)[1]
    whole = circuit.links - int(back.sum())
    counts = _counts(shares, whole)

    def inflict(random: np.random.Generator) -> Iterator[tuple[Circuit, PatternSet]]:
        turn = random.permutation(whole)[unit]
        return ((circuit.keeping(turn >= count)[0], patterns) for count in counts)

    return Damage("links", [count / whole for count in counts], inflict)


def input_noise(runner: Runner, data: Data, name: str, shares: Sequence[float] | None) -> Damage:
    """Inputs that take just two values are flipped; all others get Gaussian noise."""
    patterns, levels = data.sets[name], shares or _NOISES
    clean, tables = patterns.inputs, [one.inputs for one in data.sets.values()]
    low = np.min([table.min(axis=0) for table in tables], axis=0)
    high = np.max([table.max(axis=0) for table in tables], axis=0)
    off, on = low.min(), high.max()

    def shown(inputs: Floats) -> tuple[Circuit, PatternSet]:
        return runner.circuit, runner.scaled(patterns.with_inputs(inputs))

    def flip(random: np.random.Generator) -> Iterator[tuple[Circuit, PatternSet]]:
        # Each pattern has just its share flipped; where that is no whole number, chance rounds it.
        places = np.broadcast_to(np.arange(clean.shape[1]), clean.shape)
        turn = (random.permuted(places, axis=1) + random.random((len(clean), 1))) / clean.shape[1]
        flipped = np.where(clean == off, on, off)
        return (shown(np.where(turn < level, flipped, clean)) for level in levels)

    def blur(random: np.random.Generator) -> Iterator[tuple[Circuit, PatternSet]]:
        noise = random.standard_normal(clean.shape) * _ranges(runner, low, high)
        return (shown(clean + level * noise) for level in levels)

    if off < on and all(((table == off) | (table == on)).all() for table in tables):
        return Damage("noise", levels, flip, flips=True)
    return Damage("noise", levels, blur)


def _ranges(runner: Runner, low: Floats, high: Floats) -> Floats:
    """Each input's own, but one for all the pixels of a grid: the blank ones take noise too."""
    ranges, first = high - low, 0
    for group in groups(with_role(runner.graph, "input")).values():
        own = slice(first, first := first + len(group.members))
        if len(group.shape) > 1:
            ranges[own] = high[own].max() - low[own].min()
    return ranges
