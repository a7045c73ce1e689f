import pickle

import networkx as nx
import numpy as np
import pytest

import netdsl


def test_training_leaves_the_model_as_it_was():
    model = netdsl.load("xor")
    before = model.text()
    result = model.train(seed=1)
    assert model.text() == before
    assert result.model.run([[0, 1], [1, 1]]).round().tolist() == [[1], [0]]
    assert isinstance(result.model, netdsl.Model) and result.steps[0].epochs == len(result.steps[0].history)


def test_edits_to_the_graph_count_at_once_and_are_checked():
    model = netdsl.parse("input a, b\noutput y: linear\na, b -> y: 1 2")
    runner = model.runner()
    model.graph.edges["a", "y"]["weight"] = 10
    model.graph.remove_edge("b", "y")
    assert (model.run([1, 1]).item(), runner([1, 1]).item()) == (10, 3)
    model.graph.add_edge("y", "a", weight=1)
    for call in (model.run, model.check, model.text, model.picture, model.train):
        with pytest.raises(netdsl.ModelError):
            call()


def test_a_runner_keeps_nothing_between_calls():
    runner, x = netdsl.parse("input a, b\noutput y: linear\na, b -> y: 1 2").runner(), np.array([[1.0, 1.0]])
    first, second = runner(x), runner([2, 2])
    assert (first.item(), second.item(), x.tolist()) == (3, 6, [[1, 1]])
    assert runner(np.empty((0, 2))).shape == (0, 1)


def test_networkx_can_write_the_graph_and_pickle_the_model(tmp_path):
    trained = netdsl.load("iris").train("rprop: epochs 3").model
    nx.write_graphml(trained.graph, tmp_path / "g.graphml")
    x = [[5, 3, 1, 0.2]]
    for twin in (
        netdsl.from_graph(nx.read_graphml(tmp_path / "g.graphml")),
        pickle.loads(pickle.dumps(trained)),
    ):
        assert twin.run(x).tobytes() == trained.run(x).tobytes()


def test_scaled_outputs_come_back_in_the_users_units():
    model = netdsl.parse("input x: scale standard\noutput y: linear, scale range\nx -> y")
    x = np.array([[1000.0], [2000.0], [4000.0]])
    x.flags.writeable = False
    trained = model.train("conjugate_gradient: epochs 3", data=(x, 5 * x + 70)).model
    assert netdsl.parse(trained.text()).run([3000]).item() == pytest.approx(15070)


def test_a_model_shows_as_its_diagram_in_jupyter():
    assert "<svg" in netdsl.load("xor")._repr_svg_()


@pytest.mark.parametrize(
    "call",
    [
        lambda model: model.run([[1, 2, 3]]),
        lambda model: model.run([["a", "b"]]),
        lambda model: model.run([[1, float("nan")]]),
        lambda model: model.run([1, 0], without="nobody"),
        lambda model: model.run([1, 0], without=3),
        lambda model: model.table(pattern=0),
        lambda model: model.table(set=3),
        lambda model: model.text(3),
        lambda model: model.train(5),
        lambda model: model.train(observer=print),
        lambda model: netdsl.lesion(model, neurons=3),
        lambda model: netdsl.logic(3),
        lambda model: model.train(seed=-1),
        lambda model: model.train(seed=1.5),
        lambda model: model.train(data=([[1, 0]], [[1, 0], [0, 1]])),
        lambda model: model.train(data=7),
        lambda model: model.draw("x.bmp"),
        lambda model: model.draw(None),
        lambda model: model.picture(input=[[0, 0], [1, 1]]),
        lambda model: model.save("no/such/folder.net"),
        lambda model: model.save("a\0b"),
        lambda model: netdsl.load("no such file.net"),
        lambda model: netdsl.load(None),
        lambda model: netdsl.parse(b"input x"),
        lambda model: netdsl.from_graph(nx.Graph([(1, 2)])),
    ],
)
def test_every_fault_is_a_net_error(call):
    with pytest.raises(netdsl.NetError) as caught:
        call(netdsl.load("backprop-step"))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_every_public_name_exists():
    assert all(getattr(netdsl, name) for name in netdsl.__all__)


def test_a_result_does_not_follow_later_edits():
    model = netdsl.load("xor")
    result, expected = model.train(), model.train().model.text()
    model.graph.remove_edge("h", "y")
    model.graph.nodes["y"]["kind"] = "tanh"
    assert result.model.text() == expected


def test_other_data_replaces_the_models_own(tmp_path):
    model, x = netdsl.load("xor"), [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert "data" not in model.train(data=(x, [0, 0, 0, 1])).model.text()
    (tmp_path / "and.csv").write_text("0,0,0\n0,1,0\n1,0,0\n1,1,1\n")
    assert netdsl.parse(model.train(data=tmp_path / "and.csv").model.text()).table().accuracy == 1


def test_a_trained_model_keeps_its_test_set_under_another_seed():
    first = netdsl.load("iris").train("rprop: epochs 3", seed=2)
    second = netdsl.parse(first.model.text()).train("backprop: epochs 3", seed=5)
    unseen = first.data.sets["test"].inputs.tolist()
    assert second.data.sets["test"].inputs.tolist() == unseen
    assert netdsl.parse(second.model.text()).table(set="test").patterns.inputs.tolist() == unseen


def test_classes_and_accuracy_are_read_in_the_users_units():
    text = "input x\noutput y: linear, scale standard\nx -> y\ndata {\n0 -> no\n1 -> yes\n}"
    trained = netdsl.parse(text).train("least_squares").model
    assert trained.table([[0.7], [0.3]]).classes == ["yes", "no"]
    assert trained.table(data=([[0.6], [0.7]], ["yes", "yes"])).accuracy == 1
    # The rare class has the smaller spread, so that in the network's units it would win at 0.45.
    rows = "\n".join(["0 -> a"] * 9 + ["1 -> b"])
    text = "input x\noutput y[2]: linear, scale standard\nx -> y\n"
    text += f"data {{\n{rows}\n}}\ndata test {{\n0.45 -> a\n}}"
    assert netdsl.parse(text).train("least_squares").sets["test"].accuracy == 1


def test_a_few_new_rows_do_not_turn_a_fit_into_classes():
    model = netdsl.parse("input x\noutput y: linear\nx -> y: 10\ndata {\n0 -> 0\n1 -> 10\n2 -> 20\n}")
    assert model.table(data=([[1], [2]], [0, 30])).accuracy is None


def test_any_error_can_be_printed():
    with pytest.raises(netdsl.NetError) as caught:
        netdsl.parse('input x\noutput y: linear\nx -> y\ndata from "\\u{d800}": count 5')
    assert b"ud800" in str(caught.value).encode()
