"""Figures as Markdown tables."""

from collections.abc import Sequence
from statistics import median


def head(*names: str) -> None:
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def ratio(theirs: Sequence[float], ours: Sequence[float]) -> tuple[float, str]:
    """The median of the rounds' ratios, and that with the least and the greatest."""
    ratios = [a / b for a, b in zip(theirs, ours, strict=True)]
    return median(ratios), f"{median(ratios):.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
