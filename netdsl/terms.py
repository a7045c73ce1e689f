"""Formulas with their numbers filled in. A formula knows how it reads, and what a pencil makes of it."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy

from netdsl.rounding import order_of, rounded
from netdsl.style import language, notation, say, separated

SUM, PRODUCT, POWER, ATOM = range(4)  # how tightly a formula binds
_NOISE = 1e-14  # a sum that is this small a share of its terms is 0 but for rounding
_FAR = 20.0  # from here on ln(1 + e^−x) is e^−x, to nine digits
_NUDGE = 1e-8  # to find a slope
_SHORT = 1e-12  # a number this near to its rounded form needs no trailing zeros


class Term:
    """`exact` comes from the numbers as the engine has them, `by_hand` from the numbers as shown."""

    exact: float
    binding = ATOM
    parts: Sequence["Term"] = ()

    def _evaluated(self, value_of: Callable[["Number"], float]) -> float:
        raise NotImplementedError

    def by_hand(self) -> float:
        return self._evaluated(Number.by_hand)

    def slope(self, by: "Number") -> float:
        """How strongly it depends on one of its numbers."""
        nudged = self._evaluated(lambda number: number.exact + _NUDGE if number is by else number.exact)
        return (nudged - self._evaluated(lambda number: number.exact)) / _NUDGE

    def sharpen(self) -> bool:
        """Give another digit to the numbers whose rounding does most harm. False if none has one left."""
        harms = self._harms()
        worst = max(harms, default=0.0)
        guilty = [part for part, harm in zip(self.parts, harms, strict=True) if harm >= worst / 2]
        return bool(sum(part.sharpen() for part in guilty) or sum(part.sharpen() for part in self.parts))

    def _harms(self) -> list[float]:
        return [abs(part.by_hand() - part.exact) for part in self.parts]

    def numbers(self) -> Iterator["Number"]:
        for part in self.parts:
            yield from part.numbers()

    def abridged(self, most: int) -> "Term":
        """With dots in the middle of every sum, or list, of more than `most` terms."""
        short = copy(self)
        short.parts = [part.abridged(most) for part in self._kept(most)]
        return short

    def _kept(self, most: int) -> Sequence["Term"]:
        return self.parts

    def operand(self, binding: int, signed: bool = False) -> str:
        """In brackets, unless it binds this tightly; `signed` allows a minus in front."""
        text = str(self)
        return f"({text})" if self.binding < binding or (text[0] == "−" and not signed) else text

    def __add__(self, other: "Term") -> "Term":
        return Sum([self, other])

    def __sub__(self, other: "Term") -> "Term":
        return Sum([self, Subtracted(other)])

    def __mul__(self, other: "Term") -> "Term":
        return Operation(_times, operator.mul, self, other, binding=PRODUCT)

    def __truediv__(self, other: "Term") -> "Term":
        return Operation(_over, operator.truediv, self, other, binding=PRODUCT)

    def __neg__(self) -> "Term":
        return Operation(_negated, operator.neg, self, binding=PRODUCT)


class Number(Term):
    """Shown to the notation's `digits` or four decimals (more if tiny), until `sharpen` asks for more."""

    def __init__(self, value: float, places: int | None = None) -> None:
        self.exact = float(value) + 0.0
        self.places = self._usual_places() if places is None else places

    def _usual_places(self) -> int:
        order, digits = order_of(self.exact), notation().digits
        if digits is None:
            return 2 - order if order < -3 else min(4, 6 - order)
        return min(digits, 14 - order) if rounded(self.exact, digits) else max(digits, 1 - order)

    @classmethod
    def given(cls, value: float) -> "Number":
        """In full if it is short enough to have been typed."""
        number = cls(value)
        if float(f"{value:.6g}") == value:
            number.places = max(number.places, 5 - order_of(value))
        return number

    def _evaluated(self, value_of: Callable[["Number"], float]) -> float:
        return value_of(self)

    def by_hand(self) -> float:
        return rounded(self.exact, self.places)

    @property
    def is_half(self) -> bool:
        """Whether it lies midway between two numbers with its digits."""
        miss = abs(self.by_hand() - self.exact)
        return miss > 0 and math.isclose(miss, 0.5 * 10.0**-self.places, rel_tol=1e-6)

    def sharpen(self) -> bool:
        if self.by_hand() == self.exact or self.places + order_of(self.exact) >= 16:
            return False
        self.places += 1
        return True

    def numbers(self) -> Iterator["Number"]:
        yield self

    def __str__(self) -> str:
        shown = self.by_hand()
        size = abs(shown)
        if not math.isfinite(size):
            return say("overflow")
        if size == 0 or 1e-5 <= size < 1e7:
            digits, power = f"{size:.{max(self.places, 0)}f}", ""
        else:
            order = int(f"{size:.16e}".partition("e")[2])
            digits, _, power = f"{size:.{max(self.places + order, 0)}e}".partition("e")
            power = f"e{int(power)}"
        if abs(shown - self.exact) <= _SHORT * size and "." in digits:
            digits = repr(size).removesuffix(".0") if size >= 1e-4 and not power else digits.rstrip("0")
        sign = "−" if shown < 0 else ""
        return sign + digits.rstrip(".").replace(".", language().decimal_mark) + power


class Constant(Number):
    """An option's value, or a number of the formula itself: always in full."""

    def __init__(self, value: float, text: str | None = None) -> None:
        self.exact, self.places = float(value) + 0.0, 400
        self._text = text or f"{self.exact!r}".removesuffix(".0").replace("e-0", "e-").replace("e+", "e")

    def __str__(self) -> str:
        text = self._text.replace(".", language().decimal_mark)
        return "−" + text[1:] if text[0] == "-" else text


class Sum(Term):
    def __init__(self, parts: Iterable[Term]) -> None:
        self.parts = list(parts) or [ZERO]
        self.binding = SUM if len(self.parts) > 1 else self.parts[0].binding
        total, size = sum(part.exact for part in self.parts), sum(abs(part.exact) for part in self.parts)
        self.exact = 0.0 if abs(total) <= _NOISE * size < math.inf else total

    def _evaluated(self, value_of: Callable[[Number], float]) -> float:
        return sum(part._evaluated(value_of) for part in self.parts)

    def _kept(self, most: int) -> Sequence[Term]:
        if len(self.parts) <= most:
            return self.parts
        return [*self.parts[: most - 2], OMITTED, *([] if self.parts[-1] is OMITTED else self.parts[-1:])]

    def __str__(self) -> str:
        first, *others = map(str, self.parts)
        return first + "".join(f" − {text[1:]}" if text[0] == "−" else f" + {text}" for text in others)


class Operation(Term):
    def __init__(
        self, write: Callable[..., str], work: Callable[..., float], *parts: Term, binding: int = ATOM
    ) -> None:
        self._write, self._work, self.parts, self.binding = write, work, parts, binding
        self.exact = self._result([part.exact for part in parts])

    def _result(self, operands: list[float]) -> float:
        try:
            return self._work(*operands)
        except (ArithmeticError, ValueError):
            return math.inf

    def _evaluated(self, value_of: Callable[[Number], float]) -> float:
        return self._result([part._evaluated(value_of) for part in self.parts])

    def _harms(self) -> list[float]:
        exact = [part.exact for part in self.parts]
        return [
            abs(self._result([*exact[:k], part.by_hand(), *exact[k + 1 :]]) - self.exact)
            for k, part in enumerate(self.parts)
        ]

    def __str__(self) -> str:
        return self._write(*self.parts)


class Subtracted(Operation):
    """A later term of a sum. It keeps its own sign in sight: 1 − (−0.5)."""

    def __init__(self, part: Term) -> None:
        super().__init__(lambda term: "−" + term.operand(PRODUCT), operator.neg, part, binding=PRODUCT)


class Largest(Operation):
    """Of any number of terms. Abridged, it keeps the largest in sight."""

    def __init__(self, parts: Sequence[Term]) -> None:
        super().__init__(lambda *parts: f"max({separated(map(str, parts))})", max, *parts)

    def _kept(self, most: int) -> Sequence[Term]:
        if len(self.parts) <= most:
            return self.parts
        first, largest = self.parts[: most - 2], max(self.parts, key=lambda part: part.exact)
        return [*first, OMITTED] if largest in first else [*first, OMITTED, largest, OMITTED]


def _times(a: Term, b: Term) -> str:
    return f"{a.operand(PRODUCT, signed=True)}·{b.operand(PRODUCT)}"


def _over(a: Term, b: Term) -> str:
    return f"{a.operand(PRODUCT, signed=True)}/{b.operand(POWER)}"


def _negated(a: Term) -> str:
    text = a.operand(PRODUCT, signed=True)
    return text[1:] if text[0] == "−" else "−" + text


def square(a: Term) -> Term:
    return Operation(lambda a: f"{a.operand(ATOM)}²", lambda x: x * x, a, binding=POWER)


def power(a: Term, b: Term) -> Term:
    return Operation(lambda a, b: f"{a.operand(ATOM)}^{b.operand(ATOM)}", operator.pow, a, b, binding=POWER)


def exp(a: Term) -> Term:
    return Operation(lambda a: f"e^({a})", math.exp, a, binding=POWER)


def size_of(a: Term) -> Term:
    return Operation(lambda a: f"|{a}|", abs, a)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "ln": math.log,
    "√": math.sqrt,
    "min": min,
    "max": max,
    "sign": lambda x: float(x > 0) - float(x < 0),
}
_RELATIONS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}


def call(function: str, *parts: Term) -> Term:
    return named(function, _FUNCTIONS[function], *parts)


def named(name: str, function: Callable[..., float], *parts: Term) -> Term:
    return Operation(lambda *parts: f"{name}({separated(map(str, parts))})", function, *parts)


def log_one_plus_exp(a: Term) -> Term:
    """ln(1 + e^a); far from 0, in a form that a calculator can work."""
    if abs(a.exact) < _FAR:
        return call("ln", ONE + exp(a))
    return a + exp(-a) if a.exact > 0 else exp(a)


def times(factor: Number, a: Term) -> Term:
    """A factor of 1 is left out."""
    return a if factor.exact == 1 else factor * a


def claim(a: Term, relation: str, b: Term) -> Term:
    """1 where it holds, else 0."""
    return Operation(lambda a, b: f"{a} {relation} {b}", _RELATIONS[relation], a, b, binding=SUM)


ZERO, ONE, TWO, HALF = Constant(0), Constant(1), Constant(2), Constant(0.5, "½")
OMITTED = Constant(math.nan, "…")  # terms that are left out, so that the line cannot be checked
