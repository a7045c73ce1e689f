"""Steps by name. Each is imported when first asked for: all together would slow every command."""

import importlib
from collections import UserDict
from typing import Any

from netdsl.learning.step import Step


class Catalogue(UserDict[str, Any]):
    """The step `least_squares` is the class `LeastSquares` in the package's module `least_squares`."""

    def __init__(self, package: str, *names: str) -> None:
        super().__init__(dict.fromkeys(names))
        self._package = package

    def __getitem__(self, name: str) -> type[Step]:
        if self.data[name] is None:
            module = importlib.import_module(f"{self._package}.{name}")
            self.data[name] = getattr(module, name.title().replace("_", ""))
        return self.data[name]
