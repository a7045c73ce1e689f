"""A Scene as a TikZ picture to `\\input`. Its text needs no package, whatever the document's fonts."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from netdsl.render import fonts
from netdsl.render.scene import BASELINE, DASH, Box, Circle, Curve, Item, Line, Point, Scene, Text, TextRun
from netdsl.render.theme import LARGEST_PAGE

_LONGEST_SIDE = 960.0  # larger scenes are drawn smaller, since TeX's lengths end at 16,383 points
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
_COLOUR = r"\definecolor{{{}}}{{HTML}}{{{}}}%"
_TAIL = "\\end{tikzpicture}}%\n\\endgroup\n"
# \netdslAscii takes from the typewriter font what the default encoding lacks. \netdslChar leaves a
# character to the document, and shows a boxed question mark where the document cannot set it.
MACROS = r"""\def\netdslAscii#1{{\usefont{OT1}{cmtt}{m}{n}\char#1}}%
\def\netdslChar#1#2{\ifdefined\Umathcode#1\else\ifcsname u8:\detokenize{#1}\endcsname#1\else
  \PackageWarning{netdsl}{pdflatex cannot set U+#2; use lualatex or xelatex}{\fboxsep=1pt\fbox{?}}\fi\fi}%"""
_T1_ONLY = "ðÐþÞđĐŋŊąĄęĘįĮųŲǫǪ«»‹›„‚"
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0326"
_ACCENTS = dict(zip(_COMBINING, [*"`'^~=u.\"rHvdc", "textcommabelow"], strict=True))
_GREEK_ACCENTS = {"\u0301": "acute", "\u0308": "ddot"}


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
    lines = [printer.item(item) for item in (scene.paper, *scene.items)]
    head = _HEAD.format(
        macros=MACROS,
        colours="\n".join(_COLOUR.format(name, code[1:].upper()) for code, name in printer.colours.items()),
        page=min(scene.width * scene.scale, LARGEST_PAGE),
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

    def item(self, item: Item) -> str:
        if isinstance(item, Text):
            return self.text(item)
        return self.curve(item) if isinstance(item, Curve) else self.shape(item)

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
            if shape.rounded:
                style.append(f"rounded corners={self._length(shape.corner)}")
        return rf"\path[{', '.join(style)}] {path};"

    def curve(self, curve: Curve) -> str:
        first, *others = map(self._at, curve.points)
        path = first + "".join(
            f" .. controls {a} and {b} .. {end}" for a, b, end in zip(*[iter(others)] * 3, strict=True)
        )
        dashes = f", dash pattern=on {self._length(DASH)} off {self._length(DASH)}" if curve.dashed else ""
        line = rf"\path[{self._stroke(curve.colour, curve.pen)}{dashes}] {path};"
        if not (head := " -- ".join(map(self._at, curve.head))):
            return line
        return f"{line}\n\\fill[{self._colour(curve.colour)}] {head} -- cycle;"

    def text(self, text: Text) -> str:
        """It is shrunk if the document's font would make it wider than the room that was kept for it."""
        if text.is_blank:
            return ""
        scale = text.size * _ENLARGED / _DESIGN_SIZE
        room = fonts.width(text.line, text.size, text.face) / scale
        family = r"\sffamily{}" if text.face == "sans" else ""
        style = (
            f"anchor={_ANCHORS[text.anchor]}, text={self._colour(text.colour)}, scale={scale * self.unit:.4g}"
        )
        at = self._at((text.at[0], text.at[1] + BASELINE * text.size))
        return rf"\node[{style}] at {at} {{\netdslFit{{{room + 1:.1f}}}{{{family}{latex(text.line)}}}}};"


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


_GREEK = {
    **_table(r"α \alpha  β \beta  γ \gamma  δ \delta  ε \varepsilon  ϵ \epsilon  ζ \zeta  η \eta  θ \theta"),
    **_table(r"ϑ \vartheta  ι \iota  κ \kappa  λ \lambda  μ \mu  µ \mu  ν \nu  ξ \xi  π \pi  ρ \rho"),
    **_table(r"σ \sigma  ς \varsigma  τ \tau  υ \upsilon  φ \varphi  ϕ \phi  χ \chi  ψ \psi  ω \omega"),
    **_table(r"Γ \Gamma  Δ \Delta  Θ \Theta  Λ \Lambda  Ξ \Xi  Π \Pi  Σ \Sigma  Υ \Upsilon  Φ \Phi"),
    **_table(r"Ψ \Psi  Ω \Omega"),
    **{greek: rf"\mathrm{{{latin}}}" for greek, latin in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)},
}
_MATH = {
    **_GREEK,
    **{low: f"{{}}_{digit}" for digit, low in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{high: f"{{}}^{digit}" for digit, high in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **_table(r"ο o  < <  > >  | |  − -  ′ {}'  ½ \frac12  ° {}^\circ  · \cdot  × \times  ÷ \div  ± \pm"),
    **_table(r"⁻ {}^-  ᵀ {}^T  ᵢ {}_i  ⱼ {}_j  ⁺ {}^+  ℓ \ell  ∇ \nabla  ϱ \varrho  ∆ \Delta"),
    **_table(r"√ \surd  ‖ \|  ∞ \infty  ≥ \geq  ≤ \leq  ≠ \neq  ≈ \approx  ∂ \partial  ∑ \Sigma  ∈ \in"),
    **_table(r"→ \to  ← \gets  ↔ \leftrightarrow  ⊣ \dashv  ∧ \wedge  ∨ \vee  ¬ \neg  ⊕ \oplus  • \bullet"),
}
_TEXT = {
    **{character: rf"\netdslAscii{{{ord(character)}}}" for character in '"\\^_{}~'},
    **_table(r"' \netdslAscii{13}  ` \netdslAscii{18}  $ {\upshape\char36}  % \%  & \&  # \#  … \dots{}"),
    **_table(r"– {--}  — {---}  ‘ {`}  ’ {'}  “ {``}  ” {''}  ¡ {!`}  ¿ {?`}  ß \ss{}  ı \i{}"),
    **_table(r"æ \ae{}  Æ \AE{}  œ \oe{}  Œ \OE{}  ø \o{}  Ø \O{}  ł \l{}  Ł \L{}"),
    "\u00a0": "~",
    "\u2009": r"\,",
    "\u202f": r"\,",
}


def latex(line: Line) -> str:
    return "".join(f"${_name(run)}$" if run.kind == "name" else escaped(run.text) for run in line)


def escaped(text: str) -> str:
    """Text that appears as it was typed."""
    text = unicodedata.normalize("NFC", text)
    # `{}` keeps a second space, and keeps `--` and `,,` from becoming one character.
    return "".join(
        _character(character) + ("{}" if character == following and character in " -," else "")
        for character, following in zip_longest(text, text[1:])
    )


def _character(character: str) -> str:
    base, *marks = list(unicodedata.normalize("NFD", character))
    if character in _MATH:
        return f"${_MATH[character]}$"
    if character in _TEXT or character.isascii():
        return _TEXT.get(character, character)
    if character in _T1_ONLY:
        return rf"{{\ifdefined\Umathcode\else\fontencoding{{T1}}\selectfont\fi {character}}}"
    if len(marks) == 1 and base.isascii() and base.isalpha() and marks[0] in _ACCENTS:
        dotless = base in "ij" and unicodedata.combining(marks[0]) == 230
        return "\\" + _ACCENTS[marks[0]] + "{" + ("\\" + base if dotless else base) + "}"
    if len(marks) == 1 and base in _MATH and marks[0] in _GREEK_ACCENTS:
        return rf"$\{_GREEK_ACCENTS[marks[0]]}{{{_MATH[base]}}}$"
    return rf"\netdslChar{{{character}}}{{{ord(character):04X}}}"


def _name(run: TextRun) -> str:
    """In math mode."""
    if run.text.isascii() and run.text.replace("_", "").isalnum():
        single = len(run.text) == 1 and run.text != "_"
        stem = run.text if single else rf"\mathit{{{run.text}}}".replace("_", r"\_")
    elif all(letter in _MATH or (letter.isascii() and letter.isalpha()) for letter in run.text):
        stem = "{" + " ".join(_MATH.get(letter, letter) for letter in run.text) + "}"
    else:
        stem = rf"\textit{{{escaped(run.text)}}}"
    lowered = "".join(_name(part) if part.kind == "name" else part.text for part in fonts.lowered(run))
    return f"{stem}_{{{run.index}{lowered}}}" if run.index or lowered else stem
