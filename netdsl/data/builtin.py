"""The built-in data sets, such as `xor`, `spirals` and `iris`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from netdsl.arrays import Floats, Ints, Mask
from netdsl.data.patterns import Ends, Labels, Raw, check_size
from netdsl.errors import DataError, LimitError
from netdsl.limits import PATTERNS
from netdsl.seeds import stream

if TYPE_CHECKING:
    from numpy.random import Generator

PYTHON = "python"  # the origin of patterns that a program hands over
FOR_TABLES = (
    *("inputs", "targets", "ignore", "names", "frequency", "sequence"),
    *("classes", "skip_incomplete", "fill_incomplete", "header"),
)
_MOST_CLUSTERS = 6
_DRAWN = ("count", "noise")
Shape = Callable[[Ints, "Generator"], Floats]  # a point for each pattern's class


@dataclass(frozen=True)
class Recipe:
    """What a built-in set is made from: the network, the seed, and its statement's name and options."""

    ends: Ends
    seed: int
    name: str
    count: int | None
    noise: float | None
    shift: int | None


@dataclass(frozen=True)
class BuiltIn:
    meaning: str
    make: Callable[[Recipe], Raw]
    options: tuple[str, ...] = ()  # its own, beyond those of every source
    seeded: bool = False


def truth_table(n_inputs: int) -> Floats:
    """Every pattern of 0 and 1, counting up in binary with the last input fastest."""
    if 2**n_inputs > PATTERNS.most:
        message = f"a truth table of {n_inputs:,} inputs passes the limit of {PATTERNS.most:,} patterns"
        raise LimitError(message, fix=f"declare at most {PATTERNS.most.bit_length() - 1} inputs")
    table = np.zeros((2**n_inputs, n_inputs))
    for column in range(n_inputs):
        table.reshape(2**column, 2, -1, n_inputs)[:, 1, :, column] = 1
    return table


def _two_classes(inputs: Floats, answer: Mask, ends: Ends) -> Raw:
    """One output says yes or no; several have one each."""
    if ends.numbers_are_classes():
        if len(ends.outputs) == 2 and ends.classes and set(ends.classes) != {"0", "1"}:
            return Raw(inputs, np.column_stack([~answer, answer]).astype(np.float64), truth=True)
        return Raw(inputs, labels=Labels.of(answer.astype(np.float64).tolist()))
    return Raw(inputs, answer[:, None].astype(np.float64), truth=True)


def _gate(rule: Callable[[Floats], Mask]) -> Callable[[Recipe], Raw]:
    def make(recipe: Recipe) -> Raw:
        table = truth_table(len(recipe.ends.neurons))
        return _two_classes(table, rule(table), recipe.ends)

    return make


def _identity(recipe: Recipe) -> Raw:
    size = len(recipe.ends.neurons)
    check_size(size, 2 * size)
    return Raw(np.eye(size), np.eye(size), truth=True)


def _spirals(recipe: Recipe) -> Raw:
    i = np.arange(97)
    angle, radius = i * np.pi / 16, 6.5 * (104 - i) / 104
    arm = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    points = np.stack([arm, -arm], axis=1).reshape(-1, 2) + 0.0
    return _two_classes(points, np.arange(194) % 2 == 0, recipe.ends)


def _uniform(recipe: Recipe) -> Raw:
    shape = (recipe.count or 500, len(recipe.ends.neurons))
    check_size(*shape)
    return Raw(stream(recipe.seed, f"data {recipe.name}").random(shape))


def _sine(recipe: Recipe) -> Raw:
    x = np.linspace(0, 1, recipe.count or 20)[:, None]
    noise = stream(recipe.seed, f"data {recipe.name}").normal(0, recipe.noise or 0, x.shape)
    return Raw(x, np.sin(2 * np.pi * x) + noise)


def _in_the_plane(shape: Shape, noise: float) -> Callable[[Recipe], Raw]:
    """`noise` is the default. The classes take turns, so that they are equally common."""

    def make(recipe: Recipe) -> Raw:
        random, count = stream(recipe.seed, f"data {recipe.name}"), recipe.count or 200
        n_classes = max(2, len(recipe.ends.outputs)) if shape is _blobs else 2
        if recipe.ends.competing:  # a map has far more neurons than there should be clusters
            n_classes = min(n_classes, _MOST_CLUSTERS)
        kinds = np.arange(count) % n_classes
        points = shape(kinds, random)
        points += random.normal(0, noise if recipe.noise is None else recipe.noise, points.shape)
        if n_classes == 2:
            return _two_classes(points, kinds == 1, recipe.ends)
        own = recipe.ends.classes
        return Raw(points, labels=Labels.of([own[kind] if own else float(kind) for kind in kinds]))

    return make


def _on_a_circle(turns: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def _circles(kinds: Ints, random: "Generator") -> Floats:
    return _on_a_circle(random.random(len(kinds))) * np.where(kinds == 1, 0.4, 1)[:, None]


def _moons(kinds: Ints, random: "Generator") -> Floats:
    upper = _on_a_circle(random.random(len(kinds)) / 2) - (0.5, 0.25)
    return upper * np.where(kinds == 1, -1, 1)[:, None]


def _blobs(kinds: Ints, random: "Generator") -> Floats:
    return _on_a_circle(kinds / (kinds.max() + 1) + 5 / 8)


def _quadrants(kinds: Ints, random: "Generator") -> Floats:
    side = random.choice((-1, 1), len(kinds))
    signs = np.column_stack([side, np.where(kinds == 1, -side, side)])
    return signs * random.uniform(0.05, 1, signs.shape)


def _bundled(name: str) -> Path:
    """A table of scikit-learn's, found without the second that importing it takes."""
    package = find_spec("sklearn")
    path = Path(package.origin).parent / "datasets" / "data" / name if package and package.origin else None
    if path is None or not path.is_file():
        raise DataError(f"scikit-learn's {name} is missing", fix="pip install --force-reinstall scikit-learn")
    return path


def _digits(recipe: Recipe) -> Raw:
    table = np.loadtxt(_bundled("digits.csv.gz"), delimiter=",")
    images = _filling(table[:, :-1].reshape(-1, 8, 8) / 16, _square_side(recipe.ends))
    if recipe.shift:
        images = _shifted(images, recipe.shift, stream(recipe.seed, f"shift {recipe.name}"))
    if recipe.noise:
        images += stream(recipe.seed, f"data {recipe.name}").normal(0, recipe.noise, images.shape)
    return Raw(images.reshape(len(images), -1), labels=Labels.of(table[:, -1].tolist()))


def _square_side(ends: Ends) -> int:
    """That of the inputs if they are one square grid, and else 0."""
    side = math.isqrt(len(ends.neurons))
    is_square = side**2 == len(ends.neurons) > 0 and ends.neurons[-1].endswith(f"{side},{side}]")
    return side if is_square else 0


def _filling(images: Floats, side: int) -> Floats:
    """Enlarged by the largest whole factor that fits, and set in the middle."""
    if side <= images.shape[1]:
        return images
    check_size(len(images), side**2)
    factor, spare = divmod(side, images.shape[1])
    margins = (spare // 2, spare - spare // 2)
    return np.pad(images.repeat(factor, axis=1).repeat(factor, axis=2), ((0, 0), margins, margins))


def _shifted(images: Floats, most: int, random: "Generator") -> Floats:
    """Each moves by its own distance; what passes the edge is lost."""
    side = images.shape[1]
    if most >= side:
        message = f"`shift {most}` would move digits off a grid of {side} × {side}"
        raise DataError(message, fix=f"shift by at most {side - 1}")
    corners = random.integers(0, 2 * most + 1, (len(images), 2))
    return np.array(
        [
            np.pad(image, most)[top : top + side, left : left + side]
            for image, (top, left) in zip(images, corners, strict=True)
        ]
    )


def _iris(recipe: Recipe) -> Raw:
    table = np.loadtxt(_bundled("iris.csv"), delimiter=",", skiprows=1)
    labels = Labels(("setosa", "versicolor", "virginica"), table[:, -1].astype(np.int64))
    return Raw(table[:, :-1].copy(), labels=labels)


def _not_saved(recipe: Recipe) -> Raw:
    raise DataError(
        "this network learned from patterns in a Python program, which are not saved with it",
        fix='name a table in their place: `data from "FILE"`',
    )


BUILT_INS = {
    "and": BuiltIn("1 where every input is 1", _gate(lambda table: np.all(table, axis=1))),
    "or": BuiltIn("1 where any input is 1", _gate(lambda table: np.any(table, axis=1))),
    "xor": BuiltIn("1 where an odd number of inputs is 1", _gate(lambda table: table.sum(axis=1) % 2 == 1)),
    "identity": BuiltIn("one input on at a time, and the same as target", _identity),
    "spirals": BuiltIn("194 points on two intertwined spirals", _spirals),
    "uniform": BuiltIn("random points in the unit cube, unlabelled", _uniform, ("count",), seeded=True),
    "sine": BuiltIn("evenly spaced points of sin 2πx on 0…1", _sine, _DRAWN, seeded=True),
    "circles": BuiltIn("a ring of points within another", _in_the_plane(_circles, 0.08), _DRAWN, seeded=True),
    "moons": BuiltIn("two interlocking half circles", _in_the_plane(_moons, 0.1), _DRAWN, seeded=True),
    "blobs": BuiltIn("a cloud of points for each class", _in_the_plane(_blobs, 0.25), _DRAWN, seeded=True),
    "quadrants": BuiltIn("1 where the signs differ", _in_the_plane(_quadrants, 0), _DRAWN, seeded=True),
    "digits": BuiltIn(
        "1,797 handwritten digits of 8 × 8 pixels, from 0 to 1", _digits, ("classes", "noise", "shift")
    ),
    "iris": BuiltIn("four measurements of 150 flowers of three species", _iris, ("classes",)),
    PYTHON: BuiltIn(
        "what `train(data=…)` was given; a saved file keeps only its header and options",
        _not_saved,
        FOR_TABLES,
    ),
}
