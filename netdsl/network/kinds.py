"""The kinds of neuron, each function beside its derivative."""

import math
from dataclasses import dataclass

MCP, STEP, SIGN, LINEAR, RELU, LOGISTIC, TANH, SOFTMAX, GAUSSIAN, WINNER = range(10)

VETO_LEVEL = 0.5  # a vetoing neuron silences its target from this output on
ROUNDING = 1e-12  # `≥` forgives this much, so that 0.1 + 0.7 reaches 0.8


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
