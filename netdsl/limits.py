"""For big jobs: the stated limits, checked before memory is spent, and a pause for the garbage collector."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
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


# Models
NEURONS = Limit(200_000, "neurons", "use smaller groups")
LINKS = Limit(4_000_000, "links", "use smaller groups, or thin the links with `fan_in` or `density`")
MODEL_BYTES = Limit(200_000_000, "bytes in a model file", 'keep patterns in a table: `data from "file.csv"`')
MODEL_LINES = Limit(1_000_000, "lines in a model file", MODEL_BYTES.fix)
CANDIDATES = Limit(20_000_000, "sources named in all the link statements", "link larger groups at a time")
FORMULA_DEPTH = Limit(200, "levels of nesting in a formula", "remove brackets that are not needed")
_SMALLER = "convert a smaller network"
ONNX_BYTES = Limit(200_000_000, "bytes in an ONNX file that is read", _SMALLER)
ONNX_NUMBERS = Limit(50_000_000, "numbers in the tensors of an ONNX file, those worked out too", _SMALLER)

# Data
PATTERNS = Limit(2_000_000, "patterns", "use a sample of the data")
CELLS = Limit(100_000_000, "numbers in one data set", "use fewer patterns or fewer columns")
DATA_BYTES = Limit(1_000_000_000, "bytes in a data file", "use a sample of the data")
LINES = Limit(10_000_000, "lines in a data file", "use a sample of the data")
LINE_LENGTH = Limit(10_000_000, "characters or more in one line", "put each pattern on a line of its own")
WORKBOOK_BYTES = Limit(100_000_000, "bytes in a workbook", "save the table as CSV")
_STRAY = "delete any stray cell far from the data; save a table that really is so large as CSV"
WORKBOOK_CELLS = Limit(10_000_000, "cells in a workbook, counting the empty ones between", _STRAY)

# Learning and experiments
EPOCHS = Limit(10_000_000, "epochs", "ask for fewer, and set a goal with `until`")
HESSIAN_SIDE = Limit(
    6_000, "weights in the Hessian", "`prune obd` and `prune magnitude` need no full Hessian"
)
SYSTEM_CELLS = Limit(
    100_000_000, "patterns × sources in one solve", "`learn conjugate_gradient` nears the same minimum"
)
PLACEMENT_CELLS = Limit(100_000_000, "patterns × sources of Gaussian neurons", "use a sample of the data")
POPULATION_VALUES = Limit(100_000_000, "weights in the population", "choose a smaller `population`")
RUNS = Limit(100_000, "runs in one comparison", "ask for fewer seeds")
TRIALS = Limit(1_000_000, "damaged networks to score", "ask for fewer repeats")

# Exercises
VARIANTS = Limit(1_000, "variants of an exercise", "let several students share one")
SHEET_VALUES = Limit(100, "weights and thresholds on one sheet", "an exercise needs a smaller network")
SHEET_ROWS = Limit(40, "patterns to work on one sheet", "ask for fewer `--updates`, or use a smaller set")
SHEET_COLUMNS = Limit(16, "columns in a sheet's table", "use a smaller network, or `--ask update`")
TABLE_COLUMNS = Limit(100, "columns in the classic table", "`netdsl plot weights` shows a large network")
TABLE_ROWS = Limit(50_000, "rows or more in the classic table", "ask for fewer `epochs`")

# Pictures
_ELIDE = "leave out --full, and the picture shows the first and last neurons and layers with true counts"
FULL_NEURONS = Limit(2_000, "neurons to draw in full", _ELIDE)
FULL_LINKS = Limit(20_000, "links to draw in full", _ELIDE)
FULL_SIDE = Limit(300, "layers, or neurons of one layer, to draw in full", _ELIDE)
UNROLLED_TICKS = Limit(12, "ticks to draw side by side", "three or four show how it goes on")
PIXELS = Limit(120_000_000, "pixels in one picture", "lower the dpi or the size, or write .svg or .pdf")
PIXELS_A_SIDE = Limit(32_000, "pixels along one side of a picture", PIXELS.fix)
GIF_PIXELS = Limit(1_000_000_000, "pixels in one GIF", "ask for fewer frames, or lower the dpi or the size")
FRAMES = Limit(2_000, "frames", "a film of 30 to 100 frames shows as much")
UPDATES = Limit(100, "updates to work in one set of slides", "`--show training` shows many at a glance")
ALTERNATIVES = Limit(6, "models and alternatives in one plot", "make several plots, or use `netdsl compare`")
CONTESTANTS = Limit(12, "contestants in one plot", "make several plots; the table takes any number")


@contextmanager
def collector_paused() -> Iterator[None]:
    """Keep the garbage collector out of work that makes millions of lasting objects."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()
