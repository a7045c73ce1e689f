"""What there is to show of a training that diverges."""

from dataclasses import replace
from typing import Any

import numpy as np

from netdsl.data.patterns import Data
from netdsl.engine.local import RUNAWAY
from netdsl.errors import DivergenceError
from netdsl.steps.iterative import Iterative
from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step
from netdsl.studies.result import Result
from netdsl.studies.study import Study
from netdsl.studies.training import train_study


class _LastSound(Observer):
    """Keeps the values of the last epoch that left them within bounds."""

    every_epoch = True
    step: Step | None = None
    tries = 0

    def began(self, session: Session, step: Step) -> None:
        self.tries = self.tries + 1 if step is self.step else 1
        self.step, self.values = step, session.values.copy()
        self.errors: list[float] = []

    def epochs_ended(self, session: Session, epochs: int, error: float) -> None:
        if np.abs(session.values).max() < RUNAWAY:
            self.values = session.values.copy()
            self.errors.append(error)


def before_divergence(study: Study, data: Data) -> Result[Any] | None:
    """The training played again, up to its last sound epoch. None if it is pruning that diverges."""
    study = replace(study, rivals=(study.steps, *study.rivals))  # a part is scaled as the whole is
    for count, step in enumerate(study.steps):
        last = _LastSound()
        try:
            train_study(replace(study, steps=study.steps[: count + 1]), data, last)
        except DivergenceError:
            if not isinstance(step, Iterative):
                return None
            idle = replace(step, epochs=0, restarts=None, patience=None)
            result = train_study(replace(study, steps=(*study.steps[:count], idle)), data)
            result.session.values[:] = last.values
            sets = {name: result.session.score(name) for name in result.sets}
            details = {"tries": last.tries, "kept_try": last.tries}
            result.steps[-1] = replace(result.steps[-1], errors=last.errors, sets=sets, details=details)
            return result
    return None
