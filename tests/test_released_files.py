"""The files in `released/` were trained by the first release, which also gave the figures in `outputs.json`.

Never change or remake them. For each set, the figures are its score and its first five patterns.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import netdsl

FOLDER = Path(__file__).parent / "released"
GIVEN = json.loads((FOLDER / "outputs.json").read_text(encoding="utf-8"))


def assert_answers_as_released(model, name):
    assert list(model.check().sets) == list(GIVEN[name])
    for set_name, given in GIVEN[name].items():
        table = model.table(set=set_name)
        np.testing.assert_allclose(table.patterns.inputs[:5], given["inputs"], rtol=1e-12)
        np.testing.assert_allclose(table.output[:5], given["outputs"], rtol=1e-9, atol=1e-12)
        assert table.error == pytest.approx(given["error"], rel=1e-9)
        assert table.accuracy == given["accuracy"]
        assert (table.classes and table.classes[:5]) == given["classes"]


@pytest.mark.parametrize("name", GIVEN)
def test_they_give_the_same_outputs_also_when_saved_again(name):
    assert (FOLDER / f"{name}.net").read_text(encoding="utf-8").startswith("format 1\n")
    model = netdsl.load(FOLDER / f"{name}.net")
    assert_answers_as_released(model, name)
    assert_answers_as_released(netdsl.parse(model.text()), name)


@pytest.mark.parametrize("name", GIVEN)
def test_they_run_without_their_tables(name, tmp_path):
    model, given = netdsl.load(shutil.copy(FOLDER / f"{name}.net", tmp_path)), GIVEN[name]["train"]
    np.testing.assert_allclose(model.run(given["inputs"]), given["outputs"], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", ["classes", "scaled", "raw", "rbf", "pruned"])
def test_they_keep_their_sets_and_units_with_another_step_and_seed(name):
    text = (FOLDER / f"{name}.net").read_text(encoding="utf-8")
    model = netdsl.parse(text + "learn rprop: epochs 0", FOLDER)
    assert_answers_as_released(netdsl.parse(model.train(seed=11).model.text()), name)
