"""Which parameter belongs to which link or neuron.

A parameter is a weight, a −θ or a σ. Their *values* form one vector, and so do their gradients and
whatever else there is one of for each. Only the engine knows the order: all others ask this map.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netdsl.arrays import Ints, Mask

NONE = -1


@dataclass(frozen=True, eq=False)
class ParameterMap:
    """The weights come first, in the order of their links; then −θ or σ of each neuron that is no input."""

    _target: Ints  # per link
    _inputs: int
    _neurons: int

    def __len__(self) -> int:
        return len(self._target) + self._neurons - self._inputs

    @cached_property
    def of_link(self) -> Ints:
        """Per link: its weight."""
        return np.arange(len(self._target))

    @cached_property
    def of_neuron(self) -> Ints:
        """Per neuron: its −θ or σ, or NONE for an input."""
        return np.concatenate([np.full(self._inputs, NONE), np.arange(len(self._target), len(self))])

    @cached_property
    def link(self) -> Ints:
        """Per parameter: the link whose weight it is, or NONE."""
        return np.concatenate([self.of_link, np.full(self._neurons - self._inputs, NONE)])

    @cached_property
    def neuron(self) -> Ints:
        """Per parameter: the neuron that it enters."""
        return np.concatenate([self._target, np.arange(self._inputs, self._neurons)])

    @cached_property
    def is_weight(self) -> Mask:
        return self.link != NONE

    def entering(self, neurons: Mask) -> Mask:
        """The parameters that enter these neurons."""
        return neurons[self.neuron]

    def entered_by(self, parameters: Mask) -> Mask:
        """The neurons that at least one of these parameters enters."""
        return np.bincount(self.neuron[parameters], minlength=self._neurons) > 0

    def kept_with(self, links: Mask) -> Mask:
        """The parameters of the network that has only these links."""
        return np.concatenate([links, np.ones(self._neurons - self._inputs, bool)])
