"""The plot `weights` as Hinton's diagram: a square's area is the weight's size."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch, Rectangle

from netdsl.arrays import Floats, Ints
from netdsl.engine.circuit import Circuit
from netdsl.network.kinds import MAX
from netdsl.render.notation import number_text
from netdsl.render.plots.lettering import NAME, Kept, shortened, text_width, unnamed
from netdsl.render.plots.panels import LINE, Entry, Style, board, mark, ring, sample, strided, write
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run, State
from netdsl.render.plots.style import Plot, legend
from netdsl.render.plots.tiles import BAR, colour_bar, draw_tiles, signed_shades
from netdsl.render.theme import Look
from netdsl.style import letter, say

_MOST_BLOCKS = 4
_LEAST_CELL = 6.0  # smaller ones are shaded, not sized
_MOST_CELLS = 600  # along one side of a shaded block
_GAP = 26.0
_Pair = tuple[float, float]  # in points, across and down


@dataclass(frozen=True, eq=False)
class _Block:
    """What enters one layer: a row per target and a column per source, then one for the bias."""

    targets: Ints
    sources: Ints  # as `_source_keys` numbers them
    row_texts: list[str]
    column_texts: list[str]

    @property
    def margin(self) -> float:
        return max(map(text_width, self.row_texts)) + 8

    def cells(self, state: State) -> tuple[Ints, Ints, Floats]:
        """Rows, columns and values."""
        circuit = state.circuit
        biased = [n for n in self.targets if circuit.kinds[n].has_threshold]
        links, parameters = np.flatnonzero(np.isin(circuit.target, self.targets)), circuit.parameters
        rows = np.searchsorted(self.targets, np.append(circuit.target[links], biased))
        columns = np.searchsorted(self.sources, _source_keys(circuit)[links])
        shown = np.append(parameters.of_link[links], parameters.of_neuron[biased])
        return rows, np.append(columns, np.full(len(biased), len(self.sources))), state.values[shown]


def _source_keys(circuit: Circuit) -> Ints:
    """Per link: its source. What a neuron gave a tick before is a source of its own, after all others."""
    return circuit.source + len(circuit.names) * circuit.delayed


def _source_text(run: Run, circuit: Circuit, key: int) -> str:
    is_delayed, n = divmod(key, len(circuit.names))
    text = shortened(run.known_as(circuit.names[n]), NAME)
    return f"{text}′" if is_delayed else text


def _cell(blocks: list[_Block], page: _Pair) -> float:
    """About the side of a cell, with these blocks in a row."""
    room = page[0] - sum(block.margin + _GAP for block in blocks)
    across = room / sum(len(block.column_texts) for block in blocks)
    return min(across, (page[1] - 130) / max(len(block.targets) for block in blocks))


def _blocks(run: Run, circuit: Circuit, asked: list[str], apart: bool) -> list[_Block]:
    """One for each layer, or one for all."""
    neurons = np.sort(circuit.numbers(asked)) if asked else np.arange(len(circuit.names))
    neurons = neurons[(neurons >= circuit.inputs) & (circuit.kind[neurons] != MAX)]
    layers = np.split(neurons, np.flatnonzero(np.diff(circuit.layer[neurons])) + 1)
    ends = np.concatenate([np.column_stack([_source_keys(circuit), circuit.target]), circuit.vetoes])
    blocks = []
    for targets in layers if apart and len(layers) <= _MOST_BLOCKS else [neurons]:
        sources = np.unique(ends[np.isin(ends[:, 1], targets), 0])
        rows, columns = ([_source_text(run, circuit, n) for n in some] for some in (targets, sources))
        biased = any(circuit.kinds[n].has_threshold for n in targets)
        columns = [*columns, f"−{letter('threshold')}"] if biased else columns or [""]
        blocks.append(_Block(targets, sources, rows, columns))
    return blocks


def draw_hinton(figure: Plot, run: Run, request: Request, asked: list[str]) -> None:
    look, whole = figure.look, run.states[0].circuit
    blocks, joined = (_blocks(run, whole, asked, apart) for apart in (True, False))
    if _cell(joined, figure.points) > max(_LEAST_CELL, 1.1 * _cell(blocks, figure.points)):
        blocks = joined
    largest = (
        max(np.abs(block.cells(state)[2]).max(initial=0) for block in blocks for state in run.states) or 1.0
    )
    margins = sum(block.margin + _GAP for block in blocks) - _GAP
    columns = sum(len(block.column_texts) for block in blocks)
    rows = max(len(block.targets) for block in blocks)
    sized = _cell(blocks, figure.points) >= _LEAST_CELL
    if sized:
        entries: list[Entry] = [
            (Patch(**_square(look, sign)), text)
            for sign, text in ((1, say("positive")), (-1, say("negative")))
        ]
        if len(whole.vetoes):
            entries.append((sample(**ring(look, 13, 2)), say("veto")))
        scale = say("a full square is {weight}", weight=number_text(largest))
        legend(figure, [*entries, (Patch(visible=False), scale)])
    keys = np.unique([n for one in blocks for n in (*one.sources, *one.targets)])
    names = [whole.names[n] for n in np.unique(keys % len(whole.names))]
    earlier = say("′ is a tick before") if keys[-1] >= len(whole.names) else ""
    about = run.state.when or say("weights from each column into each row")
    captions = run.captions(names)
    axes, width, height = board(figure, request, about, earlier, run.units(run.scaling), captions)
    labels = [text for text in map(run.known_as, names) if isinstance(text, Kept)]
    height -= LINE if labels else 0  # for a remark on those that have no room
    room = max(width - margins - (0 if sized or look.bare else BAR), 50)
    widest = max(text_width(text) for block in blocks for text in block.column_texts)
    upright = widest + 4 <= min(room / columns, (height - LINE) / rows, 90) or not sized
    head = LINE if upright else widest + 8
    cell = min(room / columns, (height - head) / rows, 90)
    shares = np.array([len(block.column_texts) for block in blocks]) ** (1 if sized else 0.5)
    spans = shares * (cell if sized else room / shares.sum())
    x = (room - spans.sum()) / 2
    top = head + (height - head - cell * rows) / 2 if sized else head
    for block, span in zip(blocks, spans, strict=True):
        x, tall = x + block.margin, cell * len(block.targets) if sized else height - head
        if sized:
            _draw_squares(axes, look, block, run.state, (x, top), cell, largest)
        else:
            shades = signed_shades(look, _typical_largest(blocks, run.states[-1]))
            draw_tiles(
                axes, [_image(block, run.state)], [(x, top)], (span, tall), shades, look.colours.silent
            )
        _name_sides(axes, block, (x, top), (span, tall), upright)
        x += span + _GAP
    written = {text.get_text().removesuffix("′") for text in axes.texts}
    if remark := unnamed(label for label in labels if shortened(label, NAME) not in written):
        write(axes, width / 2, height + LINE, shortened(remark, width), va="bottom")
    if not (sized or look.bare):
        colour_bar(axes, look, x, height / 2 - 100, 200, shades)


def _square(look: Look, sign: int, rim: float = 1.4) -> Style:
    colours = look.colours
    if sign > 0:
        return {"facecolor": colours.positive, "edgecolor": colours.positive, "linewidth": 0}
    inside = colours.paper if look.colours.is_grey else colours.tint(colours.negative, 0.4)
    return {"facecolor": inside, "edgecolor": colours.negative, "linewidth": rim}


def _draw_squares(
    axes: Axes, look: Look, block: _Block, state: State, corner: _Pair, cell: float, largest: float
) -> None:
    size = cell * len(block.column_texts), cell * len(block.targets)
    axes.add_patch(Rectangle(corner, *size, fc=look.colours.panel, ec=look.colours.dimmed, clip_on=False))
    if len(block.column_texts) > len(block.sources):
        x = corner[0] + size[0] - cell  # where the column of biases starts
        axes.plot([x, x], [corner[1], corner[1] + size[1]], color=look.colours.dimmed, lw=1)
    rows, columns, values = block.cells(state)
    centres = corner + cell * (np.column_stack([columns, rows]) + 0.5)
    halves = 0.45 * cell * np.sqrt(np.abs(values) / largest)
    squares = centres[:, None] + halves[:, None, None] * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    for sign in (1, -1):
        style = _square(look, sign, 0.7 if cell < 15 else 1.4)
        axes.add_collection(
            PolyCollection(squares[np.sign(values) == sign], zorder=2, **style), autolim=False
        )
    source, target = state.circuit.vetoes[np.isin(state.circuit.vetoes[:, 1], block.targets)].T
    places = np.column_stack([np.searchsorted(block.sources, source), np.searchsorted(block.targets, target)])
    mark(axes, corner + cell * (places + 0.5), ring(look, cell * 0.4, 2))


def _typical_largest(blocks: list[_Block], state: State) -> float:
    sizes = np.abs(np.concatenate([[0], *(block.cells(state)[2] for block in blocks)]))
    return float(f"{np.quantile(sizes, 0.995):.2g}")


def _image(block: _Block, state: State) -> Floats:
    """Where weights must share a pixel, it shows the largest."""
    rows, columns, values = block.cells(state)
    shape = np.array([len(block.targets), len(block.column_texts)])
    image, order = np.full(np.minimum(shape, _MOST_CELLS), np.nan), np.argsort(np.abs(values))
    pixels = rows[order] * image.shape[0] // shape[0], columns[order] * image.shape[1] // shape[1]
    image[pixels] = values[order]
    return image


def _name_sides(axes: Axes, block: _Block, corner: _Pair, size: _Pair, upright: bool) -> None:
    across, down = size[0] / len(block.column_texts), size[1] / len(block.row_texts)
    for n in strided(block.row_texts, down, upright=False):
        write(axes, corner[0] - 6, corner[1] + (n + 0.5) * down, block.row_texts[n], "right")
    for n in strided(block.column_texts, across, upright):
        x = corner[0] + (n + 0.5) * across
        write(axes, x, corner[1] - 5, block.column_texts[n], va="bottom", rotation=0 if upright else 90)
