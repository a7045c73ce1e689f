"""What ten times the links, patterns or depth costs through each command, and some large jobs from Python."""

import shlex
import sys
import timeit
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import netdsl
from benchmarks.processes import NETDSL, measure
from benchmarks.tables import figure, head, row
from benchmarks.workloads import large_digits, network

# Each gives the layers and the number of patterns at a factor of 1 or 10.
_GROWTH = {
    "links 100,000 → 1,000,000": lambda factor: ((996, 100 * factor, 4), 200),
    "patterns 30,000 → 300,000": lambda factor: ((20, 10, 4), 30_000 * factor),
    "depth 1,000 → 10,000": lambda factor: ((4, *[3] * 1000 * factor, 4), 200),
}
_LINES = (
    "train m.net -o t.net",
    "train m.net --learn 'backprop: epochs 5'",
    "check t.net",
    "run t.net",
    "run t.net --csv",
    "draw t.net -o a.png",
    "slides t.net -o a.pdf",
    "plot error m.net -o a.png",
    "plot confusion t.net -o a.png",
    "compare m.net --seeds 4",
    "lesion t.net --links --repeats 3",
    "train m.net --learn 'rprop: epochs 5' --learn 'prune magnitude: fraction 0.5, retrain 0'",
)
_MEMORY = """
import netdsl
from benchmarks.workloads import large_digits, network
model = netdsl.parse(network((784, 100, 10)).replace("[784]", "[784]: scale standard"))
model.train(["backprop: epochs 2", "rprop: epochs 5"], data=large_digits(60_000)).model.save("t.net")
"""


def _lay_out(folder: Path, sizes: tuple[int, ...], count: int) -> None:
    inputs = np.random.default_rng(0).random((count, sizes[0]))
    np.savetxt(folder / "d.csv", np.column_stack([inputs, inputs[:, :4].argmax(axis=1)]), "%.4g", ",")
    (folder / "m.net").write_text(f'{network(sizes)}data from "d.csv": split 80 20\nlearn rprop: epochs 10\n')


def report(settings: Namespace) -> None:
    print("The whole process at the larger size, and in brackets the factor over the smaller.\n")
    head("command", *_GROWTH)
    with TemporaryDirectory() as name:
        folders = {
            (growth, factor): Path(name, f"{n}-{factor}")
            for n, growth in enumerate(_GROWTH)
            for factor in (1, 10)
        }
        for (growth, factor), folder in folders.items():
            folder.mkdir()
            _lay_out(folder, *_GROWTH[growth](factor))
        for line in (line for line in _LINES if settings.only in line or line == _LINES[0]):
            command, cells = [*NETDSL, *shlex.split(line)], []
            for growth in _GROWTH:
                measure(command, folders[growth, 10])  # compiles what this shape needs
                small, large = (np.array(measure(command, folders[growth, factor])) for factor in (1, 10))
                cells.append(
                    "{:.2f} s ({:.1f}), {:.0f} MB ({:.1f})".format(
                        *np.column_stack([large, large / small]).flat
                    )
                )
            row(f"`{line}`", *cells)
        seconds, megabytes = measure(
            [sys.executable, "-c", _MEMORY], Path(name), PYTHONPATH=str(Path(__file__).parents[1])
        )
        print(
            "\n784-100-10 on 60,000 scaled patterns, 2 epochs online and 5 of RPROP:",
            f"{seconds:.1f} s, {megabytes:,.0f} MB\n",
        )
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
