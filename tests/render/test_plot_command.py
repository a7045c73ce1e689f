import pytest

import netdsl
from netdsl.cli.main import execute
from netdsl.render.plots import plot
from netdsl.steps.session import Observer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_without_a_name_the_file_is_called_after_the_model_and_the_kind(folder, capsys):
    assert execute(["plot", "error", "xor"]) == 0
    assert capsys.readouterr() == ("", "wrote xor-error.svg\n")
    assert "E per pattern" in (folder / "xor-error.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("boundary digits", 1, "this model: error, accuracy, weights, surface, patterns, confusion"),
        ("confusion overfitting", 1, "not classes"),
        ("map xor", 1, "`winner` neurons"),
        ("error gates", 1, "a `learn` step"),
        ("map kohonen-square --view classes", 1, "it has space, distances"),
        ("map kohonen-square --view spcae", 2, "did you mean `space`?"),
        ("bondary xor", 2, "did you mean `boundary`?"),
        ("error xor --noise 0.1", 2, "it is for patterns"),
        ("patterns xor --noise 20", 2, "not from 0 to 1"),
        ("patterns xor --noise nan", 2, "not from 0 to 1"),
        ("boundary xor --range 3", 2, "not a range"),
        ("boundary xor --range 3..1", 2, "not a range"),
        ("boundary xor --set test", 2, "no data set `test`"),
        ("weights xor xor", 2, "shows one model"),
        ("weights xor --show x", 2, "no link enters an input"),
        ("surface xor", 2, "say which"),
        ("surface xor --over x->y", 2, "not one link"),
        ("surface xor --over y->h", 2, "come from x[1], x[2]"),
        ("surface xor --over x[1]", 2, "has no threshold"),
        ("surface xor --over y --over y", 2, "two different ones"),
        ("error xor -o a.gif", 2, ".svg, .pdf, .png"),
        ("error xor -o nowhere/a.svg", 1, "no folder"),
        ("error xor -o a.png --size 9000x9000", 1, "pixels"),
        ("error xor" + " --learn rprop" * 7, 1, "the limit is 6"),
    ],
)
def test_a_wish_that_cannot_be_met_says_why(line, status, words, folder, capsys):
    assert execute(["plot", *line.split()]) == status
    assert words in capsys.readouterr().err
    assert list(folder.iterdir()) == []


class NoTraining(Observer):
    def began(self, session, step):
        pytest.fail("it trained")


@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [
        ("fit", "xor", {}),
        ("surface", "xor", {"over": "z"}),
        ("weights", "xor", {"show": "z"}),
        ("weights", "xor", {"show": "x"}),
        ("error", "xor", {"title": "a\x07"}),
        ("error", "xor", {"xlabel": "a\x07"}),
        ("map", "kohonen-square", {"view": "classes"}),
    ],
)
def test_a_refusal_comes_before_the_training(kind, name, options):
    with pytest.raises(netdsl.NetError):
        plot(kind, netdsl.load(name), observer=NoTraining(), **options)


@pytest.mark.parametrize("kind", ["error", "boundary", "weights", "patterns", "confusion"])
def test_a_result_is_not_trained_again(kind):
    assert plot(kind, netdsl.load("xor").train(), observer=NoTraining()).axes


def test_a_trained_file_shows_its_weights_without_its_data(folder):
    (folder / "t.csv").write_text("0,0\n1,1\n")
    (folder / "m.net").write_text('input x\noutput y: linear\nx -> y\ndata from "t.csv"\nlearn least_squares')
    netdsl.load("m.net").train().model.save("trained.net")
    (folder / "t.csv").unlink()
    assert execute(["plot", "weights", "trained.net"]) == 0
