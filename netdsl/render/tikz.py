"""A Scene as a TikZ picture to `\\input`. It shrinks to the line's width, and to a Beamer frame's height."""

import logging
import math
import re
from collections.abc import Sequence

from netdsl.render import fonts
from netdsl.render.scene import BASELINE, DASH, Box, Circle, Curve, Point, Scene, Text
from netdsl.render.tikz_text import MACROS, latex

_LONGEST_SIDE = 960.0  # larger scenes are drawn smaller, since TeX's lengths end at 16,383 points
_WIDEST_PAGE = 14_400.0
_DESIGN_SIZE = 10.0  # text is set at this size and then scaled, since not every font has every size
_ENLARGED = 1.15  # TeX's fonts are smaller for their size than DejaVu
_ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}

_HEAD = r"""% Made by netdsl. Needs \usepackage{{tikz}}; then \input this file.
% It is at most \linewidth wide, and at most \netdslheight high if that is defined, else 0.8\textheight.
\begingroup
\providecommand\netdslheight{{0.8\textheight}}%
{macros}
\def\netdslFit#1#2{{\sbox0{{#2}}\ifdim\wd0>#1pt\resizebox{{#1pt}}{{!}}{{\usebox0}}\else\usebox0\fi}}%
{colours}
\dimen0=\netdslheight\relax
\pgfmathsetlengthmacro\netdslWidth{{min({page:.2f}bp, \linewidth, {shape:.4f}*\the\dimen0)}}%
\noindent\resizebox{{\netdslWidth}}{{!}}{{%
\begin{{tikzpicture}}[x=1pt, y=-1pt, every node/.style={{inner sep=0pt, outer sep=0pt}},
  font=\normalfont\fontsize{{10}}{{12}}\selectfont]
\useasboundingbox (0,0) rectangle ({width:g},{height:g});"""
_TAIL = "\\end{tikzpicture}}%\n\\endgroup\n"


def tikz_pictures(scenes: Sequence[Scene]) -> list[str]:
    sources = [_picture(scene) for scene in scenes]
    letters = (letter for source in sources for letter in re.findall(r"\\netdslChar\{(.)\}", source))
    if foreign := next(filter(str.isalpha, letters), None):
        logging.getLogger("netdsl").warning(
            "pdflatex cannot set %s by itself: write .pdf, or try lualatex with a font that has it.", foreign
        )
    return sources


def _picture(scene: Scene) -> str:
    printer = _Printer(min(1.0, _LONGEST_SIDE / max(scene.width, scene.height)))
    paper = Box(
        (scene.width / 2, scene.height / 2), scene.width, scene.height, scene.background, rounded=False
    )
    lines = [
        printer.text(item)
        if isinstance(item, Text)
        else printer.curve(item)
        if isinstance(item, Curve)
        else printer.shape(item)
        for item in (paper, *scene.items)
    ]
    head = _HEAD.format(
        macros=MACROS,
        colours="\n".join(
            rf"\definecolor{{{name}}}{{HTML}}{{{code[1:].upper()}}}%"
            for code, name in printer.colours.items()
        ),
        page=min(scene.width * scene.scale, _WIDEST_PAGE),
        shape=scene.width / scene.height,
        width=scene.width * printer.unit,
        height=scene.height * printer.unit,
    )
    body = "\n".join(filter(None, lines))
    return f"{head}\n{body}\n{_TAIL}"


class _Printer:
    """`unit` is the length in TeX's points of one of the Scene's."""

    def __init__(self, unit: float) -> None:
        self.unit = unit
        self.colours: dict[str, str] = {}

    def _colour(self, code: str) -> str:
        return self.colours.setdefault(code, f"netdsl{len(self.colours) + 1}")

    def _length(self, length: float) -> str:
        return f"{round(length * self.unit, 3):g}pt"

    def _at(self, point: Point) -> str:
        return f"({round(point[0] * self.unit, 2):g},{round(point[1] * self.unit, 2):g})"

    def _stroke(self, colour: str, pen: float) -> str:
        return f"draw={self._colour(colour)}, line width={self._length(pen)}"

    def shape(self, shape: Circle | Box) -> str:
        style = [f"fill={self._colour(shape.fill)}"] if shape.fill else []
        style += [self._stroke(shape.rim, shape.pen)] if shape.rim else []
        if not style:
            return ""
        if isinstance(shape, Circle):
            path = f"{self._at(shape.centre)} circle[radius={self._length(shape.radius)}]"
        else:
            (x, y), across, down = shape.centre, shape.width / 2, shape.height / 2
            path = f"{self._at((x - across, y - down))} rectangle {self._at((x + across, y + down))}"
            style += [f"rounded corners={self._length(shape.corner)}"] * shape.rounded
        return rf"\path[{', '.join(style)}] {path};"

    def curve(self, curve: Curve) -> str:
        first, *others = map(self._at, curve.points)
        path = first + "".join(
            f" .. controls {a} and {b} .. {end}" for a, b, end in zip(*[iter(others)] * 3, strict=True)
        )
        dashes = f", dash pattern=on {self._length(DASH)} off {self._length(DASH)}" * curve.dashed
        line = rf"\path[{self._stroke(curve.colour, curve.pen)}{dashes}] {path};"
        if curve.tip is None or not math.dist(curve.tip, curve.points[-1]):
            return line
        base, tip = complex(*curve.points[-1]), complex(*curve.tip)
        corners = (base + 0.35j * (tip - base), tip, base - 0.35j * (tip - base))
        head = " -- ".join(self._at((corner.real, corner.imag)) for corner in corners)
        return f"{line}\n\\fill[{self._colour(curve.colour)}] {head} -- cycle;"

    def text(self, text: Text) -> str:
        """It is shrunk if the document's font would make it wider than the room that was kept for it."""
        if not any(run.text.strip() for run in text.line):
            return ""
        scale = text.size * _ENLARGED / _DESIGN_SIZE
        room = fonts.width(text.line, text.size, text.face) / scale
        family = r"\sffamily{}" * (text.face == "sans")
        style = (
            f"anchor={_ANCHORS[text.anchor]}, text={self._colour(text.colour)}, scale={scale * self.unit:.4g}"
        )
        at = self._at((text.at[0], text.at[1] + BASELINE * text.size))
        return rf"\node[{style}] at {at} {{\netdslFit{{{room + 1:.1f}}}{{{family}{latex(text.line)}}}}};"
