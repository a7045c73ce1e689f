"""The networks and data that every simulator is timed on."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.ndimage import zoom
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.preprocessing import minmax_scale

import netdsl
from netdsl.arrays import Floats, Ints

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


def corners() -> Iterator[Workload]:
    """The shapes on which a search found the lead to be least. The engine was tuned on them."""
    yield Workload("AND", (2, 1), *patterns(2, 1, "and"))
    yield Workload("XOR", (2, 3, 1), *patterns(2, 1, "xor"))
    yield Workload("density 0.1,", (300, 100, 10), *clusters(400, 300, 10), density=0.1)
    yield Workload("density 0.05,", (2000, 1000, 20), *clusters(200, 2000, 20), density=0.05, rate=0.05)
    yield Workload("density 0.6,", (784, 300, 10), *large_digits(500), density=0.6, rate=0.05)
    inputs, targets = clusters(1000, 3000, 2)
    yield Workload("large", (3000, 1), inputs - 0.5, targets[:, :1], rate=0.05)


def held_out() -> Iterator[Workload]:
    """Other shapes and sets, as a check on the tuning."""
    yield Workload("parity", (3, 5, 1), *patterns(3, 1, "xor"))
    yield Workload("wine", (13, 7, 3), *_labelled(*load_wine(return_X_y=True)))
    yield Workload("cancer", (30, 2), *_labelled(*load_breast_cancer(return_X_y=True)))
    yield Workload("encoder", (12, 4, 12), *patterns(12, 12, "identity"))
    yield Workload("shortcuts", (21, 9, 9, 4), *clusters(700, 21, 4), shortcuts=True)
    yield Workload("density 0.45,", (110, 52, 8), *clusters(900, 110, 8), density=0.45)
    yield Workload("density 0.08,", (450, 180, 9), *clusters(500, 450, 9), density=0.08)
    yield Workload("density 0.13,", (90, 120, 120, 7), *clusters(650, 90, 7), density=0.13)
    yield Workload("wide", (520, 12, 4), *clusters(1500, 520, 4), rate=0.1)
    yield Workload("deep", (160, 70, 45, 25, 6), *clusters(1100, 160, 6), rate=0.1)


def _labelled(inputs: Floats, classes: Ints) -> tuple[Floats, Floats]:
    return minmax_scale(inputs), np.eye(classes.max() + 1)[classes]


def clusters(count: int, inputs: int, classes: int) -> tuple[Floats, Floats]:
    return _labelled(
        *make_classification(count, inputs, n_informative=12, n_classes=classes, class_sep=3, random_state=0)
    )
