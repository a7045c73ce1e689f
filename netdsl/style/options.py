"""The options of `notation`: how a course writes things. None of them changes a result."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from netdsl.errors import ModelError
from netdsl.options import in_force, option

_WEIGHTS = ("weight", "threshold", "bias")  # these may share a symbol, as many books write a bias as w₀
_QUANTITIES = ("rate", "momentum", "net", "output", "target", "error", *_WEIGHTS)


@dataclass(frozen=True)
class Notation:
    """What is not written is None, so that a model's line can be laid over a course's."""

    rate: str | None = option(None, "the symbol of the learning rate; by default the word")
    momentum: str | None = option(None, "the symbol of the momentum; by default the word")
    net: str | None = option(None, "the symbol of the net input; by default net")
    output: str | None = option(None, "the symbol of a neuron's output; by default o")
    target: str | None = option(None, "the symbol of a target; by default y")
    error: str | None = option(None, "the symbol of the error; by default E")
    weight: str | None = option(None, "the symbol of a weight; by default w")
    threshold: str | None = option(None, "the symbol of a threshold; by default θ")
    bias: str | None = option(None, "the symbol of a bias; by default b")
    indices: tuple[Literal["target_first", "source_first", "named", "numbered"], ...] | None = option(
        None, "`source_first` writes w(from, to), and `numbered` numbers the neurons; both may be given"
    )
    delta: Literal["uphill", "downhill"] | None = option(
        None, "δ is ∂E/∂net (`uphill`, the default) or −∂E/∂net (`downhill`)"
    )
    digits: int | None = option(None, "the decimals of a worked result", least=1, most=12)

    def __post_init__(self) -> None:
        for (first, symbol), (second, other) in combinations(self.symbols.items(), 2):
            if symbol == other and first not in _WEIGHTS:
                raise ModelError(
                    f'the notation writes both `{first}` and `{second}` as "{symbol}"',
                    fix="give one of them another symbol",
                )

    @property
    def symbols(self) -> dict[str, str]:
        """Those that are written, by quantity."""
        return {name: symbol for name in _QUANTITIES if (symbol := getattr(self, name))}

    @property
    def source_first(self) -> bool:
        return "source_first" in (self.indices or ())

    @property
    def numbered(self) -> bool:
        return "numbered" in (self.indices or ())

    @property
    def downhill(self) -> bool:
        return self.delta == "downhill"

    def over(self, other: "Notation") -> "Notation":
        """The other notation, but for what this one writes."""
        return replace(other, **in_force(self))
