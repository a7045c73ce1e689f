"""The pruning methods, one to a file."""

from netdsl.steps.step import Catalogue

METHODS = Catalogue(__name__, "magnitude", "obd", "obs", "centers", "evolve")
