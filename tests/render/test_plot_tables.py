"""Plots of a user's table: predictions, accuracy, names, words and colours."""

import numpy as np
import pytest
from matplotlib.colors import to_hex

import netdsl
from tests.render.test_plot_look import Reader

BIRDS = """
input size
input coat: classes "fur" "feathers"
output y: logistic, classes "beast" "bird", colors "green" "#123456"
size, coat -> y
data {
  "robin": 1 "feathers" -> "bird"
  "emu": 4 "feathers" -> "bird"
  "mouse": 1 "fur" -> "beast"
  "cow": 5 "fur" -> "beast"
}
learn rprop: epochs 20
"""


def said(figure):
    return {text for text, _, _ in Reader(figure).texts}


def test_names_words_and_colours_are_shown():
    model = netdsl.parse(BIRDS)
    figure = model.plot("boundary")
    assert {"robin", "cow", "fur", "feathers"} <= said(figure)
    assert {"#008000", "#123456"} <= {to_hex(line.get_mfc()) for line in figure.axes[0].lines}
    assert {"robin", "cow", "coat: feathers"} <= said(model.plot("patterns"))
    assert "coat: feathers" in said(model.plot("weights"))


def test_predicted_sets_a_straight_line_against_its_targets():
    x, y = np.array([0.0, 1, 2, 3]), np.array([0.0, 2, 1, 4])
    line = netdsl.parse("input x\noutput y: linear\nx -> y\nlearn least_squares")
    figure, fitted = line.plot("predicted", data=(x[:, None], y)), np.polyval(np.polyfit(x, y, 1), x)
    assert figure.axes[0].lines[1].get_xydata() == pytest.approx(np.column_stack([y, fitted]))
    rmse, r2 = np.sqrt(np.mean((y - fitted) ** 2)), np.corrcoef(x, y)[0, 1] ** 2
    assert f"train: RMSE {rmse:.3g}, R² {r2:.2f}" in said(figure)


def test_accuracy_is_that_of_a_training_of_so_many_epochs():
    model = netdsl.load("iris")
    curve = model.plot("accuracy", learn="rprop: epochs 8", set="test").axes[0].lines[0].get_ydata()
    for epochs in (1, 4, 8):
        assert curve[epochs] == model.train(f"rprop: epochs {epochs}").sets["test"].accuracy


@pytest.mark.parametrize(("kind", "name"), [("accuracy", "overfitting"), ("predicted", "iris")])
def test_each_refuses_the_other_s_targets(kind, name):
    with pytest.raises(netdsl.PictureError, match="needs targets that are"):
        netdsl.load(name).plot(kind)
