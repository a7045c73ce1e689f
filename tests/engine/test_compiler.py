import json
import os
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

import pytest

import netdsl
from netdsl.kernel import kernel
from netdsl.learning import RULES
from netdsl.learning.gradient import GradientRule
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


def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path):
    script = "import netdsl; print(netdsl.load('gates').runner(compiled=True)([1, 0]).tolist())"

    def compiles():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        done = subprocess.run([sys.executable, "-P", "-c", script], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout) == netdsl.load("gates").run([1, 0]).tolist()
        return b"compiling" in done.stderr

    assert compiles()
    (index,), (code,) = tmp_path.rglob("*.nbi"), tmp_path.rglob("*.nbc")
    index.write_bytes(b"")
    assert compiles()
    code.write_bytes(code.read_bytes()[:1000])
    assert compiles()
    assert not compiles()
    index.unlink()
    index.mkdir()  # can be neither read nor removed, even by root
    assert compiles()


def test_numba_still_has_the_two_private_names_that_save_time():
    from numba.core.codegen import CPUCodeLibrary
    from numba.core.cpu import CPUTargetOptions

    assert callable(CPUCodeLibrary._optimize_final_module)
    assert hasattr(CPUTargetOptions, "_nrt")
