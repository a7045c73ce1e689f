"""The help for an unknown option lists what that kind of neuron takes."""

import re

import pytest

import netdsl
from netdsl.errors import NetError
from netdsl.network.kinds import KINDS


def offered(declarations):
    with pytest.raises(NetError) as caught:
        netdsl.parse(declarations)
    return set(re.findall(r"\w+", re.search("options of .* are (.*)", str(caught.value))[1])) - {"and"}


def test_a_step_neuron_is_offered_only_what_it_takes():
    words = offered("input x\nhidden h: step, zzz 1\noutput y: step\nx -> h -> y")
    assert words == {
        "threshold",
        "bias",
        "fixed_threshold",
        "shared_threshold",
        "strict",
        "dropout",
        "start",
        "label",
        "caption",
    }


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_offered_its_own_options_and_no_others(kind):
    words = offered(f"input x\noutput y[2]: {kind}, zzz 1\nx -> y")
    special = {word for other in KINDS.values() for word in other.options}
    assert words & special == set(KINDS[kind].options)
    assert ("bias" in words) == KINDS[kind].has_threshold
    assert {"classes", "scale"} <= words


def test_an_input_is_offered_scaling_but_no_threshold():
    words = offered("input x: zzz 1\noutput y: step\nx -> y")
    assert {"scale", "mean", "label", "classes", "fill"} <= words
    assert not words & {"threshold", "slope", "colors"}
