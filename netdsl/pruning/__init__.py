"""The pruning methods, one to a file."""

from netdsl.learning.catalogue import Catalogue

METHODS = Catalogue(__name__, "magnitude", "obd", "obs", "centers", "evolve")
