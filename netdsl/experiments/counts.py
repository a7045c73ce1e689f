"""Checks the counts that experiments take."""

from numbers import Integral

from netdsl.errors import UsageError


def whole_number(count: object, name: str) -> int:
    if isinstance(count, bool) or not isinstance(count, Integral) or int(count) < 1:
        raise UsageError(f"`{name}` is {count!r}", fix="give how many, as a whole number from 1")
    return int(count)
