"""Progress bars, on a terminal only, and only for jobs that take a while."""

import sys
import time
from typing import TYPE_CHECKING, Self

from netdsl.steps.session import Observer, Session
from netdsl.steps.step import Step

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PATIENCE = 0.3  # seconds before a bar appears


class Bar:
    """A context manager. Call it with how much is done, of how much."""

    def __init__(self, label: str = "") -> None:
        self.label, self._began = label, time.monotonic()
        self._shown: tuple[Progress, TaskID] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._shown:
            self._shown[0].stop()

    def __call__(self, done: int, total: int | None, note: str = "") -> None:
        if not self._shown and sys.stderr.isatty() and time.monotonic() - self._began > _PATIENCE:
            from rich import progress as rich
            from rich.console import Console

            left, right = (rich.TextColumn(f"{{task.fields[{k}]}}", markup=False) for k in ("label", "note"))
            columns = left, rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn(), right
            console = Console(stderr=True)
            bars = rich.Progress(*columns, console=console, transient=True, redirect_stdout=False)
            self._shown = bars, bars.add_task("", label="", note="")
            bars.start()
        if self._shown:
            self._shown[0].update(self._shown[1], completed=done, total=total, label=self.label, note=note)


class Progressing(Observer):
    """Shows training on a bar."""

    def __init__(self, bar: Bar) -> None:
        self._bar, self._epochs = bar, None

    def began(self, session: Session, step: Step) -> None:
        if not session.retraining:
            self._bar.label, self._epochs = step.name, getattr(step, "epochs", None)

    def epochs_ended(self, session: Session, epochs: int, error: float) -> None:
        if not session.retraining:
            self._bar(epochs, self._epochs, f"E {error:.4g}")

    def acted(self, session: Session, what: str) -> None:
        self._bar(0, None, f"{session.circuit.links} links")
