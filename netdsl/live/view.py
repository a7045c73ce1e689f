"""Draws the parts of the page that show a model, each only when it has changed and there is time."""

import time

from netdsl.live import curves
from netdsl.live.axes import Size
from netdsl.live.bench import Workbench
from netdsl.live.inspector import inspector
from netdsl.live.markup import Markup
from netdsl.live.network import Network
from netdsl.live.plane import Plane
from netdsl.live.plots import Plots
from netdsl.render.theme import THEMES

_QUICK = 0.02  # seconds; pictures that take longer are drawn less often while a run plays
_PATIENCE = 2  # they then leave this many times their own time to learning and to the controls


class ModelView:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self._plots = bench, Plots(bench)
        self.network: Network | None = None
        self._layout: object = None
        self._drawn: object = None
        self._due = 0.0

    @property
    def plots(self) -> Plots:
        if self._plots.study is not self.bench.study:
            self._plots = Plots(self.bench)
        return self._plots

    def is_stale(self) -> bool:
        return self._drawn != self._state()

    def _state(self) -> object:
        bench, playback = self.bench, self.bench.playback
        turn = bench.replay.position(bench.recall) if bench.replay.is_playing and bench.recall else None
        return playback, playback.version, turn, playback.snapshot.is_compiled, playback.compilation.is_busy

    def is_due(self) -> bool:
        return self.is_stale() and time.perf_counter() >= self._due

    def parts(
        self, sizes: dict[str, Size], theme: str, enlarged: bool, is_playing: bool
    ) -> dict[str, Markup]:
        bench, playback, colours = self.bench, self.bench.playback, THEMES[theme]
        layout = sizes["network"], theme, bench.shows_responses, playback.study.graph
        if not self.network or layout != self._layout or (not is_playing and self.network.hides_answer()):
            self.network, self._layout = Network(bench, sizes["network"], theme), layout
        began, self._drawn = time.perf_counter(), self._state()
        snapshot = playback.snapshot
        plane = Plane(snapshot, bench.box, colours) if bench.box and len(snapshot.inputs) == 2 else None
        now = playback.sample()
        parts = {
            "network": self.network.picture(plane if bench.shows_responses else None),
            "tabs": self.plots.tabs(),
            "plot": self.plots.picture(sizes["plot"], colours, plane),
            "legend": self.plots.legend(colours),
            "scores": curves.scores(playback, now, colours),
            "curves": curves.error_plot(playback, now, bench.earlier, sizes["curves"], colours),
            "inspector": inspector(bench, enlarged, is_playing, self.plots.kind),
        }
        taken = time.perf_counter() - began
        self._due = time.perf_counter() + _PATIENCE * (taken - _QUICK)
        return parts
