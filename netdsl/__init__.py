"""A declarative neural-network simulator for teaching and study.

>>> import netdsl
>>> trained = netdsl.load("xor").train().model
>>> trained.run([[0, 1], [1, 1]]).round().tolist()
[[1.0], [0.0]]
"""

from netdsl.errors import NetError
from netdsl.model import Model, from_graph, load, parse

__all__ = ["Model", "NetError", "from_graph", "load", "parse"]
