"""A few updates on a convolution and on an Elman network give PyTorch's weights."""

import numpy as np
import pytest

import netdsl

torch = pytest.importorskip("torch")

EPOCHS = 3
OPTIMIZERS = {
    "backprop: rate 0.1, momentum 0.5": lambda values: torch.optim.SGD(values, lr=0.1, momentum=0.5),
    "adam: rate 0.05": lambda values: torch.optim.Adam(values, lr=0.05),
}


def rows(inputs, targets):
    words = (" ".join("." if np.isnan(v) else repr(v) for v in row.tolist()) for row in targets)
    return "\n".join(f"{' '.join(map(repr, x.tolist()))} -> {y}" for x, y in zip(inputs, words, strict=True))


def weights(graph, sources, targets):
    return np.array([[graph.edges[a, b]["weight"] for a in sources] for b in targets])


def biases(graph, neurons):
    return np.array([-graph.nodes[name]["threshold"] for name in neurons])


def both(text, learn, read):
    """The start values as tensors, and the values that netdsl learns from them."""
    start = netdsl.parse(text).train("backprop: epochs 0").model.graph
    end = netdsl.parse(text).train(f"{learn}, epochs {EPOCHS}, order given").model.graph
    return [torch.tensor(one, requires_grad=True) for one in read(start)], read(end)


def update(optimizer, values, error, penalized, share, clip, l1, decay):
    optimizer.zero_grad()
    error.backward()
    length = torch.cat([value.grad.ravel() for value in values]).norm()
    for value in values:
        value.grad *= min(1.0, clip / length)
    (share * sum(l1 * w.abs().sum() + decay * w.square().sum() for w in penalized)).backward()
    optimizer.step()


@pytest.mark.parametrize("batch", [1, 4])
@pytest.mark.parametrize("learn", OPTIMIZERS)
def test_a_convolution(learn, batch):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(8, 25)), random.normal(size=(8, 2))
    text = f"""
    input x[5, 5]
    hidden f[2, 4, 4]: tanh, shared_threshold
    hidden p[2, 2, 2]: max
    output y[2]: linear
    x -> f: window 2 2, shared
    f -> p: window 2 2, stride 2
    p -> y
    data {{\n{rows(x, y)}\n}}
    """

    def read(graph):
        patch, corners = ["x[1,1]", "x[1,2]", "x[2,1]", "x[2,2]"], ["f[1,1,1]", "f[2,1,1]"]
        pooled, outputs = [name for name in graph if name[0] == "p"], ["y[1]", "y[2]"]
        kernels = weights(graph, patch, corners).reshape(2, 1, 2, 2)
        return [kernels, biases(graph, corners), weights(graph, pooled, outputs), biases(graph, outputs)]

    values, learned = both(text, f"{learn}, batch {batch}, clip 3, l1 0.2, decay 0.1", read)
    optimizer, functional = OPTIMIZERS[learn](values), torch.nn.functional
    for first in list(range(0, 8, batch)) * EPOCHS:
        images = torch.tensor(x[first : first + batch]).reshape(-1, 1, 5, 5)
        pooled = functional.max_pool2d(functional.conv2d(images, *values[:2]).tanh(), 2).flatten(1)
        error = (functional.linear(pooled, *values[2:]) - torch.tensor(y[first : first + batch])).square()
        update(optimizer, values, error.sum() / 2, values[::2], batch / 8, 3, 0.2, 0.1)
    for ours, theirs in zip(learned, values, strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-9)


@pytest.mark.parametrize(
    ("lengths", "through_time"), [((4, 6, 3), None), ((4, 6, 3), 2), ((12,), 3), ((5,), 1)]
)
@pytest.mark.parametrize("learn", OPTIMIZERS)
def test_an_elman_network(learn, lengths, through_time):
    random = np.random.default_rng(1)
    sequences = [(random.normal(size=(n, 2)), random.normal(size=(n, 1))) for n in lengths]
    for _, y in sequences:
        y[1] = np.nan
    block = "\n---\n".join(rows(*one) for one in sequences)
    text = f"input x[2]\nhidden h[3]: tanh\noutput y: linear\nx -> h -> y\nh ~> h\ndata {{\n{block}\n}}"

    def read(graph):
        hidden = ["h[1]", "h[2]", "h[3]"]
        links = weights(graph, ["x[1]", "x[2]"], hidden), weights(graph, hidden, hidden)
        return [*links, weights(graph, hidden, ["y"]), biases(graph, hidden), biases(graph, ["y"])]

    options = f"{learn}, online, clip 1.5" + (f", through_time {through_time}" if through_time else "")
    values, learned = both(text, options, read)
    (w_in, w_loop, w_out, b, b_out), optimizer = values, OPTIMIZERS[learn](values)
    for x, y in sequences * EPOCHS:
        h, error = torch.zeros(3, dtype=torch.float64), 0
        for tick in range(len(x)):
            h = (w_in @ torch.tensor(x[tick]) + w_loop @ h + b).tanh()
            counts = not np.isnan(y[tick, 0])
            error = error + counts * (w_out @ h + b_out - np.nan_to_num(y[tick, 0])).square().sum() / 2
            is_cut = through_time and (tick + 1) % through_time == 0
            if tick + 1 == len(x) or (is_cut and len(sequences) == 1):
                update(optimizer, values, error, values[:3], 1, 1.5, 0, 0)
                error = 0
            h = h.detach() if is_cut else h
    for ours, theirs in zip(learned, values, strict=True):
        np.testing.assert_allclose(ours, theirs.detach(), atol=1e-9)
