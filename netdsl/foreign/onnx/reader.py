"""Reads an ONNX file, and follows its operators from the inputs to the outputs."""

import json
import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import AttributeProto, TensorProto, helper, numpy_helper

from netdsl.errors import FileError, ModelError, NetError, Place, listed, printable
from netdsl.files import PathLike, name_of, read_bytes, reported
from netdsl.foreign.onnx.layers import FoundNetwork, Sums
from netdsl.foreign.onnx.operators import RELABELLING, chance_of_second, operators
from netdsl.foreign.onnx.tensors import FLOATS, Condition, Constant, Decision, Inexact, Reading
from netdsl.limits import LINKS, NEURONS, ONNX_BYTES, ONNX_NUMBERS
from netdsl.network.checks import check_graph
from netdsl.network.graph import groups, is_name, set_classes, with_role
from netdsl.network.kinds import KINDS
from netdsl.studies.study import Study

_EXPORT_AGAIN = "export the network again, and copy the file whole"
_FIXES = {
    "LogSoftmax": "export the network without its last LogSoftmax, or with a Softmax in its place",
    "BatchNormalization": "call `eval()` on the network before you export it",
    "Dropout": "call `eval()` on the network before you export it",
}
# What the libraries say of senseless bytes and operands
_DAMAGE = (DecodeError, onnx.checker.ValidationError, ValueError, LookupError, TypeError, ArithmeticError)
_NOTES = ("inputs", "words", "classes")  # in the metadata of a file that netdsl wrote
_AT_A_TIME = 100_000  # numbers written out as text


def read_onnx(path: PathLike) -> Study:
    """The network that answers as the file does."""
    content = read_bytes(path, ONNX_BYTES)
    try:
        with _damage_reported("this is no ONNX file, or it is damaged"), np.errstate(all="ignore"):
            model = onnx.load_model_from_string(content)
            _refuse_unknown(model.graph)
            _load_tensors(model.graph, Path(name_of(path)).parent)
            onnx.checker.check_model(model)
            graph = _network_of(model)
        check_graph(graph)
    except NetError as error:
        for fault in (error, *getattr(error, "errors", ())):
            fault.place = Place(name_of(path))
        raise
    return Study(graph)


@contextmanager
def _damage_reported(message: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = printable(str(error).partition("\n")[0][:200])
        raise ModelError(f"{message} ({cause})", fix=_EXPORT_AGAIN) from None


def _operator_of(node: onnx.NodeProto) -> str:
    return str(node.op_type) if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}"


def _refusal(message: str, *names: str) -> ModelError:
    kinds = listed((kind.onnx_operator for kind in KINDS.values() if kind.onnx_operator), most=20)
    usual = f"dense layers, Conv, MaxPool and AveragePool can be read, with Softmax, {kinds}"
    return ModelError(printable(message), fix=next((_FIXES[n] for n in names if n in _FIXES), usual))


def _refuse_unknown(graph: onnx.GraphProto) -> None:
    known = operators()
    if unknown := [name for name in dict.fromkeys(map(_operator_of, graph.node)) if name not in known]:
        shown = listed((f"`{name.removeprefix('ai.onnx.ml.')[:60]}`" for name in unknown), most=12)
        raise _refusal(f"netdsl has no exact equal for the ONNX operator {shown}", *unknown)
    if graph.sparse_initializer:
        raise ModelError("the file holds sparse tensors", fix="export the network with dense weights")


def _load_tensors(graph: onnx.GraphProto, folder: Path) -> None:
    """Bring in the numbers that are kept in files beside this one."""
    attributes = (attribute for node in graph.node for attribute in node.attribute)
    tensors = [*graph.initializer, *(one.t for one in attributes if one.HasField("t"))]
    ONNX_NUMBERS.check(sum(abs(math.prod(tensor.dims)) for tensor in tensors))
    for tensor in tensors:
        if tensor.data_location == TensorProto.EXTERNAL:
            where = {entry.key: entry.value for entry in tensor.external_data}
            size = abs(math.prod(tensor.dims)) * helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
            tensor.raw_data = _external(folder, where["location"], int(where.get("offset", 0)), size)
            tensor.data_location = TensorProto.DEFAULT
            del tensor.external_data[:]


def _external(folder: Path, name: str, offset: int, size: int) -> bytes:
    fix = "keep the two files together in one folder, or export with `external_data=False`"
    shown = printable(name[:200])
    with reported("read", shown):
        file = Path(os.path.realpath(folder / name))
        if not file.is_relative_to(folder.resolve()):
            raise FileError(f"the weights are said to be in {shown}, outside this file's folder", fix=fix)
        if not file.is_file():
            raise FileError(f"the weights are kept in the file {shown}, which is not there", fix=fix)
        if not 0 <= offset <= file.stat().st_size - size:
            raise FileError(f"{shown}, which holds the weights, is cut short", fix=_EXPORT_AGAIN)
        with file.open("rb") as stream:
            stream.seek(offset)
            return stream.read(size)


def _numbers(array: Constant) -> Constant:
    """A float32 becomes the shortest decimal that stands for it: 0.1, and not 0.10000000149011612."""
    if array.dtype != np.float32 or array.size > LINKS.most:
        return array
    parts = np.array_split(array.ravel(), 1 + array.size // _AT_A_TIME)
    return np.concatenate([part.astype(str).astype(float) for part in parts]).reshape(array.shape)


def _value_of(attribute: AttributeProto) -> Any:
    value = helper.get_attribute_value(attribute)
    match attribute.type:
        case AttributeProto.TENSOR:
            return _numbers(numpy_helper.to_array(value))
        case AttributeProto.FLOAT | AttributeProto.FLOATS:
            return _numbers(np.array(value, np.float32)).tolist()
        case AttributeProto.STRING:
            return value.decode()
        case AttributeProto.STRINGS:
            return [text.decode() for text in value]
        case AttributeProto.INT | AttributeProto.INTS:
            return value
    raise TypeError(f"the attribute {attribute.name} is neither numbers nor text")


def _network_of(model: onnx.ModelProto) -> nx.DiGraph:
    constants = {tensor.name: _numbers(numpy_helper.to_array(tensor)) for tensor in model.graph.initializer}
    opset = max((one.version for one in model.opset_import if one.domain in ("", "ai.onnx")), default=0)
    inputs = [one for one in model.graph.input if one.name not in constants]
    own = model.metadata_props if model.producer_name == "netdsl" else ()
    notes = {entry.key: json.loads(entry.value) for entry in own if entry.key in _NOTES}
    reading = _start(inputs, opset, notes)
    uses = Counter(name for node in model.graph.node for name in node.input)
    inner = set(uses)
    uses.update(output.name for output in model.graph.output)
    for node in model.graph.node:
        operands = [constants.get(name, reading.tensors.get(name)) for name in node.input]
        uses.subtract(node.input)
        for name in node.input:
            if not uses[name]:
                reading.tensors.pop(name, None)
        # A last reshape keeps the order of the outputs. With one, skl2onnx puts them all in one column.
        is_idle = node.op_type == "Reshape" and inner.isdisjoint(node.output)
        results = operands if is_idle else _results(reading, node, operands)
        for name, result in zip(node.output, results, strict=False):
            if isinstance(result, np.ndarray):
                constants[name] = result
            elif uses[name]:
                reading.tensors[name] = result
    if unknown := [output.name for output in model.graph.output if output.name not in reading.tensors]:
        raise _refusal(f"the output `{unknown[0]}` is not worked out from the inputs")
    classes = _add_outputs(reading, [reading.tensors[output.name] for output in model.graph.output])
    has_text = [one.type.tensor_type.elem_type == TensorProto.STRING for one in inputs]
    is_coded = (layer.words for layer, text in zip(reading.network.inputs, has_text, strict=False) if text)
    if not all(is_coded) or not reading.network.uses_only_its_neurons():
        message = "netdsl has no exact equal for a column of words that is not read by `OneHotEncoder` alone"
        raise ModelError(message, fix="encode each such column once, and export no unused ones")
    graph = reading.network.graph()
    if classes := classes or notes.get("classes", ()):
        if len(classes) != max(2, len(with_role(graph, "output"))):
            raise ValueError("the classes do not go with the outputs")
        set_classes(graph, classes)
    return graph


def _start(inputs: list[onnx.ValueInfoProto], opset: int, notes: dict[str, Any]) -> Reading:
    """The first axis counts patterns, unless it is the only one and has a fixed length."""
    shapes = [[side.dim_value or None for side in one.type.tensor_type.shape.dim] for one in inputs]
    first = shapes[0]
    reading = Reading(opset, batch=first[0] if len(first) > 1 or first == [None] else 1)
    for one, shape in zip(inputs, shapes, strict=True):
        name, element = printable(one.name[:60]), one.type.tensor_type.elem_type
        if element not in (*FLOATS, TensorProto.INT32, TensorProto.INT64, TensorProto.STRING):
            message = f"the input `{name}` takes {TensorProto.DataType.Name(element).lower()} values"
            raise ModelError(message, fix="export a network that takes float32 or float64")
        sides = shape if reading.batch == 1 else shape[1:]
        if not all(side and side > 0 for side in sides):
            message = f"the input `{name}` has no fixed size"
            raise ModelError(message, fix="export it so that only its first axis, for patterns, may vary")
        fixed = tuple(side or 0 for side in sides)
        NEURONS.check(math.prod(fixed))
        if len(inputs) == 1 and (named := _named_inputs(reading.network, fixed, notes)):
            reading.tensors[one.name] = named
            continue
        group = one.name if len(inputs) > 1 and is_name(one.name) else ""
        reading.tensors[one.name] = reading.network.add_inputs(group, math.prod(fixed), fixed)
    return reading


def _named_inputs(network: FoundNetwork, shape: tuple[int, ...], notes: dict[str, Any]) -> Sums | None:
    """The groups and words that netdsl noted, if they fit."""
    names = notes.get("inputs", [])
    found = groups(names).values()
    in_order = [name for group in found for name in group.members] == names
    if shape != (len(names),) or not in_order or any(math.prod(g.shape) != len(g.members) for g in found):
        return None
    parts, words = [], dict(notes.get("words", {}))
    for group in found:
        parts.append(network.add_inputs(group.name, len(group.members), group.shape))
        network.inputs[-1].shape, network.inputs[-1].words = group.shape, tuple(words.get(group.name, ()))
        network.raw[network.inputs[-1].neurons] = group.name not in words  # words take no `scale`
    return Sums.joined(parts)


def _results(reading: Reading, node: onnx.NodeProto, operands: list[Any]) -> tuple[Any, ...]:
    name = _operator_of(node)
    shown = f"the ONNX operator `{node.op_type}`" + (f" at `{node.name[:60]}`" if node.name else "")
    try:
        if name in RELABELLING and isinstance(operands[0], Decision):
            return (operands[0],)
        looks_up = node.op_type in ("Gather", "ArrayFeatureExtractor") and isinstance(operands[0], np.ndarray)
        if not looks_up and any(isinstance(operand, Decision) for operand in operands):
            raise Inexact("works on with a decision")
        if any(isinstance(operand, Condition) for operand in operands[name == "Where" :]):
            raise Inexact("works on with the result of `Greater` or `IsNaN`")
        with _damage_reported(f"the file is damaged: {printable(shown)} does not fit what it is given"):
            if name in ("Concat", "Sum") and not all(node.input):
                raise ValueError("an operand has no name")
            attributes = {attribute.name: _value_of(attribute) for attribute in node.attribute}
            result = operators()[name](reading, *operands, **attributes)
    except Inexact as how:
        raise _refusal(f"netdsl has no exact equal for {shown}: it {how}", name) from None
    if isinstance(result, Sums):
        reading.spend(result.weights.nnz + result.size)
        if not result.size:
            raise ValueError(f"{node.op_type} leaves nothing of the pattern")
    return result if isinstance(result, tuple) else (result,)


def _add_outputs(reading: Reading, results: list[Any]) -> tuple[str, ...]:
    """Gives the classes. A classifier's outputs are its scores, and its labels are their classes."""
    network, classes = reading.network, tuple[str, ...]()
    if any(isinstance(result, Condition) for result in results):
        raise _refusal("netdsl has no exact equal for the ONNX operator `Greater` or `IsNaN` as an output")
    outputs = [result for result in results if isinstance(result, Sums)]
    if decisions := [result for result in results if isinstance(result, Decision)]:
        scores, classes = decisions[0].scores, decisions[0].classes
        if not classes and [output.size for output in outputs] == [2 * scores.size]:
            outputs = [outputs[0].take(scores.size + np.arange(scores.size))]  # after the chances of "no"
        if classes and outputs and network.is_softmax_of(outputs[0], scores):
            scores = outputs[0]  # its greatest is the same
        if len(decisions) > 1 or not (outputs or classes) or not all(map(scores.equals, outputs)):
            raise ModelError(
                "netdsl has no exact equal for a decision that is not taken from the file's other output",
                fix="export the network's scores alone",
            )
        outputs = [(chance_of_second(network, scores) if classes else None) or scores]
    for output in outputs:
        network.add_outputs(output)
    return classes
