"""No plot drops the user's words in silence, hides a run that diverges, or misstates its units."""

import random
import re

import numpy as np
import pytest

import netdsl
from netdsl.render.plots import FILMS, KINDS, film, plot
from netdsl.render.theme import Look
from tests.render.test_plot_look import Reader
from tests.render.test_plot_truth import curves, key

TOOLS = "anvil brush chisel drill file gouge hammer jack knife level mallet nail oiler pliers rasp saw"


def said(figure):
    return " ".join(text for text, _, _ in Reader(figure).texts)


def random_model(kind, seed):
    """With the words that this kind of plot is about."""
    dice = random.Random(f"{kind} {seed}")

    def words(stem, count):
        return [f"{stem}{n}{dice.choice('abc')}" for n in range(count)]

    def labelled(names):
        return "label " + " ".join(f'"{name}"' for name in names)

    inputs = words("i", {"fit": 1, "boundary": 2}.get(kind, dice.choice([2, 3])))
    hidden, classes = words("h", dice.choice([2, 5, 6, 40])), words("c", dice.choice([3, 14, 45]))
    outputs, (first, second) = words("o", dice.choice([1, 3, 8])), words("cap", 2)
    lines = ['title "Mine"', f'input x[{len(inputs)}]: {labelled(inputs)}, caption "{first}"']
    if kind == "map":
        lines += [f'output m[4,5]: winner, caption "{second}"', "x -> m", "learn kohonen: on own, epochs 2"]
    else:
        last = f"y[{len(classes)}]: softmax"
        if kind in ("fit", "predicted"):
            last = f"y[{len(outputs)}]: linear, {labelled(outputs)}"
        lines += [f'hidden h[{len(hidden)}]: tanh, {labelled(hidden)}, caption "{second}"', f"output {last}"]
        lines += ["x -> h -> y", "learn rprop: on own, epochs 2"]
    if kind == "sequence":
        lines.append("h ~> h")
    if kind == "energy":
        lines[2:] = [f"output y[{len(classes)}]: sign", "x -> y: 1", "y <-> y: -0.1", "settle"]
    targets = [f'"{name}"' for name in classes]
    if kind in ("fit", "predicted"):
        targets = [" ".join(["0.3"] * len(outputs))] * 3
    rows = [" ".join(f"{dice.random():.2f}" for _ in inputs) + f" -> {target}" for target in targets]
    about = {
        "error": ["own"],
        "accuracy": ["own"],
        "predicted": ["own", *outputs],
        "boundary": ["own", *inputs, *classes, *(hidden if len(hidden) <= 6 else [])],
        "fit": ["own", *inputs, *outputs, *hidden],
        "weights": [first, second, *inputs, *hidden, *classes],
        "map": ["own", second, *classes],
        "surface": ["own", inputs[0], hidden[0]],
        "patterns": ["own", first, second, *inputs, *hidden, *classes],
        "confusion": ["own", *classes],
        "tree": ["own", *classes],
        "codes": ["own", *classes],
        "similarity": ["own", *classes],
        "gradients": ["own"],
        "sequence": ["own"],
        "energy": ["own", *classes],
    }
    return netdsl.parse("\n".join([*lines, "data own {", *rows, "}"])), ["Mine", *about[kind]]


def stated_as_left_out(text):
    counts = re.findall(r"(\d+) not named|(?<!and )\b(\d+) more| \+(\d+)", text)
    parts = re.findall(r"(\d+) of (\d+) (?:outputs|patterns of)", text)
    return sum(int("".join(found)) for found in counts) + sum(int(whole) - int(part) for part, whole in parts)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("kind", "moving"), [*((k, False) for k in KINDS), *((k, True) for k in FILMS)])
def test_each_word_is_shown_or_counted_as_left_out(kind, moving, seed):
    (model, words), bare = random_model(kind, seed), seed != 1
    xlabel = None if kind in ("boundary", "fit", "surface") else "across"  # there it would replace a label
    if moving:
        view = "classes" if kind == "map" else None
        (figure,) = film(kind, model, frames=1, look=Look(bare=bare), xlabel=xlabel, view=view)
    else:
        over = "x[1] -> h[1]" if kind == "surface" else None
        figure = plot(kind, model, bare=bare, xlabel=xlabel, over=over)
    text = said(figure)
    missing = [word for word in words if not re.search(rf"\b{word}\b", text)]
    assert len(missing) <= stated_as_left_out(text), missing
    assert {"Mine", xlabel or "Mine"} <= set(text.split())


def test_each_name_is_in_the_cell_that_wins_it():
    rows = [f"{' '.join(f'{n:04b}')} -> {name}" for n, name in enumerate(TOOLS.split())]
    text = "input x[4]\noutput m[6,6]: winner\nx -> m\nlearn kohonen\ndata {\n" + "\n".join(rows) + "\n}"
    result = netdsl.parse(text).train()
    winners = result.model.run([[int(bit) for bit in f"{n:04b}"] for n in range(16)]).argmax(axis=1)
    axes = plot("map", result).axes[-1]
    cells = {name: text.get_position() for text in axes.texts for name in text.get_text().split()}
    assert cells == {
        name: (n % 6 + 0.5, n // 6 + 0.5) for name, n in zip(TOOLS.split(), winners, strict=True)
    }
    for labels in axes.get_xticklabels(), axes.get_yticklabels():
        assert [label.get_text() for label in labels] == list("123456")


def test_a_diverging_error_is_gradient_descent_by_hand_and_marked():
    figure = plot("error", netdsl.load("ravine"), learn=[f"backprop: rate {r}, batch" for r in (0.075, 0.75)])
    calm, wild = curves(figure.axes[0])
    inputs, targets, weights = np.array([[1, 0], [0.2, 5]]), np.array([2, 5.4]), np.array([-6.0, 3])
    assert len(wild) > 3
    for _, error in wild:
        misses = inputs @ weights - targets
        assert error == pytest.approx(misses @ misses / 4)
        weights -= 0.75 * misses @ inputs
    assert key(figure) == ["backprop: rate 0.075", f"backprop: rate 0.75 (diverges in epoch {len(wild)})"]
    assert figure.axes[0].get_ylim()[0] < calm[0, 1] / 100


@pytest.mark.parametrize("options", ["rate 9, batch", "rate 1e30, online", "rate 9, restarts 2"])
@pytest.mark.parametrize("kind", ["error", "boundary", "fit", "surface"])
def test_a_run_that_diverges_is_drawn_and_says_so(kind, options):
    rows = ["1 -> 2", "3 -> 1", "4 -> 7"]
    count, first = (2, "2 ") if kind == "boundary" else (1, "")
    data = "\n".join(first + row for row in rows)
    model = netdsl.parse(f"input x[{count}]\noutput y: linear\nx -> y\ndata {{\n{data}\n}}")
    learn = ["rprop: epochs 2", f"backprop: {options}"]
    over = "y" if kind == "surface" else None
    assert "(diverges" in said(plot(kind, model, learn=learn, sequence=True, over=over, bare=True))
    if kind in FILMS:
        assert all("(diverges" in said(frame) for frame in film(kind, model, learn=learn[1], frames=2))


def test_a_class_has_one_look_in_models_that_order_it_differently():
    rows = "data {\n0 0 -> cat\n1 1 -> dog\n}\nlearn rprop: epochs 1"
    models = [
        netdsl.parse(f"input a, b\noutput y[2]: softmax, classes {order}\na, b -> y\n{rows}")
        for order in ('"cat" "dog"', '"dog" "cat"')
    ]
    first, second = (
        {line.get_marker(): line.get_xydata().tolist() for line in axes.lines}
        for axes in plot("boundary", models).axes
    )
    assert first == second


def test_scaled_outputs_are_scored_in_the_users_units_or_say_that_they_are_not():
    data = "data {\n100 -> 3000\n200 -> 5000\n300 -> 4000\n}\nlearn least_squares"
    model = netdsl.parse(f"input x: scale standard\noutput y: linear, scale standard\nx -> y\n{data}")
    assert "RMSE: train 707" in said(plot("fit", model))  # the line misses by 500, 1000 and 500
    for kind in "error", "weights", "surface":
        assert "in scaled units" in said(plot(kind, model))


def test_alternatives_that_are_scaled_unasked_are_drawn_in_the_users_units():
    model = netdsl.parse(
        "input x\noutput y: linear\nx -> y\ndata {\n100 -> 3000\n200 -> 5000\n300 -> 7000\n}"
    )
    for axes in plot("fit", model, learn=["least_squares", "backprop: epochs 300"]).axes:
        x, y = curves(axes)[0].T
        assert y == pytest.approx(1000 + 20 * x, rel=0.01)
        assert "RMSE" in axes.get_title()
