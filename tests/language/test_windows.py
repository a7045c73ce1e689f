import random
import re

import networkx as nx
import numpy as np
import pytest

from netdsl.errors import LimitError, NetError
from netdsl.language.reader import parse_study, select_neurons
from netdsl.language.writer import write_study
from netdsl.network.checks import check_graph
from netdsl.network.graph import threshold_sharers, with_role
from netdsl.network.kinds import KINDS
from netdsl.network.sharing import parameter_count
from tests.language.round_trips import assert_reads_back, number

LECUN = """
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
SMALL = "input px[4, 4]\noutput f[2, 3, 3]: relu, shared_threshold, bias 1 2\npx -> f: window 2 2, shared"
needs_max = pytest.mark.skipif("max" not in KINDS, reason="there is no kind `max`")


def spaced(values):
    return " ".join(map(str, values))


def random_convolution(seed, shared=True):
    """A model's text, its kernels and its geometry."""
    rng = random.Random(seed)
    depth, planes = rng.randint(1, 3), rng.randint(1, 3)
    size, stride = ([rng.randint(1, 3) for _ in "rc"] for _ in range(2))
    pad = [rng.randrange(side) for side in size]
    source = [rng.randint(max(1, side - 2 * p), 6) for side, p in zip(size, pad, strict=True)]
    target = [
        len(range(0, n + 2 * p - k + 1, s)) for n, p, k, s in zip(source, pad, size, stride, strict=True)
    ]
    kernels = np.random.default_rng(seed).normal(
        size=(planes if shared else planes * np.prod(target), depth, *size)
    )
    text = (
        f"input x[{depth}, {source[0]}, {source[1]}]\noutput y[{planes}, {target[0]}, {target[1]}]: linear\n"
        f"x -> y: {spaced(kernels.ravel())}, "
        f"window {spaced(size)}, stride {spaced(stride)}, pad {spaced(pad)}"
    )
    return text + (", shared" if shared else ""), kernels, (depth, *source), stride, pad


def matrix(graph):
    inputs, outputs = with_role(graph, "input"), with_role(graph, "output")
    return nx.to_numpy_array(graph, inputs + outputs)[: len(inputs), len(inputs) :]


def test_a_shared_window_is_pytorch_s_convolution():
    torch = pytest.importorskip("torch")
    for seed in range(60):
        text, kernels, shape, stride, pad = random_convolution(seed)
        image = np.random.default_rng(seed).normal(size=shape)
        wanted = torch.conv2d(torch.tensor(image), torch.tensor(kernels), stride=stride, padding=pad)
        graph = parse_study(text).graph
        assert image.ravel() @ matrix(graph) == pytest.approx(wanted.numpy().ravel(), abs=1e-12)
        assert graph.graph["windows"][0].count == graph.number_of_edges()


def test_without_sharing_each_target_has_its_own_patch():
    text = "input x[3]\noutput y[3]: linear\nx -> y: 1 2 3 4 5 6 7 8 9, window 3, pad 1"
    assert matrix(parse_study(text).graph).T.tolist() == [[2, 3, 0], [4, 5, 6], [0, 7, 8]]


def test_lecun_s_network_has_the_published_size():
    study = parse_study(LECUN)
    assert parameter_count(study.graph) == 9_760
    assert len(assert_reads_back(study).graph.graph["windows"]) == 4
    assert len(write_study(study, None).splitlines()) < 20


@pytest.mark.parametrize("shared", [True, False])
def test_a_window_is_saved_as_one_with_each_weight_once_also_when_pruned(shared):
    for seed in range(40):
        study = parse_study(random_convolution(seed, shared)[0])
        graph = study.graph
        weights = sorted({weight for *_, weight in graph.edges(data="weight")})
        pruned = weights[1::3]
        graph.remove_edges_from([(a, b) for a, b, weight in graph.edges(data="weight") if weight in pruned])
        assert assert_reads_back(study).graph.graph == graph.graph
        words = write_study(study, None).split()
        assert {words.count(repr(weight)) for weight in weights if weight not in pruned} == {1}


@pytest.mark.parametrize("seed", range(60))
def test_sharing_outlasts_any_edit(seed):
    rng = random.Random(seed)
    text = random_convolution(seed)[0]
    study = parse_study(text if seed % 3 else re.sub(r"y: [^,]*, w", "y: w", text))
    graph = study.graph
    a, b, link = rng.choice(list(graph.edges(data=True)))
    sharers = [other for *_, other in graph.edges(data=True) if other["shared"] == link["shared"]]
    if seed % 4 == 0:
        graph.remove_edge(a, b)
    elif seed % 4 == 1:
        del link["shared"]
        link["weight"] = number(rng)
    elif seed % 4 == 2:
        for other in sharers:
            other["fixed"] = True
    else:
        graph.add_node("z", role="output", kind="tanh", statement=9)
        graph.add_edge(a, "z", **link)
    assert_reads_back(study)


def test_an_edit_of_one_sharer_alone_is_refused():
    graph = parse_study(SMALL).graph
    graph.edges["px[1,1]", "f[1,1,1]"]["weight"] = 1.0
    graph.nodes["f[2,2,2]"]["threshold"] = 5.0
    with pytest.raises(NetError, match=r"(?s)share a threshold.*share a weight, but differ in `weight`"):
        check_graph(graph)


def test_a_threshold_is_shared_by_a_plane_or_else_by_the_statement():
    study = parse_study(SMALL + "\nhidden a, b[2]: tanh, shared_threshold\npx -> a, b: shared")
    sharers = threshold_sharers(assert_reads_back(study).graph)
    assert sharers == [select_neurons(text, study.graph) for text in ("f[1]", "f[2]", "a b")]
    assert [study.graph.nodes[names[-1]].get("threshold") for names in sharers] == [-1, -2, None]
    assert parameter_count(study.graph) == 2 * 4 + 2 + 1 + 1
    assert "bias 1 2, shared_threshold" in write_study(study, None)


def test_grids_and_parts_of_grids_serve_as_planes():
    study = parse_study(
        "input px[4, 2], a[2, 2]\noutput y[1, 1]: linear\n"
        "px[1..2, 1..2], px[3..4, 1..2], a -> y: 1, window 2, shared"
    )
    assert assert_reads_back(study).graph.graph["windows"][0].kernel_shape == (1, 3, 2, 2)


@needs_max
def test_max_sees_its_own_plane_without_weights():
    text = "input x[2, 4, 4]: max 3, min 0, scale range\noutput p[2, 2, 2]: max\nx -> p: window 2 2, stride 2"
    study = parse_study(text)
    assert dict(study.graph.pred["p[2,1,2]"]) == {
        n: {} for n in select_neurons("x[2, 1..2, 3..4]", study.graph)
    }
    assert assert_reads_back(study).graph.graph == study.graph.graph
    assert parameter_count(study.graph) == 0
    for old, new, told in [("p[2,", "p[3,", "declare `p[2, 2, 2]`"), ("p: w", "p: 1, w", "no weights")]:
        with pytest.raises(NetError, match=re.escape(told)):
            parse_study(text.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("window 2 2", "window 3 2", "declare `f[2, 2, 3]`"),
        ("window 2 2", "window 5 2", "`window 4 2` would"),
        ("window 2 2", "window 2 2, pad 2", "at most `pad 1 1`"),
        ("window 2 2", "window 2 2 2", "rows and columns"),
        ("window 2 2", "stride 2", "goes with `window`"),
        ("window 2 2", "window 2 2, fan_in 3", "do not go together"),
        ("window 2 2", "1 2 3, window 2 2", "3 weights for 2 × 1 × 2 × 2 = 8"),
        ("bias 1 2", "bias 1 2 3", "2 shared thresholds"),
        ("px -> f", "px -> f[3]", "there is no `f[3]`"),
        ("px -> f", "px -| f", "a veto does not go"),
        ("relu,", "relu, dropout 0.5,", "for inputs and hidden"),
        ("px[4, 4]", "px[4, 4]: dropout 1", "below 1"),
    ],
)
def test_mistakes(old, new, told):
    with pytest.raises(NetError, match=re.escape(told)):
        parse_study(SMALL.replace(old, new))


@pytest.mark.parametrize(
    ("sizes", "told"),
    [
        ("x[3, 40, 40]\noutput y[100, 34, 34]", "`y[23, 34, 34]` would fit"),  # 169,932 links a plane
        ("x[100, 40, 40]\noutput y[1, 34, 34]", "`stride 2` into `y[1, 17, 17]` would fit"),
    ],
)
def test_too_many_links_are_refused_with_a_size_that_fits(sizes, told):
    with pytest.raises(LimitError, match=re.escape(told)):
        parse_study(f"input {sizes}: relu\nx -> y: window 7 7, shared")
