"""What a plot draws is what the network does."""

import numpy as np
import pytest

import netdsl
from netdsl.render.plots import plot
from netdsl.studies.choosing import data_of

PLANE = """
input a, b: scale standard
hidden h[2]: tanh
output y: logistic
a, b -> h -> y
data {
  10 100 -> 0
  10 300 -> 1
  30 100 -> 1
  30 300 -> 0
}
learn rprop: epochs 30
"""
LINE = """
input x
output y: linear, threshold 1
x -> y: -2
data {
  1 -> 1
  2 -> 4
}
"""


def curves(axes):
    return [
        line.get_xydata() for line in axes.lines if line.get_linestyle() != "None" and line.get_zorder() > 2
    ]


def key(figure):
    return [
        text.get_text()
        for text in (figure.legends[0] if figure.legends else figure.axes[0].get_legend()).texts
    ]


def test_the_error_curve_is_the_history_per_pattern_and_ends_at_the_score():
    model = netdsl.load("xor")
    result = model.train("rprop: epochs 30")
    expected = np.array([*result.steps[0].history, result.sets["train"].error]) / 4
    for figure in plot("error", model, learn="rprop: epochs 30"), plot("error", result):
        (curve,) = curves(figure.axes[0])
        assert curve[:, 0].tolist() == list(range(31))
        assert curve[:, 1] == pytest.approx(expected)


def test_of_several_tries_the_kept_one_is_drawn():
    model, step = netdsl.load("xor-hidden"), "rprop: epochs 15, restarts 3"
    kept = set()
    for seed in range(6):
        report = model.train(step, seed=seed).steps[0]
        figure = plot("error", model, learn=step, seed=seed)
        assert curves(figure.axes[0])[0][:-1, 1] == pytest.approx(np.array(report.history) / 4)
        assert figure.axes[0].get_title() == f"try {report.kept_try} of 4"
        kept.add(report.kept_try)
    assert len(kept) > 1


def test_the_early_stop_is_ringed_at_the_weights_that_were_kept():
    model, step = netdsl.load("overfitting"), "rprop: epochs 500, patience 30"
    result, axes = model.train(step), plot("error", model, learn=step).axes[0]
    (ring,) = (line for line in axes.lines if line.get_markerfacecolor() == "none")
    assert result.steps[0].stopped == "patience"
    assert ring.get_xydata()[0] == pytest.approx(
        [result.steps[0].best_epoch, result.sets["validation"].error_per_pattern]
    )


def test_pruning_is_drawn_over_the_links_that_stay_removed():
    model = netdsl.load("pruning")
    result, (curve,) = model.train(), curves(plot("error", model).axes[1])
    assert (np.diff(curve[:, 0]) < 0).all()
    assert curve[0, 0] == model.graph.number_of_edges()
    assert curve[-1] == pytest.approx([result.links, result.sets["train"].error_per_pattern])


def test_steps_without_epochs_are_points():
    model = netdsl.load("rbf-exact")
    axes = plot("error", model).axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["start", "sample", "least_squares"]
    assert curves(axes)[0][-1, 1] < 1e-12


def test_hidden_lines_lie_where_net_is_zero_in_the_users_units():
    result = netdsl.parse(PLANE).train()
    lines = curves(plot("boundary", result, range=(-500, 500, -5000, 5000)).axes[0])
    assert len(lines) == 2
    for n, ends in enumerate(lines):
        assert result.model.table(ends, show="h").hidden[:, n] == pytest.approx([0, 0], abs=1e-6)


def test_the_regions_are_the_outputs_the_right_way_up():
    result = netdsl.parse(PLANE).train()
    (image,) = plot("boundary", result, range="0 40 50 500").axes[0].images
    assert (image.origin, image.get_extent()) == ("lower", [0, 40, 50, 500])
    x, y = np.meshgrid(np.linspace(0, 40, 9), np.linspace(50, 500, 9))
    outputs = result.model.run(np.column_stack([x.ravel(), y.ravel()]))
    assert image.get_array()[::48, ::48].ravel().tolist() == pytest.approx(outputs[:, 0].tolist())


def test_an_exact_fit_runs_through_its_patterns_above_its_bumps():
    model = netdsl.load("rbf-exact")
    upper, lower = plot("fit", model).axes
    patterns = data_of(model).sets["train"]
    assert np.interp(patterns.inputs[:, 0], *curves(upper)[0].T) == pytest.approx(
        patterns.targets[:, 0], abs=0.01
    )
    peaks = [line.get_xdata()[np.argmax(line.get_ydata())] for line in lower.lines]
    assert sorted(peaks) == pytest.approx(sorted(patterns.inputs[:, 0]), abs=0.02)


def test_a_curve_over_a_threshold_is_the_error_by_hand():
    axes = plot("surface", netdsl.parse(LINE), over="y", range=(-9, 3)).axes[0]
    theta, error = axes.lines[0].get_data()
    assert error == pytest.approx(((-2 - theta - 1) ** 2 + (-4 - theta - 4) ** 2) / 2)
    assert [(text.get_text(), round(text.xy[0], 1)) for text in axes.texts] == [("minimum", -5.5)]


@pytest.mark.parametrize("mode", ["batch", "online"])
def test_a_path_is_gradient_descent_by_hand(mode):
    figure = plot(
        "surface", netdsl.parse(LINE), over=["x -> y", "y"], learn=f"backprop: rate 0.1, {mode}, epochs 5"
    )
    place, expected = np.array([-2.0, 1.0]), [[-2.0, 1.0]]
    for batch in ([[(1, 1), (2, 4)]] if mode == "batch" else [[(1, 1)], [(2, 4)]]) * 5:
        place = place - 0.1 * sum((place[0] * x - place[1] - y) * np.array([x, -1]) for x, y in batch)
        expected.append(place)
    assert curves(figure.axes[0])[0][: len(expected)] == pytest.approx(np.array(expected))


def test_the_values_that_are_not_named_are_held():
    axes = plot(
        "surface", netdsl.parse(LINE), over="x->y", learn="backprop: rate 0.1, batch, epochs 100"
    ).axes[0]
    assert axes.lines[2].get_xydata()[0] == pytest.approx([2.4, 0.1])  # both free would reach 3 and 0


def test_a_diverging_path_is_shown_and_does_not_stretch_the_axes():
    figure = plot("surface", netdsl.load("ravine"), learn=["backprop: rate 0.2, batch", "rprop: epochs 9"])
    assert key(figure) == ["backprop: batch, rate 0.2 (diverges)", "rprop: epochs 9", "start"]
    assert np.ptp(figure.axes[0].get_ylim()) < 200


def test_the_confusion_matrix_is_scikit_learns():
    from sklearn.metrics import confusion_matrix

    result = netdsl.load("iris").train("rprop: epochs 4")
    table, axes = result.model.table(set="test"), plot("confusion", result).axes[0]
    expected = confusion_matrix(table.patterns.classes, table.classes)
    assert (expected != expected.T).any()
    assert {text.get_position(): int(text.get_text()) for text in axes.texts} == {
        (column + 0.5, row + 0.5): count for (row, column), count in np.ndenumerate(expected)
    }
    assert axes.get_title().startswith("test set")


def test_a_weight_image_has_the_grids_rows_and_columns():
    model = netdsl.parse("input p[2, 3]\noutput y: linear\np -> y: 0 0 1 0 0 0")
    tile = plot("weights", model).axes[0].images[0].get_array()
    assert tile.shape[:2] == (2, 3)
    assert np.argwhere(tile[..., 0] < 128).tolist() == [[0, 2]]


def test_the_area_of_a_hinton_square_is_the_size_of_its_weight():
    model = netdsl.parse("input a, b\noutput y: linear, threshold -2\na, b -> y: 8 -4")
    positive, negative = (
        [np.ptp(path.vertices[:, 0]) ** 2 for path in squares.get_paths()]
        for squares in plot("weights", model).axes[0].collections
    )
    assert np.array([*positive, *negative]) * 8 / positive[0] == pytest.approx([8, 2, 4])


def test_a_map_shows_its_prototypes_and_those_that_never_win():
    text = "input x[2]\noutput m[3]: winner\nx -> m: 0 0 1 1 9 9\ndata {\n0 0.1\n1 0.9\n}"
    figure = plot("map", netdsl.parse(text))
    _, busy, idle = figure.axes[0].lines
    assert (busy.get_xydata().tolist(), idle.get_xydata().tolist()) == ([[0, 0], [1, 1]], [[9, 9]])
    assert "never wins" in key(figure)


def test_noise_flips_its_share_of_pixels_and_the_letters_are_recalled():
    images = plot("patterns", netdsl.load("hebb"), noise=0.2).axes[0].images
    clean, noisy, output = np.array([image.get_array()[..., 0] < 200 for image in images]).reshape(3, 9, 35)
    assert (clean != noisy).sum(axis=1).tolist() == [7] * 9
    assert (clean == output).all(axis=1).sum() >= 7


@pytest.mark.parametrize(
    ("learn", "options", "names"),
    [
        (["kmeans", "least_squares"], {}, [""]),
        (["kmeans", "sample", "least_squares"], {}, ["kmeans", "sample"]),
        (
            ["kmeans", "least_squares", "least_squares: decay 1"],
            {},
            ["least_squares", "least_squares: decay 1"],
        ),
        (["kmeans", "least_squares", "rprop: epochs 1"], {"sequence": True}, [""]),
        (["kmeans", "least_squares: on train", "least_squares: on test"], {}, [""]),
    ],
)
def test_neighbours_that_do_the_same_job_are_alternatives(learn, options, names):
    figure = plot("fit", netdsl.load("rbf-kmeans"), learn=learn, bare=True, **options)
    assert [axes.get_title() for axes in figure.axes[: len(figure.axes) // 2]] == names


def test_alternatives_start_from_the_same_weights():
    axes = plot("error", netdsl.load("xor"), learn=["rprop: epochs 5", "backprop: epochs 5"]).axes[0]
    first, second = curves(axes)
    assert first[0, 1] == second[0, 1]
    assert first[-1, 1] != second[-1, 1]


@pytest.mark.parametrize("kind", ["sign", "step"])
def test_the_adalines_bowl_has_its_floor_at_the_least_squares_weight(kind):
    data = f"data {{\n2 -> 1\n-1 -> {-(kind == 'sign')}\n}}"
    text = f"input x\noutput y: {kind}\nx -> y: 0\n{data}\nlearn delta: batch"
    axes = plot("surface", netdsl.parse(text), over="x->y").axes[0]
    assert axes.get_ylabel() == "½ Σ (y − net)²"
    assert axes.texts[0].xy == pytest.approx((0.6, 0.1), abs=0.01)
