"""Results to standard output, and remarks to standard error."""

import json
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from rich.cells import cell_len

from netdsl.rounding import formatted

# Users' text must not steer the terminal.
_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "�")


def say(text: str = "") -> None:
    print(text.translate(_CONTROLS))


def remark(text: str) -> None:
    print(text.translate(_CONTROLS), file=sys.stderr)


def say_json(value: dict[str, Any]) -> None:
    print(json.dumps(value, allow_nan=False))


def say_file(text: str) -> None:
    """The content of a file, which is UTF-8 wherever it is sent but to a terminal."""
    if sys.stdout.isatty():
        say(text.replace("\r\n", "\n").removesuffix("\n"))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def figure(value: float | None, digits: int = 4) -> str:
    return "-" if value is None else formatted(value, f"z.{digits}g")


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int] = (0,)) -> None:
    """Set to the right, but for the `left` columns. Rich's tables wrap, and are slow for a long set."""
    columns = (
        _padded(cells, str.ljust if number in left else str.rjust)
        for number, cells in enumerate(zip(header, *rows, strict=True))
    )
    head, *lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    if sys.stdout.isatty():
        from rich.console import Console

        Console(highlight=False).out(head.translate(_CONTROLS), style="bold")
    else:
        say(head)
    say("\n".join(lines))


def _padded(cells: Sequence[str], pad: Callable[[str, int], str]) -> Iterator[str]:
    """To one width on the screen, where a character may take two places or none."""
    if "".join(cells).isascii():
        return map(pad, cells, repeat(max(map(len, cells))))
    width = max(map(cell_len, cells))
    return (pad(cell, width - cell_len(cell) + len(cell)) for cell in cells)
