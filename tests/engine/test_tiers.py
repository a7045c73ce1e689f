import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import netdsl
from netdsl.learning import RULES
from tests.networks import random_model, random_patterns, values_of


def assert_tiers_agree(model, step, data):
    plain, compiled = (model.train(step, data=data, compiled=tier) for tier in (False, True))
    assert (plain.session.compiled, compiled.session.compiled) == (False, True)
    assert compiled.steps[0].history == pytest.approx(plain.steps[0].history, rel=1e-9)
    assert values_of(compiled.model.graph) == pytest.approx(values_of(plain.model.graph), rel=1e-7, abs=1e-9)
    return compiled.model


@pytest.mark.parametrize(
    "step",
    [
        "backprop: rate 0.02",
        "backprop: rate 0.02, momentum 0.5, decay 0.01, cooling 3, flat_spot 0.1",
        "backprop: rate 0.01, batch 5, momentum 0.5",
        "rprop: step 0.01, backtrack, decay 0.001",
        "supersab: rate 0.002",
        "quickprop: rate 0.002",
        "adam: batch 4",
    ],
)
def test_gradient_rules_agree_and_their_result_reads_back_bit_for_bit(step):
    for seed in range(12):
        model = random_model(seed, widest=3 + 8 * (seed % 4 == 0))
        data = random_patterns(model.graph, 13, seed)
        trained = assert_tiers_agree(model, f"{step}, epochs 4", data)
        again = netdsl.parse(trained.text())
        assert values_of(again.graph) == values_of(trained.graph)
        assert again.run(data[0]).tobytes() == trained.run(data[0]).tobytes()


@pytest.mark.parametrize(
    ("output", "step"),
    [
        ("y[2]: sign", "perceptron: toward, epochs 4"),
        ("y[2]: linear", "delta: batch 4, decay 0.1, epochs 4"),
        ("y[2]: sign", "hebb: oja"),
        ("y[3, 4]: winner", "kohonen: epochs 4, shrink 0.01"),
        ("y[5]: winner, by dot, winners 2", "competitive: epochs 4"),
    ],
)
def test_local_rules_agree(output, step):
    random = np.random.default_rng(0)
    data = random.normal(size=(14, 9)), None if "winner" in output else np.sign(random.normal(size=(14, 2)))
    for thinning in ("", ": fan_in 4"):
        assert_tiers_agree(netdsl.parse(f"input x[9]\noutput {output}\nx -> y{thinning}"), step, data)


def command(*arguments, **environment):
    return subprocess.Popen(
        [sys.executable, "-P", *arguments],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_tiny_jobs_load_nothing_heavy_under_any_rule(tmp_path):
    networks = {
        "hidden h[3]: logistic\noutput y: logistic\nx -> h -> y\ndata from xor": [
            *("backprop", "adam: epochs 1000", "supersab", "quickprop", "conjugate_gradient", "rprop"),
            *("prune magnitude", "prune obd", "prune obs"),
        ],
        "output y: step\nx -> y\ndata from and": ["perceptron", "delta", "hebb"],
        "hidden h[3]: gaussian\noutput y: linear\nx -> h -> y\ndata from xor": [
            *("sample", "least_squares", "prune centers: keep 2")
        ],
        "output y[2, 2]: winner\nx -> y\ndata from uniform: count 4": ["competitive", "kohonen"],
    }
    assert {step.split(":")[0] for steps in networks.values() for step in steps} | {"kmeans"} >= set(RULES)
    script = f"""
import sys
import netdsl
from netdsl.cli.main import execute
for line in "run gates", "train xor", "check xor-mcp", "draw xor -o":
    assert execute(line.split() + [{str(tmp_path / "x.svg")!r}] * line.endswith("-o")) == 0
assert execute(["train", "xor", "--learn", "backprop: epochs 1000"]) == 0
for network, steps in {networks!r}.items():
    model = netdsl.parse("input x[2]\\n" + network)
    for step in steps:
        model = model.train(step).model
print(sorted({{"llvmlite", "scipy", "sklearn", "matplotlib"}} & set(sys.modules)))
netdsl.load("rbf-kmeans").train("kmeans")
print(sorted({{"llvmlite", "matplotlib"}} & set(sys.modules)))  # it is scikit-learn's
"""
    out, errors = command("-c", script).communicate()
    assert out.splitlines()[-2:] == ["[]", "[]"], errors


def test_processes_on_a_cold_cache_each_get_their_own_rule_from_a_read_only_install(tmp_path):
    package = tmp_path / "site" / "netdsl"
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(netdsl.__file__).parent, package, ignore=caches, copy_function=shutil.copy)
    for folder in [package, *filter(Path.is_dir, package.rglob("*"))]:
        (folder / "__pycache__").touch()  # unlike a permission, this stops root as well
    model = tmp_path / "encoder.net"
    model.write_text(netdsl.examples()["encoder"].text)
    environment = {"PYTHONPATH": str(package.parent), "XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    environment["NUMBA_CACHE_DIR"] = str(tmp_path) if os.name == "nt" else ""
    rules = ["rprop", "quickprop", "rprop"]
    expected = [netdsl.load(model).train(f"{rule}: epochs 5").steps[0].history for rule in rules]
    for cold in (True, False):
        started = [
            command(
                "-m", "netdsl", "train", model, "--json", "--learn", f"{rule}: epochs 2000", **environment
            )
            for rule in rules
        ]
        results = [process.communicate() for process in started]
        for (out, errors), history in zip(results, expected, strict=True):
            assert out, errors
            assert json.loads(out)["steps"][0]["history"][:5] == pytest.approx(history, rel=1e-9)
        assert any("compiling" in errors for _, errors in results) == cold


@pytest.mark.parametrize("step", ["backprop: rate 0.1, momentum 0.5, decay 0.01", "rprop: step 0.01"])
def test_a_layer_filled_up_with_zeros_learns_the_same_and_shows_only_its_own_links(step):
    model = netdsl.parse("input x[14]\nhidden h[12]: tanh\noutput y[9]: logistic\nx -> h -> y: density 0.7")
    data, updates = random_patterns(model.graph, 5), {False: [], True: []}
    assert set(assert_tiers_agree(model, f"{step}, epochs 4", data).graph.edges) == set(model.graph.edges)
    for compiled, seen in updates.items():
        watcher = netdsl.Observer()
        watcher.every_update, watcher.updated = True, seen.append
        model.train(f"{step}, epochs 2", data=data, compiled=compiled, observer=watcher)
    plain, filled = updates[False][-1], updates[True][-1]
    for part in ("before", "after", "memory_before", "memory_after"):
        np.testing.assert_allclose(getattr(filled, part), getattr(plain, part), rtol=1e-9, atol=1e-14)
