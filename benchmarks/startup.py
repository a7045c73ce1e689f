"""Waiting: for a small job, for the first compilation, and for Ctrl-C to be heard."""

import shlex
import signal
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import ENVIRONMENT, NETDSL, measure
from benchmarks.tables import figure, head, ratio, row

_SMALL = (
    "check xor-mcp",
    "run xor-mcp",
    "run xor-mcp --trace",
    "draw xor -o a.svg",
    "draw backprop-step -o a.png",
    "train xor -o a.net",
    "train encoder",
    "train xor --learn 'rprop: epochs 1000'",
    "train xor --learn 'backprop: epochs 1000'",
    "train xor --learn 'adam: epochs 1000'",
    "train xor --learn 'conjugate_gradient: epochs 1000'",
    "train rbf-kmeans",
    "train perceptron-xor --learn 'perceptron: epochs 1000'",
    "examples",
    "examples digits --show",
    "logic --table 0110",
    "check xor",
    "check iris",
)
_CONTEST = "compare encoder --seeds 100 -o a.svg " + " ".join(
    f"--learn '{rule}: until correct'"
    for rule in ("backprop", "supersab", "rprop", "quickprop", "conjugate_gradient")
)
_LONG = "train kohonen-square --learn 'kohonen: epochs 1000000'"


def report(settings: Namespace) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)

        def seconds(line: str, cache: str = "warm") -> float:
            return measure([*NETDSL, *shlex.split(line)], folder, NUMBA_CACHE_DIR=str(folder / cache))[0]

        head("small job, nothing compiled", "ms", "× importing numpy, networkx and lark")
        imports = [sys.executable, "-c", "import numpy, networkx, lark"]
        for line in filter(lambda line: settings.only in line, _SMALL):
            seconds(line)
            ours, bare = zip(
                *((seconds(line), measure(imports, folder)[0]) for _ in range(settings.rounds)), strict=True
            )
            row(f"`{line}`", figure(median(ours) * 1e3), ratio(ours, bare)[1])
        if settings.only:
            return
        print()
        head("big job", "first time, s", "again, s")
        for number, line in enumerate(
            ("train digits", "train encoder --learn backprop", "train kohonen-square")
        ):
            firsts = [seconds(line, f"cold{number}-{n}") for n in range(settings.rounds)]
            spread = f"{median(firsts):.1f} ({min(firsts):.1f}–{max(firsts):.1f})"
            row(f"`{line}`", spread, figure(seconds(line, f"cold{number}-0")))
        row(
            "five rules × 100 seeds on the encoder, with its plot",
            *(figure(seconds(_CONTEST)) for _ in range(2)),
        )
        print()
        head("Ctrl-C", "until the process has ended, s")
        seconds("train kohonen-square")
        for during, line, cache in (
            ("compiling", _LONG, "never"),
            ("training", _LONG, "warm"),
            ("comparing", "compare encoder --learn 'rprop: epochs 1000000'", "warm"),
        ):
            waits = [_interrupt(line, folder / cache, 1.5 + 0.2 * n) for n in range(settings.rounds)]
            row(f"while {during}", f"{median(waits):.2f}, at most {max(waits):.2f}")


def _interrupt(line: str, cache: Path, after: float) -> float:
    environment = ENVIRONMENT | {"NUMBA_CACHE_DIR": str(cache)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*NETDSL, *shlex.split(line)], env=environment, **quiet) as process:
        time.sleep(after)
        began = time.perf_counter()
        process.send_signal(signal.SIGINT)
    if process.returncode != 130:
        raise RuntimeError(f"{line} ended with status {process.returncode}")
    return time.perf_counter() - began
