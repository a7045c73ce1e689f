"""The networks and data that every simulator is timed on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import load_breast_cancer, load_iris, make_classification
from sklearn.preprocessing import minmax_scale

import netdsl
from netdsl.arrays import Floats

RATE = 0.3  # of online backprop


@dataclass(frozen=True)
class Workload:
    """Logistic neurons throughout, each with a threshold."""

    name: str
    sizes: tuple[int, ...]
    inputs: Floats
    targets: Floats
    shortcuts: bool = False
    density: float = 1.0
    rate: float = RATE

    @property
    def title(self) -> str:
        return f"{self.name} {'-'.join(map(str, self.sizes))}"

    def model(self) -> netdsl.Model:
        return netdsl.parse(network(self.sizes, "shortcuts" * self.shortcuts or f"density {self.density}"))


def network(sizes: tuple[int, ...], options: str = "") -> str:
    roles = ["input", *["hidden"] * (len(sizes) - 2), "output"]
    lines = [f"{roles[n]} n{n}[{size}]" + ": logistic" * bool(n) for n, size in enumerate(sizes)]
    return "\n".join(
        [*lines, " -> ".join(f"n{n}" for n in range(len(sizes))) + f": {options}" * bool(options), ""]
    )


def patterns(inputs: int, outputs: int, source: str) -> tuple[Floats, Floats]:
    data = netdsl.parse(f"{network((inputs, outputs))}data from {source}").check().data.sets["train"]
    return data.inputs, data.targets


def large_digits(count: int) -> tuple[Floats, Floats]:
    """The digits enlarged to 28 × 28 pixels, and repeated as often as needed."""
    inputs, targets = patterns(64, 10, "digits")
    enlarged = zoom(inputs.reshape(-1, 8, 8), (1, 3.5, 3.5), order=1).reshape(-1, 784)
    rows = np.arange(count) % len(inputs)
    return enlarged[rows], targets[rows]


def standard(fann_data: Path | None) -> Iterator[Workload]:
    digits = patterns(64, 10, "digits")
    yield Workload("XOR", (2, 2, 1), *patterns(2, 1, "xor"))
    yield Workload("encoder", (10, 5, 10), *patterns(10, 10, "identity"))
    yield Workload("spirals", (2, 5, 5, 5, 1), *patterns(2, 1, "spirals"), shortcuts=True)
    yield Workload("digits", (64, 30, 10), *digits)
    yield Workload("thinned", (64, 60, 60, 10), *digits, density=0.15)
    yield Workload("large", (784, 100, 10), *large_digits(2000), rate=0.05)
    for file in sorted(fann_data.resolve().glob("*.train")) if fann_data else ():
        _, inputs, outputs = map(int, file.read_text().split(maxsplit=3)[:3])
        yield Workload(file.stem, (inputs, 32, outputs), *patterns(inputs, outputs, f'"{file.as_posix()}"'))


def held_out() -> Iterator[Workload]:
    """Shapes and sets that the engine was not tuned on."""

    def labelled(inputs: Floats, classes: Floats) -> tuple[Floats, Floats]:
        return minmax_scale(inputs), np.eye(classes.max() + 1)[classes]

    def clusters(count: int, inputs: int, classes: int) -> tuple[Floats, Floats]:
        return labelled(
            *make_classification(
                count, inputs, n_informative=12, n_classes=classes, class_sep=3, random_state=0
            )
        )

    yield Workload("majority", (3, 4, 1), *_majority())
    yield Workload("iris", (4, 11, 3), *labelled(*load_iris(return_X_y=True)))
    yield Workload("cancer", (30, 23, 6, 2), *labelled(*load_breast_cancer(return_X_y=True)))
    yield Workload("encoder", (18, 7, 18), *patterns(18, 18, "identity"))
    yield Workload("shortcuts", (27, 10, 14, 5), *clusters(500, 27, 5), shortcuts=True)
    yield Workload("thinned", (85, 48, 7), *clusters(800, 85, 7), density=0.35)
    yield Workload("sparse", (140, 66, 6), *clusters(600, 140, 6), density=0.12)
    yield Workload("wide", (220, 55, 40, 9), *clusters(1300, 220, 9), rate=0.1)


def _majority() -> tuple[Floats, Floats]:
    inputs = patterns(3, 1, "and")[0]
    return inputs, 1.0 * (inputs.sum(axis=1, keepdims=True) > 1)
