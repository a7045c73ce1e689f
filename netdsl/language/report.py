"""Gathers a file's errors, so that the user sees them all in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from netdsl.errors import LimitError, ModelError, ModelErrors, NetError
from netdsl.language.syntax import Statement

MOST_ERRORS = 100


class AlreadyReported(Exception):
    """A statement cannot be understood only because of an error elsewhere."""


class Report:
    def __init__(self) -> None:
        self.errors: list[NetError] = []
        self.setbacks = 0  # errors, and statements given up because of them

    def add(self, error: NetError) -> None:
        self.setbacks += 1
        self.errors += error.errors if isinstance(error, ModelErrors) else [error]
        if len(self.errors) >= MOST_ERRORS:
            more = ModelError(f"stopped after {MOST_ERRORS} errors", fix="mend these, and check again")
            raise ModelErrors([*self._in_order()[:MOST_ERRORS], more])

    @contextmanager
    def reading(self, statement: Statement) -> Iterator[None]:
        """Note an error in this statement and carry on. Past a limit there is no carrying on."""
        try:
            yield
        except AlreadyReported:
            self.setbacks += 1
        except NetError as error:
            error.place = error.place or statement.place
            if isinstance(error, LimitError):
                raise
            self.add(error)

    def finish(self) -> None:
        if self.errors:
            raise ModelErrors(self._in_order())

    def _in_order(self) -> list[NetError]:
        def position(error: NetError) -> tuple[float, int]:
            place = error.place
            return (place.line, place.column or 0) if place and place.line else (float("inf"), 0)

        return sorted(self.errors, key=position)
