"""What each message does to the model on the page."""

import numpy as np

from netdsl.live import knobs
from netdsl.live.axes import Size
from netdsl.live.bench import Workbench
from netdsl.live.elements import Message
from netdsl.live.hands import Hands, set_chosen_value, typed_number
from netdsl.live.pace import Pace
from netdsl.live.timeline import Moment
from netdsl.live.view import ModelView
from netdsl.render.theme import Theme


class Actions:
    def __init__(self) -> None:
        self._hands = Hands()
        self._cell: tuple[str, ...] | None = None  # what a drag in a plot has hold of

    def act(self, view: ModelView, pace: Pace, message: Message, sizes: dict[str, Size]) -> None:
        bench, playback, version = view.bench, view.bench.playback, view.bench.playback.version
        cue = bench.shown.inputs
        match message["do"]:
            case "tick" | "update" | "epoch" | "back" | "seek":
                _move(bench, pace, message)
            case "play" if not bench.only_settles:
                _play_or_pause(bench, pace)
            case "restart":
                bench.restart()
            case "reseed":
                bench.reseed()
            case "reset":
                bench.undo_changes()
            case "slide" | "type":
                knobs.turn(bench, message)
            case "handle":
                self._hands.handle(bench, message)
            case "cell" if view.plots.kind in ("kernels", "planes"):
                if message["phase"] == "press":
                    self._cell = view.plots.tiled().owner_at(sizes["plot"], message["x"], message["y"])
                if self._cell:
                    self._hands.handle(bench, message | {"on": self._cell})
            case "value":
                set_chosen_value(bench, typed_number(message["value"]))
            case "silence":
                playback.silence(playback.silenced ^ set(bench.chosen[-1:]))
            case "clear":
                self._hands.clear_inputs(bench)
            case "noise":
                self._hands.add_noise(bench)
            case "play" | "replay" if recall := bench.recall:
                bench.replay.play_or_pause(recall)
            case "turn" if recall := bench.recall:
                wanted = int(message.get("value", bench.replay.position(recall) + message.get("by", 0)))
                bench.replay.hold(max(0, wanted))
            case "moment" if view.plots.kind == "sequence":
                view.plots.choose_tick(sizes["plot"], message)
            case "paint" if view.network:
                for grid, box in view.network.grids.items():
                    if grid.name == message["grid"]:
                        self._hands.paint(bench, grid, box, message)
            case "point" if bench.box:
                self._hands.point(bench, view.plots.axes(sizes["plot"], Theme()), message)
            case "pattern":
                bench.pattern += message["by"] if bench.own_inputs is None else 0
                bench.own_inputs = playback.last_update = None
            case "plot":
                bench.plot = message["kind"]
            case "brush":
                bench.brush = message["class"]
            case "responses":
                bench.shows_responses = not bench.shows_responses
            case "unchoose":
                bench.chosen = ()
        if bench.playback.is_over:
            pace.pause(bench.playback)
        if recall := bench.recall:
            if (bench.playback, bench.playback.version) != (playback, version):
                bench.replay.hold(None)
            elif message["do"] == "paint" and message["phase"] in ("press", "move"):
                bench.replay.hold(0)
            elif message["do"] == "paint" or not np.array_equal(cue, bench.shown.inputs):
                bench.replay.start()
            bench.replay.drive(recall)


def _move(bench: Workbench, pace: Pace, message: Message) -> None:
    playback, version = bench.playback, bench.playback.version
    if message["do"] != "tick":
        pace.pause(playback)
    match message["do"]:
        case "tick":
            pace.drive(playback)
        case "update":
            playback.one_update()
        case "epoch":
            playback.go_to(Moment(playback.now.epochs + 1))
        case "back":
            playback.step_back()
        case "seek":
            playback.go_to(Moment(int(message["value"])))
    playback.work()
    if playback.version != version:
        bench.show_last_pattern()


def _play_or_pause(bench: Workbench, pace: Pace) -> None:
    """After the end, it learns on from a change by hand, and otherwise starts again."""
    playback = bench.playback
    if pace.is_playing:
        pace.pause(playback)
        return
    if playback.training and playback.training.done and playback.changed_at == playback.now:
        playback.train_on(bench.planned_steps)
    elif playback.is_over:
        bench.restart()
    pace.play()
