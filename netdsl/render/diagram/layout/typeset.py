"""Measuring lines of text, and wrapping them to fit a given width."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from netdsl.render import fonts
from netdsl.render.notation import formula
from netdsl.render.scene import Face, Line, TextRun

LEADING = 1.2
_LONGEST = 2_000  # characters, far more than any room holds
PADDING = 9 + 3j  # round the text of a label, both sides together


def extent(lines: Sequence[Line], size: float, face: Face) -> complex:
    """The width and height of lines set under one another."""
    widest = max((fonts.width(line, size, face) for line in lines), default=0.0)
    return complex(widest, sum(height(line, size) for line in lines))


def height(line: Line, size: float) -> float:
    return LEADING * size + 4 * any(run.of for run in line)


def largest(extents: Iterable[complex]) -> complex:
    """The least room that holds each of these."""
    sizes = [0j, *extents]
    return complex(max(size.real for size in sizes), max(size.imag for size in sizes))


def longest_word(line: Line, size: float, face: Face) -> float:
    words = (replace(run, text=word) for run in line for word in re.findall(r"[^ _/-]*[_/-]?", run.text))
    return max(fonts.width((word,), size, face) for word in words)


@lru_cache(maxsize=1024)  # each attempt at a layout asks again
def wrapped(
    line: Line, room: float, size: float, face: Face, most: int, keep_end: bool = False
) -> Sequence[Line]:
    """At most `most` rows. What is too long loses its end or, with `keep_end`, its middle."""
    if fonts.width(line, size, face) <= room:
        return [line] if line else []
    letters = [letter for run in line for letter in _letters(run)]
    ending = letters[-_LONGEST:]
    letters = letters[:_LONGEST]
    rows: list[Line] = []
    while letters and len(rows) < most - 1:
        end = _break(letters, _fitting(letters, room, size, face))
        rows.append(_joined(letters[:end]))
        letters = letters[end:]
        while letters and letters[0].text == " ":
            del letters[0]
    if _fitting(letters, room, size, face) == len(letters):
        return [*rows, _joined(letters)] if letters else rows
    dots = formula("…")
    room -= fonts.width(dots, size, face)
    if not keep_end:
        return [*rows, _joined(letters[: _fitting(letters, room, size, face)]) + dots]
    tail = ending[-_fitting(ending[::-1], room, size, face) :]
    start = next((place for place, letter in enumerate(tail) if _is_operator(tail, place)), 0)
    return [*rows, dots + _joined(tail[start:])]


def _letters(run: TextRun) -> list[TextRun]:
    """A name's subscript stays with its last letter."""
    return [*(TextRun(run.kind, letter) for letter in run.text[:-1]), replace(run, text=run.text[-1:])]


def _joined(letters: list[TextRun]) -> Line:
    while len(letters) > 1 and letters[-1].text == " ":
        letters = letters[:-1]
    runs: list[TextRun] = []
    for kind, group in groupby(letters, key=lambda letter: letter.kind):
        for letter in group:
            if runs and runs[-1].kind == kind and not (runs[-1].index or runs[-1].of):
                runs[-1] = replace(letter, text=runs[-1].text + letter.text)
            else:
                runs.append(letter)
    return tuple(runs)


def _fitting(letters: list[TextRun], room: float, size: float, face: Face) -> int:
    """How many of the first letters fit; at least one."""
    counts = range(1, len(letters) + 1)
    fitting = bisect(counts, room, key=lambda count: fonts.width(_joined(letters[:count]), size, face))
    return max(fitting, bool(letters))


def _is_operator(letters: list[TextRun], place: int) -> bool:
    return "".join(letter.text for letter in letters[place : place + 3]) in (" + ", " − ", " = ")


def _break(letters: list[TextRun], fitting: int) -> int:
    """Before an operator, else between words, else wherever the row is full."""
    if fitting == len(letters):
        return fitting
    places = range(fitting, 0, -1)
    operators = (place for place in places[: fitting // 2] if _is_operator(letters, place))
    spaces = (place for place in places if letters[place].text == " " or letters[place - 1].text in "_-/")
    return next(operators, 0) or next(spaces, fitting)


def face_of(line: Line) -> Face:
    """Numbers on labels are sans; symbols are mathematics."""
    return "serif" if any(run.of for run in line) else "sans"


def label_size(line: Line, size: float) -> complex:
    return extent([line], size, face_of(line)) + PADDING if line else 0j
