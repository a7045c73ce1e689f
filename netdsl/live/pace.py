"""The speed of playing."""

import math
import time

from netdsl.live.playback import Playback
from netdsl.live.timeline import Moment


class Pace:
    """Turns the time that has passed into a goal."""

    SPEEDS = ("auto", "updates", "1", "10", "100", "1000", "inf")  # the numbers are epochs a second
    _UPDATES_A_SECOND = 2
    _SLOWEST, _GROWTH = 3, 0.7  # `auto` starts slowly and speeds up, so that both ends of a run can be seen
    _LONGEST_FRAME = 0.25

    def __init__(self) -> None:
        self.speed = "auto"
        self._last: float | None = None
        self._owed = 0.0

    @property
    def is_playing(self) -> bool:
        return self._last is not None

    def play(self) -> None:
        self._last, self._owed = time.perf_counter(), 1.0

    def pause(self, playback: Playback) -> None:
        if self.is_playing:
            playback.goal = min(playback.goal, Moment(playback.now.epochs + 1))
        self._last = None

    def drive(self, playback: Playback) -> None:
        if self._last is None:
            return
        seconds, self._last = min(time.perf_counter() - self._last, self._LONGEST_FRAME), time.perf_counter()
        epochs = playback.now.epochs
        if self.speed == "auto":
            self._owed += seconds * max(self._SLOWEST, self._GROWTH * epochs)
        else:
            self._owed += seconds * (
                self._UPDATES_A_SECOND if self.speed == "updates" else min(float(self.speed), 1e9)
            )
        due, self._owed = math.floor(self._owed), self._owed % 1
        if due and self.speed == "updates":
            playback.one_update()
        elif due:
            playback.goal = Moment(epochs + due)
