"""`--with`, `--language`, `--style` and `data=` in each command, and what reports print."""

from pathlib import Path

import pytest

import netdsl as library
from tests.made_up import decimal_commas

LINE = """
w = 0.5
n = 2
input x
hidden h[@n]: linear
output y: linear
x -> h -> y: @w
data {
  "one": 1 -> 1
  "two": 2 -> 3
}
learn backprop: rate 0.01, epochs 2
"""


@pytest.fixture(autouse=True)
def model(netdsl):
    Path("m.net").write_text(LINE)


def test_with_overrides_a_number(netdsl):
    assert netdsl("check m.net --with n=8 --json").json["neurons"] == 10
    assert netdsl("run m.net --with n=3 --with w=2 --pattern two --json").json["rows"][0]["output"] == [24]
    assert netdsl("train m.net --with n=8 --json").json["links"] == 16
    assert len(netdsl("lesion m.net --with n=3 --neurons h --json").json["levels"]) == 4


@pytest.mark.parametrize(
    "command", ["check", "run", "train", "draw", "slides", "plot fit", "compare", "lesion"]
)
def test_an_unknown_number_is_refused(netdsl, command):
    ran = netdsl(f"{command} m.net --with k=1")
    assert ran.status == 2 and "`k`" in ran.errors


@pytest.mark.parametrize("given", ['--with "n=1 2"', "--with n=1 --with n=2"])
def test_several_values_are_refused_where_one_is_taken(netdsl, given):
    assert netdsl(f"train m.net {given}").status == 2


def test_each_value_of_a_sweep_is_the_training_with_that_value(netdsl):
    rules = netdsl('compare m.net --with "n=1 4" --with w=0.25 --seeds 1 --json -o s.svg').json["rules"]
    for rule, n in zip(rules, (1, 4), strict=True):
        alone = netdsl(f"train m.net --with n={n} --with w=0.25 --json").json
        assert rule["values"] == {"n": n} and rule["sets"] == alone["sets"]
    assert netdsl('compare m.net --with "n=1 4" --seeds 1').out.startswith("@n")


@pytest.mark.parametrize("command", ["run m.net --trace", "train m.net --trace", "train m.net --table"])
def test_a_trace_follows_the_language(netdsl, command):
    commas = decimal_commas(Path.cwd()).language
    Path("course.net").write_text(f'language "{commas}"')
    assert "0,5" not in netdsl(command).out
    assert "0,5" in netdsl(f"{command} --language {commas}").out
    assert "0,5" in netdsl(f"{command} --style course.net").out
    Path("m.net").write_text(f"language en\n{LINE}")
    assert "0,5" not in netdsl(f"{command} --style course.net").out
    assert "0,5" in netdsl(f"{command} --style course.net --language {commas}").out


@pytest.mark.parametrize("command", ["draw", "plot fit", "lesion"])
def test_a_picture_follows_the_language(netdsl, command):
    commas, pictures = decimal_commas(Path.cwd()).language, set()
    for given in ("", f"--language {commas}"):
        assert netdsl(f"{command} m.net {given} -o m.svg").status == 0
        pictures.add(Path("m.svg").read_bytes())
    assert len(pictures) == 2


def test_slides_take_a_pattern_s_name_and_the_language(netdsl):
    commas = decimal_commas(Path.cwd()).language
    assert netdsl(f"slides m.net --pattern two --language {commas} -o m.html").status == 0
    assert 'lang="fi"' in Path("m.html").read_text(encoding="utf-8")


def test_the_language_of_a_command_is_not_saved(netdsl):
    netdsl(f"train m.net --language {decimal_commas(Path.cwd()).language} -o t.net")
    assert "language" not in Path("t.net").read_text()


def test_run_prints_names_and_figures_that_a_pencil_confirms(netdsl):
    out = netdsl("run m.net").out  # it answers 0.5 and 1, and so misses by 0.5 and 2
    assert out.splitlines()[1].split() == ["one", "1", "0.5000", "1"]
    assert "rmse 1.458, r2 -1.125, baseline 1" in out
    assert netdsl("run m.net --csv").out.splitlines()[0] == "name,x,y,target y"


def test_words_are_typed_and_printed(netdsl):
    Path("w.net").write_text('input k[2]: classes "a" "b"\ninput x\noutput y: linear\nk[2], x -> y: 2')
    assert netdsl('run w.net --input "b 3"').out.split() == ["k", "x", "y", "b", "3", "8"]


def test_experiments_take_other_data_and_give_tables():
    pytest.importorskip("pandas")
    model, data = library.load("m.net"), ([[1], [2], [3]], [1, 2, 3])
    assert len(model.check(data=data).sets["train"]) == 3
    comparison = library.compare(model, values={"n": [1, 2]}, data=data, seeds=1)
    frame = comparison.to_pandas()
    assert list(frame["n"]) == [1, 2] and frame["train rmse"][1] == model.train(data=data).sets["train"].rmse
    lesions = library.lesion(model, links=True, data=data, repeats=1)
    assert lesions.patterns == 3 and list(lesions.to_pandas()["damage"]) == [0, 0.25, 0.5, 0.75, 1]
    assert "<th>train rmse</th>" in comparison._repr_html_() and "<th>damage</th>" in lesions._repr_html_()
