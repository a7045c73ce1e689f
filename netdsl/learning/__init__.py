"""The learning rules, one to a file."""

from netdsl.steps.step import Catalogue
from netdsl.style import phrase, say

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
_TITLES = (
    # Translators: this and the following are the names of learning rules, as slides show them.
    phrase("perceptron"),
    *(phrase("delta"), phrase("least squares"), phrase("hebb"), phrase("backprop"), phrase("rprop")),
    *(phrase("supersab"), phrase("quickprop"), phrase("conjugate gradient"), phrase("adam")),
    *(phrase("sample"), phrase("kmeans"), phrase("competitive"), phrase("kohonen")),
)


def rule_title(name: str) -> str:
    """A rule's name as a class sees it."""
    title = name.replace("_", " ")
    return say(title) if title in _TITLES else title
