"""Networks with planes, loops and shared weights to draw."""

import random

import networkx as nx

from tests.render.diagram_cases import graph_of

KERNEL = """input px[3, 3]
output f[2, 2]: linear, shared_threshold, threshold 0.5
px -> f: 1 0 -1 2, window 2 2, shared
"""
LECUN = """title "LeCun and others, 1989"
input px[16, 16]
hidden f[12, 8, 8]: tanh
hidden g[12, 4, 4]: tanh
hidden h[30]: tanh
output y[10]: tanh
px -> f: window 5 5, stride 2, pad 2, shared
f[1..8] -> g[1..4]: window 5 5, stride 2, pad 2, shared
f[3..10] -> g[5..8]: window 5 5, stride 2, pad 2, shared
f[5..12] -> g[9..12]: window 5 5, stride 2, pad 2, shared
g -> h -> y
"""
POOLING = """input px[14, 14]
hidden f[4, 12, 12]: relu, shared_threshold
hidden p[4, 6, 6]: max
hidden g[6, 4, 4]: relu, shared_threshold
hidden q[6, 2, 2]: max
hidden h[40]: relu, dropout 0.3
output y[10]: softmax
px -> f: window 3 3, shared
f -> p: window 2 2, stride 2
p -> g: window 3 3, shared
g -> q: window 2 2, stride 2
q -> h -> y
"""


def hopfield(shape):
    return f"input cue[{shape}]\noutput s[{shape}]: sign, start cue\ns <-> s\nsettle\n"


def recurrent(inputs, hidden, outputs, loop):
    return (
        f"input x[{inputs}]\nhidden h[{hidden}]: tanh\noutput y[{outputs}]: logistic\nx -> h -> y\n{loop}\n"
    )


FIGURES = {
    "kernel": KERNEL,
    "kernel and more": "input px[3, 3]\nhidden f[2, 2]: relu\noutput y: logistic\n"
    "px -> f: window 2 2, shared\nf -> y",
    "small pooling": "input px[4, 4]\nhidden f[2, 2, 2]: relu, shared_threshold\noutput p[2, 1, 1]: max\n"
    "px -> f: window 2 2, stride 2, shared\nf -> p: window 2 2",
    "lecun": LECUN,
    "pooling": POOLING,
    "shortcut": "input px[8, 8]\nhidden f[20, 6, 6]: relu\nhidden h[5]: tanh\noutput y[2]: tanh\n"
    "px -> f: window 3 3\nf -> h -> y\npx -> y\nh ~> h\ny ~> h",
    "signal": "input x[8]\noutput f[6]: linear\nx -> f: window 1 3, shared",
    **{
        f"hopfield {shape}": hopfield(shape)
        for shape in ("3", "4", "5", "6", "12", "3, 3", "7, 5", "10, 10", "50")
    },
    "necker": "input c[8], d[8]\noutput a[8]: logistic, start c\noutput b[8]: logistic, start d\n"
    + "".join(f"{g}[{i + 1}] <-> {g}[{j + 1}]: 2\n" for g in "ab" for i, j in nx.cubical_graph().edges)
    + "a <-> b: -3, one_to_one\nsettle",
    "rivals": "input x[12]\noutput s[12]: tanh\nx -> s: one_to_one\ns <-> s\nsettle",
    "both ways": "input x[2]\nhidden a[2]: tanh\nhidden b[2]: tanh\noutput y: tanh\nx -> a\na <-> b\nb -> y",
    "two memories": "input c[6, 4]\nhidden a[6, 4]: sign, start c\noutput b[30]: sign\na <-> b\nsettle",
    "oscillator": "input x\noutput a, b: linear, start 1\nx -> a\na ~> b\nb ~> a",
    "words": 'title "Two readings"\ninput hint: label "the context so far"\n'
    'output duck, rabbit: logistic, classes "a duck" "a rabbit"\nhint -> duck\nduck <-> rabbit\nsettle',
    "self-loop": "input x\nhidden h: linear, start 0.5\noutput y: tanh\nx -> h -> y\nh ~> h",
    "small elman": recurrent(1, 2, 1, "h ~> h"),
    "elman": recurrent(6, 20, 6, "h ~> h"),
    "jordan": recurrent(2, 3, 2, "y ~> h"),
    "shared": "input x[2]\nhidden h[2]: relu, dropout 0.5\noutput y: max\n"
    "x[1] -> h: shared\nx[2] -> h\nh -> y",
}


def weighted(text, seed=0):
    """With a number for every weight and threshold that lacks one."""
    graph, chance, shared = graph_of(text), random.Random(seed), {}
    for source, target, link in graph.edges(data=True):
        if graph.nodes[target]["kind"] != "max":
            weight = shared.setdefault(link.get("shared", (source, target)), chance.uniform(-1, 1))
            link.setdefault("weight", weight)
    for _, node in graph.nodes(data=True):
        if node.get("kind") not in (None, "max"):
            node.setdefault("threshold", 0.0 if node["kind"] == "sign" else 0.25)
    return graph


def random_loops(seed):
    """A few layers with delayed links anywhere, or a ring with some links each way and some one way."""
    chance = random.Random(seed)
    inputs, hidden, outputs = chance.randint(1, 3), chance.randint(1, 5), chance.randint(1, 3)
    if seed % 4 < 2:
        loops = ["h ~> h", "y ~> h", "h ~> h: one_to_one", "y ~> y", "x ~> y", "h[1] ~> h[1]\ny[1] ~> y[1]"]
        return recurrent(inputs, hidden, outputs, chance.choice(loops))
    size = chance.randint(2, 20)
    lines = [f"input x[{inputs}]", f"output s[{size}]: tanh", "x -> s[1]", "s[1] <-> s[2]", "settle"]
    for a in range(3, size + 1):
        for b in chance.sample(range(1, a), 2):
            lines.append(f"s[{b}] {chance.choice(['<->', '<->', '~>'])} s[{a}]")
    return "\n".join([*lines, *chance.choice([[], ["s[2] ~> s[2]"]])])
