"""A declarative neural-network simulator for teaching and study.

>>> import netdsl
>>> trained = netdsl.load("xor").train().model
>>> trained.run([[0, 1], [1, 1]]).round().tolist()
[[1.0], [0.0]]
"""

import importlib
from typing import TYPE_CHECKING, Any

from netdsl.bundled import examples
from netdsl.errors import (
    DataError,
    DivergenceError,
    FileError,
    LimitError,
    ModelError,
    NetError,
    PictureError,
    TrainingError,
    UsageError,
)
from netdsl.learning.observer import Observer
from netdsl.model import Model, convert, from_graph, load, logic, parse
from netdsl.training import Interrupted, Result

if TYPE_CHECKING:
    from netdsl.experiments.compare import compare
    from netdsl.experiments.lesion import lesion
    from netdsl.explain.tracer import Tracer
    from netdsl.render.plots import plot
    from netdsl.render.plots.compare import plot_comparison
    from netdsl.render.plots.lesion import plot_lesions
    from netdsl.render.slides import slides

# Imported when first used, so that small jobs start quickly.
_LATER = {
    "Tracer": "explain.tracer",
    "compare": "experiments.compare",
    "lesion": "experiments.lesion",
    "plot": "render.plots",
    "plot_comparison": "render.plots.compare",
    "plot_lesions": "render.plots.lesion",
    "slides": "render.slides",
}

__all__ = [
    "DataError",
    "DivergenceError",
    "FileError",
    "Interrupted",
    "LimitError",
    "Model",
    "ModelError",
    "NetError",
    "Observer",
    "PictureError",
    "Result",
    "Tracer",
    "TrainingError",
    "UsageError",
    "compare",
    "convert",
    "examples",
    "from_graph",
    "lesion",
    "load",
    "logic",
    "parse",
    "plot",
    "plot_comparison",
    "plot_lesions",
    "slides",
]


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'netdsl' has no attribute '{name}'")
    return getattr(importlib.import_module(f"netdsl.{_LATER[name]}"), name)


def __dir__() -> list[str]:
    return __all__
