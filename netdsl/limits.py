"""The stated limits, checked before memory is spent."""

from dataclasses import dataclass

from netdsl.errors import LimitError, Place


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    fix: str

    def check(self, count: int, place: Place | None = None) -> None:
        if count > self.most:
            shown = f"{count:,}" if count < 10**18 else "far too many"
            raise LimitError(f"{shown} {self.what}, but the limit is {self.most:,}", place, self.fix)


NEURONS = Limit(200_000, "neurons", "use smaller groups")
LINKS = Limit(4_000_000, "links", "use smaller groups, or thin the links with `fan_in` or `density`")
PATTERNS = Limit(2_000_000, "patterns", "use a sample of the data")
CELLS = Limit(100_000_000, "numbers in one data set", "use fewer patterns or fewer columns")
MODEL_BYTES = Limit(200_000_000, "bytes in a model file", 'keep patterns in a table: `data from "file.csv"`')
DATA_BYTES = Limit(1_000_000_000, "bytes in a data file", "use a sample of the data")
FORMULA_DEPTH = Limit(200, "levels of nesting in a formula", "remove brackets that are not needed")
EPOCHS = Limit(10_000_000, "epochs", "ask for fewer, and set a goal with `until`")
HESSIAN_SIDE = Limit(
    6_000, "weights in the Hessian", "`prune obd` and `prune magnitude` need no full Hessian"
)
