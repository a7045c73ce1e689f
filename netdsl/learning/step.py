"""What every `learn` and `prune` statement has in common."""

from dataclasses import dataclass, field
from typing import ClassVar

from netdsl.errors import Place
from netdsl.options import spelled


@dataclass(frozen=True, kw_only=True)
class Step:
    """A subclass declares its options as fields; `__post_init__` refuses those that clash."""

    verb: ClassVar[str] = "learn"
    name: ClassVar[str]
    place: Place | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.verb} {self.name}: {spelled(self)}".removesuffix(": ")
