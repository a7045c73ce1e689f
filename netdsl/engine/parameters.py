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
    """The weights come first, and then the neurons' own. Several links, or neurons, may share one."""

    of_link: Ints  # per link: its weight
    of_neuron: Ints  # per neuron: its −θ or σ, or NONE for an input
    _target: Ints  # per link

    def __len__(self) -> int:
        return self._count

    @cached_property
    def _count(self) -> int:
        return int(self.of_neuron.max()) + 1

    @cached_property
    def uses(self) -> tuple[Ints, Ints]:
        """For each link, and then each neuron that is no input: its parameter, and the neuron it enters."""
        neurons = np.flatnonzero(self.of_neuron != NONE)
        parameters = np.concatenate([self.of_link, self.of_neuron[neurons]])
        return parameters, np.concatenate([self._target, neurons])

    @cached_property
    def one_each(self) -> bool:
        """Whether the parameters are simply those of the links and neurons, in their order."""
        return bool(np.all(np.diff(self.uses[0]) == 1))

    @cached_property
    def sharers(self) -> Ints:
        """Per parameter: how many links or neurons have it."""
        return np.bincount(self.uses[0])

    @cached_property
    def _first_use(self) -> Ints:
        return np.arange(len(self)) if self.one_each else np.unique(self.uses[0], return_index=True)[1]

    @cached_property
    def link(self) -> Ints:
        """Per parameter: the first link whose weight it is, or NONE."""
        return np.where(self._first_use < len(self.of_link), self._first_use, NONE)

    @cached_property
    def neuron(self) -> Ints:
        """Per parameter: the first neuron that it enters."""
        return self.uses[1][self._first_use]

    @cached_property
    def is_weight(self) -> Mask:
        return self.link != NONE

    def links(self, i: int) -> Ints:
        """All the links whose weight is parameter i."""
        return np.flatnonzero(self.of_link == i)

    def neurons(self, i: int) -> Ints:
        """All the neurons whose own is parameter i."""
        return np.flatnonzero(self.of_neuron == i)

    def entering(self, neurons: Mask) -> Mask:
        """The parameters that enter at least one of these neurons."""
        parameter, neuron = self.uses
        return _marked(parameter[neurons[neuron]], len(self))

    def entered_by(self, parameters: Mask) -> Mask:
        """The neurons that at least one of these parameters enters."""
        parameter, neuron = self.uses
        return _marked(neuron[parameters[parameter]], len(self.of_neuron))

    def kept_with(self, links: Mask) -> Mask:
        """The parameters of the network that has only these links."""
        return _marked(self.of_link[links], len(self)) | ~self.is_weight


def _marked(places: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[places] = True
    return mask


def numbered(sharing: Ints) -> tuple[Ints, Ints]:
    """Parameters for links or neurons, of which those with equal numbers, NONE aside, share one.

    Gives each one's parameter, and each parameter's first user. They are numbered in the users' order.
    """
    first, shared = np.arange(len(sharing)), np.flatnonzero(sharing != NONE)
    _, leaders, which = np.unique(sharing[shared], return_index=True, return_inverse=True)
    first[shared] = shared[leaders][which]
    leads = first == np.arange(len(sharing))
    return (np.cumsum(leads) - 1)[first], np.flatnonzero(leads)
