"""What each ONNX operator does to constants and to sums of neurons' outputs. One entry reads one more."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from onnx import TensorProto, helper
from scipy import sparse

from netdsl.arrays import Ints
from netdsl.foreign.onnx.columns import fill_gaps, impute, one_hot
from netdsl.foreign.onnx.layers import FoundNetwork, Sums
from netdsl.foreign.onnx.shaping import SHAPING
from netdsl.foreign.onnx.tensors import (
    FLOATS,
    Condition,
    Decision,
    Inexact,
    Reading,
    as_constant,
    as_sums,
    class_names,
)
from netdsl.foreign.onnx.windows import average_pool, convolve, max_pool
from netdsl.limits import LINKS, NEURONS
from netdsl.network.kinds import KINDS, Kind, Pointwise

_ADDEND = ""  # the one name that no tensor has


def _cast(reading: Reading, x: Any, to: int, **_: Any) -> Any:
    if to in FLOATS:
        return x if isinstance(x, Sums) else x.astype(float)
    if isinstance(x, Sums):
        raise Inexact(f"rounds to {TensorProto.DataType.Name(to).lower()}")
    return x.astype(helper.tensor_dtype_to_np_dtype(to))


def _dropout(reading: Reading, x: Any, ratio: Any = None, training: Any = False, **_: Any) -> Any:
    if training:
        raise Inexact("drops neurons at random, as the network was exported in training mode")
    return x


# Sums


def _add(reading: Reading, *terms: Any) -> Any:
    terms = tuple(reading.broadcast(*terms))
    constant = sum(term for term in terms if not isinstance(term, Sums))
    if not (sums := [term for term in terms if isinstance(term, Sums)]):
        return np.asarray(constant)
    total = reduce(Sums.plus, sums)
    return replace(total, bias=total.bias + constant)


def _multiply(reading: Reading, a: Any, b: Any) -> Any:
    a, b = reading.broadcast(*((b, a) if isinstance(b, Sums) else (a, b)))
    if isinstance(b, Sums):
        raise Inexact("multiplies the outputs of neurons by each other")
    return a.rescaled(b, np.zeros(a.size)) if isinstance(a, Sums) else np.asarray(a * b)


def _negate(reading: Reading, x: Any) -> Any:
    return _multiply(reading, x, np.array(-1))


def _divide(reading: Reading, a: Any, b: Any) -> Any:
    if as_constant(b).dtype.kind == "i":
        a, b = reading.broadcast(as_constant(a), b)
        return np.asarray(np.trunc(a / b)).astype(int)
    return _multiply(reading, a, np.asarray(1 / b))


def _scaler(reading: Reading, x: Any, offset: Any = 0.0, scale: Any = 1.0) -> Any:
    return _multiply(reading, _add(reading, x, np.asarray(np.negative(offset))), np.asarray(scale))


def _batch_normalization(
    reading: Reading, x: Any, *figures: Any, epsilon: float = 1e-5, training_mode: int = 0, **_: Any
) -> Any:
    if training_mode:
        raise Inexact("measures each batch anew, as the network was exported in training mode")
    shape = (-1,) + (1,) * (len(reading.shape(x)) - 2)
    scale, bias, mean, variance = (as_constant(figure).reshape(shape) for figure in figures)
    return _add(reading, _scaler(reading, x, mean, scale / np.sqrt(variance + epsilon)), bias)


def _matmul(reading: Reading, x: Any, matrix: Any) -> Sums:
    if isinstance(matrix, Sums) and not isinstance(x, Sums) and len(reading.shape(matrix)) == 1:
        x, matrix = matrix, x.T
    if as_constant(matrix).ndim > 2 or not as_sums(x).shape:
        raise Inexact("is no product of each pattern with one matrix")
    if x.shape[-1] != len(matrix):
        raise ValueError(f"{x.shape[-1]} numbers meet a matrix for {len(matrix)}")
    shape, rows = (*x.shape[:-1], *matrix.shape[1:]), math.prod(x.shape[:-1])
    NEURONS.check(math.prod(shape))
    LINKS.check(rows * int(np.count_nonzero(matrix)))
    block = sparse.csr_array(matrix.reshape(len(matrix), -1).T.astype(float))
    return reading.as_sources(x).through(sparse.csr_array(sparse.block_diag([block] * rows)), shape)


def _gemm(reading: Reading, a: Any, b: Any, c: Any = None, **how: Any) -> Any:
    if how.get("transA"):
        a = reading.moved(np.transpose, a)
    reading.tensors[_ADDEND] = c  # it is still to be used, so the inputs' `scale` must allow for it
    product = _matmul(
        reading, a, (as_constant(b).T if how.get("transB") else as_constant(b)) * how.get("alpha", 1)
    )
    if (c := reading.tensors.pop(_ADDEND)) is None:
        return product
    return _add(reading, product, _multiply(reading, c, np.array(how.get("beta", 1.0))))


def _linear_regressor(
    reading: Reading, x: Any, coefficients: Any, intercepts: Any = 0.0, post_transform: str = "NONE", **_: Any
) -> Any:
    if post_transform != "NONE":
        raise Inexact(f"ends in {post_transform}")
    matrix = np.reshape(coefficients, (-1, as_sums(x).shape[-1]))
    return _gemm(reading, x, matrix, np.asarray(intercepts), transB=1)


# Neurons


def _activation(kind: Kind) -> Callable[..., Sums]:
    def activate(reading: Reading, x: Any, **attributes: Any) -> Sums:
        option = {}
        if kind.option and kind.onnx_attribute in attributes:
            option[kind.option.word] = value = attributes[kind.onnx_attribute]
            if kind.option.about.broken_by(value):
                raise Inexact(f"has {kind.onnx_attribute} {value:g}")
        return reading.network.add_layer(as_sums(x), kind=kind.name, **option)

    return activate


def _greater(reading: Reading, x: Any, bound: Any) -> Condition:
    if as_constant(bound).size != 1:
        raise Inexact("has several bounds")
    return Condition(as_sums(x), float(bound.item()))


def _where(reading: Reading, test: Any, above: Any, below: Any) -> Sums:
    if not isinstance(test, Condition):
        raise Inexact("chooses between two values")
    if test.bound is None and test.sums.equals(as_sums(below)):
        return fill_gaps(reading, below, above)
    # PyTorch puts net in the place of an output where float32 cannot tell the two apart.
    layer = reading.network.layer_giving(as_sums(below), reading.network.hidden)
    if layer and layer.net and test.bound is not None and not below.bias.any():
        kind, nets = KINDS[layer.attributes["kind"]], [test.bound * times for times in (1, 2, 10)]
        if (
            isinstance(kind, Pointwise)
            and test.bound > 0
            and all(math.isclose(kind.output(net, kind.option_in(layer.attributes)), net) for net in nets)
            and test.sums.equals(layer.net)
            and as_sums(above).equals(layer.net.rescaled(below.weights.data, below.bias))
        ):
            return below
    raise Inexact("chooses between two values")


def _across_the_pattern(reading: Reading, x: Any, axis: int) -> Sums:
    shape = reading.shape(as_sums(x))
    if shape[axis] != x.size or (reading.batch != 1 and axis % len(shape) == 0):
        raise Inexact(f"works along axis {axis}, and not across all of one pattern")
    return x


def _softmax(reading: Reading, x: Any, axis: int | None = None) -> Sums:
    if axis is None:
        axis = -1 if reading.opset >= 13 else 1
    return reading.network.add_layer(_across_the_pattern(reading, x, axis), kind="softmax")


def _normalize(reading: Reading, x: Any, norm: str, axis: int = -1) -> Sums:
    x, network = _across_the_pattern(reading, x, axis), reading.network
    if layer := network.layer_that_is(x):
        if norm == "L1" and layer.attributes.get("kind") == "softmax":
            return x
        is_unused = network.raw[layer.neurons].all() and not reading.tensors
        if norm == "L2" and is_unused:
            layer.attributes["scale"], network.raw[layer.neurons] = "length", False
            return x
    if norm == "L1" and chance_of_second(network, x):
        return x
    raise Inexact(f"divides by the {norm} norm; only raw inputs can be divided, by their length")


# Classes


def chance_of_second(network: FoundNetwork, scores: Sums) -> Sums | None:
    """p, if the scores are 1 − p and p, and p is the output of a logistic neuron."""
    if scores.size != 2:
        return None
    p = scores.take(np.array([1]))
    layer = network.layer_giving(p, network.hidden)
    if layer and KINDS[layer.attributes["kind"]].log_odds and scores.equals(_both_chances(layer.neurons)):
        return p
    return None


def _both_chances(neuron: Ints) -> Sums:
    return Sums.outputs_of(np.repeat(neuron, 2), (2,)).rescaled(np.array([-1.0, 1.0]), np.array([1.0, 0.0]))


def _argmax(reading: Reading, x: Any, axis: int = 0, **_: Any) -> Decision:
    return Decision(_across_the_pattern(reading, x, axis), class_names(range(x.size)))


def _binarizer(reading: Reading, x: Any, threshold: float = 0.0) -> Decision:
    if threshold != 0.5:
        raise Inexact(f"cuts at {threshold:g}")
    return Decision(as_sums(x), ())


def _linear_classifier(
    reading: Reading, x: Any, post_transform: str = "NONE", **attributes: Any
) -> tuple[Decision, Sums]:
    labels = attributes.get("classlabels_strings") or attributes["classlabels_ints"]
    scores = _linear_regressor(reading, x, **attributes)
    if post_transform == "SOFTMAX":
        scores = _softmax(reading, scores, -1)
    elif post_transform == "LOGISTIC":
        sigmoid, last = operators()["Sigmoid"], scores.take(np.array([-1]))
        if scores.size == 2 and scores.take(np.array([0])).equals(last.rescaled(-np.ones(1), np.zeros(1))):
            scores = replace(_both_chances(sigmoid(reading, last).weights.indices), shape=scores.shape)
        else:
            scores = sigmoid(reading, scores)
    elif post_transform != "NONE":
        raise Inexact(f"ends in {post_transform}")
    return Decision(scores, class_names(labels)), scores


# These leave a decision as it is.
RELABELLING = ("Cast", "Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze")

_OPERATORS: dict[str, Callable[..., Any]] = {
    "Constant": lambda reading, **value: np.asarray(*value.values()),
    "Identity": lambda reading, x: x,
    "Cast": _cast,
    "Dropout": _dropout,
    **SHAPING,
    "Add": _add,
    "Sum": _add,
    "Sub": lambda reading, a, b: _add(reading, a, _negate(reading, b)),
    "Neg": _negate,
    "Mul": _multiply,
    "Div": _divide,
    "BatchNormalization": _batch_normalization,
    "MatMul": _matmul,
    "Gemm": _gemm,
    "Conv": convolve,
    "MaxPool": max_pool,
    "AveragePool": average_pool,
    "Greater": _greater,
    "IsNaN": lambda reading, x: Condition(as_sums(x)),
    "Where": _where,
    "Softmax": _softmax,
    "LpNormalization": lambda reading, x, axis=-1, p=2: _normalize(reading, x, f"L{p}", axis),
    "ArgMax": _argmax,
    "ai.onnx.ml.Binarizer": _binarizer,
    "ai.onnx.ml.Imputer": impute,
    "ai.onnx.ml.OneHotEncoder": one_hot,
    "ai.onnx.ml.LinearClassifier": _linear_classifier,
    "ai.onnx.ml.LinearRegressor": _linear_regressor,
    "ai.onnx.ml.Normalizer": lambda reading, x, norm="MAX": _normalize(reading, x, norm),
    "ai.onnx.ml.Scaler": _scaler,
    "ai.onnx.ml.ZipMap": lambda reading, x, **labels: x,
}


def operators() -> dict[str, Callable[..., Any]]:
    """Each takes the reading, the operands and the attributes. Kinds that a user has added count too."""
    kinds = (kind for kind in reversed(KINDS.values()) if kind.onnx_operator)
    return {kind.onnx_operator: _activation(kind) for kind in kinds} | _OPERATORS
