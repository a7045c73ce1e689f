"""The ONNX operators that prepare a table's columns: they fill empty cells, and turn words into neurons."""

import math
from typing import Any

import numpy as np

from netdsl.foreign.onnx.layers import Sums
from netdsl.foreign.onnx.tensors import Inexact, Reading, as_constant, as_sums, class_names


def fill_gaps(reading: Reading, x: Any, values: Any) -> Sums:
    network = reading.network
    x, values = reading.broadcast(as_sums(x), as_constant(values))
    filled = np.flatnonzero(~np.isnan(values))
    part = x.take(filled)
    neurons = part.weights.indices
    if part.summed.any() or not network.raw[neurons].all() or not part.equals(Sums.outputs_of(neurons, ())):
        raise Inexact("fills gaps in other values than the raw inputs")
    for neuron, value in zip(neurons.tolist(), values[filled].tolist(), strict=True):
        if network.fills.setdefault(neuron, value) != value:
            raise Inexact("fills one input in two ways")
    return x


def impute(reading: Reading, x: Any, replaced_value_float: float = 0.0, **attributes: Any) -> Sums:
    if not math.isnan(replaced_value_float):
        raise Inexact("replaces another value than NaN")
    return fill_gaps(reading, x, np.array(attributes["imputed_value_floats"]))


def one_hot(reading: Reading, x: Any, **attributes: Any) -> Sums:
    network, words = reading.network, class_names(attributes.get("cats_strings") or attributes["cats_int64s"])
    layer = network.layer_that_is(as_sums(x))
    if not layer or layer.net or x.size > 1 or not network.raw[layer.neurons].all():
        raise Inexact("reads no input of a single column; export with the DataFrame as the example")
    if len(words) < 2:
        raise Inexact("knows only one word")
    return network.one_hot(layer, words, x.shape)
