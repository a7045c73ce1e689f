"""The page round a picture that is not made of columns: title, footnotes, legend and arithmetic."""

from collections.abc import Iterable
from typing import Protocol

from netdsl.render.diagram.content.frame import Frame, FrameState
from netdsl.render.diagram.content.wording import Wording
from netdsl.render.diagram.draw.footer import arithmetic_items, legend_items, note_rows
from netdsl.render.diagram.layout.captions import title_texts
from netdsl.render.diagram.layout.footer import (
    ARITHMETIC_MARGIN,
    LEGEND_ROW,
    Key,
    arithmetic_height,
    in_rows,
    network_keys,
)
from netdsl.render.diagram.layout.places import Area
from netdsl.render.scene import Item, Line
from netdsl.render.theme import Theme

_MARGIN = 14.0


class Figure(Protocol):
    """Laid out once in an area, for all frames."""

    def keys(self) -> Iterable[Key]: ...

    def footnotes(self, state: FrameState) -> Iterable[Line]: ...

    def items(self, state: FrameState) -> Iterable[Item]: ...


class Canvas:
    def __init__(self, wording: Wording, page: complex, theme: Theme) -> None:
        self.wording, self.page, self.theme = wording, page, theme
        self._title = title_texts(wording.graph, page.real, theme)
        self._box = arithmetic_height([state.frame for state in wording.states], page.real)
        self._remarks = [] if wording.bare else list(network_keys(wording))
        self._legend: list[list[Key]] = []
        self._foot = max(_MARGIN, self._box and self._box + ARITHMETIC_MARGIN + 4)
        self._rows = 0

    @property
    def area(self) -> Area:
        top = self._title[-1].at[1] + 24 if self._title else _MARGIN
        return Area(self.page.real, top, self.page.imag - self._foot - LEGEND_ROW * self._rows - 6)

    def make_room(self, figure: Figure) -> bool:
        """For its legend and footnotes. Whether that has made the area smaller."""
        before = self.area
        if self.wording.has_legend and not self.wording.bare:
            self._legend = in_rows(list(figure.keys()), self.page.real)
            self._foot = max(self._foot, 12 + LEGEND_ROW * len(self._legend))
        self._rows = max(self._rows, *(len(self._notes(figure, state)) for state in self.wording.states))
        return self.area != before

    def _notes(self, figure: Figure, state: FrameState) -> list[list[Key]]:
        lines = [*state.frame.footnotes, *figure.footnotes(state)]
        return note_rows(self._remarks, lines, self.wording, self.page)

    def items(self, figure: Figure, state: FrameState) -> tuple[Item, ...]:
        last = self.page.imag - self._foot - LEGEND_ROW / 2
        notes = legend_items(self._notes(figure, state), self.page.real, last, self.theme)
        return (*figure.items(state), *self._title, *notes, *self._footer(state.frame))

    def _footer(self, frame: Frame) -> Iterable[Item]:
        if frame.lines:
            return arithmetic_items(frame, self.page, self._box, self.theme)
        return legend_items(self._legend, self.page.real, self.page.imag - 25, self.theme)
