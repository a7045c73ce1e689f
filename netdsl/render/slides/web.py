"""Slides as one web page, with the fonts that they use."""

import base64
import html
import io
import re
from collections.abc import Sequence
from importlib.resources import files
from string import Template

from netdsl.render import fonts
from netdsl.render.theme import Look
from netdsl.style import current_style, language, say

# Each face with its family, style and weight, and what shows that a picture uses it.
_FACES = (
    (fonts.FILES["sans"], "sans", "normal", "normal", "DejaVu"),
    (fonts.FILES["serif"], "serif", "normal", "normal", "DejaVu Serif"),
    (fonts.FILES["italic"], "serif", "italic", "normal", "DejaVu Serif"),
    ("DejaVuSans-Oblique.ttf", "sans", "oblique", "normal", "font-style: (oblique|italic)"),
    ("DejaVuSans-Bold.ttf", "sans", "normal", "bold", "font-weight: (700|bold)"),
)


def web_page(pictures: Sequence[str], title: str, look: Look) -> str:
    """Only the frame on show is part of the document, so ids cannot clash between frames."""
    frames = "\n".join(f"<template>{svg[svg.index('<svg') :]}</template>" for svg in pictures)
    letters = "".join(set(html.unescape("".join(re.findall(r">([^<]+)", frames)))))
    faces = (
        f'@font-face {{ font-family: "{fonts.FAMILIES[family]}"; font-style: {style}; font-weight: {weight};'
        f" src: url(data:font/woff;base64,{_subset(file, letters)}); }}"
        for file, family, style, weight, sign in _FACES
        if re.search(sign, frames)
    )
    return Template(files(__package__).joinpath("page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        language=f' lang="{language().code.replace("_", "-")}"' if current_style().language else "",
        no_script=html.escape(say("These slides need JavaScript.")),
        fonts="\n".join(faces),
        paper=look.background or "transparent",
        ink=look.colours.muted,
        frames=frames,
    )


def _subset(file: str, letters: str) -> str:
    from fontTools import subset  # type: ignore[import-untyped]
    from fontTools.ttLib import TTFont  # type: ignore[import-untyped]

    options = subset.Options(layout_features=[], hinting=False, name_IDs=["*"])
    options.drop_tables += ["FFTM", "MATH", "GSUB", "GPOS", "GDEF", "kern"]
    subsetter, packed = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=letters)
    with TTFont(fonts.folder() / file, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(packed)
    return base64.b64encode(packed.getvalue()).decode()
