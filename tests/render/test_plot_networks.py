"""Plots of networks with windows, dropout, sequences and settling, against plain loops."""

import numpy as np
import pytest

import netdsl
from netdsl.engine.translation import compile_graph
from netdsl.errors import PictureError, UsageError
from netdsl.render.plots import film, plot
from netdsl.render.plots.runs import State
from netdsl.render.plots.ticks import descents
from netdsl.render.plots.windows import kernels_of
from tests.render.plot_models import TEXTS
from tests.render.test_plot_words import said

INPUTS, TARGETS = [0.5, -1, 0.2, 1, 0.2, 0.7], np.array([np.nan, 0.5, -1, np.nan, 1, 0.2])
ECHO = "input x\noutput y: step, threshold 0.5\nx ~> y: 1\n"
ECHO += "data {\n1 -> .\n0 -> 1\n1 -> 0\n---\n1 -> 0\n0 -> 1\n}"


@pytest.fixture(scope="module")
def ticks():
    """The trained network, and its hidden activity and outputs by a plain loop."""
    result, h = netdsl.parse(TEXTS["ticks"]).train(), ["h[1]", "h[2]", "h[3]"]
    graph, states = result.model.graph, []

    def net(target, sources, values):
        weights = [graph.edges[source, target]["weight"] for source in sources]
        return np.dot(weights, values) - graph.nodes[target]["threshold"]

    for tick, x in enumerate(INPUTS):
        before = states[-1] if tick % 3 else [0, 0, 0]
        states.append([np.tanh(net(one, ["x", *h], [x, *before])) for one in h])
    return result, np.array(states), np.array([net("y", h, state) for state in states])


@pytest.mark.parametrize(("ends", "rows"), [(None, slice(None)), ("2 5", slice(1, 5))])
def test_a_sequence_is_shown_with_its_history(ticks, ends, rows):
    result, states, outputs = ticks
    _, hidden, main, errors = plot("sequence", result, range=ends, show="h").axes
    curve = main.lines[0].get_ydata()
    assert curve[~np.isnan(curve)] == pytest.approx(outputs[rows])
    assert pytest.approx(states[rows]) == np.asarray(hidden.images[0].get_array()).T
    expected = np.nan_to_num((outputs - TARGETS) ** 2 / 2)[rows]
    assert [bar.get_height() for bar in errors.patches] == pytest.approx(expected)


def test_the_errors_of_the_ticks_sum_to_that_of_the_set():
    result = netdsl.parse(TEXTS["stream"]).train()
    bars = plot("sequence", result).axes[-1].patches
    assert sum(bar.get_height() for bar in bars) == pytest.approx(result.sets["train"].error)


def test_older_plots_keep_the_history_and_skip_absent_targets(ticks):
    result, states, outputs = ticks
    taught = ~np.isnan(TARGETS)
    (dots,) = (line for line in plot("predicted", result).axes[0].lines if line.get_marker() == "o")
    assert dots.get_xydata() == pytest.approx(np.column_stack([TARGETS, outputs])[taught])
    points = np.concatenate(
        [line.get_xydata() for line in plot("codes", result, show="h[1..2]").axes[0].lines]
    )
    assert np.sort(points, axis=0) == pytest.approx(np.sort(states[:, :2], axis=0))
    error = plot("error", result).axes[0].lines[0].get_ydata()
    assert error[-1] == pytest.approx(np.mean((outputs - TARGETS)[taught] ** 2) / 2)
    assert "100% of 4 patterns correct" in said(plot("confusion", netdsl.parse(ECHO)))
    shades = plot("patterns", netdsl.parse(ECHO)).axes[0].images[-1].get_array()
    assert (shades[:, 0, 0] < 255).tolist() == [False, True, False, False, True]


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("fit", "ticks", "present inputs alone"),
        ("energy", "ticks", "no `settle`"),
        ("sequence", "recall", "under `settle`"),
        ("sequence", "planes", "delayed links"),
        ("gradients", "recall", "follows the gradient"),
    ],
)
def test_what_has_no_meaning_is_refused(kind, name, words):
    with pytest.raises(PictureError, match=words):
        plot(kind, netdsl.parse(TEXTS[name]))


@pytest.mark.parametrize(
    ("kind", "name", "options", "words"),
    [
        ("weights", "planes", {"show": "p"}, "no weights"),
        ("surface", "planes", {"over": "f[1,1,1] -> p[1,1,1]"}, "no weight"),
        ("sequence", "ticks", {"range": "9 12"}, "a first and a last tick"),
    ],
)
def test_so_is_what_is_not_there(kind, name, options, words):
    with pytest.raises(UsageError, match=words):
        plot(kind, netdsl.parse(TEXTS[name]), **options)


def test_the_error_of_a_result_is_never_that_of_thinned_networks():
    text = "input x[2]\nhidden h[6]: tanh, dropout 0.5\noutput y: logistic\nx -> h -> y\ndata from xor"
    model = netdsl.parse(text)
    errors = plot("error", model.train("backprop: epochs 3")).axes[0].lines[0].get_ydata()
    scores = [model.train(f"backprop: epochs {n}").sets["train"].error_per_pattern for n in range(4)]
    assert errors == pytest.approx(scores)


@pytest.mark.parametrize("order", ["given", "shuffled", "together"])
@pytest.mark.parametrize("seed", range(3))
def test_the_energy_is_that_of_the_state_after_each_change(order, seed):
    random = np.random.default_rng(seed)
    weights, cue = np.triu(random.normal(size=(7, 7)).round(2), 1), random.choice([-1.0, 1.0], 7)
    weights += weights.T
    rows = [" ".join("." if i == j else str(w) for j, w in enumerate(row)) for i, row in enumerate(weights)]
    lines = ["input x[7]", "output s[7]: sign, threshold 0.123, start x", "s <-> s {", *rows, "}"]
    circuit = compile_graph(netdsl.parse("\n".join([*lines, f"settle: order {order}"])).graph)
    (descent,) = descents(State(circuit, circuit.written), cue[None])
    states = [cue]
    for tick in descent.end.history[: descent.end.ticks]:
        for turn in [slice(None)] if tick.together else tick.order - 7:
            state = states[-1].copy()
            state[turn] = np.sign(weights @ state - 0.123)[turn]
            states += [state] if (state != states[-1]).any() else []
    assert len(states) > 1
    assert descent.energies == pytest.approx([0.123 * s.sum() - s @ weights @ s / 2 for s in states])


def test_a_cycle_is_called_one():
    text = "input x[2]\noutput s[2]: sign, threshold 0, start x\ns <-> s: 1\n"
    text += "data { 1 -1 }\nsettle: order together"
    assert "a cycle of 2 ticks" in said(plot("energy", netdsl.parse(text)))
    assert "cycle" in said(plot("patterns", netdsl.parse(text)))


def test_a_hopfield_matrix_is_hebbs():
    text = "input x[3]\noutput s[3]: sign, fixed_threshold, start x\ns <-> s\nsettle\nlearn hebb: rate 1\n"
    axes = plot("weights", netdsl.parse(text + "data {\n1 1 -1 -> 1 1 -1\n1 1 1 -> 1 1 1\n}")).axes[0]
    assert [one.get_text() for one in axes.texts[:6]] == ["2", "0", "2", "0", "0", "0"]


def test_kernels_are_the_written_ones_with_gaps_where_they_are_pruned():
    text = "input x[2, 3, 3]\noutput f[3, 2, 2]: linear, threshold 0\n"
    text += "x -> f: window 2 2, stride 2, pad 1, shared"
    graph = netdsl.parse(f"{text} {{\n{' '.join(map(str, range(1, 25)))}\n}}").graph
    graph.remove_edges_from([(a, b) for a, b, weight in graph.edges(data="weight") if weight == 7])
    circuit, written = compile_graph(graph), np.arange(1.0, 25).reshape(3, 2, 2, 2)
    written[written == 7] = np.nan
    kernels = kernels_of(State(circuit, circuit.written), graph.graph["windows"])
    for target, source in np.ndindex(3, 2):
        np.testing.assert_array_equal(
            kernels[f"f[{target + 1}]", f"x[{source + 1}]"], written[target, source]
        )


@pytest.mark.parametrize("name", TEXTS)
def test_weights_make_a_film(name):
    first, last = film("weights", netdsl.parse(TEXTS[name]), frames=2)
    assert "start" in said(first)
    assert "start" not in said(last)
