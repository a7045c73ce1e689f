"""Formulas as trees, read from the linear text in which traces write them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from netdsl.render import notation


@dataclass(frozen=True)
class MathToken:
    kind: Literal["number", "name", "function", "operator", "sign"]
    text: str


@dataclass(frozen=True)
class Scripted:
    base: "Formula"
    below: "Formula" = ()
    above: "Formula" = ()


@dataclass(frozen=True)
class Fraction:
    top: "Formula"
    bottom: "Formula"


@dataclass(frozen=True)
class Enclosed:
    mark: Literal["(", "|", "√"]
    body: "Formula"


Formula = tuple[MathToken | Scripted | Fraction | Enclosed, ...]

_TOKEN = re.compile(
    r"(?P<field>\{\w+\})"
    r"|(?P<number>[0-9]+(?:[.,][0-9]+)?)(?:e(?P<power>[-−]?[0-9]+))?"
    r"|(?P<name>∂?(?:(?![²½Σ])[^\W\d_]|[\u0300-\u036f])+)(?P<call>(?=\())?"
    r"|(?P<operator>\S)"
)
_UNBROKEN = 36  # characters; a fraction, root or power cannot be broken, so a longer one stays on the line


def neuron_name(name: str) -> Formula:
    """As the diagram has it: `x1` and `x[1]` are x₁."""
    if name.isdecimal():
        return (MathToken("number", name),)
    (run,) = notation.name(name)
    return indexed((MathToken("name", run.text),), (MathToken("name", run.index),) if run.index else ())


def indexed(formula: Formula, index: Formula) -> Formula:
    """With a subscript on its last letter."""
    *start, last = formula
    if not index:
        return formula
    if isinstance(last, Fraction):
        return (*start, Fraction(last.top, indexed(last.bottom, index)))
    if isinstance(last, Scripted) and not last.below:
        return (*start, replace(last, below=index))
    return (*start, Scripted((last,), index))


def read(text: str, fields: Mapping[str, Formula] | None = None) -> Formula:
    """`1/(1 + e^(−0.3))`. `_` starts a subscript, and `{name}` stands for one of the `fields`."""
    return _Reader(text, fields or {}).until("")


def length(formula: Formula) -> int:
    """About how many characters wide it is."""
    return sum(map(_length, formula))


def _length(part: MathToken | Scripted | Fraction | Enclosed) -> int:
    match part:
        case MathToken(_, text):
            return len(text)
        case Scripted(base, below, above):
            return length(base) + max(length(below), length(above))
        case Fraction(top, bottom):
            return max(length(top), length(bottom))
        case Enclosed(_, body):
            return length(body) + 2


def is_tall(formula: Formula) -> bool:
    return any(
        isinstance(part, Fraction) or (isinstance(part, Enclosed) and is_tall(part.body)) for part in formula
    )


def _unbracketed(formula: Formula) -> Formula:
    match formula:
        case (Enclosed("(", body),):
            return body
    return formula


class _Reader:
    def __init__(self, text: str, fields: Mapping[str, Formula]) -> None:
        self._tokens, self._fields = list(_TOKEN.finditer(text))[::-1], fields

    def _takes(self, mark: str) -> bool:
        if self._tokens and self._tokens[-1][0] == mark:
            self._tokens.pop()
            return True
        return False

    def until(self, end: str) -> Formula:
        formula: Formula = ()
        while self._tokens and not self._takes(end):
            factor = self._factor()
            while self._takes("/"):
                divisor = self._factor()
                if max(length(factor), length(divisor)) > _UNBROKEN:
                    factor = (*factor, MathToken("operator", "/"), *divisor)
                else:
                    factor = (Fraction(_unbracketed(factor), _unbracketed(divisor)),)
            opens = not formula or (isinstance(last := formula[-1], MathToken) and last.kind == "operator")
            formula += (
                (MathToken("sign", "−"),) if opens and factor == (MathToken("operator", "−"),) else factor
            )
        return formula

    def _factor(self) -> Formula:
        base = self._primary()
        while True:
            if self._takes("_"):
                base = indexed(base, self._primary())
            elif self._takes("²"):
                base = _raised(base, (MathToken("number", "2"),))
            elif self._takes("′"):
                base = _raised(base, (MathToken("sign", "′"),))
            elif self._takes("^"):
                power = self._primary()
                if length(power) > _UNBROKEN and base == (MathToken("name", "e"),):
                    base = (MathToken("function", "exp"), *power)
                else:
                    base = _raised(base, _unbracketed(power))
            else:
                return base

    def _primary(self) -> Formula:
        token = self._tokens.pop()
        if token["field"]:
            return self._fields[token[0][1:-1]]
        if token["power"]:
            return read(f"{token['number']}·10^({token['power'].replace('-', '−')})")
        if token["number"] or token[0] in "½…":
            return (MathToken("number", token[0]),)
        if token["name"]:
            if token["call"] is not None and len(token[0]) > 1:
                return (MathToken("function", token[0]), *self._primary())
            return (MathToken("name", token[0]),)
        if token[0] in "(|":
            return (Enclosed("(", self.until(")")) if token[0] == "(" else Enclosed("|", self.until("|")),)
        if token[0] == "√":
            body = self._primary()
            return (
                (MathToken("sign", "√"), *body)
                if length(body) > _UNBROKEN
                else (Enclosed("√", _unbracketed(body)),)
            )
        return (MathToken("operator", token[0]),)


def _raised(base: Formula, power: Formula) -> Formula:
    *start, last = base
    if isinstance(last, Scripted) and not last.above:
        return (*start, replace(last, above=power))
    return (*start, Scripted((last,), (), power))
