"""Options are declared once, as dataclass fields; checking, hints and the reference follow from them.

The field's type says what may be written after the option's word:

    bool                         nothing: `backtrack`
    int, float, str              one value: `epochs 50`, `on test`
    Literal["given", "shuffled"] one of those words
    tuple[float, ...]            one or more values: `split 60 20 20`
    Neurons                      names, groups and parts of groups: `only h y[1]`
    a union                      any of its members; with `bool` the value may be left out

None stands for "not written".
"""

import operator
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Any, NewType

Neurons = NewType("Neurons", tuple[str, ...])  # single neurons, as the graph names them
_BOUNDS = (
    ("least", operator.ge, "at least"),
    ("above", operator.gt, "above"),
    ("most", operator.le, "at most"),
    ("below", operator.lt, "below"),
)


@dataclass(frozen=True)
class About:
    """What an option means, and the numbers it admits."""

    meaning: str
    least: float | None = None
    above: float | None = None
    most: float | None = None
    below: float | None = None

    def _set(self) -> list[tuple[Any, str, float]]:
        limits = ((test, words, getattr(self, name)) for name, test, words in _BOUNDS)
        return [limit for limit in limits if limit[2] is not None]

    @property
    def bounds(self) -> str:
        return " and ".join(f"{words} {bound:.15g}" for _, words, bound in self._set())

    def broken_by(self, value: float) -> bool:
        return not all(test(value, bound) for test, _, bound in self._set())


def option(default: Any, meaning: str, **bounds: float) -> Any:
    """Declare an option. `bounds` are those of `About`."""
    return field(default=default, metadata={"about": About(meaning, **bounds)})


def automatic(meaning: str, **bounds: float) -> Any:
    """Declare an option that is None until a default has been chosen to suit the network and its data."""
    return option(None, meaning, **bounds)


def declared(owner: Any) -> Mapping[str, Field[Any]]:
    """The options of a dataclass or of its instance, by word."""
    return _declared(owner if isinstance(owner, type) else type(owner))


@cache
def _declared(owner: Any) -> Mapping[str, Field[Any]]:
    return {item.name: item for item in fields(owner) if "about" in item.metadata}


def in_force(owner: Any, defaults: bool = False) -> dict[str, Any]:
    """An instance's options that a file would have to write; with `defaults`, the others that are on, too."""
    values = {word: (getattr(owner, word), item.default) for word, item in declared(owner).items()}
    return {
        word: value
        for word, (value, default) in values.items()
        if value is not None and value is not False and (defaults or value != default)
    }


def spelled(owner: Any, defaults: bool = False) -> str:
    """Those options in plain words, for a report."""
    written = []
    for word, value in in_force(owner, defaults).items():
        values = () if value is True else value if isinstance(value, tuple) else (value,)
        written.append(
            " ".join([word, *(str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values)])
        )
    return ", ".join(written)
