"""The page as one object that takes a message and gives a frame. It knows nothing of sockets."""

import base64
from pathlib import Path
from typing import Any

import numpy as np

from netdsl.errors import ModelErrors, NetError
from netdsl.experiments.variation import style_for
from netdsl.files import PathLike
from netdsl.language.reader import parse_study
from netdsl.live import bars, editor, knobs
from netdsl.live.actions import Actions
from netdsl.live.axes import Size
from netdsl.live.bench import Workbench
from netdsl.live.documents import Document, Documents, stamps_of
from netdsl.live.elements import Message, notice, waiting
from netdsl.live.exports import export_menu, exported
from netdsl.live.markup import Markup
from netdsl.live.pace import Pace
from netdsl.live.view import ModelView
from netdsl.network.named_numbers import Values
from netdsl.studies.study import Study
from netdsl.style import Style, say, using
from netdsl.style.languages import find_language

_PICTURES = ("network", "tabs", "plot", "legend", "scores", "curves", "inspector")
# After these messages the pictures are drawn again only if the network has changed.
_LEAVE_PICTURES = ("tick", "play", "speed", "slide", "type", "save", "export")
_PLOT_WIDTH, _MOST_ZOOM = 310, 1.5
_SOON = 50  # milliseconds, until the next look at the compiler


class Page:
    """A message is a dict whose `do` names what happened. A frame holds whatever has to change:

    shell, look    the skeleton's HTML, and the attributes of the element that holds it
    parts          HTML, by the id of the element that it is to fill
    source         the text for the editor
    download       a file for the user
    again          in how many milliseconds to send `tick`; 0 is at the next repaint
    """

    def __init__(
        self,
        first: Document | Path,
        values: Values | None = None,
        language: str | None = None,
        style: PathLike | None = None,
    ) -> None:
        """`values` override the named numbers of the first model."""
        self._language, self._course = Style(language), style_for(Style(), style=style)
        if language is not None:
            find_language(language)
        self.documents, self.pace, self._actions = Documents(first), Pace(), Actions()
        self._values = {self.documents.key: values or {}}
        self.view: ModelView | None = None  # of the last text that had no fault
        self._faults: list[NetError] = []  # in the text
        self._trouble: NetError | None = None  # with the last thing that was asked for
        self._read_from: tuple[Document, str] | None = None
        self._data_stamps: dict[Path, object] = {}  # so that a data file that changes is read again
        self._theme: str | None = None
        self._presenting = self._enlarged = False
        self._sizes: dict[str, Size] = {}
        self._sent: dict[str, object] = {}

    def model(self) -> Study:
        self._read()
        if not self.view:
            raise self._faults[0]
        return self.view.bench.playback.result.model

    def handle(self, message: Message) -> dict[str, Any]:
        with np.errstate(all="ignore"):  # a run that is about to diverge is drawn too
            with using(self._style):
                frame = self._act(message)
            self._read()
            with using(self._style):
                return frame | self._frame(message["do"])

    @property
    def _style(self) -> Style:
        own = self.view.bench.written.style if self.view else Style()
        return self._language.over(own).over(self._course)

    def _act(self, message: Message) -> dict[str, Any]:
        frame: dict[str, Any] = {}
        action = message["do"]
        if action not in ("tick", "resize"):
            self._trouble = None
        try:
            self.documents.current.look_at_file()
            if action == "hello":
                self._theme = self._theme or ("dark" if message["dark"] else "light")
                self._sent, self._sizes, frame["shell"] = {}, {}, bars.shell()
                self.documents.current.revision += 1  # a tab that comes back may hold an old text
            elif action == "export" and self.view:
                frame["download"] = self._download(self.view.bench, message)
            elif not self._act_on_page(message) and self.view:
                self._actions.act(self.view, self.pace, message, self._sizes)
        except NetError as error:
            self._trouble = error
        if self.view and action == "tick":
            self.view.bench.playback.compile_ahead()
        return frame

    def failed(self) -> dict[str, Any]:
        """The frame to send when `handle` has raised what it never should."""
        if self.view:
            self.pace.pause(self.view.bench.playback)
        self._sent = {}
        words = say("netdsl has run into a fault of its own. Your text is safe.")
        return {"parts": {"trouble": notice(words, fix=say("The terminal or the log has the details."))}}

    def _act_on_page(self, message: Message) -> bool:
        documents, document = self.documents, self.documents.current
        match message["do"]:
            case "resize":
                self._sizes = _in_picture_units(message["sizes"])
            case "edit":
                documents.all[message["document"]].edit(message["text"], message["revision"])
                self._sent.pop("source", None)
            case "open":
                documents.key = message["value"]
                documents.current.look_at_file()
            case "save" | "overwrite":
                document.save(over_outside=message["do"] == "overwrite")
            case "save_as":
                documents.save_as(message["value"].strip())
                self._read_from = documents.current, documents.current.text
            case "revert":
                document.revert()
            case "restore":
                document.restore()
            case "discard":
                document.displaced = None
            case "theme":
                self._theme = "light" if self._theme == "dark" else "dark"
            case "present":
                self._presenting = not self._presenting
            case "enlarge":
                self._enlarged = not self._enlarged
            case "speed":
                self.pace.speed = message["value"]
            case _:
                return False
        return True

    def _download(self, bench: Workbench, message: Message) -> dict[str, str]:
        stem = Path(self.documents.current.name).stem
        name, content = exported(bench, message["what"], message["format"], stem, self._theme or "light")
        return {"name": name, "content": base64.b64encode(content).decode()}

    def _read(self) -> None:
        """Take up the text, if it or its data is new. An edit of comments alone leaves the run as it is."""
        document, old = self.documents.current, self.view
        if self._read_from == (document, document.text) and self._data_stamps == stamps_of(self._data_stamps):
            return
        is_edit = self._read_from is not None and self._read_from[0] is document
        self._read_from, self._faults = (document, document.text), []
        stamps, self._data_stamps = self._data_stamps, {}
        if not is_edit:
            self.view, self.pace = None, Pace()
        try:
            study = parse_study(document.text, document.name, document.data_folder)
            given = self._values.get(self.documents.key, {})
            study = study.with_values({name: given[name] for name in given if name in study.numbers})
            self._data_stamps = stamps_of(study.data_files)
            if self.view and stamps == self._data_stamps and self.view.bench.is_of(study):
                return
            self.view = ModelView(Workbench(study))
        except NetError as error:
            self._faults = list(error.errors) if isinstance(error, ModelErrors) else [error]
        if old and self.view is not old:
            old.bench.playback.compilation.is_wanted = False
            if is_edit and self.view:
                self.view.bench.follow(old.bench)

    def _frame(self, action: str) -> dict[str, Any]:
        document, theme = self.documents.current, self._theme or "light"
        look = {
            "style": bars.colours(theme),
            "data-presenting": str(self._presenting).lower(),
            "data-enlarged": str(self._enlarged).lower(),
            "data-edited": str(any(one.is_changed for one in self.documents.all.values())).lower(),
            "data-file": document.name,
        }
        source = {"text": document.text, "document": self.documents.key, "revision": document.revision}
        parts = self._model_parts(action, theme) | bars.warnings()
        if self._changed({"marked": (document, document.text, self._faults)}):
            parts["colours"] = editor.highlighted(document.text, self._faults, document.name)
        export = export_menu(self.view.bench, self.view.plots) if self.view else None
        parts["top"] = bars.top_bar(self.documents, export, theme, self._presenting)
        parts["file"] = editor.file_bar(document)
        parts["remarks"] = editor.remarks(self.documents, self._faults, self.view is not None)
        trouble = self._trouble or (self.view.bench.playback.fault if self.view else None)
        parts["trouble"] = notice(trouble.message, fix=trouble.fix) if trouble else Markup("")
        frame = self._changed({"look": look, "source": source}) | {"parts": self._changed(parts)}
        return frame if (again := self._again(action)) is None else frame | {"again": again}

    def _model_parts(self, action: str, theme: str) -> dict[str, Markup]:
        if not self.view:
            empty = waiting(say("The network appears here once the text has no fault."))
            return dict.fromkeys((*_PICTURES, "knobs", "transport"), Markup("")) | {"network": empty}
        view, playback = self.view, self.view.bench.playback
        parts = {"transport": bars.transport(view.bench, self.pace)}
        if not self._sizes:
            return parts
        parts["knobs"] = knobs.strip(view.bench, self._sizes["knobs"][0])
        is_moving = self.pace.is_playing or playback.is_behind
        has_paused = action == "play" and not is_moving
        if (
            action not in _LEAVE_PICTURES
            or has_paused
            or (view.is_due() and action == "tick")
            or (view.is_stale() and not is_moving)
        ):
            try:
                parts |= view.parts(self._sizes, theme, self._enlarged, self.pace.is_playing)
            except NetError as error:
                self._trouble = error
        return parts

    def _again(self, action: str) -> int | None:
        if not self.view or not self._sizes:
            return None
        playback = self.view.bench.playback
        is_moving = self.pace.is_playing or playback.is_behind
        if self.view.bench.replay.is_playing or (is_moving and not playback.is_compiling):
            return 0
        is_waiting = playback.compilation.is_busy or not (playback.training or playback.is_over)
        return _SOON if is_waiting or is_moving or self.view.is_stale() or action != "tick" else None

    def _changed(self, things: dict[str, Any]) -> dict[str, Any]:
        """Those that the page does not have yet."""
        fresh = {key: thing for key, thing in things.items() if self._sent.get(key) != thing}
        self._sent |= fresh
        return fresh


def _in_picture_units(sizes: dict[str, list[int]]) -> dict[str, Size]:
    """On a large screen the plots are drawn smaller and enlarged, and their text with them."""
    zoom = min(max(1, sizes["plot"][0] / _PLOT_WIDTH), _MOST_ZOOM)
    zooms = {id: zoom if id in ("plot", "curves") else 1 for id in sizes}
    return {
        id: (max(60, round(x / zooms[id])), max(60, round(y / zooms[id]))) for id, (x, y) in sizes.items()
    }
