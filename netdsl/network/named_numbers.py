"""The numbers that a model names, as in `n = 5`, and uses as `@n`."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class NamedNumber:
    value: float
    range: tuple[float, float] | None = None  # the ends of its slider
    choices: tuple[float, ...] = ()  # those of `choose`
    given: bool = False  # the value comes from outside the file, and so is not drawn
    whole: bool = False  # it stands where only a whole number may, such as a size

    @property
    def is_drawn(self) -> bool:
        return bool(self.choices) and not self.given


Numbers = Mapping[str, NamedNumber]
Values = Mapping[str, float]
