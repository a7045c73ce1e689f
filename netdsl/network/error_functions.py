"""The error functions: what an output adds to E, its derivative, and how traces write both."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np

from netdsl import terms
from netdsl.arrays import Floats
from netdsl.kernel import EXP_RANGE, Formulas, exp, kernel, log, log1p
from netdsl.network.kinds import KINDS, SOFTMAX, WINNER, Kind
from netdsl.terms import HALF, ONE, Constant, Number, Sum, Term

_LEAST = 1e-300  # keeps the logarithm finite where an output is 0
_SATURATED = 10.0  # log odds beyond which o has too few digits left to work E from


class WorkedOutput(NamedTuple):
    """An output and its target, as numbers in a trace."""

    net: Number | None  # None if it is silenced
    o: Number
    y: Number
    gain: Number


class ErrorFunction(Formulas):
    """Its methods are given an output o, the target y, and the `gain` of the neuron's kind."""

    name: ClassVar[str]
    by_net: ClassVar[bool] = False  # its derivative is ∂E/∂net, and not ∂E/∂o
    quadratic: ClassVar[bool] = False  # it is the sum of squares that linear methods solve for
    curved: ClassVar[bool] = True  # it has a `curvature_root`
    steepness: ClassVar[float] = 1  # the default rate is divided by this, or by the kind's if that is more

    def suits(self, kind: Kind) -> bool:
        return True

    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        raise NotImplementedError

    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        raise NotImplementedError

    def worked_loss(self, outputs: list[WorkedOutput]) -> list[Term]:
        """The terms that these outputs add to E."""
        raise NotImplementedError

    def worked_derivative(self, output: WorkedOutput) -> Term:
        return output.o - output.y

    def curvature_root(self, o: Floats, own: Floats, pool: Floats) -> Floats:
        """The o − y, as [output, pattern], whose gradient g makes g·gᵀ this output's part of the Hessian.

        `own` is 1 in this output's row, and `pool` holds the outputs of its block; both are 0 elsewhere.
        """
        raise NotImplementedError


class Squared(ErrorFunction):
    """E = ½·Σ (o − y)²"""

    name = "squared"
    quadratic = True

    @kernel
    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        return 0.5 * (o - y) * (o - y)

    @kernel
    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        return o - y

    def worked_loss(self, outputs: list[WorkedOutput]) -> list[Term]:
        return [HALF * Sum(terms.square(one.o - one.y) for one in outputs)]

    def curvature_root(self, o: Floats, own: Floats, pool: Floats) -> Floats:
        return own


class CrossEntropy(ErrorFunction):
    """E = −Σ y·ln o, over outputs that share the whole."""

    name = "cross_entropy"
    by_net = True

    def suits(self, kind: Kind) -> bool:
        return kind.code == SOFTMAX

    @kernel
    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        return -y * log(o + _LEAST) if y != 0.0 else 0.0

    @kernel
    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        return o - y

    def worked_loss(self, outputs: list[WorkedOutput]) -> list[Term]:
        return [-one.y * _worked_logarithm(one.o) for one in outputs if one.y.exact]

    def curvature_root(self, o: Floats, own: Floats, pool: Floats) -> Floats:
        return np.sqrt(o) * (own - pool)  # it curves by Σ o·(∂ln o)·(∂ln o)ᵀ


class BinaryCrossEntropy(ErrorFunction):
    """E = −Σ (y·ln o + (1 − y)·ln(1 − o)). It is worked out from the log odds z, and so stays finite."""

    name = "cross_entropy"
    by_net = True
    steepness = 4

    def suits(self, kind: Kind) -> bool:
        return kind.log_odds

    @kernel
    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        z = gain * net
        if o == 0.0 and z >= -EXP_RANGE:  # silenced or vetoed, whatever its net
            return -y * math.log(_LEAST)
        return ((1.0 - y) * z if z > 0.0 else -y * z) + log1p(exp(-abs(z)))

    @kernel
    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        return gain * (o - y)

    def worked_loss(self, outputs: list[WorkedOutput]) -> list[Term]:
        return [term for one in outputs for term in self._worked(*one)]

    def _worked(self, net: Number | None, o: Number, y: Number, gain: Number) -> list[Term]:
        if net is not None and abs((z := terms.times(gain, net)).exact) > _SATURATED:
            yes, no = y * terms.log_one_plus_exp(-z), (ONE - y) * terms.log_one_plus_exp(z)
        else:
            yes, no = -y * _worked_logarithm(o), -((ONE - y) * terms.call("ln", ONE - o))
        return [term for term, weight in ((yes, y.exact), (no, 1 - y.exact)) if weight]

    def worked_derivative(self, output: WorkedOutput) -> Term:
        return terms.times(output.gain, output.o - output.y)

    def curvature_root(self, o: Floats, own: Floats, pool: Floats) -> Floats:
        return np.sqrt(o * (1 - o)) * own


class Absolute(ErrorFunction):
    """E = Σ |o − y|"""

    name = "absolute"
    curved = False

    @kernel
    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        return abs(o - y)

    @kernel
    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        return 1.0 if o > y else -1.0 if o < y else 0.0

    def worked_loss(self, outputs: list[WorkedOutput]) -> list[Term]:
        return [terms.size_of(one.o - one.y) for one in outputs]

    def worked_derivative(self, output: WorkedOutput) -> Term:
        return terms.call("sign", output.o - output.y)


def _worked_logarithm(o: Number) -> Term:
    return terms.call("ln", o if o.exact > 1e20 * _LEAST else o + Constant(_LEAST))


USUAL_ERRORS: tuple[ErrorFunction, ...] = (Squared(), CrossEntropy())  # compiled with every network
ERROR_FUNCTIONS = (*USUAL_ERRORS, BinaryCrossEntropy(), Absolute())
ERROR_NAMES = tuple(dict.fromkeys(function.name for function in ERROR_FUNCTIONS))
if TYPE_CHECKING:
    ErrorName = str
else:
    ErrorName = Literal[ERROR_NAMES]  # as the option is declared


def _by_name(kind: Kind) -> dict[str, ErrorFunction]:
    return {function.name: function for function in ERROR_FUNCTIONS if function.suits(kind)}


def error_function_of(node: Mapping[str, Any]) -> ErrorFunction:
    """Of an output neuron."""
    kind = KINDS[node["kind"]]
    return _by_name(kind)[node.get("error", kind.default_error)]


def unsuited(node: Mapping[str, Any]) -> str | None:
    """Why an output neuron cannot have the `error` that it names, if so."""
    name, kind = node["error"], KINDS.get(node.get("kind", ""))
    if kind and kind.code == WINNER:
        return "winner neurons have no targets; remove it"
    if kind and name not in _by_name(kind):
        takers = " and ".join(word for word, other in KINDS.items() if name in _by_name(other))
        return f"that is for {takers} outputs, not {kind.name}; change the kind, or remove it"
    return None
