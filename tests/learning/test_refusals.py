import pytest

import netdsl
from netdsl.learning import RULES
from netdsl.network.kinds import KINDS


def network(hidden="logistic", output="logistic", data="data from xor"):
    return f"input x[2]\nhidden h[2]: {hidden}\noutput y: {output}\nx -> h -> y\n{data}\n"


@pytest.mark.parametrize(
    ("text", "step", "cause", "fix"),
    [
        (network(hidden="step"), "backprop", "none passes the step neuron `h[2]`", "only y"),
        (network(output="sign"), "rprop", "none passes the sign neuron `y`", "perceptron"),
        (network(hidden="winner"), "adam", "winner neuron", "competitive"),
        (network(), "perceptron", "`y` is logistic", "backprop"),
        (network(), "delta", "`y` is logistic", "linear"),
        (network("mcp, threshold 1", "mcp, threshold 1"), "perceptron", "`y` is mcp", "step"),
        (network(output="step"), "perceptron: only h", "`h[1]` is hidden", "backprop"),
        (network("tanh, bias 0", data="data {\n1e170 1 -> 1\n}"), "conjugate_gradient", "too large", "scale"),
        (network(), "kohonen", "there are none", "winner"),
        (network(), "rprop: only x", "the input `x[1]`", "targets"),
        (network(), "rprop: patience 5", "validation set", "split"),
        (network(), "rprop: on later", "no data set `later`", "train"),
        (network(data=""), "rprop", "no patterns", "data from"),
        (network(data="data {\n0 1\n}"), "rprop", "needs targets", "hebb"),
        (network(data="data {\n0 1 -> 3.5\n1 1 -> 0.1\n1 0 -> 0\n}"), "rprop", "target 3.5", "scale range"),
        (network(data="data {\n0 1 -> -1\n1 1 -> 1\n}"), "rprop", "target -1", "tanh"),
        (network(output="sign", data="data {\n0 1 -> 0\n1 1 -> 1\n}"), "perceptron", "target 0", "bipolar"),
        (
            network(data="data {\n0 1 -> 0.3\n1 1 -> 0.4\n1 0 -> 0.5\n}"),
            "rprop: until correct",
            "two-valued",
            "0.01",
        ),
        ("input x\noutput y[2]: softmax\nx -> y\ndata {\n1 -> 1 1\n}\n", "rprop", "sum to 1", "logistic"),
        (
            "input x\noutput y: linear, fixed_threshold\nx -> y: 1, fixed\ndata from sine\n",
            "delta",
            "fixed",
            "off",
        ),
    ],
)
@pytest.mark.parametrize("action", ["check", "train"])
def test_a_rule_that_cannot_train_says_why_and_what_would_work(text, step, cause, fix, action):
    with pytest.raises(netdsl.TrainingError) as caught:
        getattr(netdsl.parse(f"{text}learn {step}"), action)()
    assert cause in caught.value.message and fix in caught.value.fix
    assert caught.value.place.line == text.count("\n") + 1


def test_a_later_step_is_refused_before_an_earlier_one_runs():
    class Unwanted(netdsl.Observer):
        def began(self, session, step):
            pytest.fail("training began")

    with pytest.raises(netdsl.TrainingError):
        netdsl.parse(network()).train(["rprop", "kohonen"], observer=Unwanted())


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_on_every_kind_trains_or_refuses(rule):
    kinds, trained = ["mcp, threshold 1", *list(KINDS)[1:]], 0
    step = f"{rule}: epochs 3" if hasattr(RULES[rule], "epochs") else rule
    for hidden in kinds[1:]:
        for output in kinds:
            try:
                text = network(hidden, output, "data from identity").replace("output y", "output y[2]")
                result = netdsl.parse(text).train(step)
            except netdsl.NetError as error:
                assert error.fix
            else:
                assert netdsl.parse(result.model.text()).run().shape == (2, 2)
                trained += 1
    assert trained
