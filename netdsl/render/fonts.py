"""The DejaVu fonts that matplotlib carries: where they are, and how wide text is in them."""

import importlib.util
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from netdsl.errors import PictureError
from netdsl.render.scene import SMALLEST_TEXT, Face, Line, Text, TextRun

FAMILIES = {"sans": "DejaVu Sans", "serif": "DejaVu Serif"}
FALLBACKS = {"sans": "Verdana, sans-serif", "serif": "Cambria, 'Times New Roman', serif"}  # for SVG
ITALIC = "DejaVu Serif Italic"  # by its full name, as Graphviz on macOS ignores `<i>`
FILES = {"sans": "DejaVuSans.ttf", "serif": "DejaVuSerif.ttf", "italic": "DejaVuSerif-Italic.ttf"}
# Fonts, most of them matplotlib's, that would answer for letters which they only have stand-ins for.
STAND_INS = ("*/LastResort*", *(f"*/mpl-data/fonts/ttf/{name}*" for name in ("cm", "STIXNonUni", "*Display")))
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_EM = 2048
_PIXEL = 0.75  # Graphviz rounds each letter's width to pixels at 96 dpi


@cache
def folder() -> Path:
    """Found without importing matplotlib, which takes longer than a whole diagram."""
    spec = importlib.util.find_spec("matplotlib")
    found = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" if spec and spec.origin else None
    if found is None or not all((found / file).is_file() for file in FILES.values()):
        raise PictureError(
            "pictures need the DejaVu fonts that come with matplotlib, and they are missing",
            fix="pip install --force-reinstall matplotlib",
        )
    return found


def lacking(character: str) -> PictureError:
    described = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    return PictureError(
        f"no font on this computer has the character {character} ({described})",
        fix="install one that has (the Noto fonts cover most scripts), or write .svg, "
        "which leaves fonts to the viewer",
    )


def subscript(run: TextRun) -> str:
    """A name's index in subscript digits, which stay text in every format."""
    return run.index.translate(_SUBSCRIPTS)


def lowered(run: TextRun) -> Line:
    """The names in a symbol's subscript, parted by commas unless each is one letter."""
    if all(len(part.text) == 1 for part in run.of):
        return run.of
    return tuple(piece for part in run.of for piece in (TextRun("formula", ","), part))[1:]


def levels(line: Line) -> Iterator[tuple[bool, Line]]:
    """The line cut where it drops to a symbol's subscript or rises again, and whether each stretch is low."""
    stretch: Line = ()
    for run in line:
        stretch += (replace(run, of=()),)
        if run.of:
            yield from ((False, stretch), (True, lowered(run)))
            stretch = ()
    if stretch:
        yield False, stretch


def lowered_size(size: float) -> float:
    return max(SMALLEST_TEXT, round(0.7 * size))


@lru_cache(maxsize=4096)
def width(line: Line, size: float, face: Face = "sans") -> float:
    total = 0.0
    for run in line:
        total += _span(run.text, size, "italic" if run.kind == "name" else face)
        total += _span(subscript(run), size, face)
        if run.of:
            total += width(lowered(run), lowered_size(size), face)
    return total


def left_end(text: Text) -> float:
    share = {"start": 0.0, "middle": 0.5, "end": 1.0}[text.anchor]
    return text.at[0] - share * width(text.line, text.size, text.face)


def _span(text: str, size: float, font: str) -> float:
    """The wider of what Graphviz paints and what a viewer of SVG does."""
    advances, pixels = [_advance(character, font) for character in text], size / _PIXEL
    if sys.platform != "win32":  # fontconfig rounds the font's size as well
        pixels = round(pixels)
    return max(_PIXEL * sum(round(advance * pixels) for advance in advances), size * sum(advances))


@cache
def _advance(character: str, font: str) -> float:
    """In font sizes. What DejaVu lacks comes from an unknown font, so it is given ample room."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if unicodedata.category(character) == "So" else 1.0
    for candidate in (font, "sans"):
        if character.isascii() or has(character, candidate):
            return _font(candidate).getlength(character) / _EM
    return 0.9


def has(character: str, font: str = "sans") -> bool:
    return _font(font).getbbox(character) != _font(font).getbbox("\U0010ffff")


@cache
def _font(font: str) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(folder() / FILES[font], _EM, layout_engine=ImageFont.Layout.BASIC)
