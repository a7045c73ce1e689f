"""The ticks of an axis, and their numbers."""

import math

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from netdsl.render.notation import number_text
from netdsl.render.plots.wording import in_percent
from netdsl.style import decimal


def _tick(value: float, _: object) -> str:
    return decimal(value, ",.10g") if 1000 <= abs(value) < 1e7 else number_text(value, 7)


def log_axis(axis: Axis) -> None:
    """Make `axes.xaxis` or `axes.yaxis` logarithmic. Call it once the data is drawn."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
    low, high = sorted(axis.get_view_interval())
    decades = math.log10(high / low)
    if decades < 0.7:
        axis.set_major_locator(MaxNLocator(5))
    else:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if decades < 2.7 else (1,), numticks=9))
    axis.set_major_formatter(FuncFormatter(_tick))
    axis.set_minor_locator(NullLocator())


def whole_axis(axis: Axis, ticks: int = 7) -> None:
    """For counts, such as epochs."""
    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(_tick))


def percent_axis(axis: Axis) -> None:
    """For shares from 0 to 1."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: in_percent(f"{100 * value:.6g}")))


def plain_axis(axis: Axis, ticks: int) -> None:
    """With at most about this many ticks."""
    axis.set_major_locator(MaxNLocator(ticks + 1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(_rounded(axis, value), _)))


def _rounded(axis: Axis, value: float) -> float:
    """The tick at 0 may come out as 1e-17."""
    low, high = axis.get_view_interval()
    return 0.0 if abs(value) < 1e-9 * abs(high - low) else value
