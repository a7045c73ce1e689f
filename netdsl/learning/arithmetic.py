"""Numbers in the steps: which can be computed with, and how they are shown."""

from netdsl.arrays import Floats
from netdsl.errors import TrainingError

VAST = 1e100  # beyond this, sums of squares come near to overflowing


def moderate(table: Floats) -> Floats:
    """The same table, unless its numbers are too large."""
    if not -VAST < table.min(initial=0) <= table.max(initial=0) < VAST:
        raise TrainingError(
            f"some patterns or the neurons' answers to them lie beyond ±{VAST:g}, too large to compute with",
            fix="give the inputs and outputs `scale standard`",
        )
    return table


def number(value: float) -> str:
    return f"{value + 0.0:.6g}".replace("-", "−")


def operand(value: float) -> str:
    """In brackets wherever a sign or a power beside it could be misread."""
    text = number(value)
    return f"({text})" if "−" in text or "e" in text else text
