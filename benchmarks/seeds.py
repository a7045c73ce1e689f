"""`netdsl compare` over 1,000 seeds, beside a script with JAX's `vmap`. Each is a whole process."""

import sys
from argparse import Namespace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import NETDSL, measure
from benchmarks.tables import figure, head, ratio, row
from benchmarks.workloads import network

_SEEDS, _EPOCHS = 1000, 1000
_JOBS = {"10-5-10": ((10, 5, 10), "identity"), "XOR 2-2-1": ((2, 2, 1), "xor")}
_STEPS = {
    "rprop": "rprop:",
    "rprop, until correct": "rprop: until correct,",
    "online": "backprop: rate 0.5, order given,",
}


def report(settings: Namespace) -> None:
    print(f"Seconds for {_SEEDS:,} seeds and at most {_EPOCHS:,} epochs, in float64 on all cores.")
    print("Each is at its defaults, so netdsl finds its code in its cache and JAX compiles.\n")
    head("network", "rule", "netdsl", "JAX", "ratio")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for title, (sizes, data) in _JOBS.items():
            (folder / "job.net").write_text(f"{network(sizes)}data from {data}\n")
            for way, step in _STEPS.items():
                ours = [
                    *NETDSL,
                    "compare",
                    "job.net",
                    f"--seeds={_SEEDS}",
                    f"--learn={step} epochs {_EPOCHS}",
                ]
                theirs = [sys.executable, str(Path(__file__).with_name("vmapped.py")), data, way]
                theirs += map(str, (_SEEDS, _EPOCHS))
                rounds = [
                    [measure(command, folder)[0] for command in (ours, theirs)]
                    for _ in range(1 + settings.rounds)
                ]
                times = list(zip(*rounds[1:], strict=True))
                row(title, way, *(figure(median(one)) for one in times), ratio(times[1], times[0])[1])
