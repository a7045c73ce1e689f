"""The page by messages alone: what it computes is what the commands compute."""

import base64
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import netdsl
from netdsl.bundled import example
from netdsl.live.documents import source_of
from tests.live.driver import Remote

NAMED = """eta = 0.5: range 0.01 5
n = 2
input x[2]
hidden h[@n]: tanh
output y: logistic
x -> h -> y
data from xor
learn backprop: rate @eta, epochs 30
"""
LONG_LESSONS = ("autoencoder", "convolution", "dense", "dropout", "lecun")  # are cut short


def weights(model):
    return {(a, b): weight for a, b, weight in model.graph.edges(data="weight")}


@pytest.mark.parametrize("name", netdsl.examples())
def test_a_lesson_shows_its_plots_ends_as_train_does_and_repeats_itself(name):
    remote, model = Remote(name).do("tick"), netdsl.load(name)
    if name in LONG_LESSONS:
        text = re.sub(r"epochs \d+", "epochs 3", example(name).text)
        remote, model = remote.do("edit", text=text, document=name, revision=1), netdsl.parse(text)
    assert "<svg" in remote.parts["network"] and remote.parts["remarks"] == ""
    if model.steps:
        expected = model.train().model.text()
        assert netdsl.Model.of(remote.finish().page.model()).text() == expected
        assert 'class="curve"' in remote.parts["curves"]
        remote.do("seek", value=remote.playback.now.epochs * 4 // 5)
        assert not remote.playback.is_over
        assert netdsl.Model.of(remote.finish().page.model()).text() == expected
    for kind in remote.page.view.plots.kinds:
        assert "<svg" in remote.plot(kind)
    assert remote.page.view.plots.kinds and remote.parts["trouble"] == ""


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("xor", "boundary"),
        ("sine-mlp", "fit"),
        ("kohonen-square", "map"),
        ("iris", "confusion"),
        ("ravine", "surface"),
        ("hopfield", "settling"),
        ("necker", "settling"),
        ("elman", "sequence"),
        ("concepts", "tree"),
        ("autoencoder", "codes"),
        ("convolution", "kernels"),
        ("deep-logistic", "gradients"),
    ],
)
def test_the_first_plot_suits_the_model(name, kind):
    assert Remote(name).page.view.plots.kind == kind


@pytest.mark.parametrize("seed", range(4))
def test_no_way_of_stepping_about_changes_the_result(seed, tmp_path):
    text = (
        NAMED.replace("epochs 30", "momentum 0.5, order shuffled, epochs 30") + "prune magnitude: retrain 3\n"
    )
    remote, rng = Remote(text, tmp_path), random.Random(seed)
    for _ in range(40):
        action = rng.choice(["update", "update", "epoch", "back", "seek"])
        remote.do(action, value=rng.randrange(remote.playback.timeline.end + 1))
    assert weights(remote.finish().page.model()) == weights(netdsl.parse(text).train().model)


def test_back_undoes_one_update():
    remote = Remote("perceptron-and").do("epoch").do("update")
    before = remote.values
    assert remote.do("update").values != before
    assert remote.do("back").values == before


def test_changes_by_hand_are_those_of_a_training_and_are_repeated(tmp_path):
    training = netdsl.parse(NAMED).training()
    training.advance(epochs=5)
    training.set_weight("x[1]", "h[2]", -3)
    training.advance(epochs=5)
    training.set_options(rate=2)
    expected = weights(training.finish().model)
    remote = Remote(NAMED, tmp_path).do("seek", value=5).set(["x[1]", "h[2]"], -3)
    remote.do("seek", value=10).do("type", word="@eta", value="2")
    assert weights(remote.finish().page.model()) == expected
    assert weights(remote.do("seek", value=2).finish().page.model()) == expected


def test_a_restart_keeps_the_sliders_and_a_new_seed_is_that_of_train(tmp_path):
    remote = Remote(NAMED, tmp_path).do("epoch").do("type", word="momentum", value="0,5").do("reseed")
    model = netdsl.parse(NAMED.replace("epochs 30", "epochs 30, momentum 0.5"))
    assert weights(remote.finish().page.model()) == weights(model.train(seed=1).model)
    assert weights(remote.do("reset").finish().page.model()) == weights(netdsl.parse(NAMED).train().model)


def test_a_named_size_makes_another_network(tmp_path):
    remote = Remote(NAMED, tmp_path).do("epoch").do("type", word="@n", value="5").finish()
    assert weights(remote.page.model()) == weights(
        netdsl.parse(NAMED.replace("n = 2", "n = 5")).train().model
    )
    assert "cannot be 2.5" in remote.do("type", word="@n", value="2.5").parts["trouble"]


def test_after_the_end_play_mends_a_weight_that_was_changed():
    remote = Remote("adaline").finish().set(["x1", "y"], -4).finish()
    assert remote.playback.now.epochs == 40
    assert weights(remote.page.model())["x1", "y"] == pytest.approx(0.5, abs=0.01)


def test_sliders_are_those_of_the_step_that_comes_next():
    remote = Remote("pruning").do("seek", value=500)
    assert "prune obs" in remote.parts["knobs"]
    assert remote.do("type", word="links", value="20").finish().page.model().graph.number_of_edges() == 20


@pytest.mark.parametrize(
    "name",
    [
        "xor",
        "circles",
        "xor-mcp",
        "letters",
        "pruning",
        "rbf-exact",
        "local-minimum",
        "hopfield",
        "necker",
        "kernel",
    ],
)
def test_random_use_never_breaks_the_page(name):
    remote, rng = Remote(name).do("tick"), random.Random(name)
    for _ in range(20):
        owners = re.findall(r'role="button" aria-label="([^"]*)"', remote.parts["network"])
        words = re.findall(r'type="range"[^>]*aria-label="([^"]*)"', remote.parts["knobs"])
        place = {"x": rng.uniform(0, 310), "y": rng.uniform(0, 300), "rise": rng.uniform(-200, 200)}
        drags = [{"do": "handle", "on": rng.choice(owners).split(" → ")}] if owners else []
        drags += [{"do": "paint", "grid": grid.name} for grid in remote.page.view.network.grids]
        drags += [{"do": "cell"}] + [{"do": "point"}] * ('class="plane"' in remote.parts["plot"])
        if rng.random() < 0.5:
            drag = rng.choice(drags)
            remote.send(**drag, phase="press", **place)
            remote.send(**drag, phase=rng.choice(["release", "click"]), **place | {"x": 100})
        elif words and rng.random() < 0.3:
            remote.send("slide", word=rng.choice(words), value=rng.choice([0, 1, rng.random()]))
        else:
            remote.send(
                rng.choice(["update", "epoch", "back", "silence", "reseed", "reset", "clear", "noise"])
            )
    assert "<svg" in remote.parts["network"]


def test_an_edit_of_comments_leaves_the_run_alone(tmp_path):
    remote = Remote(NAMED, tmp_path).do("epoch")
    edit = {"document": "file 0", "revision": 1}
    assert remote.do("edit", text="# Mine\n" + NAMED, **edit).playback.now.epochs == 1
    assert remote.do("edit", text=NAMED.replace("tanh", "logistic"), **edit).playback.now.epochs == 0


def test_typing_that_crosses_a_change_of_the_file_loses_neither(tmp_path):
    (path := tmp_path / "mine.net").write_text(NAMED)
    page = netdsl.live.page.Page(path)
    revision = page.handle({"do": "hello", "dark": False})["source"]["revision"]
    path.write_text("# theirs\n" + NAMED)
    page.handle({"do": "edit", "text": "# mine\n" + NAMED, "document": "file 0", "revision": revision})
    frame = page.handle({"do": "save"})
    assert path.read_text().startswith("# theirs") and page.documents.current.text.startswith("# mine")
    assert page.documents.current.outside and "trouble" not in frame["parts"]


def test_saving_keeps_the_line_ends_of_the_file(tmp_path):
    (path := tmp_path / "mine.net").write_bytes(NAMED.replace("\n", "\r\n").encode())
    page = netdsl.live.page.Page(path)
    page.handle({"do": "edit", "text": NAMED + "# more\n", "document": "file 0", "revision": 0})
    page.handle({"do": "save"})
    assert path.read_bytes() == (NAMED + "# more\n").replace("\n", "\r\n").encode()


def test_a_model_from_python_is_shown_as_it_is_now():
    model = netdsl.load("xor")
    assert source_of(model) == model.path
    model.graph.edges["h", "y"]["weight"] = 7.0
    assert netdsl.parse(source_of(model).text).graph.edges["h", "y"]["weight"] == 7


@pytest.mark.parametrize(
    "name", ["xor", "gates", "kohonen-square", "ravine", "rbf-exact", "hopfield", "kernel"]
)
def test_every_export_on_offer_can_be_had(name):
    remote = Remote(name).finish()
    for what in dict.fromkeys(re.findall(r"what&quot;: &quot;(\w+)", remote.parts["top"])):
        content = base64.b64decode(remote.send("export", what=what, format="svg")["download"]["content"])
        assert netdsl.parse(content.decode()).run().size if what == "model" else b"<svg" in content


def test_the_boundary_is_where_the_perceptron_changes_its_answer():
    remote = Remote("perceptron-and").finish()
    course = re.search(r'<path d="M([^"]*)"[^>]*class="border"', remote.parts["plot"])[1]
    axes = remote.page.view.plots.axes(
        tuple(map(int, re.search(r'viewBox="0 0 (\d+) (\d+)', remote.parts["plot"]).groups())), None
    )
    points = np.array([axes.point(x, y) for x, y in np.array(course.split(), float).reshape(-1, 2)])
    assert points @ [2, 1] == pytest.approx(3, abs=0.01)


def test_numbers_follow_the_language(tmp_path):
    assert 'value="0,5"' in Remote("language de\n" + NAMED, tmp_path).parts["knobs"]
    assert 'value="0.5"' in Remote("language de\n" + NAMED, tmp_path, language="en").parts["knobs"]


def test_playing_needs_neither_matplotlib_nor_graphviz_nor_scipy():
    script = (
        "import sys, netdsl; sys.path.insert(0, sys.argv[1]); from tests.live.driver import Remote\n"
        "remote = Remote('xor'); remote.send('update'); remote.send('epoch')\n"
        "print(*{'matplotlib', 'graphviz', 'pygraphviz', 'scipy', 'websockets'} & set(sys.modules))"
    )
    command = [sys.executable, "-P", "-c", script, Path(__file__).parents[2]]
    assert subprocess.check_output(command, text=True) == "\n"


def test_the_first_lesson_needs_its_lines_to_close_the_ring():
    def accuracies(lines):
        model = netdsl.load("circles", values={"n": lines})
        return [model.train(seed=seed, compiled=True).sets["train"].accuracy for seed in range(10)]

    assert min(accuracies(4)) > 0.97 > max(accuracies(2))


def test_scores_and_sliders_follow_the_language(tmp_path):
    text = "language de\ninput x[2]\noutput y: step\nx -> y: 0\ndata from and\nlearn perceptron"
    page = "".join(Remote(text, tmp_path).do("update").parts.values())
    assert all(words in page for words in (">Training<", "75,0\xa0%", ">Epochen<", ">η<"))
    assert not any(words in page for words in ("span>train<", "75.0%", "<span>epochs<", "<span>rate<"))
