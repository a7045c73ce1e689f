"""The mini-batches again with `precision single`, beside the peers' float32, on all cores."""

from argparse import Namespace

from benchmarks import batches


def report(settings: Namespace) -> None:
    batches.report(settings, "float32", "all cores")
