"""The ONNX operators that slide a window over planes: convolution and pooling."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from netdsl.arrays import Floats
from netdsl.foreign.onnx.layers import Sums
from netdsl.foreign.onnx.tensors import Inexact, Reading, as_constant, as_sums
from netdsl.limits import LINKS, NEURONS
from netdsl.network.windows import Window


def convolve(reading: Reading, x: Any, kernels: Any, bias: Any = None, group: int = 1, **how: Any) -> Sums:
    if group != 1:
        raise Inexact("parts the planes into groups")
    window = _window(reading, x, len(as_constant(kernels)), **(how | {"kernel_shape": kernels.shape[2:]}))
    if kernels.shape != window.kernel_shape:
        raise ValueError("the kernels do not go with the planes")
    sums = _weighted(_distinct(reading, x), window, kernels.ravel().astype(float))
    if bias is not None:
        sums = replace(sums, bias=sums.bias + np.repeat(as_constant(bias), math.prod(window.fitting)))
    return sums


def max_pool(reading: Reading, x: Any, **how: Any) -> Sums:
    window, sources = _window(reading, x, None, **how), _distinct(reading, x)
    if not sources.equals(Sums.outputs_of(sources.weights.indices, sources.shape)):
        sources = reading.network.add_layer(sources, kind="linear")  # links into `max` cannot rescale
    ones = np.ones(math.prod(window.kernel_shape))
    return reading.network.add_layer(_weighted(sources, window, ones), kind="max")


def average_pool(reading: Reading, x: Any, count_include_pad: int = 0, **how: Any) -> Sums:
    window = _window(reading, x, None, **how)
    if any(window.pad) and not count_include_pad:
        raise Inexact("divides by fewer at the rim")
    shares = np.full(math.prod(window.kernel_shape), 1 / math.prod(window.size))
    return replace(_weighted(reading.as_sources(x), window, shares), window=None)


def _window(reading: Reading, x: Any, planes: int | None, kernel_shape: Any, **how: Any) -> Window:
    """As yet without its neurons' names. With no number of target `planes`, it pools."""
    shape, pads = reading.shape(as_sums(x)), list(how.get("pads", [0] * 4))
    if len(shape) != 4 or len(kernel_shape) != 2 or math.prod(shape[1:]) != x.size:
        raise Inexact("does not slide over the rows and columns of one pattern's planes")
    if set(how.get("dilations", [1])) != {1}:
        raise Inexact("has gaps in its window")
    if how.get("ceil_mode"):
        raise Inexact("has `ceil_mode`")
    if how.get("auto_pad", "NOTSET") not in ("NOTSET", "VALID") or pads[:2] != pads[2:]:
        raise Inexact("does not pad both sides by the same stated number")
    if any(pad >= side for pad, side in zip(pads, kernel_shape, strict=False)):
        raise Inexact("pads by as much as its window")
    (rows, columns), (down, across) = kernel_shape, how.get("strides", (1, 1))
    source_shape, pad = (shape[1], shape[2], shape[3]), (pads[0], pads[1])
    window = Window(
        (), (), source_shape, (0, 0, 0), (rows, columns), (down, across), pad, pools=planes is None
    )
    if min(*window.size, *window.stride) < 1 or min(window.fitting) < 1 or min(pads) < 0:
        raise ValueError("the window does not fit the planes")
    window = replace(window, target_shape=(shape[1] if planes is None else planes, *window.fitting))
    NEURONS.check(math.prod(window.target_shape))
    LINKS.check(window.count)
    return window


def _distinct(reading: Reading, x: Sums) -> Sums:
    """The planes, with a neuron for each place. A pair of neurons can have only one link."""
    sources = reading.as_sources(x)
    if len(np.unique(sources.weights.indices)) != sources.size:
        return reading.network.add_layer(sources, kind="linear")
    return sources


def _weighted(sources: Sums, window: Window, kernels: Floats) -> Sums:
    source, target, entry = window.links()
    matrix = sparse.csr_array(
        (kernels[entry], (target, source)), (math.prod(window.target_shape), sources.size)
    )
    sums = sources.through(matrix, (*sources.shape[:-3], *window.target_shape))
    return replace(sums, window=(window, sources.weights.indices))
