"""What ten times the size costs, through every command and Python call; and some large jobs from Python.

Each job runs in a fork of a process that has netdsl loaded, so that start-up hides no growth.
"""

import gc
import importlib
import json
import os
import pkgutil
import resource
import shlex
import sys
import time
import timeit
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from unittest.mock import patch

import numpy as np
from websockets.sync.client import connect

import netdsl
from benchmarks.processes import measure
from benchmarks.tables import figure, head, row
from benchmarks.workloads import large_digits, network
from netdsl.cli.main import execute
from netdsl.engine.speed import tiers
from netdsl.live.page import Page
from netdsl.live.server import Server

_TARGET = 12  # times the time and the memory
_BRIEF = 0.5  # seconds; a shorter job is timed twice, as first touching its memory is much of it
_LONGEST = 100  # characters of a job that are shown
_SLACK = 5  # megabytes that a process can take on without growing

# A command, or with brackets a Python call. `m` is the model, `t` the same trained, and `d.csv` its data.
# A call that a command only passes its arguments to, such as `draw` or `lesion`, is timed by that command.
_ANY = (
    "check t.net; run t.net; train m.net -o o.net --force; draw t.net --pattern 1 -o o.png;"
    "plot error m.net -o o.png; compare m.net --seeds 2 --workers 1; lesion t.net --repeats 1;"
    "live('m.net'); t.run(x)"
)
_DATA = (
    "new d.csv; run t.net --csv; run t.net --json; run t.net --data d.csv; plot patterns t.net -o o.png;"
    "plot confusion t.net -o o.png; plot tree t.net -o o.png; plot codes t.net -o o.png;"
    "plot similarity t.net -o o.png; m.train(data=(x, y)); netdsl.new(t.table(x).to_pandas(), 1);"
    "netdsl.NetClassifier(hidden=10, learn='rprop: epochs 10').fit(x, y).predict_proba(x)"
)
_ONNX = "convert t.net -o o.onnx; convert o.onnx"
_GRAPH = (
    "run t.net --pattern 1 --trace; slides t.net -o o.pdf;"
    "slides t.net --show learning --learn rprop -o o.html; slides m.net --show training --frames 3 -o o.gif;"
    "plot weights t.net -o o.png; plot gradients m.net -o o.png;"
    f"{_ONNX};"
    "train t.net --learn 'prune magnitude: fraction 0.5, at_once {n}000, retrain 0';"
    "train t.net --learn 'prune obd: fraction 0.5, at_once {n}000, retrain 0';"
    "netdsl.from_graph(t.graph); netdsl.parse(t.text()); steer(m.training())"
)
_FORMATS = ";".join(f"draw t.net --full -o o.{end}" for end in ("svg", "pdf", "png", "dot", "tex", "pptx"))
_DECKS = ";".join(
    f"slides xor --show training --frames {{frames}} -o o{end}"
    for end in (".pdf", ".pptx", ".html", ".gif", "/")
)
_SHEETS = ";".join(
    f"exercise xor --ask update --learn backprop --variants {{n}}0 -o sheet.{end}"
    for end in ("tex", "html", "md")
)
_LEARN = 'data from "d.csv": split 80 20\nlearn rprop: epochs 10'
_CURVE = "input x\nhidden h[10]: tanh\noutput y: linear\nx -> h -> y"
_RBF = "input x\nhidden h[20]: gaussian\noutput y: linear\nx -> h -> y"
_PLACE = "learn kmeans\nlearn least_squares"

Layout = tuple[str, int, int]  # a model, and the rows and input columns of its table


def _layers(sizes: tuple[int, ...], rows: int) -> Layout:
    return network(sizes) + _LEARN, rows, sizes[0]


def _convolution(side: int) -> Layout:
    maps = f"hidden c[2, {side - 2}, {side - 2}]: relu, shared_threshold"
    neurons = f"input x[{side}, {side}]\n{maps}\noutput y[4]: softmax"
    return f"{neurons}\nx -> c: window 3 3, shared\nc -> y\n{_LEARN}", 100, side**2


def _hopfield(size: int) -> Layout:
    ends = f"input cue[{size}]\noutput s[{size}]: sign, fixed_threshold, start cue\ns <-> s\nsettle"
    return f'{ends}\ndata from "bits.csv": bipolar, autoassociate\nlearn hebb', 8, size


# For each axis: the layout at a factor n of 1 or 10, and the jobs.
_AXES: dict[str, tuple[Callable[[int], Layout], str]] = {
    "links, 10,000": (lambda n: _layers((100, 100 * n, 4), 400), f"{_ANY};{_GRAPH}; convert snns.net"),
    "depth, 100": (lambda n: _layers((4, *[3] * 100 * n, 4), 400), f"{_ANY};{_GRAPH}"),
    "columns, 400": (lambda n: _layers((400 * n, 4, 4), 400), f"{_ANY};{_DATA}"),
    "patterns, 10,000": (lambda n: _layers((12, 10, 4), 10_000 * n), f"{_ANY};{_DATA}"),
    "patterns in a plane, 50,000": (
        lambda n: _layers((2, 10, 4), 50_000 * n),
        "plot boundary m.net -o o.png; plot accuracy m.net -o o.png;"
        "plot surface m.net --over 'n0[1]->n1[1]' -o o.png;"
        "slides m.net --show boundary --frames 3 -o o.pdf; live('m.net')",
    ),
    "patterns on a curve, 100,000": (
        lambda n: (f"{_CURVE}\ndata from sine: count {n}00000\nlearn rprop: epochs 10", 100_000 * n, 1),
        "plot fit t.net -o o.png; plot predicted t.net -o o.png;"
        "netdsl.NetRegressor(hidden=10, learn='rprop: epochs 10').fit(x, x).predict(x)",
    ),
    "ticks, 20,000": (
        lambda n: (f"{network((4, 10, 4))}n1 ~> n1\n{_LEARN}", 20_000 * n, 4),
        f"{_ANY}; plot sequence t.net -o o.png; run t.net --pattern {{n}}000 --trace",
    ),
    "two-way links, 5,000": (
        lambda n: _hopfield(round(71 * n**0.5)),
        "check t.net; run t.net; train m.net -o o.net --force; draw t.net -o o.png; lesion t.net --repeats 1;"
        "plot energy t.net -o o.png; slides t.net --show settling --frames 3 -o o.pdf; live('m.net')",
    ),
    "neurons of a map, 200": (
        lambda n: (
            f"input x[2]\noutput m[{round(14 * n**0.5)}, {round(14 * n**0.5)}]: winner\nx -> m\n"
            "data from uniform: count 1000\nlearn kohonen: epochs 5",
            1,
            2,
        ),
        "train m.net; run t.net; draw t.net -o o.png; plot map t.net -o o.png; live('m.net')",
    ),
    "pixels under a kernel, 400": (
        lambda n: _convolution(round(20 * n**0.5)),
        f"{_ANY}; slides t.net -o o.pdf; plot weights t.net -o o.png; {_ONNX}",
    ),
    "patterns for centres, 5,000": (
        lambda n: (f"{_RBF}\ndata from sine: count {5000 * n}\n{_PLACE}", 1, 1),
        "train m.net; train t.net --learn 'prune centers: keep 5';"
        "train t.net --learn 'prune obs: fraction 0.5, retrain 0'",
    ),
    "links drawn in full, 200": (lambda n: _layers((*[round(13 * n**0.5)] * 2, 4), 20), _FORMATS),
    "a count": (
        lambda n: _layers((2, 2, 4), 20),
        f"{_DECKS};{_SHEETS}; exercise xor --ask forward --variants {{n}}0 --json;"
        "slides xor --show learning --learn backprop --updates {n} -o o.pdf;"
        "slides pruning --show pruning --frames {frames} -o o.pdf;"
        "train xor --learn 'backprop: epochs {n}0' --trace;"
        "train xor --learn 'backprop: epochs {n}00' --table;"
        "train xor --learn 'rprop: epochs {n}0000' --json;"
        "plot error xor --learn 'rprop: epochs {n}0000' -o o.png;"
        "train pruning --learn rprop --learn 'prune evolve: generations {n}0';"
        "compare xor --seeds {n}00 --workers 1 -o o.png; lesion hebb --repeats {n}0 -o o.png;"
        "compare hidden-size --with n=1..{n}0 --learn 'rprop: epochs 5' --seeds 2 --workers 1;"
        "logic --table {bits};"
        "netdsl.logic(' xor '.join(map('x{{}}'.format, range({n}00))))",
    ),
}
_MEMORY = """
import netdsl
from benchmarks.workloads import large_digits, network
model = netdsl.parse(network((784, 100, 10)).replace("[784]", "[784]: scale standard"))
model.train(["backprop: epochs 2", "rprop: epochs 5"], data=large_digits(60_000)).model.save("t.net")
"""


def _live(path: str) -> None:
    """The server's side of opening the page and playing an epoch, for a tab that only listens."""
    server = Server(page := Page(Path(path)))
    Thread(target=server.run, daemon=True).start()
    with connect(server.address.replace("http", "ws", 1), max_size=None, proxy=None) as tab:

        def send(action: str, **more: Any) -> None:
            tab.send(json.dumps({"do": action, **more}))
            tab.recv()

        send("hello", dark=False)
        send("resize", sizes={"network": [620, 420], "plot": [310, 300], "curves": [310, 130]})
        send("epoch")
        assert page.view
        while (playback := page.view.bench.playback).is_behind or playback.is_compiling:
            time.sleep(0.05 if playback.is_compiling else 0)  # its code is loaded in the background
            send("tick")
        if playback.is_at_start:
            raise RuntimeError("the live page has played nothing")
    server.stop()


def _truth_table(n: int) -> str:
    """Its network has about 800·n links."""
    rows, ones = (256, 100) if n == 1 else (2048, 730)
    return "".join(np.random.default_rng(0).permutation(list("1" * ones + "0" * (rows - ones))))


def _steer(training: netdsl.Training[netdsl.Model]) -> netdsl.Model:
    training.advance(epochs=2)
    training.set_weight("n0[1]", "n1[1]", 0.5)
    training.set_threshold("n1[1]", 0.5)
    training.set_options(max_step=1)
    return training.copy().finish().model


def _snns(outputs: int) -> str:
    """A network of 100 inputs, each linked to so many outputs."""
    kinds, sources = "i" * 100 + "o" * outputs, ", ".join(f"{n}: 0.5" for n in range(1, 101))
    sections = {
        "unit": [f"{n}|||0|0|{kind}|0,0,0|Act_TanH|Out_Identity|" for n, kind in enumerate(kinds, 1)],
        "connection": [f"{101 + n}||{sources}" for n in range(outputs)],
    }
    lines = ["SNNS network definition file V1.4-3D"]
    for title, rows in sections.items():
        lines += [f"{title} definition section :", "---", *rows, "---"]
    return "\n".join(lines)


def _lay_out(n: int, text: str, rows: int, columns: int) -> None:
    Path(str(n)).mkdir(exist_ok=True)
    with chdir(str(n)):
        x = np.random.default_rng(0).random((rows, columns))
        np.save("x.npy", x)
        np.savetxt("d.csv", np.column_stack([x, 4 * x[:, 0] // 1]), "%.4g", ",")
        np.savetxt("bits.csv", x.round(), "%d", ",")
        Path("snns.net").write_text(_snns(100 * n))
        Path("m.net").write_text(text)
        netdsl.load("m.net").train().model.save("t.net")


def _names() -> dict[str, Any]:
    """What a call may use."""
    x, models = np.load("x.npy"), {name: netdsl.load(f"{name}.net") for name in "mt"}
    functions = {"live": _live, "steer": _steer}
    return {"netdsl": netdsl, "x": x, "y": (4 * x[:, 0]).astype(int), **models, **functions}


def _sized(job: str, n: int) -> str:
    return job.format(n=n, frames=3 * n, bits=_truth_table(n))


def _seconds(job: str, n: int) -> float:
    remarks = StringIO()
    with chdir(str(n)), Path(os.devnull).open("w") as sink, redirect_stdout(sink), redirect_stderr(remarks):
        job, names = _sized(job, n), _names() if "(" in job else None
        began = time.process_time()
        if names:
            eval(job, names)
        elif execute(shlex.split(job)):
            raise RuntimeError(f"`netdsl {job}` failed: {remarks.getvalue()}")
        return time.process_time() - began


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def _costs(job: str) -> list[tuple[float, float]]:
    """At each size: the seconds of processor time, and the megabytes that the process has grown by."""
    before, costs = _peak(), []
    _seconds(job, 1)  # loads fonts and compiled code
    for n in (1, 10):
        seconds, grown = _seconds(job, n), _peak() - before
        if seconds < _BRIEF:
            seconds = min(seconds, _seconds(job, n))
        costs.append((seconds, max(grown, _SLACK)))
    return costs


def _forked(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("fork")) as fork:
        return fork.submit(function, *arguments).result()


def _compile() -> None:
    netdsl.load("xor").train(compiled=True)


@patch.object(tiers, "_BIG", 0)  # an interpreted small job would hide growth too
def _growths(only: str) -> None:
    _forked(_compile)  # or the jobs would live off the memory that the compiler leaves free
    _compile()
    gc.freeze()
    head("ten times the", "job", "s", "× the smaller", "MB", "× the smaller")
    growths = []
    for axis, (layout, listing) in _AXES.items():
        jobs = [job.strip() for job in listing.split(";") if only in f"{axis} {job}"]
        for n in (1, 10) if jobs else ():
            _forked(_lay_out, n, *layout(n))
        for job in jobs:
            _forked(_seconds, job, 1)  # the compiler's memory is not the job's
            small, large = np.array(_forked(_costs, job))
            growths.append(max(large / small))
            row(
                axis,
                f"`{_sized(job, 10)[:_LONGEST]}`",
                *map(figure, np.column_stack([large, large / small]).flat),
            )
    over = sum(growth > _TARGET for growth in growths)
    print(f"\n{over} of {len(growths)} jobs grow more than {_TARGET} times.")


def report(settings: Namespace) -> None:
    for module in pkgutil.walk_packages(netdsl.__path__, "netdsl."):
        importlib.import_module(module.name)
    with TemporaryDirectory() as folder, chdir(folder):
        _growths(settings.only)
        if not settings.only:
            root = str(Path(__file__).parents[1])
            seconds, peak = measure([sys.executable, "-c", _MEMORY], Path(folder), PYTHONPATH=root)
            job = "784-100-10 on 60,000 scaled patterns, 2 epochs online and 5 of RPROP"
            print(f"\n{job}: {seconds:.1f} s, {peak:,.0f} MB\n")
            _calls()


def _calls() -> None:
    inputs, targets = large_digits(2000)
    large = netdsl.parse(network((784, 100, 10))).train("rprop: epochs 1", data=(inputs, targets)).model
    small = netdsl.load("xor").train().model
    small_text, text = small.text(), large.text()
    run_small, run_large = small.runner(), large.runner(compiled=True)
    head("from Python", "XOR, ms", "784-100-10, ms")
    for title, calls in {
        "`parse` of a trained file": (lambda: netdsl.parse(small_text), lambda: netdsl.parse(text)),
        "`text`": (small.text, large.text),
        "`run`, one pattern": (lambda: small.run([0, 1]), lambda: large.run(inputs[0])),
        "a `runner`, one pattern": (lambda: run_small([0, 1]), lambda: run_large(inputs[0])),
        "`picture`": (small.picture, large.picture),
    }.items():
        row(title, *(figure(min(timeit.repeat(call, number=1, repeat=7)) * 1e3) for call in calls))
