"""The learning rules, one to a file."""

from netdsl.learning.adam import Adam
from netdsl.learning.backprop import Backprop
from netdsl.learning.competitive import Competitive
from netdsl.learning.conjugate_gradient import ConjugateGradient
from netdsl.learning.delta import Delta
from netdsl.learning.hebb import Hebb
from netdsl.learning.kmeans import Kmeans
from netdsl.learning.kohonen import Kohonen
from netdsl.learning.least_squares import LeastSquares
from netdsl.learning.perceptron import Perceptron
from netdsl.learning.quickprop import Quickprop
from netdsl.learning.rprop import Rprop
from netdsl.learning.sample import Sample
from netdsl.learning.step import Step
from netdsl.learning.supersab import Supersab

RULES: dict[str, type[Step]] = {
    rule.name: rule
    for rule in (
        Perceptron,
        Delta,
        LeastSquares,
        Hebb,
        Backprop,
        Rprop,
        Supersab,
        Quickprop,
        ConjugateGradient,
        Adam,
        Sample,
        Kmeans,
        Competitive,
        Kohonen,
    )
}
