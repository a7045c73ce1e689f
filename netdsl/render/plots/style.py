"""What all plots share: the themed figure, legends, and the way to a file. Imports matplotlib."""

import io
import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from netdsl.errors import UsageError
from netdsl.render import fonts
from netdsl.render.plots.fallback import lend_fonts
from netdsl.render.plots.lettering import SMALL, kept, shortened, text_width, wrapped
from netdsl.render.theme import Look, check_pixels
from netdsl.style import Style, current_style, say, using

FORMATS = ("svg", "pdf", "png")
LABEL, TITLE = 18, 22
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.3, 1, 1.3)), (0, (2.2, 1)), (0, (8, 1.5)))
_MARKERS = "os^DvPX<>ph*"
_MOST_ROWS = 6  # of a legend
_FINEST = 600  # dpi of the images within a drawing


@cache
def _settings(theme: str, transparent: bool) -> dict[Any, Any]:
    """All of matplotlib's settings, so that a user's own do not show through."""
    colours = Look(theme).colours
    paper = "none" if transparent else colours.paper
    parts: dict[str, dict[str, Any]] = {
        "font": {"family": [fonts.FAMILIES["sans"]], "size": SMALL},
        "text": {"color": colours.ink, "parse_math": False},
        "figure": {"facecolor": paper, "titlesize": TITLE, "labelsize": LABEL},
        "figure.constrained_layout": {"h_pad": 0.12, "w_pad": 0.16},
        "axes": {"facecolor": "none", "edgecolor": colours.silent, "linewidth": 1.2, "axisbelow": True}
        | {"labelcolor": colours.ink, "labelsize": LABEL, "titlesize": LABEL, "titlepad": 9, "labelpad": 7}
        | {"spines.top": False, "spines.right": False, "formatter.useoffset": False},
        "grid": {"color": colours.faded, "linewidth": 1},
        "lines": {"linewidth": 3, "markersize": 9, "solid_capstyle": "round"},
        "legend": {"frameon": False, "labelcolor": colours.muted, "handlelength": 2.2, "borderpad": 0.1}
        | {"handletextpad": 0.5, "columnspacing": 1.5, "labelspacing": 0.3},
        "image": {"interpolation": "nearest"},
        "svg": {"fonttype": "none", "hashsalt": "netdsl"},
        "pdf": {"fonttype": 42},
        "agg": {"path.chunksize": 10_000},
    }
    ticks = {"color": colours.silent, "labelcolor": colours.muted, "major.size": 5, "major.width": 1.2}
    parts |= {"xtick": ticks, "ytick": ticks}
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if "backend" not in key}
    del defaults["interactive"]
    return defaults | {f"{part}.{key}": value for part, own in parts.items() for key, value in own.items()}


class Plot(Figure):
    """A figure that keeps its look and language whoever draws it. It is laid out in the points of a slide."""

    look = Look()
    style = Style()

    @contextmanager
    def settings(self) -> Iterator[None]:
        with matplotlib.rc_context(_settings(self.look.theme, self.look.transparent)), using(self.style):
            yield

    @property
    def points(self) -> tuple[float, float]:
        return self.get_figwidth() * 72, self.get_figheight() * 72

    def lay_out(self) -> None:
        if engine := self.get_layout_engine():
            with self.settings():
                lend_fonts(self)
                engine.execute(self)

    def settle(self, like: "Plot | None" = None) -> None:
        """Lay it out now and for good; or as another figure with the same axes is."""
        if like is None:
            self.lay_out()
        for axes, model in zip(self.axes, like.axes, strict=True) if like else ():
            axes.set_position(model.get_position(original=True))
        for text, twin in zip(self.texts, like.texts, strict=True) if like else ():
            text.set_position(twin.get_position())
        self.set_layout_engine(None)

    def draw(self, renderer: Any) -> None:
        with self.settings():  # ticks are made only now
            lend_fonts(self)
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with self.settings():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return figure_bytes(self, "png", Look(self.look.theme, self.look.size, 72))


@contextmanager
def themed(look: Look, title: str | None = None) -> Iterator[Plot]:
    """An empty figure. Draw on it inside the block, where text is never read as mathematics."""
    with matplotlib.rc_context(_settings(look.theme, look.transparent)):
        width, height = look.canvas
        figure = Plot(figsize=(width / 72, height / 72), dpi=72, layout="constrained")
        figure.look, figure.style = look, current_style()
        if title:
            figure.suptitle(wrapped(title, width - 40, TITLE))
        yield figure


def name_axes(
    figure: Plot, axes: Axes, xlabel: str | None, ylabel: str | None, share: float = 1, rise: float = 1
) -> None:
    """`share` and `rise` are the parts of the figure's width and height that these axes have."""
    width, height = figure.points
    axes.set_xlabel(wrapped(xlabel or "", share * width - 120, LABEL))
    axes.set_ylabel(wrapped(ylabel or "", rise * (height - 170), LABEL))


def series(look: Look, number: int, marked: bool = False) -> dict[str, Any]:
    """Keywords for `Axes.plot`. Dashes and markers keep the lines apart in greyscale."""
    style = {"color": look.colours.of_series(number), "linestyle": _DASHES[number % len(_DASHES)]}
    return style | ({"marker": marker(number)} if marked else {})


def marker(number: int) -> str:
    return _MARKERS[number % len(_MARKERS)]


def legend(figure: Plot, entries: Sequence[tuple[Any, str]]) -> None:
    """Under the plot, in as few rows as fit. `entries` are (artist, text)."""
    handles = {text: handle for handle, text in entries}
    if not (names := kept([*handles], figure.look.bare)):
        return
    room = figure.points[0] - 30
    texts, artists = [shortened(text, room - 60, SMALL) for text in names], [handles[text] for text in names]
    widths = [text_width(text, SMALL) + 4.2 * SMALL for text in texts]
    for rows in range(1, len(texts) + 1):
        columns = math.ceil(len(texts) / rows)
        if sum(max(widths[column::columns]) for column in range(columns)) <= room + 1.5 * SMALL:
            break
    if rows > _MOST_ROWS:
        last = _MOST_ROWS * columns - 1
        texts[last:], artists[last:] = [say("{count} more", count=len(texts) - last)], [Patch(visible=False)]
    order = [n for column in range(columns) for n in range(column, len(texts), columns)]  # read row by row
    artists, texts = [artists[n] for n in order], [texts[n] for n in order]
    key_of(figure, artists, texts, loc="outside lower center", ncols=columns)
    if rows > 1 and any(axes.get_aspect() != "auto" for axes in figure.axes):
        figure.lay_out()  # square panels need a second pass to make room for a tall legend


def key_of(owner: Figure | Axes, artists: list[Any], texts: list[str], **place: Any) -> None:
    """The texts go in afterwards, since matplotlib would drop one that starts with an underscore."""
    key = owner.legend(artists, ["?"] * len(texts), **place)
    for text, words in zip(key.get_texts(), texts, strict=True):
        text.set_text(words)


def check_format(format: str) -> None:
    if format not in FORMATS:
        raise UsageError(f"a plot cannot be written as `{format}`", fix=f"choose from {', '.join(FORMATS)}")


def figure_bytes(figure: Figure, format: str, look: Look | None = None) -> bytes:
    """The content of an svg, pdf or png file; the same bytes each time."""
    check_format(format)
    look = look or getattr(figure, "look", Look())
    width, height = look.page
    scale, file = width / 72 / figure.get_figwidth(), io.BytesIO()
    dpi = look.resolution * scale * (1 + 1e-9)
    if format == "png":
        check_pixels(width, height, look.resolution)
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}[format]
    with warnings.catch_warnings(action="ignore"):
        figure.savefig(
            file, format=format, dpi=dpi if format == "png" else min(dpi, _FINEST), metadata=undated
        )
    if format == "svg":
        return _portable(file.getvalue().decode(), width, height).encode()
    if lacking := lend_fonts(figure):
        raise fonts.lacking(min(lacking))
    return _scaled(file, scale) if format == "pdf" and abs(scale - 1) > 1e-6 else file.getvalue()


def _portable(svg: str, width: float, height: float) -> str:
    """At the page's size, and with fonts for viewers that lack ours."""
    size = f'width="{width:g}pt" height="{height:g}pt" xml:space="preserve"'
    svg = re.sub(r'width="[\d.]+pt" height="[\d.]+pt"', size, svg, count=1)
    return re.sub(r"(<text [^>]*?'DejaVu Sans'[^;\"]*)", rf"\1, {fonts.FALLBACKS['sans']}", svg)


def _scaled(pdf: io.BytesIO, scale: float) -> bytes:
    from pypdf import PdfWriter

    writer, file = PdfWriter(clone_from=pdf), io.BytesIO()
    writer.pages[0].scale_by(scale)
    writer.write(file)
    return file.getvalue()
