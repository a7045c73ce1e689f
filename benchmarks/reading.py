"""Times the reading of large tables, from a file or a DataFrame to a network's patterns, beside pandas."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas

import netdsl
from benchmarks import tables
from netdsl.studies.choosing import data_of

_WORDS = ["red", "green", "Torgersen", "married", "Self-emp-not-inc", "United States"]


def _jobs() -> Iterator[tuple[str, pandas.DataFrame, str]]:
    """A name, the table, and the model's inputs. The column `y` holds two classes."""
    random = np.random.default_rng(0)
    words = pandas.DataFrame({f"c{i}": random.choice(_WORDS, 300_000) for i in range(10)})
    yield "300,000 rows, 10 columns of words", words, ", ".join(f"{name}[6]" for name in words)
    pixels = random.integers(1, 256, (60_000, 784)) * (random.random((60_000, 784)) < 0.2)
    yield "60,000 rows, 784 pixels", pandas.DataFrame(pixels).add_prefix("pixel"), "x[784]"
    measured = pandas.DataFrame(random.normal(size=(300_000, 10))).add_prefix("c")
    yield "300,000 rows, 10 measurements of 5 decimals", measured.round(5), "x[10]"
    yield "300,000 rows, 10 measurements of 17 digits", measured, "x[10]"


def _seconds(job: Callable[[], object]) -> float:
    began = time.process_time()
    job()
    return time.process_time() - began


def _measure(name: str, table: pandas.DataFrame, inputs: str, path: Path, rounds: int) -> None:
    table["y"] = np.resize(["no", "yes"], len(table))
    table.to_csv(path, index=False)
    names = ", ".join(declared.partition("[")[0] for declared in inputs.split(", "))
    model = netdsl.parse(f"input {inputs}\noutput y: logistic\n{names} -> y")

    def floats(data: object) -> object:
        return data_of(model, data).sets["train"].inputs

    jobs = {
        "file": (lambda: floats(path), lambda: pandas.get_dummies(pandas.read_csv(path))),
        "DataFrame": (lambda: floats(table), lambda: pandas.get_dummies(table).to_numpy(float)),
    }
    for source, (ours, peer) in jobs.items():
        own, other = zip(*((_seconds(ours), _seconds(peer)) for _ in range(rounds)), strict=True)
        figures = tables.figure(median(own)), tables.figure(median(other)), tables.ratio(own, other)[1]
        tables.row(name, source, *figures)


def report(settings: argparse.Namespace) -> None:
    tables.head("table", "from", "netdsl, s", "pandas with get_dummies, s", "netdsl / pandas")
    with tempfile.TemporaryDirectory() as folder:
        for name, table, inputs in _jobs():
            if settings.only in name:
                _measure(name, table, inputs, Path(folder) / "table.csv", settings.rounds)
