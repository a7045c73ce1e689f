"""What each message does to the model on the page."""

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

    def act(self, view: ModelView, pace: Pace, message: Message, sizes: dict[str, Size]) -> None:
        bench, playback = view.bench, view.bench.playback
        match message["do"]:
            case "tick" | "update" | "epoch" | "back" | "seek":
                _move(bench, pace, message)
            case "play":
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
            case "value":
                set_chosen_value(bench, typed_number(message["value"]))
            case "silence":
                playback.silence(playback.silenced ^ set(bench.chosen[-1:]))
            case "clear":
                self._hands.clear_inputs(bench)
            case "paint" if view.network and view.network.grid_box:
                self._hands.paint(bench, view.network.grid_box, message)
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
