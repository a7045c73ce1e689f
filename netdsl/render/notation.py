"""Names, words and numbers as lines of a Scene. Lines join with `+`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from netdsl.errors import PictureError
from netdsl.network.graph import split_name
from netdsl.render.scene import Line, TextRun
from netdsl.rounding import formatted
from netdsl.style import localized, separator

_NUMBERED = re.compile(r"(.*?[^0-9_])_?([0-9]+)")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(text: str) -> Line:
    """A user's words."""
    return (TextRun("text", _paintable(text)),) if text else ()


def formula(text: str) -> Line:
    """Numbers, operators and upright words."""
    return (TextRun("formula", _paintable(text)),) if text else ()


def name(neuron: str) -> Line:
    """A name as the blackboard has it: `x1` and `x[1]` are x₁."""
    stem, index = split_name(_paintable(neuron))
    if not index and (match := _NUMBERED.fullmatch(stem)):
        return (TextRun("name", match[1], match[2]),)
    return (TextRun("name", stem, ",".join(map(str, index))),)


def variable(letter: str, *indices: Line) -> Line:
    """A quantity's letter, as the notation has it, with these for its subscript."""
    return (TextRun("name", _paintable(letter), of=tuple(run for index in indices for run in index)),)


def symbol(letter: str, *neurons: str) -> Line:
    """A letter with neurons for its subscript: `symbol("w", "y", "x1")` is the weight from x₁ to y."""
    return variable(letter, *map(name, neurons))


def marked(text: str | Line) -> Line:
    """A formula with names between backticks: "`net` = 0.5 · `x1`". "`w y x1`" is a `symbol`."""
    if not isinstance(text, str):
        return text
    line: Line = ()
    for position, part in enumerate(text.split("`")):
        words = part.split()
        if position % 2 == 0 or not words:
            line += formula(part)
        else:
            line += symbol(*words) if len(words) > 1 else name(words[0])
    return line


def worded(parts: Iterable[str | Line]) -> Line:
    """From the pieces that `say_parts` gives."""
    return tuple(run for part in parts for run in (formula(part) if isinstance(part, str) else part))


def joined(parts: Iterable[Line]) -> Line:
    """With commas between them, or semicolons where numbers have commas."""
    return tuple(run for part in parts for run in formula(separator()) + part)[1:]


def _paintable(text: str) -> str:
    text = re.sub(r"[\t-\r\x85\u2028\u2029]", " ", text)
    for character in text:
        if unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff":
            raise PictureError(
                f"the text {text!r} holds the control character U+{ord(character):04X}",
                fix="remove that character from the name, label, caption or title",
            )
    return text


def raised(power: int) -> str:
    return str(power).translate(_RAISED)


def number_text(value: float, digits: int = 3) -> str:
    """A lone number, to so many significant digits; with a power of ten where zeros are hard to count."""
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        text = formatted(value, ",.0f" if abs(value) >= 10**digits - 0.5 else f"z.{digits}g")
    else:
        factor, _, power = formatted(value, f".{digits - 1}e").partition("e")
        text = f"{float(factor):g}·10{raised(int(power))}".removeprefix("1·") if power else factor
    return localized(text).replace("-", "−")


def _decimals(value: float) -> int | None:
    """How many it takes to write a number in full, if no more than four."""
    return next((n for n in range(5) if math.isclose(value, round(value, n), rel_tol=1e-13)), None)


@dataclass(frozen=True)
class Digits:
    """How numbers that stand side by side are written. One of up to four decimals is never rounded."""

    least: int = 0
    most: int = 2

    @classmethod
    def suiting(cls, numbers: Iterable[float], most: int | None = None) -> "Digits":
        """Short numbers appear in full and alike; others get two decimals, or more if all are tiny."""
        values = [value for value in numbers if math.isfinite(value)]
        if None not in (needed := set(map(_decimals, values))):
            decimals = max(filter(None, needed), default=0)
            return cls(min(decimals, 2), decimals)
        if most is not None:
            return cls(min(most, 2), most)
        largest = max(map(abs, values))
        decimals = 2 if largest >= 0.1 else 3 if largest >= 0.01 else 4
        return cls(decimals, decimals)

    def __call__(self, value: float, signed: bool = False) -> str:
        size = abs(value)
        if not math.isfinite(value):
            text = "∞" if math.isinf(value) else "NaN"
        elif size < 1e9 and (decimals := _decimals(size)) is not None:
            text = f"{size:.{max(decimals, self.least if size < 100 else 0)}f}"
        elif size >= 1e6:
            text = formatted(size, ".1e").replace("e+0", "e").replace("e+", "e")
        else:
            text = formatted(size, f".{self.most}f")
            shortest = len(f"{size:.{self.least if size < 100 else 0}f}")
            if size >= 100 and self.least == self.most and round(size, self.most) != size:
                text = formatted(size, ".0f")
            elif "." in text:
                text = (text[:shortest] + text[shortest:].rstrip("0")).rstrip(".")
        if not text.strip("0."):
            return localized(text)
        return localized("−" + text if value < 0 else "+" + text if signed else text)
