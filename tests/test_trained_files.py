"""A trained network is never tested on what it has learned."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import netdsl
from netdsl.cli.main import execute
from netdsl.errors import DataError

NETWORK = "input x[6]\nhidden h[16]: tanh\noutput y: logistic\nx -> h -> y\n"
SPLIT = 'data from "noise.csv": split 70 30\n'
TWO_TABLES = 'data from "noise.csv"\ndata test from "unseen.csv"\n'
STANDSTILL = "learn rprop: epochs 0\n"


def noise(count, seed):
    """The classes are drawn by lot, so only a remembered row is answered better than by chance."""
    random = np.random.default_rng(seed)
    return [[*random.normal(size=6).round(3).tolist(), "ab"[random.integers(2)]] for _ in range(count)]


ROWS = noise(60, 0)


def write(name, rows, spell=str, between=",", end="\n"):
    lines = [
        ["x1", "x2", "x3", "x4", "x5", "x6", "kind"],
        *([*map(spell, row[:-1]), row[-1]] for row in rows),
    ]
    Path(name).write_bytes("".join(between.join(line) + end for line in lines).encode())


def train(data=SPLIT):
    Path("noise.net").write_text(f"{NETWORK}{data}learn rprop: epochs 30\n")
    assert execute(["train", "noise.net", "-o", "t.net"]) == 0
    return netdsl.load("t.net")


def edit(old, new):
    text = Path("t.net").read_text()
    assert re.search(old, text)
    Path("t.net").write_text(re.sub(old, new, text, count=1))


def held_back(model):
    return model.table(set="test").patterns.inputs.tolist()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("noise.csv", ROWS)
    write("unseen.csv", noise(10, 1))


CHANGES = {
    "added": [*noise(1, 2), *ROWS],
    "deleted": ROWS[1:],
    "changed": [[*ROWS[0][:-1], "a" if ROWS[0][-1] == "b" else "b"], *ROWS[1:]],
    "sorted": sorted(ROWS),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_table_is_refused_by_name(change, capsys):
    trained = train()
    in_memory = netdsl.load("noise.net").train().model
    write("noise.csv", CHANGES[change])
    for command in (
        "run t.net --set test",
        "train t.net --learn rprop",
        "compare t.net --learn rprop",
        "lesion t.net",
        "plot confusion t.net -o c.svg",
        "slides t.net --learn rprop -o s.html",
    ):
        capsys.readouterr()
        assert execute(command.split()) != 0
        assert "noise.csv has changed" in capsys.readouterr().err, command
    trained.save("again.net")
    for model in (trained, in_memory, netdsl.load("again.net")):
        with pytest.raises(DataError, match=r"noise\.csv has changed"):
            model.table(set="test")


@pytest.mark.parametrize(
    "way",
    [
        {"end": "\r\n"},
        {"between": "\t"},
        {"spell": "{:.6e}".format},
        {"spell": lambda x: repr(x * (1 + 1e-15))},
    ],
)
def test_the_same_numbers_saved_another_way_are_no_change(way):
    before = held_back(train())
    write("noise.csv", ROWS, **way)
    np.testing.assert_allclose(held_back(netdsl.load("t.net")), before)


def test_new_inputs_need_neither_the_table_nor_its_old_rows():
    expected = train().run([1, 2, 3, 4, 5, 6])
    write("noise.csv", CHANGES["added"])
    assert len(netdsl.load("t.net").table(data="noise.csv").output) == 61
    Path("noise.csv").unlink()
    assert netdsl.load("t.net").run([1, 2, 3, 4, 5, 6]) == expected
    assert execute(["run", "t.net", "--input", "1 2 3 4 5 6"]) == 0
    assert execute(["run", "t.net", "--data", "unseen.csv"]) == 0


@pytest.mark.parametrize("data", [SPLIT, "data from xor: split 70 30\n"])
def test_an_edited_split_is_refused(data):
    train(data)
    edit("split 70 30", "split 50 50")
    with pytest.raises(DataError, match="split in another way"):
        held_back(netdsl.load("t.net"))


def test_what_was_learned_whole_cannot_be_split_afterwards():
    train('data from "noise.csv"\n')
    edit('noise.csv": ', 'noise.csv": split 70 30, ')
    with pytest.raises(DataError, match="split in another way"):
        held_back(netdsl.load("t.net"))


def test_separate_tables_may_change_while_they_stay_apart():
    trained = train(TWO_TABLES)
    write("noise.csv", ROWS[5:])
    assert len(held_back(trained)) == 10
    write("unseen.csv", ROWS[:5])
    with pytest.raises(DataError, match=r"unseen\.csv has changed.*so has noise\.csv"):
        held_back(trained)
    write("noise.csv", ROWS)
    with pytest.raises(DataError, match=r"unseen\.csv has changed.*shares 5 patterns"):
        held_back(trained)
    write("unseen.csv", noise(7, 3))
    assert len(held_back(trained)) == 7


def test_every_command_keeps_the_split_under_another_seed(capsys):
    table = train().table(set="test")
    edit(r"\Z", STANDSTILL)

    def report(command):
        capsys.readouterr()
        assert execute([*command.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    runs = report("compare t.net --seeds 3")["rules"][0]["results"]
    errors = [run["sets"]["test"]["error"] for run in [*runs, report("train t.net --seed 3")]]
    errors.append(
        report("lesion t.net --seed 3 --links --levels 0")["levels"][0]["error"] * len(table.output)
    )
    assert errors == pytest.approx([table.error] * 5)


@pytest.mark.parametrize("kind", ["plot", "slides"])
def test_pictures_keep_the_split_under_another_seed(kind):
    expected, seen = held_back(train()), []
    edit(r"\Z", "learn rprop: epochs 2\n")

    class Onlooker(netdsl.Observer):
        def began(self, session, step):
            seen.append(session.sets["test"].inputs.tolist())

    if kind == "plot":
        netdsl.load("t.net").plot("error", seed=3, observer=Onlooker())
    else:
        netdsl.load("t.net").slides("s.html", show="training", seed=3, observer=Onlooker())
    assert seen
    assert all(inputs == expected for inputs in seen)


@pytest.mark.parametrize(
    "text",
    [
        NETWORK + SPLIT,
        NETWORK + "data from xor: split 70 30\n",
        "input x\noutput y: linear\nx -> y\ndata from sine: noise 0.3\ndata test from sine: noise 0.3\n",
        "input x[2]\noutput y[2]: linear\nx -> y\ndata from uniform: count 20, autoassociate, split 50 50\n",
    ],
)
def test_the_sets_outlast_added_steps_other_seeds_and_saving(text):
    first = netdsl.parse(text).train("rprop: epochs 3", seed=4)
    model = first.model
    for seed in (0, 7):
        saved = re.sub(r"(?m)^seed \d+", "seed 99", model.text())
        result = netdsl.parse(saved + "learn rprop: epochs 2").train(seed=seed)
        for name, patterns in first.data.sets.items():
            np.testing.assert_array_equal(result.data.sets[name].inputs, patterns.inputs)
            np.testing.assert_array_equal(result.data.sets[name].targets, patterns.targets)
        model = result.model


def test_further_training_on_a_grown_table_holds_back_nothing_that_was_learned():
    trained = train()
    learned = trained.table(set="train").patterns.inputs.tolist()
    write("grown.csv", [*noise(9, 5), *ROWS])
    result = trained.train("rprop: epochs 2", data="grown.csv")
    for sets in (result.data.sets, netdsl.parse(result.model.text()).check().sets):
        unseen = [row for name in sets if name != "train" for row in sets[name].inputs.tolist()]
        assert not any(row in learned for row in unseen)
        assert sum(map(len, sets.values())) == 69


def test_a_seed_on_the_data_gives_every_run_that_split():
    free, pinned = (netdsl.parse(NETWORK + SPLIT.strip() + more) for more in ("", ", seed 5"))
    expected = held_back(free.train(STANDSTILL, seed=5).model)
    assert held_back(pinned.train(STANDSTILL, seed=1).model) == expected
    assert held_back(free.train(STANDSTILL, seed=1).model) != expected
