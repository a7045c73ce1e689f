"""Start values for what a file leaves unset."""

from dataclasses import dataclass

from netdsl.options import option


@dataclass(frozen=True, kw_only=True)
class Init:
    """The `init` statement. With no option: uniform on ±0.5, narrower for a large fan-in."""

    uniform: tuple[float, ...] | None = option(None, "evenly between two numbers")
    normal: float | None = option(None, "normally about 0, with this deviation", above=0)
    zero: bool = option(False, "all 0")
