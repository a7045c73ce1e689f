"""The few patterns that `patterns` and `energy` show, with any noise on them. No matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from netdsl.arrays import Floats, Ints
from netdsl.data.patterns import Data, PatternSet
from netdsl.experiments.lesion import input_noise, meaning_of
from netdsl.render.plots.lettering import Kept, unless_train
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.wording import in_percent, set_phrase
from netdsl.seeds import stream
from netdsl.studies.running import Runner
from netdsl.style import say


@dataclass(frozen=True, eq=False)
class Cues:
    whole: PatternSet  # these two are in the user's units
    patterns: PatternSet
    clean: Floats  # and these two in the network's
    seen: Floats
    names: Sequence[str]
    remarks: list[str]

    def activity(self, run: Run, neurons: Ints) -> Floats:
        seen = self.patterns.with_inputs(self.seen)
        return run.state.activity_in(seen, np.arange(len(seen)), neurons)


def cues_of(run: Run, request: Request, most: int, repeats: bool) -> Cues:
    """With `repeats`, a few patterns come several times, each time with other noise. Ticks stay in order."""
    name, whole = run.chosen(request.set, "test")
    if run.has_sequences:
        rows = np.arange(min(most, len(whole)))
    else:
        rows = _shown_rows(whole, most, repeats and bool(request.noise))
    patterns = whole.take(rows)
    seen = clean = run.scaling.inputs(patterns.inputs)
    remarks = [unless_train(name)]
    if (count := len(set(rows))) < len(whole):
        fields = {"shown": count, "count": len(whole), "set": set_phrase(name)}
        remarks = [Kept(say("{shown} of {count} patterns of the {set}", **fields))]
    if request.noise:
        seen, noise = _with_noise(run, patterns, request.noise)
        remarks.append(noise)
    given = patterns.names or patterns.classes or [""] * len(rows)
    names = [own or str(row + 1) for own, row in zip(given, rows, strict=True)]
    return Cues(whole, patterns, clean, seen, names, remarks)


def _shown_rows(patterns: PatternSet, most: int, repeated: bool) -> Ints:
    """As many of each class; a few patterns are `repeated`, each time to get other noise."""
    if len(patterns) <= most:
        return np.arange(len(patterns)).repeat(most // len(patterns) if repeated else 1)
    if patterns.classes is None:
        return np.arange(most)
    labels = np.unique(patterns.classes, return_inverse=True)[1]
    turns = zip_longest(*(np.flatnonzero(labels == n)[:most] for n in range(min(most, labels.max() + 1))))
    rows = np.array([row for turn in turns for row in turn if row is not None][:most])
    return rows[np.argsort(labels[rows], kind="stable")]


def _with_noise(run: Run, patterns: PatternSet, level: float) -> tuple[Floats, str]:
    """The inputs with the noise of a lesion, in the network's units, and what was done to them."""
    runner = Runner(run.result.model if run.result else run.study)
    damage = input_noise(runner, Data(run.sets() | {"": patterns}), "", [level])
    _, noisy = next(damage.inflict(stream(run.study.seed, "noise")))
    return noisy.inputs, f"{meaning_of('noise', flips=damage.flips)}: {in_percent(f'{100 * level:g}')}"
