"""The plot `accuracy`: as `error`, for the share of each set's patterns that are answered correctly."""

from collections.abc import Sequence

from netdsl.render.plots import error
from netdsl.render.plots.request import Request
from netdsl.render.plots.runs import Run
from netdsl.render.plots.style import Plot


def draw(figure: Plot, runs: Sequence[Run], request: Request) -> None:
    error.draw(figure, runs, request, "accuracy")
