"""The system's fonts, for the letters that DejaVu Sans lacks. matplotlib uses only fonts that it is named."""

import unicodedata
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.font_manager import findSystemFonts, fontManager, get_font, ttfFontProperty
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from netdsl.render import fonts


def lend_fonts(figure: Figure) -> frozenset[str]:
    """Give each text the fonts that it needs. Returns the characters that no font has."""
    own = get_font(str(fonts.folder() / fonts.FILES["sans"]))
    foreign = {
        text: letters
        for text in figure.findobj(Text)
        if (letters := {c for c in text.get_text() if _shows(c) and not own.get_char_index(ord(c))})
    }
    if not foreign:
        return frozenset()
    families, lacking = _covering(frozenset().union(*foreign.values()))
    for text in foreign:
        text.set_fontfamily([fonts.FAMILIES["sans"], *families])
    return lacking


def _shows(character: str) -> bool:
    return not character.isascii() and unicodedata.category(character) != "Cf"


@cache
def _covering(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Font families for these letters, and the letters left over."""
    families = []
    # matplotlib's own list is kept from its first run, and would miss a font installed since.
    for file in sorted({*map(Path, findSystemFonts()), *fonts.folder().glob("*.ttf")}, key=_plainest_first):
        if letters and not any(fnmatch(file.as_posix(), pattern) for pattern in fonts.STAND_INS):
            with suppress(OSError, RuntimeError):  # a damaged font, or one of bitmaps
                font = FT2Font(str(file))
                if found := {letter for letter in letters if font.get_char_index(ord(letter))}:
                    fontManager.addfont(file)
                    families.append(ttfFontProperty(font).name)
                    letters -= found
    return families, letters


def _plainest_first(file: Path) -> tuple[bool, bool, Path]:
    name = file.stem.lower()
    return any(style in name for style in ("bold", "italic", "oblique", "mono")), "sans" not in name, file
