"""The size of the network and the settings of its training, by the size of the table.

They were chosen on public tables; `benchmarks/accuracy.py` scores them on those and on others.
"""

from dataclasses import dataclass

_TEST_FROM, _VALIDATE_FROM, _LARGE = 10, 50, 2000  # rows
_WIDE = 100  # input neurons


@dataclass(frozen=True)
class Settings:
    hidden: int
    deviation: float  # of the start weights: small ones begin near a straight line, and overfit later
    split: tuple[int, ...]
    rate: float
    decay: float
    epochs: int
    patience: int | None


def settings_for(rows: int, inputs: int) -> Settings:
    hidden = 100 if rows >= _LARGE or inputs > _WIDE else 64
    deviation = 0.05 if inputs > _WIDE else 0.1
    if rows < _VALIDATE_FROM:  # a handful of rows would stop it by chance
        return Settings(hidden, deviation, (80, 20) if rows >= _TEST_FROM else (), 0.002, 0.05, 200, None)
    patience = 100 if rows < _LARGE else 30 if rows < 10 * _LARGE else 10
    rate = 0.002 if rows < _LARGE else 0.001
    return Settings(hidden, deviation, (70, 15, 15), rate, 0.2, 10 * patience, patience)
