"""Trees, codes, similarity and gradients, against SciPy, scikit-learn and finite differences."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.decomposition import PCA

import netdsl
from netdsl.errors import PictureError
from netdsl.render.plots import film, plot
from netdsl.render.plots.inside import Tree
from tests.render.plot_models import TEXTS

PAIRS = """
input item[4]: classes "oak" "rose" "robin" "salmon"
input ask[3]: classes "is" "can" "has"
hidden own[3], h[4]: tanh
output y: logistic
item -> own
own, ask -> h
h -> y
data {
"""
PAIRS += "\n".join(
    f"{item} {ask} -> {(n + m) % 2}"
    for n, item in enumerate(["oak", "rose", "robin", "salmon"])
    for m, ask in enumerate(["is", "can", "has"])
)
PAIRS += "\n}\nlearn rprop: epochs 15"


def tanh_layer(graph, sources, targets, inputs):
    weights = np.array([[graph.edges[s, t]["weight"] for t in targets] for s in sources])
    return np.tanh(inputs @ weights - [graph.nodes[t]["threshold"] for t in targets])


def members(group, count):
    return [f"{group}[{n + 1}]" for n in range(count)]


def names_down(figure):
    return [label.get_text() for label in figure.axes[0].get_yticklabels()]


@pytest.fixture(scope="module")
def pairs():
    """The trained network, and each item's code."""
    result = netdsl.parse(PAIRS).train()
    codes = tanh_layer(result.model.graph, members("item", 4), members("own", 3), np.eye(4))
    return result, dict(zip(["oak", "rose", "robin", "salmon"], codes, strict=True))


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_joins_at_scipys_heights_and_its_branches_never_cross(seed):
    random = np.random.default_rng(seed)
    activity = random.normal(size=(12, 4))
    tree, heights = Tree.of(activity, random.permutation(12)), np.zeros((12, 12))
    for node, (first, second) in enumerate(tree.joins, 12):
        heights[np.ix_(tree.leaves[first], tree.leaves[second])] = tree.heights[node]
        assert np.ptp(tree.places[tree.leaves[node]]) == len(tree.leaves[node]) - 1
    assert heights + heights.T == pytest.approx(squareform(cophenet(linkage(activity, "average"))))


def test_a_layer_that_hears_one_word_has_a_leaf_for_each(pairs):
    result, codes = pairs
    figure = plot("tree", result, show="own")
    names, branches = names_down(figure), figure.axes[0].collections[0].get_segments()
    assert sorted(names) == sorted(codes)
    apart = squareform(cophenet(linkage([codes[name] for name in names], "average")))
    twigs = {round(branch[0, 1]): branch[1, 0] for branch in branches if branch[0, 0] == 0}
    assert [twigs[n] for n in range(4)] == pytest.approx(np.sort(apart)[:, 1])
    assert len(names_down(plot("tree", result))) == 12


def test_similarity_is_the_distance_between_the_codes_that_it_names(pairs):
    result, codes = pairs
    figure = plot("similarity", result, show="own")
    rows = [codes[name] for name in names_down(figure)]
    assert np.asarray(figure.axes[0].images[0].get_array()) == pytest.approx(cdist(rows, rows))


def test_codes_are_scikit_learns_components_or_the_neurons_themselves(pairs):
    result, codes = pairs
    table, axes = np.array(list(codes.values())), plot("codes", result, show="own").axes[0]
    places, pca = {text.get_text(): text.xy for text in axes.texts}, PCA(2).fit(table)
    assert np.array([places[name] for name in codes]) == pytest.approx(pca.transform(table))
    assert f"({pca.explained_variance_ratio_[0]:.0%})" in axes.get_xlabel()
    places = {text.get_text(): text.xy for text in plot("codes", result, show="own[2..3]").axes[0].texts}
    assert np.array([places[name] for name in codes]) == pytest.approx(table[:, 1:])


def test_many_patterns_become_the_means_of_their_classes():
    figure = plot("tree", netdsl.load("iris"), learn="rprop: epochs 3")
    assert sorted(names_down(figure)) == ["setosa", "versicolor", "virginica"]
    assert "mean of each class" in figure.axes[0].get_title()


def test_a_film_keeps_each_names_colour_and_ends_in_the_plot():
    frames = list(film("tree", netdsl.parse(PAIRS), frames=4, show="own"))
    colours = [{one.get_text(): one.get_color() for one in f.axes[0].get_yticklabels()} for f in frames]
    assert all(own == colours[-1] for own in colours)
    assert names_down(frames[-1]) == names_down(plot("tree", netdsl.parse(PAIRS), show="own"))


@pytest.mark.parametrize("kind", ["tree", "codes", "similarity"])
@pytest.mark.parametrize("rows", ["1 2", "1 2\n3 4"])
def test_one_pattern_or_neurons_that_never_differ_are_drawn(kind, rows):
    text = f"input x[2]\nhidden h[3]: tanh\noutput y: linear\nx -> h: 0\nh -> y: 0\ndata {{\n{rows}\n}}"
    axes = plot(kind, netdsl.parse(text)).axes[0]
    assert np.isfinite([axes.get_xlim(), axes.get_ylim()]).all()


@pytest.mark.parametrize(("name", "layers", "counted"), [("ticks", "hy", 4), ("planes", "fgy", 2)])
def test_gradients_are_those_of_finite_differences(name, layers, counted):
    result = netdsl.parse(TEXTS[name]).train()
    session, parameters = result.session, result.session.circuit.parameters
    squares, error = dict.fromkeys(layers, 0.0), session.scorer("train")
    for i in np.flatnonzero(parameters.is_weight & session.circuit.free):
        kept, errors = session.values[i], []
        for shift in (1e-6, -1e-6, 0):
            session.values[i] = kept + shift
            errors.append(error().error)
        squares[session.circuit.names[parameters.neuron[i]][0]] += ((errors[0] - errors[1]) / 2e-6) ** 2
    lines = plot("gradients", netdsl.parse(TEXTS[name])).axes[0].lines
    assert [line.get_ydata()[-1] for line in lines] == pytest.approx(
        np.sqrt(list(squares.values())) / counted, rel=1e-5
    )


def test_gradients_need_a_rule_that_follows_them():
    with pytest.raises(PictureError, match="follows the gradient"):
        plot("gradients", netdsl.load("perceptron-and"))
