"""Convolutional and recurrent networks, beside JAX and PyTorch."""

from argparse import Namespace

from benchmarks.batches import table
from benchmarks.courses import structured


def report(settings: Namespace) -> None:
    print("ms per epoch, in float64 on one thread\n")
    table(structured(), "float64", settings)
