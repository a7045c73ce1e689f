"""Writes a network as ONNX operators: a matrix product and an activation for each layer of like neurons.

Patterns enter and leave as float32, as runtimes expect. Between, the arithmetic is float64, as in `run`.
"""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import networkx as nx
import numpy as np
from onnx import TensorProto, helper, numpy_helper

from netdsl.arrays import Floats
from netdsl.data.scaling import length_spans, offset_and_spread
from netdsl.data.source import learned_from
from netdsl.errors import ModelError
from netdsl.limits import ONNX_NUMBERS
from netdsl.network import kinds
from netdsl.network.graph import classes, has_delays, input_classes, with_role
from netdsl.network.kinds import KINDS, ROUNDING, VETO_LEVEL
from netdsl.network.windows import Window, kernel
from netdsl.studies.running import Runner
from netdsl.studies.study import Study

_OPSET, _IR_VERSION = 17, 8  # of ONNX 1.12, so that older runtimes read the file
_IN_FLOAT64 = ("Identity", "Relu", "Sigmoid", "Tanh")  # onnxruntime has other activations in float32 only
_INPUT_ROUNDING = 2.0**-24  # the share by which float32 may miss the number that was meant


def onnx_bytes(study: Study) -> bytes:
    """The content of an ONNX file that answers as `run` does."""
    Runner(study)  # refuses what cannot run yet
    graph = study.graph
    if has_delays(graph):
        raise ModelError(
            "a network with delayed links (`~>` or `<->`) cannot be written as ONNX",
            study.place,
            "ONNX files from netdsl are feedforward; keep the .net file, and use `netdsl run`",
        )
    inputs, outputs = with_role(graph, "input"), with_role(graph, "output")
    writer = _OnnxWriter(graph)
    source = learned_from(study.data)
    writer.add_inputs(inputs, bipolar=bool(source and source.bipolar))
    for layer in _like_layers(graph):
        writer.add_layer(layer, study)
    writer.add_outputs(outputs)

    def ends(name: str, neurons: list[str]) -> list[Any]:
        return [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["patterns", len(neurons)])]

    title = graph.graph.get("title") or "network"
    model = helper.make_model(
        helper.make_graph(
            writer.operators, title, ends("input", inputs), ends("output", outputs), writer.constants
        ),
        producer_name="netdsl",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET)],
    )
    names = {"inputs": inputs, "outputs": outputs, "classes": classes(graph), "words": input_classes(graph)}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in names.items() if value})
    return model.SerializeToString()


def _like_layers(graph: nx.DiGraph) -> list[list[str]]:
    """The neurons that one operator can work together, in an order in which they can be worked."""
    leader: dict[str, str] = {}  # the first of a pool stands for all of it
    pools: dict[int, str] = {}
    for name, node in graph.nodes(data=True):
        is_pooled = "kind" in node and KINDS[node["kind"]].pooled
        leader[name] = pools.setdefault(node["statement"], name) if is_pooled else name
    waits = nx.DiGraph()
    waits.add_nodes_from(leader.values())
    for name, sources in graph.pred.items():
        waits.add_edges_from((leader[source], leader[name]) for source in sources)
    depth = {name: n for n, generation in enumerate(nx.topological_generations(waits)) for name in generation}

    layers: dict[tuple[Any, ...], list[str]] = {}
    for name, node in graph.nodes(data=True):
        if kind := KINDS.get(node.get("kind")):
            pool = leader[name] if kind.pooled else ""
            is_gain = kind.code == kinds.POINTWISE and not kind.onnx_attribute  # each may have its own
            option = 0.0 if is_gain else kind.option_in(node)
            layers.setdefault((depth[leader[name]], kind.name, pool, option), []).append(name)
    return [layers[key] for key in sorted(layers)]


class _OnnxWriter:
    """Tensors are named by strings, and have a row per pattern and a column per neuron."""

    def __init__(self, graph: nx.DiGraph) -> None:
        self.graph = graph
        self.operators: list[Any] = []
        self.constants: list[Any] = []
        self._layers: list[tuple[str, int]] = []  # each one's tensor and width
        self._place: dict[str, tuple[int, int]] = {}  # each neuron's layer and column
        self._numbers = 0

    def apply(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """The result's name. An operand that is not a tensor's name is stored as a constant."""
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        result = f"{operator.lower()}_{len(self.operators)}"
        self.operators.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, values: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name

    def _as_numbers(self, tensor: str) -> str:
        return self.apply("Cast", tensor, to=TensorProto.DOUBLE)

    def _keep(self, tensor: str, neurons: Sequence[str]) -> None:
        self._place.update((name, (len(self._layers), column)) for column, name in enumerate(neurons))
        self._layers.append((tensor, len(neurons)))

    def _outputs_of(self, neurons: Sequence[str]) -> str:
        parts = []
        for layer, places in groupby(map(self._place.__getitem__, neurons), key=lambda place: place[0]):
            (tensor, width), columns = self._layers[layer], [column for _, column in places]
            is_whole = len(columns) == width and columns == sorted(columns)
            parts.append(tensor if is_whole else self.apply("Gather", tensor, columns, axis=1))
        return parts[0] if len(parts) == 1 else self.apply("Concat", *parts, axis=1)

    def _scaling(self, neurons: Sequence[str]) -> tuple[Floats, Floats] | None:
        offset, spread = np.transpose([offset_and_spread(self.graph.nodes[name]) for name in neurons])
        return (offset, spread) if offset.any() or (spread != 1).any() else None

    def add_inputs(self, inputs: list[str], bipolar: bool) -> None:
        x = self._as_numbers("input")
        if bipolar:  # a pattern with a negative number is recoded already
            negative = self._as_numbers(self.apply("Less", x, 0.0))
            is_recoded = self.apply("Greater", self.apply("ReduceMax", negative, axes=[1]), 0.0)
            x = self.apply("Where", is_recoded, x, self.apply("Sub", self.apply("Mul", x, 2.0), 1.0))
        fills = np.array([self.graph.nodes[name].get("fill", np.nan) for name in inputs])
        if not np.isnan(fills).all():
            x = self.apply("Where", self.apply("IsNaN", x), fills, x)
        if scaling := self._scaling(inputs):
            offset, spread = scaling
            x = self.apply("Div", self.apply("Sub", x, offset), np.where(spread == 0, np.inf, spread))
        self._keep(x, inputs)
        for columns in length_spans([self.graph.nodes[name] for name in inputs]):
            span = [inputs[column] for column in columns]
            self._keep(self.apply("LpNormalization", self._outputs_of(span), axis=1, p=2), span)

    def add_outputs(self, outputs: list[str]) -> None:
        y = self._outputs_of(outputs)
        if scaling := self._scaling(outputs):
            offset, spread = scaling
            y = self.apply("Add", self.apply("Mul", y, spread), offset)
        self.operators.append(helper.make_node("Cast", [y], ["output"], to=TensorProto.FLOAT))

    def add_layer(self, neurons: list[str], study: Study) -> None:
        nodes = [self.graph.nodes[name] for name in neurons]
        kind = KINDS[nodes[0]["kind"]]
        window = self._window_into(neurons)
        if kind.code == kinds.MAX:
            out = self._pooled(window) if window else self._largest(neurons)
        elif window and kind.code == kinds.POINTWISE and vars(type(kind)).get("onnx_operator"):
            out = self._pointwise(self._convolved(window, nodes), kind, nodes)
        else:
            out = self._dense(neurons, nodes, kind, study)
        self._keep(self._vetoed(out, neurons), neurons)

    def _window_into(self, neurons: list[str]) -> Window | None:
        """The pooling or shared window whose links are all the links into these neurons."""
        for window in self.graph.graph.get("windows", ()):
            if list(window.targets) == neurons and (window.pools or window.shared):
                links = window.found_in(dict(self.graph.adjacency()))
                is_whole = all(link is not None and not link.get("veto") for link in links)
                is_alone = len(links) == sum(len(self.graph.pred[name]) for name in neurons)
                if is_whole and is_alone and (window.pools or kernel(self.graph, window)):
                    return window
        return None

    def _slid(self, operator: str, window: Window, *kernels: Any, precision: int) -> str:
        planes = self.apply("Reshape", self._outputs_of(window.sources), [0, *window.source_shape])
        how = {"kernel_shape": window.size, "strides": window.stride, "pads": window.pad * 2}
        result = self.apply(operator, self.apply("Cast", planes, to=precision), *kernels, **how)
        return self.apply("Flatten", self._as_numbers(result))

    def _convolved(self, window: Window, nodes: list[dict[str, Any]]) -> str:
        """In float32, the only precision in which onnxruntime convolves."""
        weights = [link["weight"] if link else 0.0 for link in kernel(self.graph, window) or ()]
        if max(map(abs, weights)) > float(np.finfo(np.float32).max):
            message = f"a weight into `{window.targets[0]}` is too large for a convolution in float32"
            raise ModelError(message, fix="use smaller weights")
        kernels = np.array(weights, np.float32).reshape(window.kernel_shape)
        sums = self._slid("Conv", window, kernels, precision=TensorProto.FLOAT)
        return self.apply("Add", sums, [0.0 - node.get("threshold", 0.0) for node in nodes])

    def _pooled(self, window: Window) -> str:
        return self._slid("MaxPool", window, precision=TensorProto.DOUBLE)

    def _largest(self, neurons: list[str]) -> str:
        """Each neuron's sources are repeated to one length, which leaves the largest as it is."""
        seen = [[a for a, link in self.graph.pred[b].items() if "veto" not in link] for b in neurons]
        sources = sorted(set().union(*seen), key=self._place.__getitem__) or [next(iter(self._place))]
        column, most = {name: number for number, name in enumerate(sources)}, max(1, *map(len, seen))
        ONNX_NUMBERS.check(most * len(neurons))
        columns = [np.resize([column[name] for name in names] or [0], most) for names in seen]
        candidates = self.apply("Gather", self._outputs_of(sources), columns, axis=1)
        largest = self.apply("ReduceMax", candidates, axes=[2], keepdims=0)
        return self.apply("Where", list(map(bool, seen)), largest, 0.0)

    def _dense(self, neurons: list[str], nodes: list[dict[str, Any]], kind: kinds.Kind, study: Study) -> str:
        sources, weights = self._matrix(neurons, "weight")
        x = self._outputs_of(sources)
        if kind.code == kinds.GAUSSIAN:
            widths = np.array([node["width"] for node in nodes])
            out = self.apply("Exp", self.apply("Div", self._distances(x, weights), -np.square(widths)))
        elif kind.code == kinds.WINNER and nodes[0].get("by") != "dot":
            out = self._winners(self.apply("Neg", self._distances(x, weights)), nodes)
        else:
            weights = np.nan_to_num(weights)
            net = self.apply("Gemm", x, weights, [0.0 - node.get("threshold", 0.0) for node in nodes])
            if kind.code == kinds.WINNER:
                out = self._winners(net, nodes)
            elif kind.code == kinds.SOFTMAX:
                out = self.apply("Softmax", net, axis=1)
            elif kind.code in (kinds.MCP, kinds.STEP, kinds.SIGN):
                fires = self._fires(net, x, sources, weights, strict=bool(kind.option_in(nodes[0])))
                out = self.apply("Where", fires, 1.0, kind.low)
            elif vars(type(kind)).get("onnx_operator"):  # one that it inherits may be another function
                out = self._pointwise(net, kind, nodes)
            else:
                message = f"ONNX has no exact equal for `{neurons[0]}`, whose kind is {kind.name}"
                raise ModelError(
                    message, study.place, "use another kind, or give this one its `onnx_operator`"
                )
        return out

    def _matrix(self, neurons: list[str], key: str) -> tuple[list[str], Floats]:
        """The sources whose links have this key, and its values as [source, neuron], or NaN for no link."""
        links = [{a: link[key] for a, link in self.graph.pred[b].items() if key in link} for b in neurons]
        # Neurons that have lost all their links still need a tensor with a row per pattern.
        sources = sorted(set().union(*links), key=self._place.__getitem__) or [next(iter(self._place))]
        self._numbers += len(sources) * len(neurons)
        ONNX_NUMBERS.check(self._numbers)
        row = {name: number for number, name in enumerate(sources)}
        matrix = np.full((len(sources), len(neurons)), np.nan)
        for column, values in enumerate(links):
            matrix[[row[name] for name in values], column] = list(values.values())
        return sources, matrix

    def _pointwise(self, net: str, kind: kinds.Kind, nodes: list[dict[str, Any]]) -> str:
        gains = np.array([kind.gain(kind.option_in(node)) for node in nodes])
        if (gains != 1).any():
            net = self.apply("Mul", net, gains)
        attributes = {kind.onnx_attribute: float(kind.option_in(nodes[0]))} if kind.onnx_attribute else {}
        if kind.onnx_operator in _IN_FLOAT64:
            return self.apply(kind.onnx_operator, net, **attributes)
        narrow = self.apply("Cast", net, to=TensorProto.FLOAT)
        return self._as_numbers(self.apply(kind.onnx_operator, narrow, **attributes))

    def _fires(self, net: str, x: str, sources: list[str], weights: Floats, strict: bool) -> str:
        """net ≥ 0 or net > 0, but for rounding, so that 0.1 + 0.7 reaches 0.8 here too."""
        is_input = [[self.graph.nodes[name]["role"] == "input"] for name in sources]
        shares = np.where(is_input, _INPUT_ROUNDING, ROUNDING)
        slack = self.apply("MatMul", self.apply("Abs", x), shares * np.abs(weights))
        if strict:
            return self.apply("Greater", net, slack)
        return self.apply("GreaterOrEqual", net, self.apply("Neg", slack))

    def _distances(self, x: str, centres: Floats) -> str:
        """‖x − w‖² as x² − 2·x·w + w², measured from amid the centres so that little cancels."""
        linked = ~np.isnan(centres)
        middle = np.nansum(centres, axis=1) / np.maximum(linked.sum(axis=1), 1)
        x, w = self.apply("Sub", x, middle), np.nan_to_num(centres - middle[:, None])
        squares = self.apply("MatMul", self.apply("Mul", x, x), linked.astype(float))
        rest = self.apply("Gemm", x, -2 * w, np.square(w).sum(axis=0))
        return self.apply("Relu", self.apply("Add", squares, rest))

    def _winners(self, bids: str, nodes: list[dict[str, Any]]) -> str:
        """Of bids that are equal but for rounding, the first wins."""
        for _ in range(nodes[0].get("winners", 1)):
            best = self.apply("ReduceMax", bids, axes=[1])
            least = self.apply("Sub", best, self.apply("Mul", self.apply("Abs", best), ROUNDING))
            first = self.apply("ArgMax", self._as_numbers(self.apply("GreaterOrEqual", bids, least)), axis=1)
            bids = self.apply("Where", self.apply("Equal", first, np.arange(len(nodes))), -np.inf, bids)
        return self._as_numbers(self.apply("Less", bids, np.finfo(float).min))

    def _vetoed(self, out: str, neurons: list[str]) -> str:
        if not any("veto" in link for name in neurons for link in self.graph.pred[name].values()):
            return out
        vetoers, links = self._matrix(neurons, "veto")
        active = self.apply("GreaterOrEqual", self._outputs_of(vetoers), VETO_LEVEL - ROUNDING)
        vetoes = self.apply("MatMul", self._as_numbers(active), np.nan_to_num(links))
        return self.apply("Where", self.apply("Greater", vetoes, 0.0), 0.0, out)
