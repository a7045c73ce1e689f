"""Compiles in the background what a model will need, so that the controls never wait for it."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace

import numpy as np

from netdsl.data.patterns import Data
from netdsl.engine.circuit import Circuit
from netdsl.engine.expansion import expansion_of
from netdsl.engine.simulator import Gradient, Simulator
from netdsl.options import in_force
from netdsl.steps.step import Step
from netdsl.studies.compiling import compile_ahead
from netdsl.studies.study import Study

Presenter = type[Simulator] | type[Gradient]

_compiled: set[Hashable] = set()
_one_at_a_time = threading.Lock()


def _variant(circuit: Circuit, presenter: Presenter) -> Hashable:
    """One compilation serves all networks that agree in this."""
    wiring = expansion_of(circuit).wiring
    parts = circuit.has_sequences, circuit.settle, wiring.has_max, wiring.has_rare, wiring.windows
    return presenter, *map(bool, parts), *map(type, wiring.kinds + wiring.error_functions)


def is_compiled(circuit: Circuit, presenter: Presenter = Simulator) -> bool:
    return _variant(circuit, presenter) in _compiled


class Compilation:
    """Asking whether something is ready starts the work on it."""

    def __init__(self, study: Study, data: Data) -> None:
        self._study, self._data = study, data
        self._jobs: dict[Hashable, threading.Thread] = {}
        self.is_wanted = True

    @property
    def is_busy(self) -> bool:
        return any(job.is_alive() for job in self._jobs.values())

    def can_present(self, circuit: Circuit, presenter: Presenter = Simulator) -> bool:
        def present() -> None:
            inputs, targets = np.zeros((1, circuit.inputs)), np.zeros((1, len(circuit.outputs)))
            presenter(circuit, np.ones(len(circuit.written)), inputs, targets, compiled=True)()
            _compiled.add(variant)

        variant = _variant(circuit, presenter)
        return variant in _compiled or self._is_ready(variant, present)

    def has_rule(self, step: Step) -> bool:
        """Switching an option on or off may call for other code; its size never does."""
        switches = frozenset(word for word, value in in_force(step, defaults=True).items() if value)
        study = replace(self._study, steps=(step,))
        return self._is_ready((step.place, switches), lambda: compile_ahead(study, self._data))

    def _is_ready(self, key: Hashable, work: Callable[[], None]) -> bool:
        def in_turn() -> None:
            with _one_at_a_time:
                if self.is_wanted:
                    work()

        if key not in self._jobs:
            self._jobs[key] = threading.Thread(target=in_turn, daemon=True)
            self._jobs[key].start()
        return not self._jobs[key].is_alive()
