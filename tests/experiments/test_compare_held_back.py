import json

import pytest

import netdsl
from netdsl.cli.main import execute

PATIENT = """
input x[4]: scale standard
hidden h[5]: logistic
output y[3]: softmax
x -> h -> y
data from iris: split 60 20 20
learn rprop: patience 10
"""


def epochs_run(learn, seed):
    """Counted one by one, over all steps and tries."""
    ended = []

    class Counter(netdsl.Observer):
        every_epoch = True

        def epochs_ended(self, session, epochs, error):
            ended.append(epochs)

    netdsl.parse(PATIENT).train(learn, seed=seed, observer=Counter(), compiled=True)
    return len(ended)


@pytest.mark.parametrize(
    ("learn", "successes"),
    [
        ("rprop: patience 10", None),
        ("rprop: patience 10, restarts 2", None),
        ("rprop: patience 10, until 0", 0),
        ("rprop: patience 10; rprop: epochs 3, until 0", 0),
    ],
)
def test_the_epochs_are_those_that_were_run(learn, successes):
    (standing,) = netdsl.compare(netdsl.parse(PATIENT), learn, seeds=9).rules
    assert [run.epochs for run in standing.results] == [epochs_run(learn, seed) for seed in range(9)]
    assert standing.successes == successes


def test_the_held_back_score_leads(tmp_path, capsys):
    path = tmp_path / "patient.net"
    path.write_text(PATIENT)
    assert execute(["compare", str(path), "--seeds", "9"]) == 0
    table = capsys.readouterr().out
    assert table.split()[:5] == ["learn", "test", "E", "test", "accuracy"]
    assert "successes" not in table
    assert "limit" not in table
    assert execute(["compare", str(path), "--seeds", "9", "--json"]) == 0
    (rule,) = json.loads(capsys.readouterr().out)["rules"]
    assert (rule["successes"], list(rule["sets"])) == (None, ["test", "validation", "train"])
    comparison = netdsl.compare(path, seeds=9)
    assert "test accuracy" in repr(comparison.rules[0])
    assert "test set" in netdsl.plot_comparison(comparison).axes[0].get_xlabel()
    (axes,) = netdsl.plot_comparison(comparison, "epochs").axes
    assert axes.get_xlim()[1] < 100
    assert "successes" not in [text.get_text() for text in axes.texts]


def test_diverging_makes_no_goal_where_a_set_is_held_back():
    model = netdsl.parse("input x\noutput y: linear\nx -> y\ndata from sine: split 70 30")
    (standing,) = netdsl.compare(model, "delta: rate 50", seeds=2).rules
    assert (standing.successes, standing.diverged) == (None, 2)


def test_a_set_without_targets_gets_no_score_by_diverging():
    model = netdsl.parse("input x\noutput y: linear\nx -> y\ndata from sine\ndata new from uniform")
    (standing,) = netdsl.compare(model, "delta: rate 50", seeds=2).rules
    assert (standing.diverged, standing.sets["new"].error) == (2, None)
