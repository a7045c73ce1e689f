"""The versions that pruning has kept, and the report on them."""

from typing import Any

import numpy as np

from netdsl.arrays import Ints
from netdsl.errors import counted, listed
from netdsl.learning.arithmetic import number
from netdsl.learning.step import Outcome, Step, Stop
from netdsl.pruning.bench import Bench, Version, leading_to_outputs
from netdsl.wording import percent


def standing(version: Version) -> str:
    """Its size and its score, in words."""
    error, accuracy = version.score.error or 0.0, version.score.accuracy
    shown = "" if accuracy is None else f", accuracy {percent(accuracy)}"
    return f"{counted(version.links, 'link')} left, E = {number(error)}{shown}"


class Record:
    def __init__(self, bench: Bench) -> None:
        self._whole, self.notes = bench.whole, list[str]()
        self._history: list[float] = []
        self._curve: list[dict[str, Any]] = []
        self._order: list[Ints] = []
        self.keep(bench.first, np.empty(0, np.int64))

    def keep(self, version: Version, removed: Ints) -> None:
        self.last = version
        self._order.append(removed)
        self._history += version.history
        score = version.score
        self._curve.append({"links": version.links, "error": score.error, "accuracy": score.accuracy})

    def outcome(self, step: Step, stopped: Stop) -> Outcome:
        whole, kept = self._whole, self.last.kept
        order = np.array(list(dict.fromkeys(np.concatenate(self._order).tolist())), np.int64)
        order = order[~kept[order]]
        ends = zip(whole.source[order].tolist(), whole.target[order].tolist(), strict=True)
        removed = [f"{whole.names[a]} -> {whole.names[b]}" for a, b in ends]
        idle = np.flatnonzero(~leading_to_outputs(whole, kept))
        inputs = [whole.names[n] for n in idle if n < whole.inputs]
        hidden = [whole.names[n] for n in idle if n >= whole.inputs]
        notes = [f"Removed {len(removed):,} of {counted(whole.links, 'link')}.", *self.notes]
        for noun, names in ("Inputs", inputs), ("Hidden neurons", hidden):
            if names:
                notes.append(f"{noun} with no path to an output: {listed(names)}.")
        details = {"removed": removed, "curve": self._curve, "idle_inputs": inputs, "idle_hidden": hidden}
        return Outcome(step, stopped, self._history, notes, details)
