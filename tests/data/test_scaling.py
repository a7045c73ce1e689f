import numpy as np
import pytest

from netdsl.data.patterns import PatternSet
from netdsl.data.scaling import Scaling, fit_scaling
from netdsl.errors import NetError
from tests.data.helpers import network


def scaled(inputs, **scales):
    graph = network(inputs, 1, "linear")
    for name, node in graph.nodes(data=True):
        if scale := scales.get(name[0]):
            node["scale"] = scale
    return graph


def fitted(graph, inputs, targets=None):
    return Scaling.of(graph, fit_scaling(graph, PatternSet(inputs, targets)))


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_against_scikit_learn(scale):
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    inputs = np.random.default_rng(0).normal(50, [1, 1e-3, 1e4], (100_000, 3))
    targets, before = inputs[:, :1] * 3, inputs.copy()
    scaling = fitted(scaled(3, x=scale, y=scale), inputs, targets)
    truth = {"standard": StandardScaler, "range": MinMaxScaler}[scale]().fit_transform
    assert np.allclose(scaling.inputs(inputs), truth(inputs))
    assert np.allclose(scaling.targets(targets), truth(targets))
    assert np.allclose(scaling.raw_inputs(scaling.inputs(inputs)), before)
    assert np.allclose(scaling.outputs(scaling.targets(targets)), targets)
    assert (inputs == before).all()


@pytest.mark.parametrize("scale", ["standard", "range"])
def test_a_constant_column_becomes_zero(scale):
    scaling = fitted(scaled(1, x=scale), np.full((7, 1), 0.1))
    assert scaling.inputs(np.array([[0.1], [5.0]])).tolist() == [[0], [0]]


@pytest.mark.parametrize("unit", [1e-200, 1.0, 1e200])
def test_any_magnitude(unit):
    inputs = np.array([[3.0, 4.0], [0.0, 0.0]]) * unit
    assert np.allclose(fitted(scaled(2, x="length"), inputs).inputs(inputs), [[0.6, 0.8], [0, 0]])
    assert np.allclose(fitted(scaled(2, x="standard"), inputs).inputs(inputs), [[1, 1], [-1, -1]])
    assert inputs[0, 0] == 3 * unit


def test_length_spans_one_statement():
    graph = scaled(3, x="length")
    graph.nodes["x[3]"]["statement"] = 9
    assert Scaling.of(graph).inputs(np.array([[3.0, 4.0, -7.0]])).tolist() == [[0.6, 0.8, -1]]


def test_only_what_is_unfitted_is_fitted():
    graph = scaled(2, x="range")
    graph.nodes["x[1]"].update(min=0.0, max=9.0)
    assert fit_scaling(graph, PatternSet(np.array([[1.0, 2], [3, 4]]))) == {"x[2]": {"min": 2, "max": 4}}
    with pytest.raises(NetError, match="train first"):
        Scaling.of(graph)


def test_nothing_to_scale_copies_nothing():
    values, scaling = np.ones((2, 1)), Scaling.of(scaled(1))
    assert all(
        way(values) is values
        for way in (scaling.inputs, scaling.targets, scaling.outputs, scaling.raw_inputs)
    )
