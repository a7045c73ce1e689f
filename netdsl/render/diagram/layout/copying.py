"""The arrow over the columns that copies outputs to the context neurons."""

from typing import NamedTuple

from netdsl.render.diagram.content.view import Body, View
from netdsl.render.diagram.layout.geometry import Path, rounded
from netdsl.render.diagram.layout.places import Places, Spot, around

COPY_LANE = 52.0  # the height that it takes
_PADDING = 8.0
_ARROWHEAD = 14.0


class Copying(NamedTuple):
    frames: list[Spot]  # round the contexts, and round each column that they copy from
    paths: list[Path]  # the last leads to the tip
    tip: complex
    label: complex


def copying(view: View, originals: dict[str, str], places: Places, level: float) -> Copying | None:
    """`originals` has each context's neuron. The arrow runs along `level`."""
    columns = sorted({view.column_of[name] for name in originals.values()} - {0})
    if not columns:
        return None
    first = view.columns[0].bodies
    last = max(i for i, body in enumerate(first) if i == 0 or (*body.members, body.name)[0] in originals)
    contexts = _frame(first[: last + 1], places)
    sources = [_frame([b for b in view.columns[c].bodies if b.form != "bias"], places) for c in columns]
    tip, *feet = (frame.centre - 1j * frame.half.imag for frame in (contexts, *sources))
    paths = [rounded([foot, complex(foot.real, level), complex(foot.real - 20, level)], 14) for foot in feet]
    corners = [feet[-1], complex(feet[-1].real, level), complex(tip.real, level), tip - 1j * _ARROWHEAD]
    label = complex((tip.real + places.columns[1][0]) / 2, level)
    return Copying([contexts, *sources], [*paths[:-1], rounded(corners, 14)], tip, label)


def _frame(bodies: list[Body], places: Places) -> Spot:
    spots = [places.spots[body] for body in bodies]
    return around(spots, min(_PADDING, 0.3 * spots[-1].half.imag) * (1 + 1j))
