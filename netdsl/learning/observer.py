"""Looking on while a network learns: progress bars, traces, curves and films all do it this way."""

from typing import TYPE_CHECKING

from netdsl.engine.trace import Update

if TYPE_CHECKING:
    from netdsl.learning.session import Session
    from netdsl.learning.step import Step


class Observer:
    """Does nothing; a subclass overrides what it cares for. Observing never changes what is learned."""

    every_epoch = False  # call `epochs_ended` after each epoch, and not just now and then
    every_update = False  # call `updated`

    def began(self, session: "Session", step: "Step") -> None:
        """A step, or another try of it, is about to start. Its defaults are filled in."""

    def epochs_ended(self, session: "Session", epochs: int, error: float) -> None:
        """This many epochs of the try are over, the last with this E."""

    def updated(self, update: Update) -> None:
        """The values have been changed once."""

    def acted(self, session: "Session", what: str) -> None:
        """A step without epochs has done one thing, such as removing a link; `what` shows its arithmetic."""
