"""Numbers as the language in force writes them."""

import re
from collections.abc import Iterable

from netdsl.rounding import formatted
from netdsl.style.current import language

_MARK = re.compile(r"(?<=[0-9])[.,](?=[0-9])")


def localized(text: str) -> str:
    """`1,234.5` is `1.234,5` in German. Give it English numbers only: never names, and no text twice."""
    marks = {".": language().decimal_mark, ",": language().thousands_mark}
    return _MARK.sub(lambda mark: marks[mark[0]], text)


def decimal(value: float, spec: str = "g") -> str:
    """By one of Python's formats, such as `.2f` or `,`, and with a true minus sign."""
    return localized(formatted(value, spec)).replace("-", "−")


def percent(share: float, decimals: int = 0) -> str:
    return language().percent_pattern.replace("#", decimal(100 * share, f",.{decimals}f"))


def separator() -> str:
    """What parts numbers in a list, a point or a function's arguments."""
    return "; " if language().decimal_mark == "," else ", "


def separated(numbers: Iterable[str]) -> str:
    return separator().join(numbers)
