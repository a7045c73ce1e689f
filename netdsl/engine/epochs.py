"""The one loop over epochs and patterns. It can pause after any tile, for progress, traces and Ctrl-C."""

from typing import TYPE_CHECKING, Any, Protocol

from netdsl.arrays import Floats, Indices
from netdsl.engine.presenting import assess, load
from netdsl.engine.wiring import Lesson, Wiring, Work
from netdsl.kernel import kernel, unsigned

if TYPE_CHECKING:
    from numpy.random import Generator

PAUSED, FINISHED, REACHED, DIVERGED = range(4)

Clock = tuple[int, int, int, float, int]  # epoch, position in it, updates made, E so far, misses so far
Stops = tuple[
    int, float, int, float
]  # last epoch, E that is enough, misses that are few enough, E that is divergence
START: Clock = (0, 0, 0, 0.0, 0)


class Learner(Protocol):
    @property
    def rule(self) -> Any: ...
    @property
    def size(self) -> int: ...
    def take_in(self, wiring: Wiring, work: Any, error: float, first: bool, share: float, now: Any) -> float:
        """After the forward pass of each tile, the `first` of its batch or not. Returns the tile's E."""

    def learn(self, wiring: Wiring, work: Any, share: float, now: Any) -> None:
        """After the last tile of a batch, which is this `share` of the set."""


@kernel
def _shuffle(order: Indices, random: "Generator") -> None:
    """Fisher-Yates; the Generator's own takes seconds to compile."""
    for i in range(len(order) - 1, 0, -1):
        here, there = unsigned(i), unsigned(int(random.random() * (i + 1)))
        order[here], order[there] = order[there], order[here]


@kernel
def advance(
    learner: Learner,
    wiring: Wiring,
    work: Work,
    lesson: Lesson,
    random: "Generator",
    shuffled: bool,
    history: Floats,
    stops: Stops,
    clock: Clock,
    tiles: int,
) -> tuple[int, Clock]:
    """Present at most this many tiles. `history` gets the E of each epoch that ends, from its start."""
    epoch, position, updates, error, misses = clock
    last_epoch, enough, few, ceiling = stops
    patterns, size, first_epoch = len(lesson.order), learner.size, epoch
    begun = position - position % size  # where this batch began
    status, each = PAUSED, 1 / patterns
    while tiles > 0 and status == PAUSED:
        tiles -= 1
        if position == 0 and shuffled:
            _shuffle(lesson.order, random)
        end = min(begun + size, patterns)
        count = 1 if work.lanes() == 1 else min(work.width, end - position)  # a known 1 compiles to no loop
        now = learner.rule.schedule(epoch, updates)
        load(wiring, work, lesson, position, count)
        work.forward(wiring)
        tile_error, tile_misses = assess(wiring, work, lesson, count)
        error += learner.take_in(wiring, work, tile_error, position == begun, count * each, now)
        misses += tile_misses
        position += count
        if not error <= ceiling:
            status = DIVERGED
        elif position == end:
            reached = position == patterns and (error <= enough or misses <= few)
            if not (reached and begun == 0):  # a whole batch that meets the goal keeps its weights
                learner.learn(wiring, work, (end - begun) * each, now)
                updates += 1
            begun = position
            if position == patterns:
                history[unsigned(epoch - first_epoch)] = error
                epoch, position, begun, error, misses = epoch + 1, 0, 0, 0.0, 0
                status = REACHED if reached else FINISHED if epoch == last_epoch else PAUSED
    return status, (epoch, position, updates, error, misses)
