"""The options of `settle`, which a graph keeps as its attribute `settle`."""

from dataclasses import dataclass
from typing import Literal

from netdsl.options import option


@dataclass(frozen=True, kw_only=True)
class Settle:
    """Each pattern is held while ticks repeat, until nothing changes."""

    order: Literal["given", "shuffled", "together"] = option(
        "given", "one neuron at a time, as declared or shuffled, or all together"
    )
    tolerance: float = option(1e-6, "a change no larger than this counts as none", least=0)
    ticks: int = option(100, "the most ticks for one pattern", least=1, most=1_000_000)
