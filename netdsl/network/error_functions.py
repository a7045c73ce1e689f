"""The error functions: what an output adds to E, its derivative, and how traces write both."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from netdsl import terms
from netdsl.arrays import Floats
from netdsl.kernel import Formulas, kernel
from netdsl.network.kinds import KINDS, SOFTMAX, Kind
from netdsl.terms import HALF, Constant, Number, Sum, Term

_LEAST = 1e-300  # keeps the logarithm finite where an output is 0


class Comparison(NamedTuple):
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

    def suits(self, kind: Kind) -> bool:
        return True

    def loss(self, net: float, o: float, y: float, gain: float) -> float:
        raise NotImplementedError

    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        raise NotImplementedError

    def worked_loss(self, outputs: list[Comparison]) -> list[Term]:
        """The terms that these outputs add to E."""
        raise NotImplementedError

    def worked_derivative(self, output: Comparison) -> Term:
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

    def worked_loss(self, outputs: list[Comparison]) -> list[Term]:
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
        return -y * math.log(o + _LEAST) if y != 0.0 else 0.0

    @kernel
    def loss_derivative(self, o: float, y: float, gain: float) -> float:
        return o - y

    def worked_loss(self, outputs: list[Comparison]) -> list[Term]:
        return [-one.y * _worked_logarithm(one.o) for one in outputs if one.y.exact]

    def curvature_root(self, o: Floats, own: Floats, pool: Floats) -> Floats:
        return np.sqrt(o) * (own - pool)  # it curves by Σ o·(∂ln o)·(∂ln o)ᵀ


def _worked_logarithm(o: Number) -> Term:
    return terms.call("ln", o if o.exact > 1e20 * _LEAST else o + Constant(_LEAST))


USUAL_ERRORS: tuple[ErrorFunction, ...] = (Squared(), CrossEntropy())  # compiled with every network
ERROR_FUNCTIONS = USUAL_ERRORS


def error_function_of(node: Mapping[str, Any]) -> ErrorFunction:
    """Of an output neuron."""
    kind = KINDS[node["kind"]]
    return next(one for one in ERROR_FUNCTIONS if one.name == kind.default_error and one.suits(kind))
