"""The learning rules, one to a file."""

from netdsl.steps.step import Catalogue

RULES = Catalogue(
    __name__,
    "perceptron",
    "delta",
    "least_squares",
    "hebb",
    "backprop",
    "rprop",
    "supersab",
    "quickprop",
    "conjugate_gradient",
    "adam",
    "sample",
    "kmeans",
    "competitive",
    "kohonen",
)
