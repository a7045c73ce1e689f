"""Every word and number of a plot follows the language and the notation, and longer words still fit."""

from itertools import combinations

import pytest

import netdsl
from netdsl.render.plots import FILMS, film, plot
from netdsl.style import using
from tests.made_up import english_in, made_up_language
from tests.render.test_plot_look import CASES, Reader, model_called

SIZES = """
n = 2
input x[2]
hidden h[@n]: tanh
output y: logistic
x -> h -> y
data from xor
learn rprop: epochs 9
"""
MORE_CASES = [
    ("error", "ravine", {"learn": ["backprop: rate 0.075, batch", "backprop: rate 0.75, batch"]}),
    ("error", "interference", {}),
    ("surface", "adaline", {"over": ["x1 -> y", "y"]}),
    ("map", "kohonen-square", {"learn": "kohonen: epochs 1"}),
    ("map", "competition", {}),
    ("patterns", "iris", {"learn": "rprop: epochs 2"}),
]


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return made_up_language(tmp_path_factory.mktemp("language"))


def own_words(model):
    """The user's names and labels, and the rules' names."""
    graph = model.graph
    texts = [*graph, graph.graph.get("title", ""), *model.check().classes, *model.check().sets]
    texts += [node.get(key, "") for node in graph.nodes.values() for key in ("label", "caption")]
    return english_in(" ".join(texts)) - {"train", "validation", "test"}


def check(figure, own=()):
    texts, page = Reader(figure).texts, figure.bbox.padded(1)
    assert english_in(" ".join(text for text, _, _ in texts), own) == set()
    assert [text for text, _, _ in texts if "…" in text] == []
    assert [s for s, _, box in texts if not (page.contains(*box.p0) and page.contains(*box.p1))] == []
    assert [
        (a[0], b[0]) for a, b in combinations(texts, 2) if a[2].padded(-1).overlaps(b[2].padded(-1))
    ] == []


@pytest.mark.parametrize(("kind", "name", "options"), CASES + MORE_CASES)
def test_no_word_of_a_plot_bypasses_the_catalogue(kind, name, options, made_up):
    model = model_called(name)
    check(
        plot(kind, model, **options, language=made_up.language), own_words(model) | set(netdsl.learning.RULES)
    )


@pytest.mark.parametrize("kind", FILMS)
def test_nor_does_a_film_s_even_when_it_is_drawn_later(kind, made_up):
    names = {"boundary": "perceptron-and", "fit": "rbf-kmeans", "weights": "xor", "map": "competition"}
    name = names.get(kind, "xor-hidden")
    with using(made_up):
        frames = film(kind, model := netdsl.load(name), frames=3)
    for figure in frames:
        check(figure, own_words(model) | set(netdsl.learning.RULES))


@pytest.mark.parametrize("values", [None, {"n": [1, 2, 8]}])
@pytest.mark.parametrize("show", ["epochs", "error", "accuracy", "links"])
def test_nor_does_a_comparison_s(show, values, made_up):
    model = netdsl.parse(SIZES)
    learn = ["backprop: rate 0.5, epochs 9, until correct", "backprop: rate 1.5, epochs 9, until correct"]
    comparison = netdsl.compare(model, learn, values=values, seeds=2)
    check(netdsl.plot_comparison(comparison, show, language=made_up.language), netdsl.learning.RULES)


def test_nor_does_a_lesion_s_in_the_model_s_own_language(made_up):
    lesions = netdsl.lesion(netdsl.parse(f'language "{made_up.language}"\n{SIZES}'), repeats=2)
    check(netdsl.plot_lesions(lesions))
    assert lesions.as_json()["meanings"]["links"] == "links lost"


def test_letters_follow_the_notation():
    text = netdsl.examples()["ravine"].text + '\nnotation: error "J", rate "η"'
    figure = plot("error", netdsl.parse(text), learn=["backprop: rate 0.01", "backprop: rate 0.02"])
    assert {"J per pattern", "backprop: η 0.01"} <= {text for text, _, _ in Reader(figure).texts}
