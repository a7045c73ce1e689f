"""A declarative neural-network simulator for teaching and study.

>>> import netdsl
>>> trained = netdsl.load("xor").train().model
>>> trained.run([[0, 1], [1, 1]]).round().tolist()
[[1.0], [0.0]]
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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
    from netdsl.estimators import NetClassifier, NetRegressor
    from netdsl.exercises.exercise import exercise
    from netdsl.exercises.table import Tabulator
    from netdsl.experiments.compare import compare
    from netdsl.experiments.lesion import lesion
    from netdsl.explain.tracer import Tracer
    from netdsl.model import Model, convert, from_graph, load, logic, new, parse
    from netdsl.network.kinds import KINDS, Pointwise
    from netdsl.render.plots import plot
    from netdsl.render.plots.compare import plot_comparison
    from netdsl.render.plots.lesion import plot_lesions
    from netdsl.render.slides import slides
    from netdsl.steps.session import Observer
    from netdsl.studies.result import Interrupted, Result
    from netdsl.studies.training import Training

# Searched in turn when a name is first used, so that a small job imports only what it needs.
_HOMES = (
    "errors",
    "bundled",
    "network.kinds",
    "model",
    "studies.training",
    "explain.tracer",
    "experiments.compare",
    "experiments.lesion",
    "render.plots",
    "render.slides",
    "render.plots.compare",
    "render.plots.lesion",
    "exercises.table",
    "exercises.exercise",
    "estimators",
)

__all__ = [
    "KINDS",
    "DataError",
    "DivergenceError",
    "FileError",
    "Interrupted",
    "LimitError",
    "Model",
    "ModelError",
    "NetClassifier",
    "NetError",
    "NetRegressor",
    "Observer",
    "PictureError",
    "Pointwise",
    "Result",
    "Tabulator",
    "Tracer",
    "Training",
    "TrainingError",
    "UsageError",
    "compare",
    "convert",
    "examples",
    "exercise",
    "from_graph",
    "lesion",
    "load",
    "logic",
    "new",
    "parse",
    "plot",
    "plot_comparison",
    "plot_lesions",
    "slides",
]


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := importlib.import_module(f"netdsl.{home}"), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'netdsl' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
