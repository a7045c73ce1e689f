"""The kinds of neuron. A pointwise kind is defined here, whole, and named nowhere else."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from netdsl import terms
from netdsl.kernel import Formulas, exp, kernel, log_one_plus_exp, sigmoid, tanh
from netdsl.options import About
from netdsl.style import phrase
from netdsl.terms import ONE, ZERO, Number, Term

# How the engine works a kind. All but POINTWISE have code of their own there.
PASSIVE, MCP, STEP, SIGN, POINTWISE, SOFTMAX, GAUSSIAN, WINNER, MAX = range(9)

VETO_LEVEL = 0.5  # a vetoing neuron silences its target from this output on
ROUNDING = 1e-13  # the share of a sum that `≥` forgives, so that 0.1 + 0.7 reaches 0.8
_LEAST = 1e-300  # a width may be learned down to 0


class Mark(NamedTuple):
    """A small plot for diagrams. Points are x + y·j within ±1, with y downwards."""

    points: tuple[complex, ...]
    curved: bool = False  # they are the control points of cubic Béziers, and not corners


class KindOption(NamedTuple):
    """A number that each neuron of a pointwise kind may be given."""

    word: str
    default: float
    letter: str  # in formulas
    about: About


_JUMP = Mark((-0.85 + 0.55j, 0.55j, -0.55j, 0.85 - 0.55j))
_S_CURVE = Mark((-0.9 + 0.55j, 0.4 + 0.55j, -0.4 - 0.55j, 0.9 - 0.55j), curved=True)
_FLANK = (-1 + 0.62j, -0.45 + 0.62j, -0.42 + 0.3j, -0.3 - 0.1j, -0.2 - 0.45j, -0.14 - 0.75j)


class Kind(Formulas):
    code: ClassVar[int] = PASSIVE
    name: ClassVar[str]
    title: ClassVar[str] = ""  # in pictures, if not its name
    also_called: ClassVar[str] = ""  # elsewhere; an error then offers the name
    reach: ClassVar[tuple[float, float]] = (0.0, 1.0)  # the least and the greatest output
    mark: ClassVar[Mark | None] = None
    option: ClassVar[KindOption | None] = None
    attributes: ClassVar[tuple[str, ...]] = ()  # its own, where they are more than one number
    onnx_operator: ClassVar[str] = ""  # gives the output from gain·net; a kind with none is not converted
    onnx_attribute: ClassVar[str] = ""  # of that operator, which takes the kind's option
    steepness: ClassVar[float] = 8  # the default rate is divided by this
    default_error: ClassVar[str] = "squared"
    has_threshold: ClassVar[bool] = True
    smooth: ClassVar[bool] = False  # a gradient passes through it
    saturates: ClassVar[bool] = False  # its derivative dies away on both sides, which `flat_spot` mends
    kinked: ClassVar[bool] = False  # its derivative jumps at net = 0
    linear: ClassVar[bool] = False  # o = net
    log_odds: ClassVar[bool] = False  # gain·net = ln(o / (1 − o))
    pooled: ClassVar[bool] = False  # the neurons of one statement answer together

    @property
    def low(self) -> float:
        """The target that stands for "no"; "yes" is always 1."""
        return -1.0 if self.reach[0] == -1 else 0.0

    @property
    def options(self) -> tuple[str, ...]:
        """Its own, beyond those of every neuron."""
        return (self.option.word,) if self.option else self.attributes

    def option_in(self, node: Mapping[str, Any]) -> float:
        return node.get(self.option.word, self.option.default) if self.option else 0.0

    def gain(self, option: float) -> float:
        """What net is multiplied by before all else."""
        return 1.0


class Pointwise(Kind):
    """A smooth function of the neuron's own net. Each method is also given the value of its `option`."""

    code = POINTWISE
    reach = (-math.inf, math.inf)
    smooth = True

    def output(self, net: float, option: float) -> float:
        raise NotImplementedError

    def derivative(self, net: float, o: float, option: float) -> float:
        """∂o/∂net"""
        raise NotImplementedError

    def worked_output(self, net: Number, option: Number) -> Term:
        """As traces and slides write it."""
        return terms.named(self.name, lambda x: self.output(x, option.exact), net)

    def worked_derivative(self, net: Number, o: Number, option: Number) -> Term:
        a = option.exact
        return terms.named(f"{self.name}′", lambda x: self.derivative(x, self.output(x, a), a), net)


class Linear(Pointwise):
    name, also_called = "linear", "identity purelin adaline"
    title = phrase("linear")
    onnx_operator = "Identity"
    linear = True

    @kernel
    def output(self, net: float, _: float) -> float:
        return net

    @kernel
    def derivative(self, net: float, o: float, _: float) -> float:
        return 1.0

    def worked_output(self, net: Number, _: Number) -> Term:
        return net

    def worked_derivative(self, net: Number, o: Number, _: Number) -> Term:
        return ONE


class Relu(Pointwise):
    name, title = "relu", phrase("ReLU")
    onnx_operator = "Relu"
    reach = (0.0, math.inf)
    mark = Mark((-0.85 + 0.45j, 0.45j, 0.75 - 0.55j))
    kinked = True

    @kernel
    def output(self, net: float, _: float) -> float:
        return 0.0 if net <= 0.0 else net

    @kernel
    def derivative(self, net: float, o: float, _: float) -> float:
        return 1.0 if o > 0.0 else 0.0

    def worked_output(self, net: Number, _: Number) -> Term:
        return terms.call("max", ZERO, net)

    def worked_derivative(self, net: Number, o: Number, _: Number) -> Term:
        return ONE if net.exact > 0 else ZERO


class LeakyRelu(Pointwise):
    name, title, also_called = "leaky_relu", phrase("leaky ReLU"), "leaky lrelu leakyrelu"
    onnx_operator, onnx_attribute = "LeakyRelu", "alpha"
    mark = Mark((-0.85 + 0.6j, 0.3j, 0.7 - 0.6j))
    option = KindOption("leak", 0.01, "leak", About("the slope of a leaky_relu neuron below 0", above=0))
    kinked = True

    @kernel
    def output(self, net: float, leak: float) -> float:
        return net if net > 0.0 else leak * net

    @kernel
    def derivative(self, net: float, o: float, leak: float) -> float:
        return 1.0 if net > 0.0 else leak

    def worked_output(self, net: Number, leak: Number) -> Term:
        return net if net.exact > 0 else leak * net

    def worked_derivative(self, net: Number, o: Number, leak: Number) -> Term:
        return ONE if net.exact > 0 else leak


class Softplus(Pointwise):
    name, also_called = "softplus", "smooth_relu"
    title = phrase("softplus")
    onnx_operator = "Softplus"
    reach = (0.0, math.inf)
    mark = Mark((-0.85 + 0.45j, 0.05 + 0.45j, 0.2 + 0.2j, 0.75 - 0.55j), curved=True)

    @kernel
    def output(self, net: float, _: float) -> float:
        return log_one_plus_exp(net)

    @kernel
    def derivative(self, net: float, o: float, _: float) -> float:
        return sigmoid(1.0, net)

    def worked_output(self, net: Number, _: Number) -> Term:
        return terms.log_one_plus_exp(net)

    def worked_derivative(self, net: Number, o: Number, _: Number) -> Term:
        return ONE / (ONE + terms.exp(-net))


class Logistic(Pointwise):
    name, also_called = "logistic", "sigmoid sigmoidal fermi logsig"
    title = phrase("logistic")
    onnx_operator = "Sigmoid"
    reach = (0.0, 1.0)
    mark = _S_CURVE
    option = KindOption("slope", 1.0, "a", About("the steepness of a logistic neuron", above=0))
    steepness = 1
    saturates = log_odds = True

    @kernel
    def output(self, net: float, slope: float) -> float:
        return sigmoid(slope, net)

    @kernel
    def derivative(self, net: float, o: float, slope: float) -> float:
        return slope * o * (1.0 - o)

    def worked_output(self, net: Number, slope: Number) -> Term:
        return ONE / (ONE + terms.exp(-terms.times(slope, net)))

    def worked_derivative(self, net: Number, o: Number, slope: Number) -> Term:
        return terms.times(slope, o) * (ONE - o)

    def gain(self, slope: float) -> float:
        return slope


class Tanh(Pointwise):
    name, also_called = "tanh", "tansig"
    title = phrase("tanh")
    onnx_operator = "Tanh"
    reach = (-1.0, 1.0)
    mark = _S_CURVE
    saturates = True

    @kernel
    def output(self, net: float, _: float) -> float:
        return tanh(net)

    @kernel
    def derivative(self, net: float, o: float, _: float) -> float:
        return 1.0 - o * o

    def worked_derivative(self, net: Number, o: Number, _: Number) -> Term:
        return ONE - terms.square(o)


class ThresholdKind(Kind):
    """It fires at the threshold or, if `strict`, only above it."""

    def option_in(self, node: Mapping[str, Any]) -> float:
        return float(node.get("strict", False))


class McpKind(ThresholdKind):
    """o = 1 if the count of active inputs ≥ θ, else 0"""

    code, name, also_called = MCP, "mcp", "mcculloch mcculloch_pitts mp"


class StepKind(ThresholdKind):
    """o = 1 if net ≥ 0, else 0"""

    code, name, also_called = STEP, "step", "threshold heaviside perceptron binary hardlim"
    title = phrase("step")
    mark = _JUMP


class SignKind(ThresholdKind):
    """o = 1 if net ≥ 0, else −1"""

    code, name, also_called = SIGN, "sign", "signum bipolar"
    title = phrase("sign")
    reach = (-1.0, 1.0)
    mark = _JUMP


class SoftmaxKind(Kind):
    """o = e^net / Σ e^net over its statement"""

    code, name = SOFTMAX, "softmax"
    title = phrase("softmax")
    steepness = 4
    default_error = "cross_entropy"
    smooth = pooled = True


class GaussianKind(Kind):
    """o = e^(−‖x − w‖² / σ²)"""

    code, name, also_called = GAUSSIAN, "gaussian", "rbf radial"
    title = phrase("Gaussian")
    mark = Mark((*_FLANK, -0.75j, *(-spot.conjugate() for spot in reversed(_FLANK))), curved=True)
    attributes = ("width", "fixed_width")
    smooth, has_threshold = True, False


class WinnerKind(Kind):
    """o = 1 for the winners of its statement, else 0"""

    code, name, also_called = WINNER, "winner", "kohonen som wta competitive"
    attributes = ("by", "winners")
    pooled, has_threshold = True, False


class MaxKind(Kind):
    """o = the largest of its sources' outputs. Its links have no weights."""

    code, name, also_called = MAX, "max", "maxpool max_pool pool pooling maximum"
    title = phrase("max")
    reach = (-math.inf, math.inf)
    smooth, has_threshold = True, False


INPUT = Kind()  # only passes its value on
# One compilation serves all networks of these. Any other pointwise kind is compiled when it is first used.
USUAL: tuple[Kind, ...] = (Linear(), Relu(), Logistic(), Tanh())
_BUILT_IN: tuple[Kind, ...] = (
    *(McpKind(), StepKind(), SignKind()),
    *(*USUAL, LeakyRelu(), Softplus()),
    *(SoftmaxKind(), GaussianKind(), WinnerKind(), MaxKind()),
)
KINDS = {kind.name: kind for kind in _BUILT_IN}  # and those that a user adds


def kind_options() -> tuple[KindOption, ...]:
    return tuple(kind.option for kind in KINDS.values() if kind.option)


@kernel
def reaches(value: float, bound: float, size: float) -> bool:
    """value ≥ bound, but for the rounding in a sum whose terms have this size."""
    return value >= bound - ROUNDING * size


@kernel
def fires(net: float, size: float, strict: bool) -> bool:
    """net ≥ 0 or, if strict, net > 0. Either way a net that is 0 but for rounding counts as 0."""
    return net > ROUNDING * size if strict else reaches(net, 0.0, size)


@kernel
def gaussian(net: float, width: float) -> float:
    """Here `net` is the squared distance ‖x − w‖² from the centre."""
    return exp(-net / (width * width + _LEAST))


@kernel
def gaussian_derivative(o: float, width: float) -> float:
    return -o / (width * width + _LEAST)


@kernel
def width_gradient(delta: float, net: float, width: float) -> float:
    """∂E/∂σ, from δ = ∂E/∂net."""
    return -2.0 * delta * net * width / (width * width + _LEAST)


@kernel
def distance_term(x: float, w: float) -> float:
    return (x - w) * (x - w)


@kernel
def distance_derivative(x: float, w: float) -> float:
    """By w; the derivative by x is its negative."""
    return 2.0 * (w - x)
