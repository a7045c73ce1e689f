"""The kinds of neuron, each function beside its derivative."""

import math
from dataclasses import dataclass

from netdsl.kernel import exp, kernel, sigmoid, tanh

MCP, STEP, SIGN, LINEAR, RELU, LOGISTIC, TANH, SOFTMAX, GAUSSIAN, WINNER = range(10)
POINTWISE = (LINEAR, RELU, LOGISTIC, TANH)  # smooth, and a function of the neuron's own weighted sum alone

VETO_LEVEL = 0.5  # a vetoing neuron silences its target from this output on
ROUNDING = 1e-13  # the share of a sum that `≥` forgives, so that 0.1 + 0.7 reaches 0.8
_LEAST = 1e-300  # a width may be learned down to 0


@dataclass(frozen=True)
class Kind:
    code: int
    formula: str
    reach: tuple[float, float] = (0.0, 1.0)  # the least and the greatest output
    smooth: bool = True  # a gradient passes through it
    has_threshold: bool = True
    pooled: bool = False  # the neurons of one statement answer together
    options: tuple[str, ...] = ()  # its own, beyond those of every neuron

    @property
    def low(self) -> float:
        """The target that stands for "no"; "yes" is always 1."""
        return -1.0 if self.reach[0] == -1 else 0.0


KINDS = {
    "mcp": Kind(MCP, "1 if the count of active inputs ≥ θ, else 0", smooth=False),
    "step": Kind(STEP, "1 if net ≥ 0, else 0", smooth=False),
    "sign": Kind(SIGN, "1 if net ≥ 0, else −1", (-1.0, 1.0), smooth=False),
    "linear": Kind(LINEAR, "net", (-math.inf, math.inf)),
    "relu": Kind(RELU, "max(0, net)", (0.0, math.inf)),
    "logistic": Kind(LOGISTIC, "1 / (1 + e^(−a·net))", options=("slope",)),
    "tanh": Kind(TANH, "tanh(net)", (-1.0, 1.0)),
    "softmax": Kind(SOFTMAX, "e^net / Σ e^net over its statement", pooled=True),
    "gaussian": Kind(GAUSSIAN, "e^(−‖x − w‖² / σ²)", has_threshold=False, options=("width", "fixed_width")),
    "winner": Kind(
        WINNER,
        "1 for the winners of its statement, else 0",
        smooth=False,
        has_threshold=False,
        pooled=True,
        options=("by", "winners"),
    ),
}


@kernel
def reaches(value: float, bound: float, size: float) -> bool:
    """value ≥ bound, but for the rounding in a sum whose terms have this size."""
    return value >= bound - ROUNDING * size


@kernel
def logistic(net: float, slope: float) -> float:
    return sigmoid(slope, net)


@kernel
def logistic_derivative(o: float, slope: float) -> float:
    return slope * o * (1.0 - o)


@kernel
def hyperbolic(net: float) -> float:
    return tanh(net)


@kernel
def hyperbolic_derivative(o: float) -> float:
    return 1.0 - o * o


@kernel
def relu(net: float) -> float:
    return 0.0 if net <= 0.0 else net


@kernel
def relu_derivative(o: float) -> float:
    return 1.0 if o > 0.0 else 0.0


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


@kernel
def pointwise(kind: int, net: float, slope: float) -> float:
    if kind == LOGISTIC:
        return logistic(net, slope)
    if kind == TANH:
        return hyperbolic(net)
    return relu(net) if kind == RELU else net


@kernel
def pointwise_derivative(kind: int, o: float, slope: float, flat_spot: float) -> float:
    if kind == LOGISTIC:
        return logistic_derivative(o, slope) + flat_spot
    if kind == TANH:
        return hyperbolic_derivative(o) + flat_spot
    return relu_derivative(o) if kind == RELU else 1.0
