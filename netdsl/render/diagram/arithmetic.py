"""The box of arithmetic at the foot of a step."""

from netdsl.render import fonts
from netdsl.render.diagram import marks
from netdsl.render.diagram.frame import Frame
from netdsl.render.diagram.geometry import point
from netdsl.render.diagram.typeset import extent, wrapped
from netdsl.render.notation import marked
from netdsl.render.scene import SMALLEST_TEXT, Box, Item, Line
from netdsl.render.theme import Theme

MARGIN = 18.0
_MOST_ROWS = 4


def box_height(frames: list[Frame], width: float) -> float:
    """Enough for every frame; 0 if none has any arithmetic."""
    tallest = max(extent(*_set(frame, width), "serif").imag for frame in frames)
    return max(52.0, tallest + 18) if tallest else 0.0


def arithmetic(frame: Frame, page: complex, height: float, theme: Theme) -> list[Item]:
    at = complex(page.real / 2, page.imag - MARGIN - height / 2)
    lines, size = _set(frame, page.real)
    return [
        Box(
            point(at), page.real - 48, height, theme.tint(theme.accent, 0.14), theme.accent, 1.2, role="panel"
        ),
        *marks.rows(lines, at, size, theme.ink, "serif", "arithmetic"),
    ]


def _set(frame: Frame, width: float) -> tuple[list[Line], float]:
    """Shrunk before it is wrapped. A sum too long even so loses its middle, never its result."""
    lines, room = [marked(line) for line in frame.lines], width - 80
    for size in (20, 19, 18, 17):
        if all(fonts.width(line, size, "serif") <= room for line in lines):
            return lines, size
    most = max(2, _MOST_ROWS // len(lines))
    rows = [row for line in lines for row in wrapped(line, room, SMALLEST_TEXT, "serif", most, keep_end=True)]
    return rows, SMALLEST_TEXT
