import json
import os
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pytest

import netdsl
from netdsl.kernel import kernel
from netdsl.learning import RULES
from netdsl.learning.backprop import Backprop
from netdsl.learning.gradient import GradientRule
from netdsl.learning.rprop import Rprop, RpropMemory
from netdsl.options import option


@dataclass(frozen=True, kw_only=True)
class Worded(GradientRule):
    name = "worded"

    pace: Literal["slow", "fast"] = option("slow", "a word")
    mood: Literal["calm"] | None = option(None, "a word or none")
    limit: float | None = option(None, "a number or none")
    gains: tuple[float, ...] = option((1.0, 1.0), "several numbers")
    pick: int = option(0, "a whole number")

    @kernel
    def update(self, i, g, memory, now):
        move = -(0.5 if self.pace == "fast" else 0.01) * self.gains[self.pick] * g
        if self.mood == "calm":
            move /= 2
        return move if self.limit is None else min(move, self.limit + 0.0)


def test_options_of_every_type_mean_the_same_in_both_tiers(monkeypatch):
    monkeypatch.setitem(RULES.data, "worded", Worded)
    ends = set()
    for options in ("pace fast", "pace slow", "pace fast, mood calm, limit 0, gains 1 3, pick 1"):
        plain, compiled = (
            netdsl.load("xor").train(f"worded: {options}, epochs 9", compiled=tier).steps[0].history
            for tier in (False, True)
        )
        assert compiled == pytest.approx(plain, rel=1e-9)
        ends.add(plain[-1])
    assert len(ends) == 3


@dataclass(frozen=True, kw_only=True)
class Neighbourly(GradientRule):
    name = "neighbourly"

    def remembers(self):
        return RpropMemory(step=0.5, last_g=0.0)

    @kernel
    def update(self, i, g, memory, now):
        step, last_g = memory
        last_g[i] = g + last_g[i - 1] / last_g.shape[0]
        return -step[-2:][0] * last_g[i]


def assert_both_tiers_agree(rule, monkeypatch):
    monkeypatch.setitem(RULES.data, rule.name, rule)
    plain, compiled = (
        netdsl.load("encoder").train(f"{rule.name}: epochs 9", compiled=tier).steps[0].history
        for tier in (False, True)
    )
    assert compiled == pytest.approx(plain, rel=1e-9)


def test_a_users_rule_may_slice_its_memory_count_from_its_end_and_read_a_neighbours(monkeypatch):
    assert_both_tiers_agree(Neighbourly, monkeypatch)


_rprop_update = Rprop.update


@dataclass(frozen=True, kw_only=True)
class Halved(Rprop):
    name = "halved"

    @kernel
    def update(self, i, g, memory, now):
        return _rprop_update(self, i, np.tanh(g) ** 3, memory, now) / max(1, 2, 0)


def test_a_users_rule_may_use_numpy_and_hand_its_memory_to_one_of_ours(monkeypatch):
    assert_both_tiers_agree(Halved, monkeypatch)


@pytest.mark.parametrize(
    "step", ["backprop:", "backprop: cooling 3,", "adam:", "rprop:", "quickprop:", "supersab:", "kohonen:"]
)
def test_a_subclass_of_a_rule_learns_as_that_rule_does(step, monkeypatch):
    name, step = step.partition(":")[0], f"{step} epochs 3"
    model = netdsl.load("kohonen-square" if name == "kohonen" else "encoder")
    expected = model.train(step, compiled=True).steps[0].history
    monkeypatch.setitem(RULES.data, name, type("Heir", (RULES[name],), {"__module__": __name__}))
    assert model.train(step, compiled=True).steps[0].history == pytest.approx(expected, rel=1e-9)


def test_numpys_numbers_serve_as_options_and_a_list_is_refused():
    xor, step = netdsl.load("xor"), Backprop(rate=np.float32(0.5), batch=np.int32(2), epochs=9)
    plain = xor.train("backprop: rate 0.5, batch 2, epochs 9").steps[0].history
    assert xor.train(step, compiled=True).steps[0].history == pytest.approx(plain, rel=1e-9)
    with pytest.raises(netdsl.TrainingError, match=r"cannot take \[1.0\]"):
        xor.train(Worded(gains=[1.0]), compiled=True)


def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path):
    script = "import netdsl; print(netdsl.load('gates').runner(compiled=True)([1, 0]).tolist())"

    def compiles():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run([sys.executable, "-P", "-c", script], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == netdsl.load("gates").run([1, 0]).tolist()
        return b"compiling" in done.stderr

    assert compiles()
    code = max(tmp_path.rglob("present_*"))
    code.write_bytes(code.read_bytes()[:1000])
    assert compiles()
    assert not compiles()
    code.unlink()
    code.mkdir()  # can be neither read nor replaced, even by root
    assert compiles()


def test_cached_code_runs_without_the_compiler():
    script = "import netdsl, sys; netdsl.load('xor').train(compiled=True); print('numba' in sys.modules)"
    runs = [subprocess.run([sys.executable, "-P", "-c", script], capture_output=True) for _ in range(2)]
    assert runs[1].stdout.strip() == b"False", runs[1].stderr


@dataclass(frozen=True, kw_only=True)
class Raising(GradientRule):
    name = "raising"

    rate: float = option(0.1, "a number")

    @kernel
    def update(self, i, g, memory, now):
        if abs(g) < self.rate:
            raise ValueError("too flat")
        return -g


def test_an_exception_in_a_compiled_kernel_is_not_lost(monkeypatch):
    monkeypatch.setitem(RULES.data, "raising", Raising)
    with pytest.raises(netdsl.NetError, match="kernel raised an exception"):
        netdsl.load("xor").train("raising: rate 9", compiled=True)


@dataclass(frozen=True, kw_only=True)
class Printing(GradientRule):
    name = "printing"

    @kernel
    def update(self, i, g, memory, now):
        print(g)
        return -g


def test_a_kernel_that_prints_is_refused_by_the_compiler(monkeypatch):
    monkeypatch.setitem(RULES.data, "printing", Printing)
    with pytest.raises(netdsl.NetError, match="take out any `print`"):
        netdsl.load("xor").train("printing", compiled=True)
