"""Networks to draw: the reference pictures, awkward shapes, and seeded random graphs."""

import random
from pathlib import Path

import networkx as nx

from netdsl.language.reader import parse_study, read_study
from netdsl.render.diagram import Frame, diagram, diagrams
from netdsl.render.diagram.of_model import scene_of

_LETTERS = {"input": "x", "hidden": "h", "output": "y"}
TARGETS = Path(__file__).parent / "targets"


def graph_of(text):
    return parse_study(text).graph


def target(name):
    return graph_of((TARGETS / f"{name}.net").read_text("utf-8"))


def forward_frames():
    inputs = {"x[1]": 0.05, "x[2]": 0.10}
    steps = [
        ("h[1]", "x", "0.15 · 0.05 + 0.20 · 0.10 + 0.35", 0.3775, 0.5933),
        ("h[2]", "x", "0.25 · 0.05 + 0.30 · 0.10 + 0.35", 0.3925, 0.5969),
        ("y[1]", "h", "0.40 · 0.5933 + 0.45 · 0.5969 + 0.60", 1.1059, 0.7514),
        ("y[2]", "h", "0.50 · 0.5933 + 0.55 · 0.5969 + 0.60", 1.2249, 0.7729),
    ]
    frames, known = [], {}
    for name, source, terms, net, output in steps:
        known = {**known, name: output}
        frames.append(
            Frame(
                inputs=inputs,
                outputs=known,
                active=[name],
                links=[(f"{source}[{index}]", name) for index in (1, 2)],
                biases=[name],
                notes={neuron: [f"`o` = {value}"] for neuron, value in known.items()},
                lines=[f"`net` = {terms} = {net},   `o` = σ({net}) = {output}"],
            )
        )
    return frames


def steps_through(graph, backward=False):
    """A frame for each neuron in turn, with made-up numbers."""
    outputs = some_outputs(graph)
    order = [name for name in nx.topological_sort(graph) if graph.pred[name]]
    frames = []
    for step, name in enumerate(order[::-1] if backward else order):
        done = order if backward else order[: step + 1]
        frames.append(
            Frame(
                outputs={
                    other: value for other, value in outputs.items() if other in done or other not in order
                },
                active=[name],
                links=list(graph.out_edges(name) if backward else graph.in_edges(name)),
                biases=[name] * (not backward),
                backward=backward,
                notes={
                    other: [f"`o` = {outputs[other]:.4f}"] + ["`δ` = −0.0123"] * backward for other in done
                },
                lines=[
                    "`net` = " + " + ".join(f"0.5 · {outputs[source]:.4f}" for source in graph.pred[name])
                ],
            )
        )
    return frames


def _kohonen(graph, **options):
    return scene_of(read_study(TARGETS / "kohonen.net"), input=[0.9, 0.2, 0.4], **options)


_CALLS = {
    "backprop-step": lambda graph, **options: diagrams(graph, forward_frames(), **options)[0],
    "encoder-focus": lambda graph, **options: diagram(graph, focus=["h[3]"], **options),
    "kohonen": _kohonen,
    "mcp-xor": lambda graph, **options: diagram(
        graph, outputs={"x1": 1, "x2": 0, "a": 1, "b": 0, "y": 1}, **options
    ),
}
TARGET_NAMES = sorted(path.stem for path in TARGETS.glob("*.net"))


def target_scene(name, **options):
    return _CALLS.get(name, diagram)(target(name), **options)


def with_weights(graph, seed=0):
    """As after training: everything unset gets a value."""
    chance = random.Random(seed)
    graph = graph.copy()
    for *_, link in graph.edges(data=True):
        if not link.get("veto"):
            link.setdefault("weight", chance.uniform(-3, 3))
    for _, node in graph.nodes(data=True):
        if node.get("kind") == "gaussian":
            node.setdefault("width", chance.uniform(0.2, 2))
        elif node.get("kind") not in (None, "winner"):
            node.setdefault("threshold", chance.uniform(-3, 3))
    return graph


def some_outputs(graph, seed=0):
    chance = random.Random(seed)
    graded = {name for name, kind in graph.nodes(data="kind") if kind not in ("mcp", "step", "winner")}
    return {name: chance.random() if name in graded else float(chance.random() < 0.5) for name in graph}


def chain(*sizes, shortcuts=False):
    names = [f"h{chr(97 + layer)}" for layer in range(len(sizes) - 2)]
    hidden = "".join(f"hidden {name}[{size}]: tanh\n" for name, size in zip(names, sizes[1:], strict=False))
    links = " -> ".join(["x", *names, "y"]) + ": shortcuts" * shortcuts
    return f"input x[{sizes[0]}]\n{hidden}output y[{sizes[-1]}]: logistic\n{links}"


_LONG = (
    "sepal_length_in_centimetres, Niederschlagswahrscheinlichkeit",
    "edge_detector, a_rather_long_hidden_name",
    "probability_of_rain_tomorrow",
)
AWKWARD = {
    "no hidden layer": "input x1, x2\noutput y: step\nx1, x2 -> y",
    "fifteen inputs": chain(15, 1),
    "fifteen outputs": chain(1, 15),
    "an idle neuron": "input a, b, spare\nhidden h, idle: tanh\noutput y: tanh\na, b -> h, idle\nh -> y",
    "an output in the middle": "input a, b\noutput carry: step\nhidden h: step\noutput total: step\n"
    "a, b -> carry, h\ncarry, h -> total",
    "long names": f"input {_LONG[0]}\nhidden {_LONG[1]}: tanh\noutput {_LONG[2]}: tanh\n{' -> '.join(_LONG)}",
    "labels and captions": 'title "Wird es morgen regnen?"\n'
    'input x[3]: label "Luftdruck" "Wolken am Abend" "Wind", caption "Messwerte von heute"\n'
    'hidden h[2]: logistic, label "Tief" "Front", caption "verborgene Schicht"\n'
    'output y: logistic, classes "trocken" "Regen", caption "Vorhersage"\nx -> h -> y',
    "twelve layers": chain(*[3] * 12),
    "twelve thin layers": chain(*[1] * 12),
    "sixteen thin layers": chain(*[1] * 16),
    "twelve tall layers": chain(*[10] * 12),
    "twelve layers with shortcuts": chain(*[2] * 12, shortcuts=True),
    "twenty layers": chain(*[4] * 20),
    "wide spirals": chain(2, 8, 8, 8, 1, shortcuts=True),
    "elided with shortcuts": chain(200, 30, 4, shortcuts=True),
    "cascade": chain(2, 1, 1, 1, 1, shortcuts=True),
    "seventeen inputs": chain(17, 3, 1),
    "classes": chain(4, 5, 3).replace("logistic", 'softmax, classes "setosa" "versicolor" "virginica"'),
    "pixels": "input px[8, 8]\nhidden h[30]: logistic\n"
    'output y[10]: logistic, classes "0" "1" "2" "3" "4" "5" "6" "7" "8" "9"\npx -> h -> y',
    "pixels to pixels": "input px[7, 5]\noutput y[7, 5]: sign\npx -> y",
    "pixels to a map": "input px[28, 28]\noutput map[10, 10]: winner\npx -> map",
    "a grid among neurons": "input px[4, 4], extra\nhidden map[3, 3]: winner\nhidden h: tanh\n"
    "output y: linear\npx, extra -> map, h\nmap, h, extra -> y",
    "few of many inputs": "input x[60]\noutput y: tanh\nx[3], x[9], x[10], x[25], x[31], x[44], x[52] -> y",
    "biases": "input x[2]\nhidden h[4]: tanh, bias 0.5 -0.25 1 2\noutput y: linear, bias -1\nx -> h -> y",
    "fixed links": "input x[2]\nhidden h[2]: relu\noutput y: linear\nx -> h: 0.5, fixed\nh -> y",
    "many bells": "input x\nhidden φ[10]: gaussian\noutput y: linear\nx -> φ -> y",
    "competition": "input x[2]\noutput c[4]: winner\nx -> c",
}


def random_graph(seed):
    """Up to 30 neurons of mixed kinds, with shortcuts, vetoes, fixed links and outputs that feed others."""
    chance = random.Random(seed)
    count = chance.randint(3, 12) if chance.random() < 0.5 else chance.randint(8, 30)
    inputs, outputs = chance.randint(1, max(1, count // 3)), chance.randint(1, max(1, count // 5))
    kinds = chance.sample(
        ["logistic", "tanh", "step", "linear", "relu", "gaussian", "sign"], chance.randint(1, 3)
    )
    depth = chance.randint(1, 4) if chance.random() < 0.7 else count
    levels = [0] * inputs + sorted(chance.randint(1, depth) for _ in range(count - inputs - outputs))
    levels += [depth + 1] * outputs
    graph, names = nx.DiGraph(), []
    as_bias, fan_in = chance.random() < 0.2, chance.choice([1, 2, 2, 3, 5])
    for index, level in enumerate(levels):
        role = "input" if level == 0 else "output" if level > depth or chance.random() < 0.05 else "hidden"
        name = f"{_LETTERS[role]}{index + 1}"
        graph.add_node(name, role=role)
        if level:
            graph.nodes[name].update(kind=chance.choice(kinds))
            if as_bias and graph.nodes[name]["kind"] != "gaussian":
                graph.nodes[name]["as_bias"] = True
            earlier = names[: levels.index(level)]
            recent = [
                other for other, own in zip(names, levels, strict=False) if own == levels[len(earlier) - 1]
            ]
            for _ in range(chance.randint(1, fan_in + 1)):
                source = chance.choice(recent if chance.random() < 0.65 else earlier)
                flag = chance.choices(["veto", "fixed", None], [1, 1, 18])[0]
                graph.add_edge(
                    source, name, **({flag: True} if flag and not graph.has_edge(source, name) else {})
                )
        names.append(name)
    return with_weights(graph, seed) if chance.random() < 0.85 else graph
