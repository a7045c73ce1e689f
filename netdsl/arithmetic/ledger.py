"""The network's values as numbers on a page, and what the reader has been told of them so far."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from netdsl.arithmetic.symbols import Symbol, as_written, parameter_symbol, symbol_in
from netdsl.arithmetic.worked import Section, Worked, steps_in, worked
from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit
from netdsl.terms import OMITTED, ZERO, Number, Subtracted, Term

Told = dict[Symbol, tuple[float, Number]]  # the engine's figure, and how it was last shown
Shown = Container[int] | None
_LONGEST = 100  # terms; far more than a slide has room for


class _Figure(NamedTuple):
    shown_as: Symbol
    parameter: int
    value: float
    number: Number


class Ledger:
    """For one update or one pattern. `told` is carried on from one to the next.

    Slides show the sums of a few neurons only. If these are given as `shown`, no others are worked out.
    """

    def __init__(
        self, circuit: Circuit, values: Floats, told: Told | None = None, shown: Shown = None
    ) -> None:
        self.circuit, self.values, self._told = circuit, values, {} if told is None else told
        self._shown = shown
        self._taken: dict[Symbol, _Figure] = {}
        self._found: Told = {}
        self._numbers: dict[int, Number] = {}

    def terms(self, n: int, links: Sequence[int], term: Callable[[int], Term]) -> list[Term]:
        """Of neuron n's sum over these links."""
        is_wanted = self._shown is None or n in self._shown or not links
        return list(map(term, links)) if is_wanted else [OMITTED]

    def outer_terms(self, parts: Sequence[int], term: Callable[[int], Term]) -> list[Term]:
        """Of a sum over the whole network. For slides, a long one lacks its middle."""
        if self._shown is None or len(parts) <= _LONGEST:
            return list(map(term, parts))
        return [*map(term, parts[:_LONGEST]), OMITTED, term(parts[-1])]

    def symbol(self, i: int) -> Symbol:
        return parameter_symbol(self.circuit, i)

    def is_threshold(self, i: int) -> bool:
        return self.symbol(i).letter == "θ"

    def number(self, i: int) -> Number:
        """Value i as the file has it: a weight, θ, a bias or σ."""
        if i not in self._numbers:
            symbol = self.symbol(i)
            self._numbers[i] = self._take(symbol, symbol, i, as_written(self.circuit, i, self.values[i]))
        return self._numbers[i]

    def of_link(self, link: int) -> Number:
        return self.number(int(self.circuit.parameters.of_link[link]))

    def of_neuron(self, n: int) -> Number:
        return self.number(int(self.circuit.parameters.of_neuron[n]))

    def weight(self, i: int) -> Term:
        """Value i as learning sees it."""
        return -self.number(i) if self.is_threshold(i) else self.number(i)

    def offset(self, i: int) -> Term:
        """A threshold or bias as the last term of net."""
        return Subtracted(self.number(i)) if self.is_threshold(i) else self.number(i)

    def earlier(self, letter: str, i: int, value: float) -> Number:
        """What a rule remembers about value i from the update before."""
        of = self.symbol(i).of
        shown_as = symbol_in(self.circuit, letter + "′", *of)
        return self._take(Symbol(letter, of), shown_as, i, value) if value else ZERO

    def remember(self, step: Worked, i: int, value: float) -> Worked:
        """`step` shows the engine's `value`, which a later update may use."""
        self._found[Symbol(step.name, self.symbol(i).of)] = value, step.result
        return step

    def moved(self, i: int, move: Number, value: float) -> Worked:
        """The line that takes value i to its new `value`."""
        old, value = self.number(i), as_written(self.circuit, i, value)
        formula = old - move if self.is_threshold(i) else old + move
        return self.remember(worked(self.symbol(i).letter, formula, value), i, value)

    def _take(self, key: Symbol, shown_as: Symbol, i: int, value: float) -> Number:
        if key not in self._taken:
            known, number = self._told.get(key, (None, ZERO))
            number = Number(number.exact, number.places) if known == value else Number.given(value)
            self._taken[key] = _Figure(shown_as, i, value, number)
        return self._taken[key].number

    def news(self, sections: list[Section]) -> Iterator[tuple[Symbol, Number]]:
        """The figures that these sections use, and the reader has not yet seen, or not to so many digits."""
        used = {number for step in steps_in(sections) for number in step.numbers()}
        neuron = self.circuit.parameters.neuron
        taken = sorted(self._taken.items(), key=lambda item: (neuron[item[1].parameter], item[1].parameter))
        for key, (symbol, _, value, number) in taken:
            known, shown = self._told.get(key, (None, ZERO))
            if number in used and (known != value or str(shown) != str(number)):
                self._told[key] = value, number
                yield symbol, number
        self._told |= self._found
