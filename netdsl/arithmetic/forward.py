"""One pattern's way forward: each neuron's net and output, and the error."""

import math
from collections.abc import Iterable, Mapping
from functools import reduce

from netdsl.arithmetic.ledger import Ledger
from netdsl.arithmetic.sharing import Use
from netdsl.arithmetic.symbols import letters, neuron_symbol
from netdsl.arithmetic.worked import Row, Section, Worked, decisive, stated, worked
from netdsl.arrays import Floats
from netdsl.engine.circuit import Circuit, is_radial
from netdsl.engine.expansion import expansion_of
from netdsl.engine.trace import Pass
from netdsl.network import kinds
from netdsl.network.error_functions import ERROR_FUNCTIONS, WorkedOutput
from netdsl.style import any_of, say
from netdsl.terms import ONE, ZERO, Constant, Largest, Number, Sum, Term, call, claim, exp, square, times

_VETO_LEVEL = Constant(kinds.VETO_LEVEL)
_LARGE_NET = 20.0  # beyond this, softmax is worked with the largest net taken off


def targets_by_neuron(circuit: Circuit, targets: Floats) -> dict[int, Number]:
    """Without those that are absent."""
    pairs = zip(circuit.outputs.tolist(), targets.tolist(), strict=False)
    return {n: Number.given(y) for n, y in pairs if not math.isnan(y)}


class Forward:
    """`out`, `net` and `target` hold the numbers by neuron, for the lines that follow.

    Links carry what is `sent`, which only dropout makes differ from `out`. Delayed ones carry `previous`:
    what was sent in the tick before, which need not be given if that tick is not on the page.
    """

    def __init__(
        self,
        ledger: Ledger,
        one: Pass,
        inputs: list[Number] | None = None,
        previous: Mapping[int, Number] | None = None,
    ) -> None:
        self.ledger, self.circuit, self.one = ledger, ledger.circuit, one
        circuit = self.circuit
        self.out = dict(enumerate(inputs or (Number.given(self._o(n)) for n in range(circuit.inputs))))
        self.sent = dict(self.out)
        self.previous = {
            n: previous[n] if previous else Number.given(one.previous[n])
            for n in (expansion_of(circuit).remembered.tolist() if one.previous.size else ())
        }
        self.net: dict[int, Number] = {}
        self.target = targets_by_neuron(circuit, one.target)
        self.frequency = None if one.frequency == 1 else Number.given(one.frequency)
        self.silent: set[int] = set()
        self.rows: list[Row] = []
        self._go_through()

    def _go_through(self) -> None:
        for n in range(self.circuit.inputs):
            if steps := self._send(n):
                self.rows.append(self.row(n, steps))
        for block in self.circuit.blocks:
            self._work(block)

    def _work(self, block: range) -> None:
        kind = self.circuit.kind[block.start]
        if kind == kinds.SOFTMAX:
            self._softmax(block)
        elif kind == kinds.WINNER:
            self._compete(block)
        else:
            for n in block:
                if self._is_silenced(n):
                    self._answer(n, [], None)
                elif kind == kinds.MAX:
                    self._answer(n, [], self._largest(n))
                else:
                    self._answer(n, [self._net(n)], self._output(n))

    @property
    def sections(self) -> list[Section]:
        return [Section("forward", say("Forward"), "", self.rows)]

    def links(self, n: int) -> range:
        return range(self.circuit.start[n], self.circuit.start[n + 1])

    def carried(self, link: int) -> Number:
        return (self.previous if self.circuit.delayed[link] else self.sent)[int(self.circuit.source[link])]

    def x(self, use: Use) -> Number:
        """What the value is multiplied by there."""
        return ONE if use.link is None else self.carried(use.link)

    def may_drop(self, n: int) -> bool:
        return bool(self.one.dropout.size and self.circuit.dropout[n])

    def is_dropped(self, n: int) -> bool:
        return self.may_drop(n) and not self.one.dropout[n]

    def kept(self, n: int, term: Term) -> Term:
        """Of a neuron that has not dropped out, both what it sends and the blame that it gets."""
        return term / (ONE - Constant(self.circuit.dropout[n])) if self.may_drop(n) else term

    def _o(self, n: int) -> float:
        return float(self.one.undropped[n] if self.may_drop(n) else self.one.out[n])

    def _send(self, n: int) -> list[Worked]:
        steps = []
        if self.is_dropped(n):
            steps = [stated("sent", 0, remark=say("dropped out"))]
        elif self.may_drop(n):
            steps = [worked("sent", self.kept(n, self.out[n]), self.one.out[n])]
        self.sent[n] = steps[0].result if steps else self.out[n]
        return steps

    def largest_link(self, n: int) -> int | None:
        """Into a `max` neuron: the first of those that carry the most."""
        return max(self.links(n), key=lambda link: self.carried(link).exact, default=None)

    def _largest(self, n: int) -> Worked:
        arriving = [self.carried(link) for link in self.links(n)] or [ZERO]
        step = worked("o", Largest(arriving) if arriving[1:] else arriving[0], self._o(n))
        self.net[n] = step.result
        return step

    def product(self, link: int) -> Term:
        """w·x"""
        return self.ledger.of_link(link) * self.carried(link)

    def _pulse(self, link: int) -> Term:
        return times(self.ledger.of_link(link), self.carried(link))

    def _squared_gap(self, link: int) -> Term:
        return square(self.carried(link) - self.ledger.of_link(link))

    def against_target(self, n: int) -> WorkedOutput:
        gain = Constant(self.circuit.kinds[n].gain(self.circuit.option[n]))
        return WorkedOutput(None if n in self.silent else self.net[n], self.out[n], self.target[n], gain)

    def row(self, n: int, steps: list[Worked], remark: str = "") -> Row:
        return Row(neuron_symbol(self.circuit, n), steps, remark, neuron=n)

    def weighted(self, term: Term) -> Term:
        """As often as the pattern counts."""
        return self.frequency * term if self.frequency else term

    def squared_distance(self, n: int) -> Term:
        return Sum(map(self._squared_gap, self.links(n)))

    def _net(self, n: int) -> Worked:
        circuit, ledger, kind, net = self.circuit, self.ledger, self.circuit.kind[n], self.one.net[n]
        if is_radial(circuit.nodes[n]):
            step = worked("net", Sum(ledger.terms(n, self.links(n), self._squared_gap)), net)
        elif kind == kinds.MCP:
            lines = ledger.terms(n, self.links(n), self._pulse)
            step = worked("count", Sum(lines), net - ledger.values[circuit.parameters.of_neuron[n]])
        else:
            own = [] if kind == kinds.WINNER else [ledger.offset(circuit.parameters.of_neuron[n])]
            formula = Sum([*ledger.terms(n, self.links(n), self.product), *own])
            if kind in (kinds.STEP, kinds.SIGN):
                step = self._gated_net(n, formula)
            else:
                step = (decisive if circuit.kinds[n].kinked and net > 0 else worked)("net", formula, net)
        self.net[n] = step.result
        return step

    def _gated_net(self, n: int, formula: Term) -> Worked:
        """On the side of the threshold that 0 belongs to, rounding dust counts as 0."""
        net, fires, strict = self.one.net[n], self._o(n) == 1, bool(self.circuit.option[n])
        if fires == strict:
            return decisive("net", formula, net)
        return worked("net", formula, max(net, 0) if fires else min(net, 0))

    def _output(self, n: int) -> Worked:
        circuit, kind, net, o = self.circuit, self.circuit.kind[n], self.net[n], self._o(n)
        if kind in (kinds.MCP, kinds.STEP, kinds.SIGN):
            fires, rests = (">", "≤") if circuit.option[n] else ("≥", "<")
            bound = self.ledger.of_neuron(n) if kind == kinds.MCP else ZERO
            if kind == kinds.MCP and not self.ledger.is_threshold(circuit.parameters.of_neuron[n]):
                return stated("o", o, claim(net + bound, fires if o == 1 else rests, ZERO))
            return stated("o", o, claim(net, fires if o == 1 else rests, bound))
        if isinstance(function := circuit.kinds[n], kinds.Pointwise):
            formula = function.worked_output(net, Constant(circuit.option[n]))
            return Worked("o", None, net) if formula is net else worked("o", formula, o)
        return worked("o", exp(-net / square(self.ledger.of_neuron(n))), o)

    def _vetoers(self, n: int) -> list[int]:
        vetoer, vetoed = self.circuit.vetoes.T
        return vetoer[slice(*vetoed.searchsorted([n, n + 1]))].tolist()

    def _vetoer(self, n: int) -> int | None:
        return next(
            (v for v in self._vetoers(n) if kinds.reaches(self.sent[v].exact, kinds.VETO_LEVEL, 1)), None
        )

    def _is_silenced(self, n: int) -> bool:
        return bool(self.circuit.silenced[n]) or self._vetoer(n) is not None

    def _answer(self, n: int, steps: list[Worked], output: Worked | None) -> None:
        """Finish the row of neuron n. Without an output of its own, it is silent."""
        vetoer, remark = self._vetoer(n), ""
        if vetoer is not None:
            why = say("vetoed by {neuron}", neuron=neuron_symbol(self.circuit, vetoer))
            output = stated("o", 0, claim(self.sent[vetoer], "≥", _VETO_LEVEL), why)
        elif self.circuit.silenced[n] or output is None:
            output = stated("o", 0, remark=say("silenced"))
        elif self._vetoers(n):
            first, *others = (str(neuron_symbol(self.circuit, v)) for v in self._vetoers(n))
            vetoers = reduce(lambda some, other: any_of([some, other]), others, first)
            remark = say("no veto from {neurons}", neurons=vetoers)
        if self._is_silenced(n):
            self.silent.add(n)
        self.out[n] = output.result
        self.rows.append(self.row(n, [*steps, output, *self._send(n)], remark))

    def _softmax(self, pool: range) -> None:
        for n in pool:
            if self.circuit.silenced[n]:
                self._answer(n, [], None)
        if sharing := [n for n in pool if not self.circuit.silenced[n]]:
            self._share_out(sharing)

    def _share_out(self, pool: list[int]) -> None:
        self.rows += [self.row(n, [self._net(n)]) for n in pool]
        largest = max((self.net[n] for n in pool), key=lambda net: net.exact)
        shifted = abs(largest.exact) > _LARGE_NET
        powers = {n: exp(self.net[n] - largest if shifted else self.net[n]) for n in pool}
        remark = say("the largest {net} is taken off each", **letters()) if shifted else ""
        total = worked("S", Sum(powers.values()), remark=remark)
        self.rows.append(Row(None, [total]))
        for n in pool:
            self._answer(n, [], worked("o", powers[n] / total.result, self.one.out[n]))

    def _compete(self, pool: range) -> None:
        self.rows += [self.row(n, [self._net(n)]) for n in pool]
        by_distance, out = is_radial(self.circuit.nodes[pool[0]]), self.one.out
        losers = [self.net[n] for n in pool if not out[n] and not self.circuit.silenced[n]]
        rival = (min if by_distance else max)(losers, key=lambda net: net.exact, default=None)
        for n in pool:
            self.out[n] = self.sent[n] = ZERO
            if out[n] and rival:
                reason = claim(self.net[n], "<" if by_distance else ">", rival)
                best = say("the nearest wins") if by_distance else say("the largest {net} wins", **letters())
                if reason.exact and (self.net[n] - rival).exact:
                    self._answer(n, [], stated("o", 1, reason, best))
                else:
                    self._answer(n, [], stated("o", 1, remark=say("a tie goes to the first")))
            elif out[n] or self.circuit.silenced[n]:
                self._answer(n, [], stated("o", 1))
        if losers:
            self.rows.append(Row(None, [stated("o", 0, remark=say("all the others"))]))

    def error(self) -> Worked:
        """E of this pattern."""
        functions, terms = self.circuit.error_functions, []
        for function in ERROR_FUNCTIONS:
            if outputs := [self.against_target(n) for n in self.target if functions[n] is function]:
                terms += function.worked_loss(outputs)
        return worked("E", self.weighted(Sum(terms)))

    def distance(self) -> Worked:
        """From the pattern to its winner; with several, their mean."""
        circuit = self.circuit
        winners = [n for n in self.net if circuit.kind[n] == kinds.WINNER and self.one.out[n]]
        total = Sum(
            call("√", self.net[n] if is_radial(circuit.nodes[n]) else self.squared_distance(n))
            for n in winners
        )
        return worked("distance", total / Constant(len(winners)) if len(winners) > 1 else total)


def forwards_of(ledger: Ledger, passes: Iterable[Pass], way: type[Forward] = Forward) -> list[Forward]:
    """A tick goes on with the very numbers of the one before."""
    forwards: list[Forward] = []
    for one in passes:
        follows = one.tick and forwards and forwards[-1].one.pattern == one.pattern - 1
        forwards.append(way(ledger, one, previous=forwards[-1].sent if follows else None))
    return forwards
