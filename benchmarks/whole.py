"""A whole command, from a CSV file of MNIST's size to a saved network, beside a pandas and PyTorch script."""

import sys
import tempfile
from argparse import Namespace
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import pandas

from benchmarks.processes import NETDSL, measure
from benchmarks.tables import figure, head, ratio, row
from benchmarks.workloads import large_digits

_MODEL = """precision single
input pixel[784]: scale range
hidden h[100]: relu
output y[10]: softmax
pixel -> h -> y
data from "digits.csv"
learn adam: batch 32, epochs 10
"""
_SCRIPT = """import pandas, torch
from torch import nn

table = pandas.read_csv("digits.csv")
classes = torch.tensor(table.pop("y").to_numpy())
x = torch.tensor(table.to_numpy("float32")) / 255
net = nn.Sequential(nn.Linear(784, 100), nn.ReLU(), nn.Linear(100, 10))
rule = torch.optim.Adam(net.parameters(), fused=True)
for _ in range(10):
    for rows in torch.randperm(len(x)).split(32):
        rule.zero_grad()
        nn.functional.cross_entropy(net(x[rows]), classes[rows]).backward()
        rule.step()
print((net(x).argmax(1) == classes).float().mean())
torch.save(net.state_dict(), "trained.pt")
"""
_COMMANDS = {
    "netdsl": [*NETDSL, "train", "digits.net", "-o", "trained.net", "--force"],
    "pandas and PyTorch": [sys.executable, "-c", _SCRIPT],
}


def write_job(folder: Path) -> None:
    inputs, targets = large_digits(60_000)
    table = pandas.DataFrame((inputs * (255 / inputs.max())).astype("uint8")).add_prefix("pixel")
    table.assign(y=targets.argmax(1)).to_csv(folder / "digits.csv", index=False)
    (folder / "digits.net").write_text(_MODEL)


def report(settings: Namespace) -> None:
    print("60,000 rows, 784-100-10, ten epochs of Adam in float32, on all cores; compiled beforehand\n")
    with tempfile.TemporaryDirectory() as name:
        # A child starts with its parent's peak of memory, so the table is made by another process.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_job, folder := Path(name)).result()
        measure([*_COMMANDS["netdsl"], "--learn", "adam: epochs 1"], folder)
        rounds = [[measure(one, folder) for one in _COMMANDS.values()] for _ in range(settings.rounds)]
    head("program", "s", "MB", "s, as a multiple of netdsl's")
    ours = [runs[0][0] for runs in rounds]
    for program, runs in zip(_COMMANDS, zip(*rounds, strict=True), strict=True):
        seconds, megabytes = zip(*runs, strict=True)
        row(program, figure(median(seconds)), figure(median(megabytes)), ratio(seconds, ours)[1])
