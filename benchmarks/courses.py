"""The jobs of today's courses: layers, a softmax with cross-entropy, and Adam or momentum."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from benchmarks.workloads import clusters, large_digits, patterns
from netdsl.arrays import Floats

MOMENTUM = 0.9
RATES = {"adam": 0.001, "momentum": 0.01, "online": 0.01}


class Dense(NamedTuple):
    size: int
    kind: str = "relu"


class Recurrent(NamedTuple):
    """Elman's: tanh neurons that also hear their own outputs of the tick before."""

    size: int


class Convolution(NamedTuple):
    size: int  # planes
    window: int
    stride: int = 1
    pad: int = 0
    kind: str = "relu"


class Pooling(NamedTuple):
    window: int


Layer = Dense | Recurrent | Convolution | Pooling
Shape = tuple[int, ...]  # neurons; or planes, rows and columns


@dataclass(frozen=True)
class Course:
    name: str
    seen: Shape  # of the inputs
    hidden: tuple[Layer, ...]
    inputs: Floats  # [pattern, input], or [sequence, tick, input]; a whole number of batches
    targets: Floats
    rule: str  # a key of RATES
    batch: int

    @property
    def title(self) -> str:
        return f"{self.name}, {self.rule}" + (f", batch {self.batch}" if self.batch > 1 else "")

    @property
    def rate(self) -> float:
        return RATES[self.rule]

    def layers(self) -> Iterator[tuple[Layer, Shape, Shape]]:
        """Each with the shapes that it takes and gives. The last gives the softmax's nets."""
        shape = self.seen
        for layer in (*self.hidden, Dense(self.targets.shape[-1], "softmax")):
            match layer:
                case Convolution(planes, window, stride, pad):
                    given = (planes, *((side + 2 * pad - window) // stride + 1 for side in shape[1:]))
                case Pooling(window):
                    given = (shape[0], *(side // window for side in shape[1:]))
                case _:
                    given = (layer.size,)
            yield layer, shape, given
            shape = given


def _dense(sizes: Shape, data: tuple[Floats, Floats], rule: str, batch: int, kind: str = "relu") -> Course:
    name = "-".join(map(str, sizes)) + ("" if kind == "relu" else f" {kind}")
    inputs, targets = (table[: len(table) // batch * batch] for table in data)
    return Course(name, sizes[:1], tuple(Dense(n, kind) for n in sizes[1:-1]), inputs, targets, rule, batch)


def tuned() -> Iterator[Course]:
    small, large = patterns(64, 10, "digits"), large_digits(2560)
    yield _dense((64, 30, 10), small, "adam", 32)
    yield _dense((64, 30, 10), small, "momentum", 10)
    yield _dense((784, 100, 10), large, "adam", 32)
    yield _dense((784, 100, 10), large, "momentum", 10)
    yield _dense((784, 256, 128, 10), large, "adam", 128)
    yield _dense((784, 512, 512, 10), large, "adam", 256)


def held_out() -> Iterator[Course]:
    """Shapes, batches and rules that the engine was not tuned on."""
    yield _dense((20, 50, 50, 3), clusters(2000, 20, 3), "adam", 16, "tanh")
    yield _dense((300, 75, 12), clusters(3000, 300, 12), "momentum", 50)
    yield _dense((120, 200, 90, 40, 6), clusters(3000, 120, 6), "adam", 100)
    yield _dense((500, 350, 8), clusters(2000, 500, 8), "momentum", 200)


def structured() -> Iterator[Course]:
    inputs, targets = large_digits(512)
    middle = inputs.reshape(-1, 28, 28)[:, 6:22, 6:22].reshape(-1, 256)
    planes = Convolution(12, 5, stride=2, pad=2, kind="tanh")
    # LeCun's sizes, but each plane has one threshold, and the second layer sees all 12 planes, not 8.
    yield Course("LeCun 1989", (1, 16, 16), (planes, planes, Dense(30, "tanh")), middle, targets, "online", 1)
    symbols = np.random.default_rng(0).integers(8, size=(256, 20))
    heard, echoed = np.eye(8)[symbols], np.eye(8)[np.roll(symbols, 2, axis=1)]
    yield Course("Elman 8-32-8, 20 ticks", (8,), (Recurrent(32),), heard, echoed, "online", 1)
    yield Course("Elman 8-32-8, 20 ticks", (8,), (Recurrent(32),), heard, echoed, "adam", 16)
    small_inputs, small_targets = (table[:1792] for table in patterns(64, 10, "digits"))
    hidden = Convolution(8, 3), Pooling(2)
    yield Course("8 × 8 convolution", (1, 8, 8), hidden, small_inputs, small_targets, "adam", 32)
    hidden = Convolution(6, 5), Pooling(2), Convolution(16, 5), Pooling(2)
    yield Course("28 × 28 convolution", (1, 28, 28), hidden, inputs, targets, "adam", 32)
