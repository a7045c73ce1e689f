"""The options `online` and `batch`, for the rules that can go either way."""

from dataclasses import dataclass

from netdsl.errors import ModelError
from netdsl.learning.iterative import Iterative
from netdsl.options import option


@dataclass(frozen=True, kw_only=True)
class Batching(Iterative):
    online: bool = option(False, "update after each pattern")
    batch: int | bool = option(False, "update after the whole set, or after this many patterns", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.online and self.batch:
            raise ModelError("`online` and `batch` exclude each other", fix="keep one of them")

    def batch_size(self, patterns: int) -> int:
        return patterns if self.batch is True else min(self.batch or 1, patterns)
