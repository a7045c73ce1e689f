"""Converts networks of the Stuttgart Neural Network Simulator, exactly or not at all."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import networkx as nx

from netdsl.errors import ModelError, Place, counted, listed
from netdsl.files import PathLike, read_bytes
from netdsl.language.reader import SNNS_NETWORK, refuse_foreign
from netdsl.language.syntax import Line, numbered_lines, shortened
from netdsl.limits import LINKS, MODEL_BYTES, NEURONS
from netdsl.network.checks import check_graph
from netdsl.network.graph import RESERVED, has_delays, is_name, layer_of, opposite, undelayed
from netdsl.studies.study import Study

_DAMAGED = "the file is damaged; save the network again from SNNS"
_NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_ROLES = {"i": "input", "h": "hidden", "o": "output", "sh": "hidden"}  # `sh`, special hidden, does not learn
_KINDS = {
    "Act_Logistic": "logistic",
    "Act_TanH": "tanh",
    "Act_TanH_Xdiv2": "tanh",  # of half the net input
    "Act_IdentityPlusBias": "linear",
    "Act_Identity": "linear",  # this and the next two have no use for their bias
    "Act_StepFunc": "step",
    "Act_Signum": "sign",
    "Act_Perceptron": "step",  # takes its bias as the threshold
    "Act_RBF_Gaussian": "gaussian",  # takes its bias as 1 / σ²
}


@dataclass
class _Section:
    title: Line
    rows: list[Line] = field(default_factory=list)
    rules: int = 0  # one line of dashes opens the rows, and another closes them


@dataclass
class _SnnsFile:
    """A header of `key : value` lines, then sections that are tables."""

    header: dict[str, Line]
    sections: dict[str, _Section]

    def setting(self, key: str) -> str:
        return self.header[key].text.partition(":")[2].strip() if key in self.header else ""

    def rows(self, title: str, columns: int) -> Iterator[tuple[Line, list[str]]]:
        """A section's rows, cut into cells. A line that carries on a row has only its last cell."""
        for line in self.sections[title].rows if title in self.sections else ():
            cells = [cell.strip() for cell in line.text.split("|")]
            if len(cells) == 1:
                cells = [""] * (columns - 1) + cells
            if len(cells) != columns:
                raise ModelError(f"this row has {len(cells):,} columns, not {columns}", line.whole, _DAMAGED)
            yield line, cells


def _read_snns(text: str, name: str) -> _SnnsFile:
    lines = numbered_lines(text, name)
    if not lines or not lines[0].text.strip().startswith(SNNS_NETWORK):
        fix = f"an SNNS network starts with `{SNNS_NETWORK} …`; to write a model as ONNX, give `-o FILE.onnx`"
        raise ModelError("this is not an SNNS network", Place(name), fix)
    file = _SnnsFile({}, {})
    section = None
    for line in lines[1:]:
        key, _, value = (part.strip() for part in line.text.partition(":"))
        if key.endswith(" section") and not value:
            section = _Section(line)
            if file.sections.setdefault(key.removesuffix(" section"), section) is not section:
                raise ModelError("this section is there twice", line.whole, _DAMAGED)
        elif section is None:
            file.header[key] = line
        elif not line.text.strip("-| \t") and "-" in line.text:
            section.rules += 1
        elif section.rules > 1:
            raise ModelError("this line belongs to no section", line.whole, _DAMAGED)
        elif section.rules:
            section.rows.append(line)
    for section in file.sections.values():
        if section.rules < 2:
            raise ModelError("this section's table does not end", section.title.whole, _DAMAGED)
    return file


def _cell_place(line: Line, cell: str) -> Place:
    return line.place(line.text.find(cell), len(cell)) if cell else line.whole


def _number(cell: str, line: Line) -> float:
    if not _NUMBER.fullmatch(cell) or math.isinf(value := float(cell)):
        raise ModelError(f"`{shortened(cell)}` is not a number", _cell_place(line, cell), _DAMAGED)
    return value


def _whole(cell: str, line: Line) -> int:
    if not (cell.isascii() and cell.isdigit() and len(cell) < 16):
        raise ModelError(f"`{shortened(cell)}` is not a whole number", _cell_place(line, cell), _DAMAGED)
    return int(cell)


@dataclass(frozen=True)
class _Unit:
    name: str
    attributes: dict[str, Any]
    line: Line
    gain: float  # the factor on its net input, which goes into its weights and bias
    fixed: bool
    start: float  # its initial activation


def convert_snns(path: PathLike) -> Study:
    return parse_snns(read_bytes(path, MODEL_BYTES).decode("utf-8-sig", errors="replace"), os.fspath(path))


def parse_snns(text: str, name: str = "<text>") -> Study:
    if SNNS_NETWORK not in text[:1000]:
        refuse_foreign(text, name)
    file = _read_snns(text, name)
    if "time delay" in file.sections:
        raise _beyond(
            "time delays", file.sections["time delay"].title.whole, "rebuild it with `window` and `shared`"
        )
    units = _units(file, name)
    graph = nx.DiGraph()
    graph.add_nodes_from((unit, units[unit].attributes) for unit in sorted(units))
    _connect(graph, file, units)
    if file.setting("update function") == "JE_Order":
        _delay_contexts(graph, units)
    _refuse_cycles(graph, units)
    _refuse_other_orders(graph, file)

    graph = _named(graph, units)
    if title := shortened(file.setting("network name"), 200):
        graph.graph["title"] = title
    check_graph(graph)
    return Study(graph)


def _beyond(what: str, place: Place, fix: str) -> ModelError:
    return ModelError(f"cannot convert a network with {what}", place, fix)


def _sites(line: Line) -> ModelError:
    return _beyond("sites", line.whole, "a netdsl neuron has one weighted sum; link straight to the unit")


def _check_count(file: _SnnsFile, what: str, found: int) -> None:
    key = f"no. of {what}s"
    if key in file.header and (stated := _whole(file.setting(key), file.header[key])) != found:
        message = f"the file promises {counted(stated, what)}, but has {found:,}"
        raise ModelError(message, file.header[key].whole, _DAMAGED)


def _units(file: _SnnsFile, name: str) -> dict[int, _Unit]:
    defaults = ["0", "0", "h", "", "", "Act_Logistic", "Out_Identity"]
    for _, cells in file.rows("unit default", 7):
        defaults = [cell or default for cell, default in zip(cells, defaults, strict=True)]
    types = {cells[0]: cells[1:] for _, cells in file.rows("type definition", 4) if cells[0]}
    types[""] = [defaults[5], defaults[6], ""]

    units: dict[int, _Unit] = {}
    for line, (no, type_name, unit_name, act, bias, status, _, *own) in file.rows("unit definition", 10):
        NEURONS.check(len(units) + 1, line.whole)
        unit = _whole(no, line)
        if unit in units:
            raise ModelError(f"unit {unit} is defined twice", line.whole, _DAMAGED)
        if type_name not in types:
            raise ModelError(f"the type `{shortened(type_name)}` is not defined", line.whole, _DAMAGED)
        activation, output, sites = (cell or given for cell, given in zip(own, types[type_name], strict=True))
        if sites:
            raise _sites(line)
        if output not in ("Out_Identity", ""):
            what = f"the output function `{shortened(output)}`"
            raise _beyond(what, _cell_place(line, own[1]), "only `Out_Identity` can be converted")
        status = status or defaults[2]
        gain = 0.5 if activation == "Act_TanH_Xdiv2" else 1.0
        attributes = _attributes(status, activation, gain * _number(bias or defaults[1], line), line)
        fixed = status == "sh"
        if fixed:
            attributes["fixed_width" if "width" in attributes else "fixed_threshold"] = True
        units[unit] = _Unit(unit_name, attributes, line, gain, fixed, _number(act or defaults[0], line))
    _check_count(file, "unit", len(units))
    for role in ("input", "output"):
        if not any(unit.attributes["role"] == role for unit in units.values()):
            raise _beyond(
                f"no {role} unit", Place(name), f"mark the {role}s with `{role[0]}` in the column `st`"
            )
    return units


def _attributes(status: str, activation: str, bias: float, line: Line) -> dict[str, Any]:
    if status not in _ROLES:
        what = "dual units" if status == "d" else f"special units (`{shortened(status)}`)"
        fix = "input (`i`), hidden (`h`), special hidden (`sh`) and output units (`o`) can be converted"
        raise _beyond(what, line.whole, fix)
    if status == "i":
        return {"role": "input"}
    if activation not in _KINDS:
        what = f"the activation function `{shortened(activation)}`"
        raise _beyond(what, line.whole, f"those with an exact equal are {listed(_KINDS, most=20)}")
    node: dict[str, Any] = {"role": _ROLES[status], "kind": _KINDS[activation]}
    if activation == "Act_Identity":
        return node | {"threshold": 0.0, "fixed_threshold": True}
    if activation in ("Act_StepFunc", "Act_Signum"):
        return node | {"threshold": 0.0, "fixed_threshold": True, "strict": True}
    if activation == "Act_Perceptron":
        return node | {"threshold": bias}
    if activation == "Act_RBF_Gaussian":
        if bias <= 0:
            raise _beyond(
                "a Gaussian unit of no finite width", line.whole, "initialise or train it in SNNS first"
            )
        return node | {"width": bias**-0.5}
    return node | {"threshold": opposite(bias), "as_bias": True}


def _connect(graph: nx.DiGraph, file: _SnnsFile, units: dict[int, _Unit]) -> None:
    def known(cell: str, line: Line) -> int:
        if (unit := _whole(cell.strip(), line)) not in units:
            raise ModelError(f"there is no unit {unit}", line.whole, _DAMAGED)
        return unit

    rows = list(file.rows("connection definition", 3))
    count = sum(cells[2].count(":") for _, cells in rows)
    LINKS.check(count)
    target = None
    for line, (target_cell, site, pairs) in rows:
        if site:
            raise _sites(line)
        if target_cell or target is None:
            target = known(target_cell, line)
        if units[target].attributes["role"] == "input":
            raise _beyond(f"links into an input (unit {target})", line.whole, "netdsl's inputs only send")
        for pair in filter(str.strip, pairs.split(",")):
            source_cell, colon, weight = pair.partition(":")
            if not colon:
                raise ModelError(f"`{shortened(pair.strip())}` is not a link", line.whole, _DAMAGED)
            source = known(source_cell, line)
            if graph.has_edge(source, target):
                raise ModelError(f"unit {source} is linked to unit {target} twice", line.whole, _DAMAGED)
            graph.add_edge(source, target, weight=units[target].gain * _number(weight.strip(), line))
            if units[target].fixed:
                graph.edges[source, target]["fixed"] = True
    _check_count(file, "connection", count)


def _delay_contexts(graph: nx.DiGraph, units: dict[int, _Unit]) -> None:
    """Under `JE_Order` the special units are the context: they are updated last, and read a tick later."""
    contexts = [number for number, unit in units.items() if unit.fixed]
    for source, target, link in graph.edges(data=True):
        if units[source].fixed:
            link["delayed"] = True
        elif (
            graph.nodes[source]["role"] == "output"
            and graph.nodes[target]["role"] == "hidden"
            and not units[target].fixed
        ):
            what = f"a link from an output to a hidden unit that is no context (unit {target})"
            raise _beyond(what, units[target].line.whole, "mark context units with `sh` in the column `st`")
    for context in contexts:
        if units[context].start:
            graph.nodes[context]["start"] = units[context].start
    for context in contexts:
        _bypass(graph, context)


def _bypass(graph: nx.DiGraph, context: int) -> None:
    """A context that only copies one unit is that unit's delayed links."""
    node = graph.nodes[context]
    links = {source: link for source, link in graph.pred[context].items() if link["weight"]}
    if len(links) != 1 or node["kind"] != "linear" or node["threshold"]:
        return
    [(source, link)] = links.items()
    onward = {target: out for target, out in graph.succ[context].items() if target != context}
    is_free = graph.nodes[source]["role"] != "input" and not any(
        target in onward or out.get("delayed") for target, out in graph.succ[source].items()
    )
    if link["weight"] == 1 and is_free:
        graph.add_edges_from((source, target, out) for target, out in onward.items())
        if "start" in node:
            graph.nodes[source]["start"] = node["start"]
        graph.remove_node(context)


def _refuse_cycles(graph: nx.DiGraph, units: dict[int, _Unit]) -> None:
    graph = undelayed(graph)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = next(part for part in nx.strongly_connected_components(graph) if _is_loop(graph, part))
        through = f"{'unit' if len(cycle) == 1 else 'units'} {listed(map(str, sorted(cycle)))}"
        what = f"recurrent links (through {through})"
        raise _beyond(
            what,
            units[min(cycle)].line.whole,
            "only loops through the context units (`sh`) of `JE_Order` can be converted",
        )


def _is_loop(graph: nx.DiGraph, units: set[int]) -> bool:
    return len(units) > 1 or graph.has_edge(min(units), min(units))


def _refuse_other_orders(graph: nx.DiGraph, file: _SnnsFile) -> None:
    order = file.setting("update function")
    same_as_ours = order == "Serial_Order" and all(source < target for source, target in graph.edges)
    if order not in ("Topological_Order", "JE_Order", "") and not same_as_ours:
        place = _cell_place(file.header["update function"], order)
        raise _beyond(
            f"the update function `{shortened(order)}`", place, "netdsl computes in `Topological_Order`"
        )


def _named(graph: nx.DiGraph, units: dict[int, _Unit]) -> nx.DiGraph:
    """Units keep their names where all can. Otherwise they form groups, and their names become labels."""
    layer: dict[Any, int] = layer_of(graph)
    contexts = {unit for unit in graph if units[unit].fixed} if has_delays(graph) else set()
    hidden_layers = {layer[unit] for unit in graph.nodes - contexts if graph.nodes[unit]["role"] == "hidden"}

    def group_of(unit: int) -> str:
        role = graph.nodes[unit]["role"]
        if unit in contexts:
            return "context"
        return {"input": "x", "output": "y"}.get(role, f"h{layer[unit]}" if len(hidden_layers) > 1 else "h")

    names = {unit: units[unit].name for unit in graph}
    names |= {unit: f"{name}_" for unit, name in names.items() if name.casefold() in RESERVED}
    if len(set(names.values())) < len(names) or not all(map(is_name, names.values())):
        sizes: Counter[str] = Counter()
        for unit, node in graph.nodes(data=True):
            if units[unit].name:
                node["label"] = shortened(units[unit].name, 200)
            sizes[group_of(unit)] += 1
            names[unit] = f"{group_of(unit)}[{sizes[group_of(unit)]}]"
    for statement, (_, run) in enumerate(groupby(graph, group_of)):
        nx.set_node_attributes(graph, dict.fromkeys(run, statement), "statement")
    return nx.relabel_nodes(graph, names)
